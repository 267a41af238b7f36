//! What the repository says about a path: its attributes, and whether it is ignored.

use gix::attrs::StateRef;
use gix::bstr::ByteSlice;
use gix::index::entry::{Flags, Mode, Stat};
use gix::worktree::stack::state::{attributes, ignore};

use super::location::Location;
use super::objects::Id;
use super::repo_state::RepoState;
use super::status::read_index;
use super::working_copy::at_worktree;
use crate::model::{ErrorCode, OrError, RepoPath, Result};

#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Attributes {
    pub driver: Driver,
    /// Whether a filter program, which Elbow never runs, converts the file between the worktree and git.
    pub filtered: bool,
    pub reencoded: bool,
    /// Whether git turns CRLF into LF when it stores the file.
    pub is_normalized: bool,
    pub generated: Option<bool>,
}

/// How git merges the file, which the `merge` attribute may say.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(crate) enum Driver {
    #[default]
    Lines,
    /// Merges by lines and keeps both sides, so text never conflicts.
    Union,
    /// Conflicts if both sides changed the file.
    Whole,
    /// A custom driver whose command is `true`. It keeps one side, and never conflicts.
    KeepOurs,
}

impl Driver {
    fn named_by(merge_attribute: StateRef, git: &gix::Repository) -> Self {
        let config = git.config_snapshot();
        let name = match merge_attribute {
            StateRef::Unset => return Self::Whole,
            StateRef::Set => return Self::Lines,
            StateRef::Value(name) => name.as_bstr().to_string(),
            StateRef::Unspecified => {
                config.string("merge.default").map(|name| name.to_string()).unwrap_or_default()
            }
        };
        match (config.string(format!("merge.{name}.driver").as_str()), name.as_str()) {
            (Some(command), _) if command.trim() == b"true" => Self::KeepOurs,
            (None, "binary") => Self::Whole,
            (None, "union") => Self::Union,
            _ => Self::Lines,
        }
    }
}

impl RepoState {
    /// The attributes in my worktree, which is where git reads them when I merge.
    pub fn attributes(&self, path: &RepoPath) -> Result<Attributes> {
        self.attributes.get_or(path.clone(), || self.read_attributes(path, None))
    }

    /// Whether a merge with `theirs` would ignore the file's line ends, as `merge.renormalize` asks.
    pub fn is_renormalized(&self, path: &RepoPath, theirs: Option<Id>) -> Result<bool> {
        if !self.objects.settings().renormalizes {
            return Ok(false);
        }
        Ok(self.read_attributes(path, theirs)?.is_normalized)
    }

    /// An index with the `.gitattributes` files that `commit` has in these folders. The empty name is the root.
    fn attribute_files(&self, commit: Option<Id>, folders: &[&str]) -> Result<gix::index::State> {
        let mut index = no_index();
        for name in folders.iter().map(|folder| format!("{folder}.gitattributes")) {
            if let Some(blob) = self.objects.blob(commit, &RepoPath::new(&name)?)? {
                let (stat, flags) = (Stat::default(), Flags::empty());
                index.dangerously_push_entry(stat, blob.to_git(), flags, Mode::FILE, name.as_str().into());
            }
        }
        index.sort_entries();
        Ok(index)
    }

    /// If my worktree has no top-level attributes, git's merge takes those of the commit `theirs`.
    fn read_attributes(&self, path: &RepoPath, theirs: Option<Id>) -> Result<Attributes> {
        let (index, source) = match self.attributes_from.get() {
            Some(&base) => {
                let folders = path.as_str().match_indices('/').map(|(slash, _)| &path.as_str()[..=slash]);
                let folders: Vec<_> = folders.chain([""]).collect();
                (self.attribute_files(Some(base), &folders)?, attributes::Source::IdMapping)
            }
            None => (self.attribute_files(theirs, &[""])?, attributes::Source::WorktreeThenIdMapping),
        };
        const NAMES: [&str; 6] =
            ["merge", "filter", "working-tree-encoding", "linguist-generated", "text", "eol"];
        let converts_crlf = self.objects.settings().converts_crlf;
        self.objects.with_git(|git| {
            let (git, what) =
                (at_worktree(git, &self.location)?, format_args!("read the attributes of {path}"));
            let mut stack = git.attributes_only(&index, source).or_error(ErrorCode::Git, what)?;
            let mut found = stack.selected_attribute_matches(NAMES);
            stack
                .at_entry(path.to_git().as_bstr(), None)
                .or_error(ErrorCode::Git, what)?
                .matching_attributes(&mut found);
            let mut states = found.iter_selected().map(|found| found.assignment.state);
            let [merge, filter, encoding, generated, text, eol] =
                NAMES.map(|_| states.next().unwrap_or(StateRef::Unspecified));
            Ok(Attributes {
                driver: Driver::named_by(merge, &git),
                filtered: filter.as_bstr().is_some(),
                reencoded: encoding.as_bstr().is_some(),
                is_normalized: text.is_set() || (text.is_unspecified() && (eol.is_set() || converts_crlf)),
                generated: (!generated.is_unspecified())
                    .then(|| generated.is_set() && generated.as_bstr().is_none_or(|value| value != "false")),
            })
        })
    }

    pub fn is_ignored(&self, location: &Location, path: &RepoPath) -> Result<bool> {
        self.objects.with_git(|git| is_ignored_by_git(git, location, path))
    }
}

pub(crate) fn is_ignored_by_git(git: &gix::Repository, location: &Location, path: &RepoPath) -> Result<bool> {
    let (git, name) = (at_worktree(git, location)?, path.to_git());
    let matches = ignore_rules(&git)?.at_entry(name.as_bstr(), None).map(|rule| rule.is_excluded());
    Ok(matches.or_error(ErrorCode::Git, "read the ignore rules")?
        && read_index(location)?.entry_index_by_path(name.as_bstr()).is_err())
}

pub(crate) fn ignore_rules(git: &gix::Repository) -> Result<gix::AttributeStack<'_>> {
    git.excludes(&no_index(), None, ignore::Source::WorktreeThenIdMappingIfNotSkipped)
        .or_error(ErrorCode::Git, "read the ignore rules")
}

/// An empty index. Attributes and ignore rules are read from the worktree, so the real index need not be loaded.
pub(crate) fn no_index() -> gix::index::State {
    gix::index::State::new(gix::hash::Kind::Sha1)
}
