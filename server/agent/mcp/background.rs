//! What the server does unasked, for as long as its agent lives.

use std::collections::HashSet;
use std::sync::Arc;
use std::time::Duration;
use std::{fs, thread};

use parking_lot::Mutex;

use crate::engine::{BackgroundFetch, Engine, Identity, Scope, no_progress};
use crate::lanes::Location;

const REFRESH: Duration = Duration::from_secs(60);

/// The worktrees that are looked after.
#[derive(Default)]
pub struct Background(Mutex<HashSet<Location>>);

impl Background {
    /// For the server's own worktree.
    pub fn keep_fresh(&self, location: Location) {
        self.0.lock().insert(location.clone());
        thread::spawn(move || keep_fresh(&Engine::new(location, Identity::default())));
    }

    /// For any worktree that the agent turns to.
    pub fn keep_published(self: &Arc<Self>, location: &Location) {
        if self.0.lock().insert(location.clone()) {
            let (background, engine) = (self.clone(), Engine::new(location.clone(), Identity::default()));
            thread::spawn(move || {
                while engine.location.git_dir.exists() {
                    engine.reopened().publish_afresh();
                    thread::sleep(REFRESH);
                }
                background.0.lock().remove(&engine.location);
            });
        }
    }
}

/// Hooks have no time to look at every lane, so while anyone writes to the ledger this renews the cache.
fn keep_fresh(engine: &Engine) {
    engine.follow_ledger();
    let _fetching = BackgroundFetch::start(&engine.location);
    let mut seen = None;
    loop {
        let written = Some(fs::metadata(&engine.ledger_signal).and_then(|file| file.modified()).ok());
        if written != seen {
            seen = written;
            let engine = engine.reopened();
            engine.analysis(&no_progress).check(&Scope::lane().without_ledger());
        }
        engine.publish_afresh();
        thread::sleep(REFRESH);
    }
}
