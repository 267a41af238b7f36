//! The commits that lanes point a submodule to.

use gix::bstr::ByteSlice;

use super::location::Location;
use super::refs::modified;
use super::status::read_index;
use crate::lanes::text::Text;
use crate::model::{RepoPath, Result, Time};

/// The submodule at `path` as the index has it, and when that was written. What is checked out inside
/// does not count: it lags after every pull, which is nobody's work.
pub(crate) fn staged_submodule(location: &Location, path: &RepoPath) -> Result<Option<(Text, Time)>> {
    if !location.file(path).is_dir() {
        return Ok(None);
    }
    let index_file = location.git_dir.join("index");
    let index = read_index(location)?;
    let entry = index.entry_by_path(path.to_git().as_bstr()).filter(|entry| entry.mode.is_submodule());
    Ok(entry.map(|entry| Text::submodule(entry.id)).zip(modified(&index_file).map(Time::from)))
}
