//! The commits that lanes point a submodule to, and whether git can merge them.

use gix::bstr::ByteSlice;

use super::objects::{Id, Objects};
use super::open::open_git;
use super::refs::modified;
use super::status::read_index;
use crate::lanes::history::ancestry::Ancestry;
use crate::lanes::{Location, Text};
use crate::model::{RepoPath, Result, Time};

/// The submodule at `path` as the index has it, and when that was written. What is checked out inside
/// does not count: it lags after every pull, which is nobody's work.
pub(crate) fn staged(location: &Location, path: &RepoPath) -> Result<Option<(Text, Time)>> {
    if !location.file(path).is_dir() {
        return Ok(None);
    }
    let index_file = location.git_dir.join("index");
    let index = read_index(&index_file)?;
    let entry = index.entry_by_path(path.to_git().as_bstr()).filter(|entry| entry.mode.is_submodule());
    Ok(entry.map(|entry| Text::submodule(entry.id.into())).zip(modified(&index_file).map(Time::from)))
}

/// Git takes the later of two commits that follow `base` in one line, if my checkout of the submodule
/// can show that.
pub(crate) fn fast_forwards(location: &Location, path: &RepoPath, texts: [Option<&Text>; 3]) -> bool {
    let [Some(base), Some(mine), Some(theirs)] = texts.map(|text| text?.submodule_commit()) else {
        return false;
    };
    let folder = location.file(path);
    let checkout = Location::discover(&folder).ok().filter(|inner| inner.root == folder);
    let Some(git) = checkout.and_then(|inner| open_git(&inner).ok()) else { return false };
    let objects = Objects::new(git.into_sync());
    let follows = |later: Id, earlier: Id| {
        objects.commit(earlier).and_then(|earlier| Ancestry::of([later]).contains(&objects, &earlier))
            == Ok(true)
    };
    (follows(mine, base) && follows(theirs, mine)) || (follows(theirs, base) && follows(mine, theirs))
}
