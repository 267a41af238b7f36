//! Commands that help lanes to land.

pub mod plan;
pub mod resolve;
pub mod trial;
