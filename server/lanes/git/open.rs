//! Opens a repository so that reading it runs none of the programs that its configuration names.

use gix::config::{File, Source};

use super::location::Location;
use crate::model::{Error, ErrorCode, OrError, Result};

pub(crate) fn open_git(location: &Location) -> Result<gix::Repository> {
    let overrides = ["core.deltaBaseCacheLimit=4m"];
    let options =
        gix::open::Options::default().open_path_as_is(true).lossy_config(true).config_overrides(overrides);
    let opened = options
        .open(&location.git_dir)
        .or_error(ErrorCode::Git, format_args!("open {}", location.git_dir.display()));
    let mut git = opened.map_err(|error| {
        let config = File::from_path_no_includes(location.common_dir.join("config"), Source::Local);
        config.ok().and_then(|config| unreadable_format(&config)).unwrap_or(error)
    })?;
    if let Some(error) = unreadable_format(git.config_snapshot().plumbing()) {
        return Err(error);
    }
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

fn unreadable_format(config: &File) -> Option<Error> {
    let refuse = |key: &str, readable: &str| {
        let format = config.string(key).filter(|format| !format.eq_ignore_ascii_case(readable.as_bytes()))?;
        Some(Error::new(ErrorCode::Git, format!("Elbow cannot read a repository with {key} = {format}")))
    };
    refuse("extensions.refStorage", "files")
        .map(|error| error.hint("`git refs migrate --ref-format=files` converts the repository".to_owned()))
        .or_else(|| refuse("extensions.objectFormat", "sha1"))
}
