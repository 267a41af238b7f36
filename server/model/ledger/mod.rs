//! What people say, and the rules for it.
//!
//! [`apply`] decides a [`Request`] from the [`Records`] that it concerns and the time, and returns the
//! reply with the writes to commit. `request.rs` lists every request; each stands beside its rule.

mod actors;
mod changes;
mod edits;
mod identity;
mod inbox;
mod input;
mod intents;
mod key;
mod leases;
mod locks;
mod log;
mod messages;
mod queue;
mod quiet;
mod records;
mod request;
mod sweep;
mod transaction;
mod views;

pub use actors::*;
pub use changes::*;
pub use edits::*;
pub use identity::*;
pub use inbox::*;
pub use intents::*;
pub use leases::*;
pub use locks::*;
pub use log::*;
pub use messages::*;
pub use queue::*;
pub use quiet::*;
pub use records::*;
pub use request::*;
pub use views::*;
