//! Breaks between agents that share a worktree. Each agent's uncommitted hunks are read as a lane of their own.

use crate::engine::analysis::Analysis;
use crate::engine::assess::input::CrossFile;
use crate::lanes::{self, Change};
use crate::model::{RepoPath, Result};
use crate::syntax::uses::{StaleUse, stale_uses};

impl Analysis<'_> {
    pub(super) fn add_breaks_in_my_checkout(&self, found: &mut CrossFile) -> Result<()> {
        let Some(reader) = self.readers.ledger.filter(|_| self.is_mine()) else { return Ok(()) };
        let agents = reader.changes_by_agent(self.snapshot()?)?;
        let Some(((_, my_changes), others)) = agents.split_first() else { return Ok(()) };
        let (lane, summaries) = (self.lane()?, self.summaries()?);
        let mine = summaries.of_changes(lane, my_changes).complete()?;
        for (agent, their_changes) in others {
            let theirs = summaries.of_changes(lane, their_changes).complete()?;
            let in_mine = self.at_saved_lines(stale_uses(&theirs, &mine), their_changes, my_changes)?;
            let in_theirs = self.at_saved_lines(stale_uses(&mine, &theirs), my_changes, their_changes)?;
            self.add_groups(found, lane, Some(agent), [in_mine, in_theirs])?;
        }
        Ok(())
    }

    /// Maps the lines of each use and definition to the saved file. They were counted in one agent's version, which
    /// lacks the other agent's hunks.
    fn at_saved_lines(
        &self,
        mut uses: Vec<StaleUse>,
        definer: &[Change],
        user: &[Change],
    ) -> Result<Vec<StaleUse>> {
        let saved_line = |changes: &[Change], path: &RepoPath, line: u32| -> Result<u32> {
            let alone =
                changes.iter().find(|change| change.path == *path).and_then(|change| change.after.as_ref());
            let hunks = alone
                .zip(self.snapshot()?.read(self.lane()?, path)?)
                .map(|(alone, saved)| lanes::diff(alone, &saved));
            Ok(lanes::map_lines(&hunks.unwrap_or_default(), line..line + 1).start)
        };
        for found in &mut uses {
            found.site.line = saved_line(user, &found.path, found.site.line)?;
            found.change.now.line =
                saved_line(definer, &found.change.now.symbol.path, found.change.now.line)?;
        }
        Ok(uses)
    }
}
