//! Opens a repository so that reading it runs none of the programs that its configuration names.

use gix::config::File;

use super::location::Location;
use crate::model::{ErrorCode, OrError, Result};

pub(crate) fn open_git(location: &Location) -> Result<gix::Repository> {
    let overrides = ["core.deltaBaseCacheLimit=4m"];
    let options =
        gix::open::Options::default().open_path_as_is(true).lossy_config(true).config_overrides(overrides);
    let mut git = options
        .open(&location.git_dir)
        .or_error(ErrorCode::Git, format_args!("open {}", location.git_dir.display()))?;
    let drivers = drivers(git.config_snapshot().plumbing());
    if !drivers.is_empty() {
        let mut config = git.config_snapshot_mut();
        for driver in drivers {
            config.remove_section_by_id(driver);
        }
        config.commit().or_error(ErrorCode::Git, "set aside the repository's filters")?;
    }
    Ok(git)
}

/// Whether an `includeIf` section may give each worktree another configuration.
pub(crate) fn has_conditional_config(git: &gix::Repository) -> bool {
    git.config_snapshot().plumbing().sections_by_name("includeIf").is_some_and(|mut all| all.next().is_some())
}

/// Sections such as `[filter "lfs"]`.
fn drivers(config: &File) -> Vec<gix::config::file::SectionId> {
    let sections = ["filter", "diff"].into_iter().filter_map(|name| config.sections_by_name(name));
    let named = sections.flatten().filter(|section| section.header().subsection_name().is_some());
    named.map(|section| section.id()).collect()
}
