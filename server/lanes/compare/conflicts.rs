//! Another lane's own work in one file, and where git's merge of it with mine would conflict.

use std::collections::HashSet;
use std::ops::Range;
use std::sync::Arc;

use serde::{Deserialize, Serialize};

use crate::lanes::git::attributes::Driver;
use crate::lanes::lane::Lane;
use crate::lanes::text::Text;
use crate::lanes::text::diff::{Hunk, diff};
use crate::lanes::text::merge::regions;
use crate::model::ledger::State;
use crate::model::{RepoPath, Time};

#[derive(Clone, Debug)]
pub struct OtherChange {
    pub lane: Arc<Lane>,
    /// Their name for the file.
    pub path: RepoPath,
    /// What both sides' own work is measured from. Empty when the file is new.
    pub base: Text,
    /// `base` with only their own work in it. `None` when they deleted the file.
    pub theirs: Option<Text>,
    /// From `base` to `theirs`. Empty when all they did concerns the file's name.
    pub hunks: Vec<Hunk>,
    pub state: State,
    pub changed_at: Time,
    /// When they first changed the file.
    pub since: Time,
    pub who: String,
    pub why: Option<String>,
    /// The command that avoids the conflicts that come only from rewritten history.
    pub advice: Option<String>,
    /// Other lanes whose whole work in this file is part of this.
    pub also: Vec<Arc<Lane>>,
    /// They changed a version that this clone lacks, so only symbols can be compared.
    pub approximate: bool,
    pub(crate) inputs: MergeInputs,
}

/// What decides a conflict besides the hunks.
#[derive(Clone, Debug, Default)]
pub(crate) struct MergeInputs {
    pub driver: Driver,
    pub is_new: bool,
    /// All their work here is part of mine.
    pub is_already_in_mine: bool,
    pub file_level: FileLevelChanges,
    /// My side, where git does not store what my editor shows.
    pub my_placeholder: Option<Text>,
    /// I have taken the file out of git, and ignore what is left of it.
    pub i_untracked: bool,
    /// The base that git would use, when it cannot know that work in my lane has landed.
    pub git_base: Option<(Text, Vec<Hunk>)>,
    /// Whether my lane will be merged whatever I do in this file.
    pub has_work_elsewhere: bool,
    /// Where those of `hunks` start that another rival reports.
    pub reported_elsewhere: HashSet<u32>,
}

/// What each side did to the file as a whole.
#[derive(Clone, Copy, Debug, Default, Serialize, Deserialize)]
pub(crate) struct FileLevelChanges {
    pub i_renamed: bool,
    pub they_renamed: bool,
    /// Every line end, from CRLF to LF or back.
    pub i_converted: bool,
    pub they_converted: bool,
    /// A conflict whatever the file holds.
    pub path_conflict: Option<ConflictKind>,
}

/// Hunks that both sides made identically are in neither list.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Comparison {
    pub conflicts: Vec<Conflict>,
    pub mine: Vec<Hunk>,
    pub theirs: Vec<Hunk>,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Conflict {
    /// In my text, from 0. Empty where I only deleted, or where the conflict has no lines.
    pub lines: Range<u32>,
    pub kind: ConflictKind,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum ConflictKind {
    Lines,
    DeletedByThem,
    DeletedByMe,
    BothAdded,
    /// We both changed a file that git does not merge by lines.
    Binary,
    /// We pointed a submodule to commits that git cannot join.
    Submodule,
    /// We gave the file different new names.
    RenamedApart,
    /// One of us made a file where the other made a folder.
    FileAgainstFolder,
    /// I added the file to a folder that they moved.
    FolderMoved,
    /// They added it to a folder that I moved.
    FolderMovedByMe,
}

impl OtherChange {
    /// `my_hunks` is `diff(&self.base, mine)`; `mine` is `None` when I have no such file.
    pub fn compare(&self, mine: Option<&Text>, my_hunks: &[Hunk]) -> Comparison {
        if let Some(placeholder) =
            self.inputs.my_placeholder.as_ref().filter(|&placeholder| Some(placeholder) != mine)
        {
            return self.compare(Some(placeholder), &diff(&self.base, placeholder));
        }
        let inputs = &self.inputs;
        let mine = mine.filter(|_| !inputs.i_untracked);
        let whole = |lines: Range<u32>, kind| Comparison {
            conflicts: vec![Conflict { lines, kind }],
            mine: my_hunks.to_vec(),
            theirs: self.hunks.clone(),
        };
        let my_first = my_hunks.first().map_or(0..0, |hunk| hunk.after.clone());
        let i_changed = !my_hunks.is_empty() || inputs.file_level.i_converted;
        let they_changed = !self.hunks.is_empty() || inputs.file_level.they_converted;
        match (mine, &self.theirs, inputs.file_level.path_conflict) {
            (_, _, Some(kind)) => whole(0..0, kind),
            (None, None, _) => Comparison::default(),
            (None, Some(_), _) if !inputs.is_new && (inputs.file_level.they_renamed || they_changed) => {
                whole(0..0, ConflictKind::DeletedByMe)
            }
            (Some(_), None, _) if i_changed || inputs.file_level.i_renamed => {
                whole(my_first, ConflictKind::DeletedByThem)
            }
            (Some(mine), Some(theirs), _)
                if inputs.driver == Driver::Whole && i_changed && they_changed && mine != theirs =>
            {
                let is_submodule = mine.submodule_commit().is_some();
                whole(my_first, if is_submodule { ConflictKind::Submodule } else { ConflictKind::Binary })
            }
            (Some(_), Some(_), _)
                if inputs.driver == Driver::Lines
                    && i_changed
                    && they_changed
                    && inputs.file_level.i_converted != inputs.file_level.they_converted =>
            {
                whole(my_first, ConflictKind::Lines)
            }
            (Some(mine), Some(theirs), _) => self.compare_lines(mine, my_hunks, theirs),
            _ => Comparison { theirs: self.hunks.clone(), ..Comparison::default() },
        }
    }

    fn compare_lines(&self, mine: &Text, my_hunks: &[Hunk], theirs: &Text) -> Comparison {
        let inputs = &self.inputs;
        let mut comparison = Comparison::default();
        let mut conflicts = Vec::new();
        for region in regions(my_hunks, &self.hunks).filter(|region| !region.is_agreed(mine, theirs)) {
            let reported = comparison.theirs.len();
            let fresh =
                region.theirs.iter().filter(|hunk| !inputs.reported_elsewhere.contains(&hunk.before.start));
            comparison.theirs.extend(fresh.cloned());
            comparison.mine.extend_from_slice(region.ours);
            if region.is_contested() && comparison.theirs.len() > reported {
                conflicts.push(region.lines_after(region.ours));
            }
        }
        if let Some((git_base, their_hunks)) =
            inputs.git_base.as_ref().filter(|_| inputs.has_work_elsewhere || !comparison.mine.is_empty())
        {
            let hunks = diff(git_base, mine);
            let contested = regions(&hunks, their_hunks)
                .filter(|region| region.is_contested() && !region.is_agreed(mine, theirs));
            conflicts = contested.map(|region| region.lines_after(region.ours)).collect();
        }
        if inputs.driver != Driver::Union {
            let kind = if inputs.is_new { ConflictKind::BothAdded } else { ConflictKind::Lines };
            comparison.conflicts = conflicts.into_iter().map(|lines| Conflict { lines, kind }).collect();
        }
        comparison
    }
}
