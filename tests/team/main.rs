//! The team server and its clients, as real processes on loopback.

#[path = "../support/mod.rs"]
mod support;

mod clones;
mod contracts;
mod team;
mod tokens;
