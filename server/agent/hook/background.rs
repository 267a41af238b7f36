//! Work that a hook has no time for, left to a process that outlives it.

use std::collections::HashSet;
use std::ffi::OsStr;
use std::path::{Path, PathBuf};
use std::process::{Child, Command, Stdio};
use std::time::Duration;

use crate::engine::{Engine, Identity};
use crate::lanes::{Cache, Location};
use crate::model::Time;

/// While one check fills the cache, hooks start no other for this long.
const WARMING_LASTS: Duration = Duration::from_secs(20);

/// A first look at a large repository can take longer than any hook may, so no hook would ever cache it.
pub fn warm_up(file: &Path) {
    let Ok(location) = Location::discover(file) else { return };
    let (cache, now) = (Cache::new(&location), Time::now());
    if cache.get("warming", b"").is_none_or(|started| !now.is_within(started, WARMING_LASTS)) {
        cache.put("warming", b"", &now);
        start(&location, &["check".as_ref(), file.as_ref()]);
    }
}

/// Tells the team, if there is one, of the work in the worktrees that hold these files or folders.
pub fn publish(places: &[PathBuf]) {
    for location in places.iter().flat_map(|place| Location::discover(place)).collect::<HashSet<_>>() {
        let engine = Engine::new(location, Identity::default());
        if engine.has_team() {
            start(&engine.location, &["publish".as_ref()]);
        }
    }
}

/// Runs `elbow` with these arguments in the worktree.
pub fn start(location: &Location, arguments: &[&OsStr]) -> Option<Child> {
    let mut elbow = Command::new(std::env::current_exe().ok()?);
    // A host that ends may take its hooks' process group with it.
    #[cfg(unix)]
    std::os::unix::process::CommandExt::process_group(&mut elbow, 0);
    elbow.args(arguments).current_dir(&location.root);
    elbow.stdin(Stdio::null()).stdout(Stdio::null()).stderr(Stdio::null()).spawn().ok()
}
