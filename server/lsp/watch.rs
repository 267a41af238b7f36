//! File events for a changing set of folders. No folder is watched recursively.

use std::collections::HashSet;
use std::path::{Path, PathBuf};

use notify::{Config, Event, EventKind, EventKindMask, RecommendedWatcher, RecursiveMode, Watcher as _};

pub struct Watcher {
    /// `None` when the system has no watches left.
    inner: Option<RecommendedWatcher>,
    watched: HashSet<PathBuf>,
    complete: bool,
}

impl Watcher {
    /// `changed` gets `None` when events were lost and anything may have changed.
    pub fn new(changed: impl Fn(Option<PathBuf>) + Send + 'static) -> Self {
        let handle = move |event: notify::Result<Event>| match event {
            Ok(Event { kind: EventKind::Access(_), .. }) => {}
            Ok(event) if !event.need_rescan() => event.paths.into_iter().for_each(|path| changed(Some(path))),
            _ => changed(None),
        };
        let inner =
            RecommendedWatcher::new(handle, Config::default().with_event_kinds(EventKindMask::CORE)).ok();
        Self { complete: inner.is_some(), inner, watched: HashSet::new() }
    }

    /// Watches exactly these folders; for one that does not exist yet, its nearest ancestor.
    /// Returns whether any is new, since what happened there before now went unseen.
    pub fn follow(&mut self, folders: impl IntoIterator<Item = PathBuf>) -> bool {
        let Some(inner) = &mut self.inner else { return false };
        let existing = |folder: PathBuf| folder.ancestors().find(|it| it.is_dir()).map(Path::to_owned);
        let wanted: HashSet<_> = folders.into_iter().filter_map(existing).collect();
        for unwanted in self.watched.extract_if(|folder| !wanted.contains(folder)) {
            // The system has already dropped the watch of a deleted folder.
            let _ = inner.unwatch(&unwanted);
        }
        let before = self.watched.len();
        self.complete = true;
        for folder in wanted {
            if !self.watched.contains(&folder) {
                match inner.watch(&folder, RecursiveMode::NonRecursive) {
                    Ok(()) => drop(self.watched.insert(folder)),
                    Err(_) => self.complete = false,
                }
            }
        }
        self.watched.len() > before
    }

    /// Whether `path` was a watched folder. An event on it may mean that it was replaced.
    pub fn forget(&mut self, path: &Path) -> bool {
        self.watched.remove(path)
    }

    pub fn sees_everything(&self) -> bool {
        self.complete
    }
}
