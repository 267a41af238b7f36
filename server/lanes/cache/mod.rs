//! Results that can be rebuilt, in memory and on disk.

pub mod disk;
pub mod lru;
