//! File events for a changing set of folders. Only on Windows is a folder watched with its subfolders.

use std::collections::HashSet;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use notify::{Config, Event, EventKind, EventKindMask, RecommendedWatcher, Watcher as _};
use parking_lot::RwLock;

use crate::platform::{SYSTEM, watches};

pub struct Watcher {
    /// `None` when the system has no watches left.
    inner: Option<RecommendedWatcher>,
    watched: HashSet<PathBuf>,
    /// The folders whose events are passed on. The system may be watching others above them.
    wanted: Arc<RwLock<HashSet<PathBuf>>>,
    complete: bool,
}

impl Watcher {
    /// `changed` gets `None` when events were lost and anything may have changed.
    pub fn new(changed: impl Fn(Option<PathBuf>) + Send + 'static) -> Self {
        watches::raise_limit();
        let wanted = Arc::new(RwLock::new(HashSet::new()));
        let is_wanted = {
            let wanted = Arc::clone(&wanted);
            move |path: &PathBuf| path.ancestors().take(2).any(|folder| wanted.read().contains(folder))
        };
        let handle = move |event: notify::Result<Event>| match event {
            Ok(Event { kind: EventKind::Access(_), .. }) => {}
            Ok(event) if !event.need_rescan() => {
                event.paths.into_iter().filter(&is_wanted).for_each(|path| changed(Some(path)))
            }
            _ => changed(None),
        };
        let inner =
            RecommendedWatcher::new(handle, Config::default().with_event_kinds(EventKindMask::CORE)).ok();
        Self { complete: inner.is_some(), inner, watched: HashSet::new(), wanted }
    }

    /// Watches exactly these folders; for one that does not exist yet, its nearest ancestor.
    /// Returns whether any is new, since what happened there before now went unseen.
    pub fn follow(&mut self, folders: impl IntoIterator<Item = PathBuf>) -> bool {
        let Some(inner) = &mut self.inner else { return false };
        let existing = |folder: PathBuf| folder.ancestors().find(|it| it.is_dir()).map(Path::to_owned);
        let wanted: HashSet<_> = folders.into_iter().filter_map(existing).collect();
        let (roots, mode) = SYSTEM.watches(&wanted);
        let has_new_folder = !wanted.is_subset(&self.wanted.read());
        *self.wanted.write() = wanted;
        for unwanted in self.watched.extract_if(|folder| !roots.contains(folder)) {
            // The system has already dropped the watch of a deleted folder.
            let _ = inner.unwatch(&unwanted);
        }
        let before = self.watched.len();
        self.complete = true;
        for folder in roots {
            if !self.watched.contains(&folder) {
                match inner.watch(&folder, mode) {
                    Ok(()) => drop(self.watched.insert(folder)),
                    Err(_) => self.complete = false,
                }
            }
        }
        has_new_folder || self.watched.len() > before
    }

    /// Whether `path` was a watched folder. An event on it may mean that it was replaced.
    pub fn forget(&mut self, path: &Path) -> bool {
        self.watched.remove(path)
    }

    pub fn sees_everything(&self) -> bool {
        self.complete
    }
}
