//! One file for each family of findings.

pub mod conflicts;
pub mod contracts;
pub mod lock_violation;
pub mod locks_and_intents;
pub mod stale_use;
