//! Commands that show what is going on.

pub mod board;
pub mod check;
pub mod diff;
pub mod log;
pub mod mute;
pub mod status;
pub mod symbols;
