//! Keys, records and transactions, on which the rules are built.

pub mod change_feed;
pub mod gc;
pub mod key;
pub mod records;
pub mod transaction;
