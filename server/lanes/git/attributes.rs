//! What the repository says about a path: its attributes, and whether it is ignored.

use gix::attrs::StateRef;
use gix::bstr::ByteSlice;
use gix::worktree::stack::state::{attributes, ignore};

use super::location::Location;
use super::repo_state::RepoState;
use super::status::read_index;
use super::working_copy::at_worktree;
use crate::model::{ErrorCode, OrError, RepoPath, Result};

#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Attributes {
    pub driver: Driver,
    /// A program that Elbow must not run stands between the worktree and git.
    pub filtered: bool,
    pub reencoded: bool,
    pub generated: Option<bool>,
}

/// How git merges the file, which the `merge` attribute may say.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(crate) enum Driver {
    #[default]
    Lines,
    /// Never conflicts.
    Union,
    Whole,
}

impl RepoState {
    /// As my worktree has them, which is where git looks when I merge.
    pub fn attributes(&self, path: &RepoPath) -> Attributes {
        self.attributes
            .get_or(path.clone(), || Ok(self.read_attributes(path).unwrap_or_default()))
            .unwrap_or_default()
    }

    fn read_attributes(&self, path: &RepoPath) -> Option<Attributes> {
        self.objects.with_git(|git| {
            let git = at_worktree(git, &self.location).ok()?;
            let mut stack =
                git.attributes_only(&no_index(), attributes::Source::WorktreeThenIdMapping).ok()?;
            let mut found = stack.selected_attribute_matches([
                "merge",
                "filter",
                "working-tree-encoding",
                "linguist-generated",
            ]);
            stack.at_entry(path.to_git().as_bstr(), None).ok()?.matching_attributes(&mut found);
            let mut states = found.iter_selected().map(|found| found.assignment.state);
            let driver = match states.next()? {
                StateRef::Unset => Driver::Whole,
                StateRef::Value(name) if name.as_bstr() == "binary" => Driver::Whole,
                StateRef::Value(name) if name.as_bstr() == "union" => Driver::Union,
                _ => Driver::Lines,
            };
            let (filtered, reencoded) =
                (states.next()?.as_bstr().is_some(), states.next()?.as_bstr().is_some());
            let generated = match states.next()? {
                StateRef::Unspecified => None,
                state => Some(state.is_set() && state.as_bstr().is_none_or(|value| value != "false")),
            };
            Some(Attributes { driver, filtered, reencoded, generated })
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
        && read_index(&location.git_dir.join("index"))?.entry_index_by_path(name.as_bstr()).is_err())
}

pub(crate) fn ignore_rules(git: &gix::Repository) -> Result<gix::AttributeStack<'_>> {
    git.excludes(&no_index(), None, ignore::Source::WorktreeThenIdMappingIfNotSkipped)
        .or_error(ErrorCode::Git, "read the ignore rules")
}

/// Rules are read from the worktree, which spares reading the index.
pub(crate) fn no_index() -> gix::index::State {
    gix::index::State::new(gix::hash::Kind::Sha1)
}
