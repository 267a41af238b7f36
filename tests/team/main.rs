//! The team server and its clients, as real processes on loopback.

#[path = "../support/mod.rs"]
mod support;

mod clones;
mod team;
mod tokens;
