//! What git's reflog remembers of a lane's branch.

use std::collections::HashSet;
use std::fs;

use gix::refs::file::log::{self, LineRef};

use super::location::Location;
use super::objects::Id;
use crate::model::Time;

/// A branch that was rewritten more often than this since another was stacked on it has lost that one.
const FORMER_TIPS: usize = 200;

const AMENDMENT: &[u8] = b"commit (amend)";

pub(crate) struct Reflog(Vec<u8>);

impl Reflog {
    /// `branch` is the full name of a ref.
    pub fn of(location: &Location, branch: Option<&str>) -> Self {
        let read = |branch: &str| fs::read(location.common_dir.join("logs").join(branch)).ok();
        Self(branch.and_then(read).unwrap_or_default())
    }

    /// The commits that the branch has lately pointed to.
    pub fn tips(&self) -> HashSet<Id> {
        let moves: Vec<_> = self.lines().map(|line| [line.previous_oid(), line.new_oid()]).collect();
        moves
            .iter()
            .rev()
            .take(FORMER_TIPS)
            .flatten()
            .filter(|id| !id.is_null())
            .map(|&id| id.into())
            .collect()
    }

    pub fn amends(&self, commit: Id) -> bool {
        self.lines()
            .any(|line| line.message.starts_with(AMENDMENT) && Id::from(line.previous_oid()) == commit)
    }

    /// When work last went into an older commit, which keeps its own date.
    pub fn last_amended(&self) -> Option<Time> {
        let openings = [AMENDMENT, b"commit: fixup!", b"commit: squash!", b"commit: amend!"];
        let amendments = self.lines().filter(|line| openings.iter().any(|it| line.message.starts_with(it)));
        amendments.map(|line| Time::from_seconds(line.signature.seconds())).max()
    }

    fn lines(&self) -> impl Iterator<Item = LineRef<'_>> {
        log::iter::forward(&self.0).flatten()
    }
}
