//! The newest commit of one lane that is, or once was, in another: the foot of a stack.

use std::collections::HashSet;
use std::sync::Arc;

use gix::refs::file::log;
use serde::{Deserialize, Serialize};

use super::ancestry::Ancestry;
use super::cache::fingerprint;
use super::merge::replay;
use super::objects::{Commit, Id, Objects};
use super::side::is_conversion;
use super::{Lane, Location, Survey, Text};
use crate::model::{RepoPath, Result};

#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub(super) struct Anchor {
    pub commit: Id,
    pub in_mine: bool,
    pub in_theirs: bool,
}

/// A branch that was rewritten more often than this since another was stacked on it has lost that one.
const FORMER_TIPS: usize = 200;

/// A file at an anchor.
pub(super) struct Shared {
    pub text: Option<Text>,
    pub moved_to: Option<RepoPath>,
    pub is_converted: bool,
}

impl Survey {
    /// `start` with what an anchor did to a file and has not landed, if it did anything.
    pub(super) fn shared(
        &self,
        anchor: &Anchor,
        origin: &RepoPath,
        start: Option<&Text>,
    ) -> Result<Option<Shared>> {
        let objects = &self.store.objects;
        let trace = self.trace(&*self.roster.courses.of(objects, &[anchor.commit], None)?, origin)?;
        if !trace.has_work() {
            return Ok(None);
        }
        let (before, after) = (objects.text_of(trace.start)?, objects.text_of(trace.tip)?);
        let (before, after) = (before.as_ref(), after.as_ref());
        Ok(Some(Shared {
            text: replay(before, after, start),
            is_converted: is_conversion(before, after),
            moved_to: trace.moved_to.clone(),
        }))
    }

    pub(super) fn anchor(&self, mine: &Lane, theirs: &Lane) -> Result<Option<Anchor>> {
        if !mine.course.is_ahead && !theirs.course.is_ahead {
            return Ok(None);
        }
        let key = fingerprint(&(&mine.course.tips, &mine.branch, &theirs.course.tips, &theirs.branch));
        self.roster.anchors(&self.store.cache).get_or(key, || {
            let (objects, location) = (&self.store.objects, &self.store.location);
            let (my_commits, their_commits) =
                (mine.course.commits(objects)?, theirs.course.commits(objects)?);
            let once_theirs = newest_held(objects, &my_commits, once_in(objects, location, theirs))?;
            let once_mine = newest_held(objects, &their_commits, once_in(objects, location, mine))?;
            let ids =
                |commits: &[Arc<Commit>]| commits.iter().map(|commit| commit.id).collect::<HashSet<_>>();
            let (my_ids, their_ids) = (ids(&my_commits), ids(&their_commits));
            let anchor = |commit: &Commit| Anchor {
                commit: commit.id,
                in_mine: my_ids.contains(&commit.id),
                in_theirs: their_ids.contains(&commit.id),
            };
            // A commit that both still hold lies at or below one that either has rewritten.
            let found = [once_mine, once_theirs]
                .into_iter()
                .flatten()
                .map(|commit| (anchor(&commit), commit.credit.at));
            Ok(found
                .max_by_key(|&(anchor, at)| (anchor.in_mine != anchor.in_theirs, at))
                .map(|(anchor, _)| anchor))
        })
    }
}

/// All that a lane holds, or held according to its branch's reflog.
pub(super) fn once_in(objects: &Objects, location: &Location, lane: &Lane) -> Ancestry {
    let read = |branch: &String| std::fs::read(location.common_dir.join("logs").join(branch)).ok();
    let reflog = lane.branch.as_ref().and_then(read).unwrap_or_default();
    let moves: Vec<_> =
        log::iter::forward(&reflog).flatten().map(|line| [line.previous_oid(), line.new_oid()]).collect();
    let former: HashSet<_> = moves
        .iter()
        .rev()
        .take(FORMER_TIPS)
        .flatten()
        .filter(|id| !id.is_null())
        .map(|&id| Id::from(id))
        .collect();
    let former = former.into_iter().filter(|&id| objects.commit(id).is_ok());
    Ancestry::of(former.chain(lane.course.tips.iter().copied()))
}

fn newest_held(
    objects: &Objects,
    commits: &[Arc<Commit>],
    mut ancestry: Ancestry,
) -> Result<Option<Arc<Commit>>> {
    for commit in commits {
        if ancestry.holds(objects, commit)? {
            return Ok(Some(commit.clone()));
        }
    }
    Ok(None)
}
