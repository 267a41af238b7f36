//! Which lanes have worked on a path, and under which of its names.

pub mod conflicts;
pub mod index;
pub mod renames;
mod trunk_names;
