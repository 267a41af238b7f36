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
    /// The attributes in my worktree, which is where git reads them when I merge.
    pub fn attributes(&self, path: &RepoPath) -> Result<Attributes> {
        let read = |git: &gix::Repository| {
            let (git, what) =
                (at_worktree(git, &self.location)?, format_args!("read the attributes of {path}"));
            let mut stack = git
                .attributes_only(&no_index(), attributes::Source::WorktreeThenIdMapping)
                .or_error(ErrorCode::Git, what)?;
            let mut found = stack.selected_attribute_matches([
                "merge",
                "filter",
                "working-tree-encoding",
                "linguist-generated",
            ]);
            stack
                .at_entry(path.to_git().as_bstr(), None)
                .or_error(ErrorCode::Git, what)?
                .matching_attributes(&mut found);
            let mut states = found.iter_selected().map(|found| found.assignment.state);
            let [merge, filter, encoding, generated] =
                std::array::from_fn(|_| states.next().unwrap_or(StateRef::Unspecified));
            Ok(Attributes {
                driver: match merge {
                    StateRef::Unset => Driver::Whole,
                    StateRef::Value(name) if name.as_bstr() == "binary" => Driver::Whole,
                    StateRef::Value(name) if name.as_bstr() == "union" => Driver::Union,
                    _ => Driver::Lines,
                },
                filtered: filter.as_bstr().is_some(),
                reencoded: encoding.as_bstr().is_some(),
                generated: (!generated.is_unspecified())
                    .then(|| generated.is_set() && generated.as_bstr().is_none_or(|value| value != "false")),
            })
        };
        self.attributes.get_or(path.clone(), || self.objects.with_git(read))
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
