//! Who is calling, and what the lead of several agents does.

pub mod caller_handoff;
pub mod identity;
mod lead;
