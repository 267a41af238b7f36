//! Commands on intents, locks and contracts.

pub mod attempts;
pub mod contract_tables;
pub mod contracts;
pub mod intents;
pub mod locks;
