//! Commands on a team and its server.

pub mod fetch;
pub mod membership;
pub mod serve;
pub mod shared;
