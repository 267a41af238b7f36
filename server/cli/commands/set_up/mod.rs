//! Commands that wire Elbow in, and those that the wiring calls.

pub mod completions;
pub mod doctor;
pub mod hooks;
pub mod init;
pub mod man;
