//! What people did, read from git, worktrees and editor buffers.
