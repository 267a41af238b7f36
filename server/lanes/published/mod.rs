//! Lanes as they travel between the clones of a team.

pub mod redacted_text;
pub mod teammate;
