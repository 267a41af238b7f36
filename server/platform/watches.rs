//! How to ask each system for file events.

use std::collections::{BTreeSet, HashSet};
use std::path::PathBuf;

use notify::RecursiveMode;

use super::System;

impl System {
    /// The folders to watch, and how, for the events in `folders`. Those may include events from elsewhere.
    ///
    /// On Windows a watch blocks renaming every folder above it, so each worktree is watched whole, from its
    /// root. That takes one handle there, where Linux would need a watch for each subfolder.
    pub fn watches(self, folders: &HashSet<PathBuf>) -> (HashSet<PathBuf>, RecursiveMode) {
        if self != Self::Windows {
            return (folders.clone(), RecursiveMode::NonRecursive);
        }
        let roots: BTreeSet<_> = folders
            .iter()
            .map(|folder| folder.ancestors().find(|it| it.join(".git").exists()).unwrap_or(folder))
            .collect();
        let outermost = roots.iter().filter(|root| !root.ancestors().skip(1).any(|it| roots.contains(it)));
        (outermost.map(PathBuf::from).collect(), RecursiveMode::Recursive)
    }
}

/// On macOS, notify allows one watch for every 12 files that a process may open, and the default is 256 files.
pub fn raise_limit() {
    #[cfg(target_os = "macos")]
    // SAFETY: both calls get a valid `rlimit`.
    unsafe {
        const OPEN_MAX: libc::rlim_t = 10_240;
        let mut limit = libc::rlimit { rlim_cur: 0, rlim_max: 0 };
        if libc::getrlimit(libc::RLIMIT_NOFILE, &raw mut limit) == 0 && limit.rlim_cur < OPEN_MAX {
            limit.rlim_cur = limit.rlim_max.min(OPEN_MAX);
            libc::setrlimit(libc::RLIMIT_NOFILE, &raw const limit);
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn windows_watches_no_folder_inside_a_worktree() {
        let scratch = tempfile::tempdir().unwrap();
        let at = |names: &[&str]| names.iter().map(|name| scratch.path().join(name)).collect::<HashSet<_>>();
        let folders = at(&["shop/.git/refs", "shop/src/cart", "shop/nested/.git", "other/.git", "other/src"]);
        folders.iter().for_each(|folder| std::fs::create_dir_all(folder).unwrap());
        assert_eq!(System::Windows.watches(&folders), (at(&["shop", "other"]), RecursiveMode::Recursive));
        assert_eq!(System::Linux.watches(&folders), (folders, RecursiveMode::NonRecursive));
    }
}
