//! Why a lane, or the whole clone, cannot be compared, and the command that mends it.

use gix::bstr::ByteSlice;

use super::LaneSetBuilder;
use crate::lanes::git::head::{Checkout, Operation};
use crate::lanes::git::repo_state::RepoState;
use crate::lanes::history::fork_point::LandsOn;
use crate::lanes::lane::Lane;
use crate::model::words::shell_word;
use crate::model::{Gap, Settings, limits};

/// Whether a clone is shallow or has a single branch, and so lacks part of what its remote has.
pub(crate) struct CloneShape {
    pub is_shallow: bool,
    /// `origin`, or else the first remote.
    remote: Option<String>,
    /// No refspec of that remote has a wildcard, as after `git clone --single-branch`.
    is_single_branch: bool,
}

impl CloneShape {
    pub fn of(repo: &RepoState, is_shallow: bool) -> Self {
        repo.objects.with_git(|git| {
            let remote =
                git.remote_names().iter().map(ToString::to_string).min_by_key(|name| name != "origin");
            let config = git.config_snapshot();
            let refspecs = remote
                .as_ref()
                .and_then(|name| config.plumbing().strings(format!("remote.{name}.fetch").as_str()));
            let is_single_branch = refspecs.is_some_and(|all| !all.iter().any(|it| it.contains_str("*")));
            Self { is_shallow, remote, is_single_branch }
        })
    }

    /// The command that brings every branch with its whole history.
    pub fn fetch_command(&self) -> Option<String> {
        let (name, depth) = (self.remote.as_ref()?, if self.is_shallow { " --unshallow" } else { "" });
        let remote = shell_word(name);
        if !self.is_single_branch {
            return Some(format!("git fetch{depth} {remote}"));
        }
        let refspec = format!("+refs/heads/*:refs/remotes/{name}/*");
        Some(format!(
            "git fetch{depth} {remote} {} && git remote set-branches {remote} '*'",
            shell_word(&refspec)
        ))
    }
}

impl LaneSetBuilder<'_> {
    pub(super) fn missing_branches(&self, me: &Lane) -> Option<Gap> {
        let fetch = self.shape.fetch_command();
        let name_it = format!("name it in {} with `trunk = \"BRANCH\"`", Settings::FILE);
        if self.lacks_default || (self.trunks.is_empty() && me.fork_info.lands_on != LandsOn::Unborn) {
            let advice = fetch.map_or(name_it.clone(), |fetch| format!("run `{fetch}`, or {name_it}"));
            return Some(Gap::new(&me.name, format!("there is no trunk to compare with; {advice}"), true));
        }
        let message = format!("this clone does not fetch every branch; `{}` brings the others", fetch?);
        let gap = Gap { is_in_summary: true, ..Gap::new(self.shape.remote.as_ref()?, message, false) };
        self.shape.is_single_branch.then_some(gap)
    }

    pub(super) fn unrelated_history(&self, lane: &Lane, me: &Lane) -> Option<Gap> {
        let trunk = self.trunks.first()?.short_name();
        let (message, may_hide_findings) = match lane.fork_info.lands_on {
            LandsOn::Trunk(..) => return None,
            LandsOn::Unborn => (format!("it has no commit yet, so it is not compared with {trunk}"), false),
            LandsOn::Unrelated(oldest)
                if self.repo.objects.commit(oldest).is_ok_and(|oldest| oldest.parents.is_empty())
                    && !self.shape.is_shallow =>
            {
                (format!("it shares no history with {trunk}, so it is not compared"), false)
            }
            LandsOn::Unrelated(_) if self.shape.is_shallow => {
                let fetch = self.shape.fetch_command().unwrap_or_else(|| "git fetch --unshallow".into());
                let message = format!(
                    "its history does not meet {trunk} in this shallow clone; `{fetch}` brings the rest"
                );
                (message, lane.is(me) || !(lane.is_comparable_to(me) || lane.is_old))
            }
            LandsOn::Unrelated(_) => {
                let most = limits::LANE_COMMITS_MAX;
                let message = format!(
                    "it has more than {most} commits that {trunk} lacks, which is too many to compare"
                );
                let hint = format!(
                    "if it lands on another branch, list that in `release-branches` in {}",
                    Settings::FILE
                );
                // A branch that nobody has checked out may be a history of its own, such as `gh-pages`.
                return Some(Gap::new(&lane.name, message, lane.worktree.is_some()).hint(hint));
            }
        };
        Some(Gap::new(&lane.name, message, may_hide_findings))
    }
}

pub(super) fn operation_note(checkout: &Checkout, is_mine: bool) -> Option<Gap> {
    let operation = match checkout.operation? {
        Operation::Rebase => "rebase",
        Operation::Bisect => "bisection",
        Operation::Merge(_) => return None,
    };
    let compared = if is_mine { "what is checked out now is" } else { "only its branch's commits are" };
    Some(Gap::new(
        &checkout.name(),
        format!("it is in the middle of a {operation}, so {compared} compared"),
        false,
    ))
}
