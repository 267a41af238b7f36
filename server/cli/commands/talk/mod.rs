//! Commands on messages and presence.

pub mod messages;
pub mod presence;
