//! Reads lanes and the ledger, and reports what they mean for one lane.

pub mod check;
pub mod contract_impact;
pub mod file_work;
pub mod lane_diff;
pub mod ledger_state;
pub mod outlines;
pub mod overview;
pub mod pending_verdicts;
pub mod stale_uses;
