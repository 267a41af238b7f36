//! The front ends for coding agents, and for git: hooks, MCP, and the wiring that sets them up.

pub mod git_hook;
pub mod hook;
mod host;
pub mod init;
pub mod mcp;
mod prose;
pub mod publisher;

pub use host::Host;
