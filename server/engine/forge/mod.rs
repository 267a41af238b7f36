//! `elbow fetch`: colleagues' branches and open pull requests, brought into refs of Elbow's own.
//!
//! It never moves `origin/*`. `git push --force-with-lease` takes those refs for what the user has seen, and
//! would overwrite a colleague's commit that was fetched behind the user's back.

mod against_base;
mod background;
mod clients;
mod git;
mod program;
mod requests;

use std::collections::{BTreeMap, BTreeSet};
use std::fs::{self, File};
use std::time::Duration;

pub use self::against_base::check_against_base;
pub use self::background::{BackgroundFetch, accept_fetch_offer, fetch_health, take_fetch_offer};
use self::git::Remote;
pub(super) use self::program::Runner;
use crate::lanes::{FetchState, Location};
use crate::model::forge::{Attempts, FetchRecord, FetchedRemote};
use crate::model::{Error, ErrorCode, OrError, Result, Time, limits};

/// Fetches now, once any other fetch in this clone has ended. `timeout` is for the forge's answer.
pub fn fetch(location: &Location, timeout: Duration) -> Result<FetchRecord> {
    let git = Runner { folder: &location.root, may_prompt: true, timeout: Duration::MAX };
    let remotes = git.remotes()?;
    if remotes.is_empty() {
        let hint = "add one with `git remote add origin URL`".to_owned();
        return Err(Error::new(ErrorCode::NotFound, "this repository has no remote to fetch").hint(hint));
    }
    let lock = lock_file(location)?;
    lock.lock().or_error(ErrorCode::Io, "wait for another fetch")?;
    update(location, git, Runner { timeout, ..git }, &remotes, |_| true)
}

/// Fetches, with no prompt, whatever has waited for `interval`. It does nothing while another process fetches.
fn fetch_if_due(location: &Location, interval: Duration) -> Result<()> {
    let git =
        Runner { folder: &location.root, may_prompt: false, timeout: limits::BACKGROUND_FETCH_TIME_MAX };
    let lock = lock_file(location)?;
    if lock.try_lock().is_ok() {
        let client = Runner { timeout: limits::FORGE_TIME_MAX, ..git };
        update(location, git, client, &git.remotes()?, |attempts| attempts.is_due(interval, Time::now()))?;
    }
    Ok(())
}

fn lock_file(location: &Location) -> Result<File> {
    let file = location.elbow_dir().join("fetch.lock");
    fs::create_dir_all(location.elbow_dir())
        .and_then(|()| File::options().append(true).create(true).read(true).open(&file))
        .or_error(ErrorCode::Io, format_args!("open {}", file.display()))
}

fn update(
    location: &Location,
    git: Runner,
    client: Runner,
    remotes: &[Remote],
    is_due: impl Fn(&Attempts) -> bool,
) -> Result<FetchRecord> {
    let state = FetchState::of(location);
    let mut record = state.read();
    if !record.remotes.keys().eq(remotes.iter().map(|remote| &remote.name)) {
        record.remotes.retain(|name, _| remotes.iter().any(|remote| remote.name == *name));
        let is_of_a_remote =
            |name: &str| remotes.iter().any(|remote| name.starts_with(&own_prefix(&remote.name)));
        git.delete_own_refs(|name| name.starts_with("refs/elbow/remotes/") && !is_of_a_remote(name))?;
        state.write(&record);
    }
    for remote in remotes {
        let fetched = record.remotes.entry(remote.name.clone()).or_default();
        if is_due(&fetched.attempts) {
            let outcome = fetch_branches(git, &remote.name, fetched).map_err(|error| {
                let hint = "run `elbow fetch` in a terminal when the remote can be reached".to_owned();
                Error::new(ErrorCode::Git, format!("could not be fetched: {error}")).hint(hint)
            });
            fetched.attempts.record(outcome, Time::now());
            state.write(&record);
        }
    }
    // In a fork, requests are made against `upstream`.
    let named = |name| remotes.iter().find(|remote| remote.name == name);
    if let Some(remote) = named("upstream").or_else(|| named("origin")).or(remotes.first())
        && record.remotes[&remote.name].attempts.failure.is_none()
        && is_due(&record.requests.attempts)
    {
        let outcome = requests::update(&mut record.requests, git, client, remote);
        record.requests.attempts.record(outcome, Time::now());
        state.write(&record);
    }
    Ok(record)
}

fn own_prefix(remote: &str) -> String {
    format!("refs/elbow/remotes/{remote}/")
}

fn fetch_branches(git: Runner, remote: &str, fetched: &mut FetchedRemote) -> Result<()> {
    let branches = |prefix: &str| -> Result<BTreeMap<String, String>> {
        let refs = git.refs(&[prefix])?.into_iter();
        Ok(refs.filter_map(|(name, tip)| Some((name.strip_prefix(prefix)?.to_owned(), tip))).collect())
    };
    let (prefix, users) = (own_prefix(remote), branches(&format!("refs/remotes/{remote}/"))?);
    git.fetch(remote, [format!("+refs/heads/*:{prefix}*")])?;
    let own = branches(&prefix)?;
    let names: BTreeSet<_> = users.keys().chain(own.keys()).collect();
    let differing = names.into_iter().filter(|&name| users.get(name) != own.get(name));
    fetched.outdated = differing.map(|name| (name.clone(), users.get(name).cloned())).collect();
    Ok(())
}
