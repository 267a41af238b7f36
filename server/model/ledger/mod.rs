//! What people say, and the rules for it.
//!
//! [`apply`] decides a [`Request`] from the [`Records`] that it concerns and the time, and returns the
//! reply with the writes to commit. `request.rs` lists every request; each stands beside its rule.

mod actors;
mod breaking;
mod changes;
mod contracts;
mod edits;
mod fairness;
mod identity;
mod inbox;
mod input;
mod intents;
mod item_name;
mod items;
mod key;
mod leases;
mod locks;
mod log;
mod messages;
mod notes;
mod outstanding;
mod published;
mod questions;
mod queue;
mod quiet;
mod records;
mod request;
mod reviews;
mod sweep;
mod transaction;
mod verdicts;
mod views;

pub use actors::*;
pub use breaking::*;
pub use changes::*;
pub use contracts::*;
pub use edits::*;
pub use identity::*;
pub use inbox::*;
pub use input::few;
pub use intents::*;
pub use item_name::*;
pub use items::*;
pub use leases::*;
pub use locks::*;
pub use log::*;
pub use messages::*;
pub use notes::*;
pub use outstanding::*;
pub use published::*;
pub use questions::*;
pub use queue::*;
pub use quiet::*;
pub use records::*;
pub use request::*;
pub use reviews::*;
pub use verdicts::*;
pub use views::*;
