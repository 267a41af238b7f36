//! Work that a hook has no time for, left to a process that outlives it.

use std::collections::HashSet;
use std::ffi::OsStr;
use std::io::{Seek, Write};
use std::path::PathBuf;
use std::process::{Child, Command, Stdio};

use crate::agent::Host;
use crate::engine::{Engine, Identity};
use crate::lanes::Location;
use crate::platform::process::detach;

/// Hands a hook's input to `elbow hook --deferred`. A file carries it, since a pipe would make the hook wait.
pub fn defer(location: &Location, host: Host, name: Option<&str>, input: &[u8]) {
    let Ok(mut file) = tempfile::tempfile() else { return };
    if let (Ok(()), Some(mut elbow)) =
        (file.write_all(input).and_then(|()| file.rewind()), elbow_in(location))
    {
        elbow.args(["hook", host.name(), "--deferred"]).args(name.map(|name| format!("--as={name}")));
        // Relative paths in the input count from the hook's own folder.
        std::env::current_dir().map(|folder| elbow.current_dir(folder)).ok();
        let _ = elbow.stdin(file).spawn();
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
    elbow_in(location)?.args(arguments).spawn().ok()
}

fn elbow_in(location: &Location) -> Option<Command> {
    let mut elbow = Command::new(std::env::current_exe().ok()?);
    // A host that ends may take its hooks' process group with it.
    detach(&mut elbow)
        .current_dir(&location.root)
        .stdin(Stdio::null())
        .stdout(Stdio::null())
        .stderr(Stdio::null());
    Some(elbow)
}
