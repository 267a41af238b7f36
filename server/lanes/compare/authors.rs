//! How to reach the author of a lane's commits.

use super::snapshot::LaneSnapshot;
use crate::lanes::lane::Lane;

const COMMITS_SEARCHED: usize = 500;

impl LaneSnapshot {
    /// The e-mail address of `author`, if they wrote one of the lane's latest 500 commits.
    pub fn email_of(&self, author: &str, lane: &Lane) -> Option<String> {
        self.repo.objects.with_git(|git| {
            let tip = git.find_commit(lane.fork_info.tip()?.to_git()).ok();
            let commits = std::iter::successors(tip, |it| git.find_commit(it.parent_ids().next()?).ok());
            commits.take(COMMITS_SEARCHED).find_map(|commit| {
                commit.author().ok().filter(|it| it.name == author).map(|it| it.email.to_string())
            })
        })
    }
}
