//! Runs a fetch or a rebase that a person has picked in an editor which has no terminal to run it in.

use std::time::Duration;

use crate::engine::{Engine, Runner};
use crate::model::words::listed;
use crate::model::{Error, ErrorCode, Result};

const TIME_MAX: Duration = Duration::from_mins(10);

impl Engine {
    /// Each command is what follows `git`. It stops at the first that fails, and git can ask for no password.
    pub fn run_git(&self, commands: &[Vec<&str>]) -> Result<()> {
        let runner = Runner { folder: &self.location.root, may_prompt: false, timeout: TIME_MAX };
        let result = commands.iter().try_for_each(|arguments| runner.git(arguments, "").map(drop));
        // Git reports success even if the work that it put aside conflicts on its way back.
        let unmerged = self.repository()?.unmerged(&|_| true)?;
        let paths: Vec<_> = unmerged.iter().map(|it| it.path.as_str()).collect();
        if paths.is_empty() {
            return result;
        }
        Err(Error::new(ErrorCode::Git, format!("git has stopped at a conflict in {}", listed(&paths))))
    }
}
