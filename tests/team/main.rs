//! The team server and its clients, as real processes on loopback.
#![cfg(unix)]

#[path = "../support/postgres.rs"]
mod postgres;
#[path = "../support/mod.rs"]
mod support;

mod clones;
mod contracts;
mod data;
mod database;
mod editors;
mod history;
mod load;
mod network;
mod raw;
mod team;
mod tokens;
