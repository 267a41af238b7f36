//! Elbow tells you, while you type, that someone else is working on the same code.
//!
//! `docs/architecture.md` explains how the modules fit together. The library exists for the
//! `elbow` binary and its tests; it is not a stable interface.

pub mod agent;
pub mod backend;
pub mod cli;
pub mod engine;
pub mod lanes;
pub mod lsp;
pub mod model;
pub mod platform;
pub mod serve;
pub mod syntax;
