//! Lanes as they travel between the clones of a team.

pub mod export;
pub mod import;
pub mod redacted_text;
