//! Who is calling, and what a coding agent has been told.

pub mod already_reported;
pub mod caller_handoff;
pub mod identity;
