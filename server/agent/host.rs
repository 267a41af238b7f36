//! The agent hosts that Elbow has hooks for.

use clap::ValueEnum;

#[derive(Clone, Copy, Debug, PartialEq, Eq, ValueEnum)]
#[value(rename_all = "lowercase")]
pub enum Host {
    Claude,
    Codex,
    OpenCode,
    Gemini,
    Copilot,
    Cursor,
}

impl Host {
    /// As in `elbow hook NAME`, and at the start of its agents' names.
    pub fn name(self) -> &'static str {
        match self {
            Self::Claude => "claude",
            Self::Codex => "codex",
            Self::OpenCode => "opencode",
            Self::Gemini => "gemini",
            Self::Copilot => "copilot",
            Self::Cursor => "cursor",
        }
    }
}
