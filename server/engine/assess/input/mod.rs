//! What `assess` is given about one file. The analysis gathers it, and an editor keeps it in memory.

mod authors;
mod cross_file;
mod failed_trial;
mod file_work;
mod ledger_state;

pub(crate) use self::authors::Author;
pub use self::authors::Authors;
pub use self::cross_file::{
    ContractImpact, ContractMention, CrossFile, DuplicateWith, OneSidedUse, OneSidedUseKind, StaleUseGroup,
};
pub use self::failed_trial::{FailedTrial, SinceTrial, TrialPartner};
pub use self::file_work::{Base, FileWork, OtherLaneWork};
pub use self::ledger_state::{LedgerState, Skew, WorktreeIds};
use crate::lanes::Text;
use crate::model::{Error, Gap, RepoPath, Result};

/// Each source can fail by itself, and the others still yield their findings.
#[derive(Clone, Copy)]
pub struct AssessInput<'a> {
    pub work: &'a Result<FileWork>,
    /// `None` for a lane that has no worktree here. Locks and contracts bind only worktrees.
    pub ledger: Option<&'a Result<LedgerState>>,
    pub cross_file: &'a CrossFile,
    /// The file on disk, when my copy is an editor's buffer.
    pub saved: Option<&'a Text>,
    /// Why my copy has no symbols, if it is past the parser's limits.
    pub unparsed: Option<&'a Error>,
}

impl<'a> AssessInput<'a> {
    pub fn ledger_state(self) -> Option<&'a LedgerState> {
        self.ledger?.as_ref().ok()
    }

    /// Why findings in the file may be missing.
    pub fn gaps(self, path: &RepoPath) -> Vec<Gap> {
        let ledger = self.ledger.and_then(LedgerState::gap);
        let mut gaps: Vec<_> =
            self.work.as_ref().err().cloned().map(Gap::from).into_iter().chain(ledger).collect();
        let others = self.work.iter().flat_map(|work| &work.gaps).chain(&self.cross_file.gaps);
        gaps.extend(others.filter(|gap| gap.bears_on(path)).cloned());
        gaps
    }
}
