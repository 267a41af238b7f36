//! Commands that help lanes to land.

pub mod plan;
pub mod trial;
