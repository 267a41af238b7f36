//! Whether git can merge two changes to a submodule's commit.

use super::ancestry::Ancestry;
use crate::lanes::git::location::Location;
use crate::lanes::git::objects::{Id, Objects};
use crate::lanes::git::open::open_git;
use crate::lanes::text::Text;
use crate::model::RepoPath;

/// Whether git would fast-forward the submodule: both commits descend from the base, and one descends from the other.
/// As for git, that needs my checkout of the submodule to have the commits.
pub(crate) fn fast_forwards(location: &Location, path: &RepoPath, texts: [Option<&Text>; 3]) -> bool {
    let [Some(base), Some(mine), Some(theirs)] = texts.map(|text| text?.submodule_commit().map(Id::from))
    else {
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
