//! The front ends for coding agents, and for git: hooks, MCP, and the wiring that sets them up.

pub mod git_hook;
pub mod hook;
mod host;
pub mod init;
pub mod mcp;
mod memory;
pub mod notes;
pub mod publisher;
mod render;

pub use self::host::Host;
