//! Another lane's own work in one file, and where git's merge of it with mine would conflict.

use std::collections::HashSet;
use std::ops::Range;
use std::sync::Arc;

use serde::{Deserialize, Serialize};

use super::conflict_owner::{ConflictOwner, OwnerInputs};
use crate::lanes::git::attributes::Driver;
use crate::lanes::git::config::GitSettings;
use crate::lanes::git::objects::FileMode;
use crate::lanes::lane::Lane;
use crate::lanes::text::Text;
use crate::lanes::text::diff::{DiffAlgorithm, Hunk, diff, diff_by};
use crate::lanes::text::merge::{Region, regions};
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
    /// A `git rebase --onto` command that avoids the conflicts which arise only because commits were rewritten.
    pub advice: Option<String>,
    /// Other lanes whose changes to this file are all among these, and so are not reported separately.
    pub also: Vec<Arc<Lane>>,
    /// They changed a version that this clone lacks, so only symbols can be compared.
    pub approximate: bool,
    pub(crate) inputs: MergeInputs,
}

/// What decides a conflict besides the hunks.
#[derive(Clone, Debug, Default)]
pub(crate) struct MergeInputs {
    pub driver: Driver,
    pub settings: GitSettings,
    pub is_new: bool,
    pub owner: OwnerInputs,
    pub my_mode: Option<FileMode>,
    /// The base, my text and theirs, each carrying the line ends that git would merge. `None` if line ends make no
    /// difference.
    pub line_ends_from: Option<[Text; 3]>,
    /// All their work here is part of mine.
    pub is_already_in_mine: bool,
    pub file_level: FileLevelChanges,
    /// The placeholder for my file, if git stores something other than the editor's text, as with Git LFS.
    pub my_placeholder: Option<Text>,
    /// I have removed the file from git, as `git rm --cached` does, and the copy on disk is ignored.
    pub i_untracked: bool,
    /// The file at my fork, if some of my work has landed by a squash, a rebase or a cherry-pick. Git does not know
    /// that it landed, and would merge from this older base.
    pub git_base: Option<Text>,
    /// Whether my lane has commits that have not landed, so that it will be merged even if this file has no work.
    pub has_work_elsewhere: bool,
    /// The first base line of each of `hunks` that is already reported for another lane.
    pub reported_elsewhere: HashSet<u32>,
}

/// What each side did to the file as a whole.
#[derive(Clone, Copy, Debug, Default, Serialize, Deserialize)]
pub(crate) struct FileLevelChanges {
    pub i_renamed: bool,
    pub they_renamed: bool,
    pub base_mode: Option<FileMode>,
    pub their_mode: Option<FileMode>,
    /// A conflict that comes from the file's path alone, whatever its content.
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
    /// Why the conflict is not mine to resolve. `None` if it is mine.
    pub owner: Option<ConflictOwner>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum ConflictKind {
    Lines,
    DeletedByThem,
    DeletedByMe,
    BothAdded,
    /// We both changed a file that git does not merge by lines.
    Binary,
    /// We gave the file incompatible modes, as when one of us made it a symbolic link.
    Mode,
    /// We pointed a submodule to two commits, and git cannot fast-forward from one to the other.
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
            conflicts: vec![Conflict { lines, kind, owner: inputs.owner.owner(mine, None) }],
            mine: my_hunks.to_vec(),
            theirs: self.hunks.clone(),
        };
        let my_first = my_hunks.first().map_or(0..0, |hunk| hunk.after.clone());
        let FileLevelChanges { i_renamed, they_renamed, base_mode, their_mode, path_conflict } =
            inputs.file_level;
        let stored = self.stored_forms(mine);
        let [base, my_form, their_form] = &stored;
        // An empty `git_base` means that my lane added the file. If I delete it again, git sees no deletion.
        let git_base = self.git_base(my_form != base).filter(|it| !it.bytes().is_empty());
        let base = git_base.as_ref().unwrap_or(base);
        let (i_edited, they_edited) = (my_form != base, their_form != base);
        let is_new_mode = |mode: Option<FileMode>| mode.is_some() && mode != base_mode;
        let (i_changed, they_changed) =
            (i_edited || is_new_mode(inputs.my_mode), they_edited || is_new_mode(their_mode));
        let modes_conflict = |my: FileMode, their: FileMode| match my.file_type() == their.file_type() {
            true => my != their && is_new_mode(Some(my)) && is_new_mode(Some(their)),
            // With `merge.renormalize`, git lets a change of type win over a rename that leaves the content alone.
            false if inputs.settings.renormalizes => i_changed && they_changed,
            false => (i_changed || i_renamed) && (they_changed || they_renamed),
        };
        match (mine, &self.theirs, path_conflict) {
            (_, _, Some(kind)) => whole(0..0, kind),
            (None, None, _) => Comparison::default(),
            (None, Some(_), _) if !inputs.is_new && (they_renamed || they_changed) => {
                whole(0..0, ConflictKind::DeletedByMe)
            }
            // Git cannot know that my change had landed before the trunk deleted the file.
            (Some(_), None, _)
                if i_changed || i_renamed || (inputs.git_base.is_some() && inputs.has_work_elsewhere) =>
            {
                whole(my_first, ConflictKind::DeletedByThem)
            }
            (Some(_), Some(_), _)
                if inputs.my_mode.zip(their_mode).is_some_and(|(my, their)| modes_conflict(my, their)) =>
            {
                whole(0..0, ConflictKind::Mode)
            }
            (Some(mine), Some(_), _)
                if inputs.driver == Driver::Whole && i_edited && they_edited && my_form != their_form =>
            {
                whole(
                    my_first,
                    if mine.is_submodule() { ConflictKind::Submodule } else { ConflictKind::Binary },
                )
            }
            (Some(mine), Some(theirs), _) => self.compare_lines(mine, my_hunks, theirs, &stored),
            _ => Comparison { theirs: self.hunks.clone(), ..Comparison::default() },
        }
    }

    /// The older base that git would merge from, as git stores it. It matters only if my lane will be merged.
    fn git_base(&self, has_work_here: bool) -> Option<Text> {
        let base =
            self.inputs.git_base.as_ref().filter(|_| has_work_here || self.inputs.has_work_elsewhere)?;
        Some(if self.inputs.line_ends_from.is_some() { base.stored_form_of(base) } else { base.clone() })
    }

    /// The base, mine and theirs as git would store them. A missing file is empty.
    fn stored_forms(&self, mine: Option<&Text>) -> [Text; 3] {
        let texts = [Some(&self.base), mine, self.theirs.as_ref()].map(|it| it.cloned().unwrap_or_default());
        match &self.inputs.line_ends_from {
            Some(sources) => std::array::from_fn(|side| sources[side].stored_form_of(&texts[side])),
            None => texts,
        }
    }

    fn compare_lines(&self, mine: &Text, my_hunks: &[Hunk], theirs: &Text, stored: &[Text; 3]) -> Comparison {
        let inputs = &self.inputs;
        let mut comparison = Comparison::default();
        let is_fresh = |hunk: &Hunk| !inputs.reported_elsewhere.contains(&hunk.before.start);
        for region in regions(my_hunks, &self.hunks).filter(|region| !region.is_agreed(mine, theirs)) {
            comparison.theirs.extend(region.theirs.iter().filter(|hunk| is_fresh(hunk)).cloned());
            comparison.mine.extend_from_slice(region.ours);
        }
        if matches!(inputs.driver, Driver::Union | Driver::KeepOurs) {
            return comparison;
        }
        let my_text = mine;
        let [base, mine, theirs] = stored;
        let git_base = self.git_base(!comparison.mine.is_empty());
        let algorithm = inputs.settings.algorithm;
        // The hunks that users see are not git's if the base, the line ends or the algorithm differ.
        let needs_diff =
            git_base.is_some() || inputs.line_ends_from.is_some() || algorithm != DiffAlgorithm::Histogram;
        let gits_hunks = needs_diff
            .then(|| [mine, theirs].map(|side| diff_by(algorithm, git_base.as_ref().unwrap_or(base), side)));
        // A change of line ends can put the whole file in conflict. Then only the lines that I edited are marked.
        let lines_of = |region: &Region| {
            let lines = region.lines_after(region.ours);
            if inputs.line_ends_from.is_none() || git_base.is_some() {
                return lines;
            }
            let edits = my_hunks.iter().map(|hunk| hunk.after.clone());
            let inside = edits.filter(|edit| edit.start <= lines.end && lines.start <= edit.end);
            inside.reduce(|first, last| first.start..last.end).unwrap_or(lines.start..lines.start)
        };
        let (my_hunks, their_hunks) =
            gits_hunks.as_ref().map_or((my_hunks, &self.hunks[..]), |[my, their]| (my, their));
        let merges = |region: &Region| match inputs.settings.needs_equal_hunks {
            true => region.is_identical() || mine == theirs,
            false => region.is_agreed(mine, theirs),
        };
        let kind = if inputs.is_new { ConflictKind::BothAdded } else { ConflictKind::Lines };
        let conflicts = regions(my_hunks, their_hunks)
            .filter(|region| region.is_contested() && !merges(region) && region.theirs.iter().any(is_fresh));
        comparison.conflicts = conflicts
            .map(|region| {
                let lines = lines_of(&region);
                Conflict {
                    owner: inputs.owner.owner(Some(my_text), Some((region.ours, &lines))),
                    lines,
                    kind,
                }
            })
            .collect();
        comparison
    }
}
