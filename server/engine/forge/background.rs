//! Fetches at the interval that the user has set with `elbow.fetch` in git's configuration.

use std::sync::mpsc::{self, RecvTimeoutError, Sender};
use std::thread;
use std::time::Duration;

use super::fetch_if_due;
use super::program::Runner;
use crate::engine::{Health, HealthCheck};
use crate::lanes::{LocalState, Location};
use crate::model::{Error, ErrorCode, Result, words};

const KEY: &str = "elbow.fetch";
const USUAL_INTERVAL: &str = "5m";
/// A change to the setting takes effect within this time.
const SETTING_READ_EVERY: Duration = Duration::from_secs(60);

/// Keeps one clone fresh, if the user has asked for that, until it is dropped.
pub struct BackgroundFetch {
    _stop: Sender<()>,
}

impl BackgroundFetch {
    pub fn start(location: &Location) -> Self {
        let (location, (stop, stopped)) = (location.clone(), mpsc::channel());
        thread::spawn(move || {
            loop {
                let pause =
                    fetch_if_asked(&location).map_or(SETTING_READ_EVERY, |it| it.min(SETTING_READ_EVERY));
                if stopped.recv_timeout(pause) != Err(RecvTimeoutError::Timeout) {
                    return;
                }
            }
        });
        Self { _stop: stop }
    }
}

/// The question that an editor should ask, at most once in a clone that has a remote on another machine.
pub fn take_fetch_offer(location: &Location) -> Option<String> {
    let asked = LocalState::new(location.elbow_dir(), "fetch-offer");
    if asked.get::<bool>("").is_some() || setting(location).ok()?.is_some() || !has_network_remote(location) {
        return None;
    }
    asked.put("", &true);
    Some(
        "Let Elbow fetch colleagues' branches and pull requests every 5 minutes? It moves none of your refs."
            .into(),
    )
}

/// Turns fetching on in this clone's configuration, and makes the first fetch without waiting for it.
pub fn accept_fetch_offer(location: &Location) -> Result<()> {
    git(location).git(&["config", "--local", KEY, USUAL_INTERVAL], "")?;
    let location = location.clone();
    thread::spawn(move || fetch_if_asked(&location));
    Ok(())
}

/// Returns the interval, if the user has set one.
fn fetch_if_asked(location: &Location) -> Option<Duration> {
    let interval = interval(location).ok()??;
    // A remote that fails is recorded, and shows as a gap. Nothing else here is worth a notice.
    let _ = fetch_if_due(location, interval);
    Some(interval)
}

/// For `doctor` and `init`. `None` if there is no remote.
pub fn fetch_health(location: &Location) -> Option<HealthCheck> {
    git(location).remotes().ok().filter(|remotes| !remotes.is_empty())?;
    let how =
        format!("`elbow fetch` brings them now, and `git config {KEY} {USUAL_INTERVAL}` keeps them fresh");
    let is_ignored =
        setting(location).is_ok_and(|it| it.is_none()) && git(location).git(&["config", KEY], "").is_ok();
    let ignored = if is_ignored {
        format!(", and {KEY} does not count in a file from outside the git directory")
    } else {
        String::new()
    };
    let (level, message, hint) = match interval(location) {
        Ok(Some(interval)) => (
            Health::Ok,
            format!("every {}, while an editor, agent or board runs", words::span(interval)),
            None,
        ),
        Ok(None) => (
            Health::Ok,
            format!("colleagues' branches and pull requests are not fetched unasked{ignored}; {how}"),
            None,
        ),
        Err(error) => (Health::Warning, error.message, error.hint),
    };
    Some(HealthCheck { name: "fetch", level, message, hint })
}

fn git(location: &Location) -> Runner<'_> {
    Runner { folder: &location.root, may_prompt: false, timeout: Duration::from_secs(10) }
}

fn has_network_remote(location: &Location) -> bool {
    let remotes = git(location).remotes().unwrap_or_default();
    remotes.iter().any(|remote| remote.url.as_ref().is_some_and(|url| url.host().is_some()))
}

fn interval(location: &Location) -> Result<Option<Duration>> {
    let Some(value) = setting(location)? else { return Ok(None) };
    let text = match &*value.to_lowercase() {
        "" | "0" | "false" | "no" | "off" => return Ok(None),
        "true" | "yes" | "on" => USUAL_INTERVAL,
        _ => &value,
    };
    let parsed = text.parse::<jiff::SignedDuration>().ok().and_then(|it| Duration::try_from(it).ok());
    parsed.filter(|interval| interval.as_secs() > 0).map(Some).ok_or_else(|| {
        Error::new(
            ErrorCode::BadSettings,
            format!("{KEY} is {}, which is no interval", words::quoted(&value)),
        )
        .hint(format!("`git config {KEY} {USUAL_INTERVAL}`"))
    })
}

/// Some projects have their users include a tracked file in `.git/config`. A value from there does not count.
fn setting(location: &Location) -> Result<Option<String>> {
    let listing = git(location).git(&["config", "--list", "--show-scope", "--show-origin", "-z"], "")?;
    let fields: Vec<_> = listing.split('\0').collect();
    let is_users = |scope: &str, origin: &str| {
        let file =
            origin.strip_prefix("file:").and_then(|file| dunce::canonicalize(location.root.join(file)).ok());
        !matches!(scope, "local" | "worktree")
            || file.is_some_and(|file| file.starts_with(&location.common_dir))
    };
    Ok(fields.as_chunks().0.iter().rev().find_map(|[scope, origin, entry]| {
        let (key, value) = entry.split_once('\n').unwrap_or((entry, "true"));
        (key == KEY && is_users(scope, origin)).then(|| value.to_owned())
    }))
}
