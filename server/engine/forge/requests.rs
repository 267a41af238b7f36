//! Brings the list of open requests, and their commits, up to date.

use std::collections::{BTreeMap, BTreeSet};

use super::clients::{self, State};
use super::git::Remote;
use super::program::Runner;
use crate::model::forge::{Forge, PullRequest, RequestList};
use crate::model::{Error, ErrorCode, Result, Time, limits, words};

/// After an error, `list` still holds whatever could be learnt.
pub fn update(list: &mut RequestList, git: Runner, client: Runner, remote: &Remote) -> Result<()> {
    if list.remote != remote.name {
        *list = RequestList { remote: remote.name.clone(), ..RequestList::default() };
    }
    let fetching = |error: Error| Error { message: format!("could not be fetched: {error}"), ..error };
    let on_remote = || git.request_refs(&remote.name).map(|refs| requests_among(&refs)).map_err(fetching);
    let forge = match clients::known_forge(remote).or(list.forge) {
        None => on_remote()?.first().map(|&(forge, _)| forge),
        known => known,
    };
    let Some(forge) = forge else { return Ok(()) };
    list.forge = Some(forge);
    let folder = forge.ref_folder();
    let own_ref = |number: u64| format!("refs/elbow/{folder}/{number}/head");

    // In this order, a request that is in neither list is newer than all the closed ones, or has closed meanwhile.
    let listed = lately_closed(list, client, forge, remote).and_then(|closed| {
        Ok((closed, clients::requests(client, forge, remote, State::Open, limits::PULL_REQUESTS_MAX + 1)?))
    });
    let here = git.refs(&["refs/elbow/", &format!("refs/{folder}/")])?;
    let (mut outcome, mut unknown) = (Ok(()), BTreeSet::new());
    match listed {
        Ok((closed, open)) => outcome = replace(list, open, closed, &here),
        Err(error) => {
            if list.attempts.succeeded_at.is_some_and(|at| Time::now().since(at) > limits::REQUEST_LIST_LASTS)
            {
                list.covered = 0..0;
                list.open.clear();
            }
            let newest = on_remote()?.into_iter().rev().take(limits::UNLISTED_REQUESTS_MAX);
            unknown.extend(newest.map(|(_, number)| number).filter(|&number| !list.is_closed(number)));
            let hint = hint_after(&error, forge, remote);
            let message = format!("could not be listed, so new ones give only information: {error}");
            outcome = outcome.and(Err(Error::new(error.code, message).hint(hint)));
        }
    }

    let moved = list.open.values().filter(|open| here.get(&own_ref(open.number)) != Some(&open.tip));
    // The `*` matches nothing more, and keeps one missing ref from failing the whole fetch.
    let refspec = |number| format!("+refs/{folder}/{number}/head*:{}*", own_ref(number));
    let wanted: BTreeSet<_> = moved.map(|open| open.number).chain(unknown.iter().copied()).collect();
    git.fetch(&remote.name, wanted.into_iter().map(refspec)).map_err(fetching)?;
    let is_kept = |number| list.open.contains_key(&number) || unknown.contains(&number);
    git.delete_own_refs(|name| {
        Forge::request_of_ref(name).is_some_and(|(of, number)| of != forge || !is_kept(number))
    })?;
    outcome
}

/// The hint names the host, since a client would otherwise log in to the public one.
fn hint_after(error: &Error, forge: Forge, remote: &Remote) -> String {
    let (program, host) = (clients::program(forge), remote.url.as_ref().and_then(|url| url.host()));
    let host = host.map(|host| format!(" --hostname {}", words::shell_word(host))).unwrap_or_default();
    let first = match error.code {
        ErrorCode::NotFound => format!("install {program},"),
        _ => format!("if `{program} auth status{host}` fails,"),
    };
    format!("{first} run `{program} auth login{host}`; then run `elbow fetch`")
}

/// The closed requests that Elbow may never have seen open. Their branches often stay behind.
fn lately_closed(
    list: &RequestList,
    client: Runner,
    forge: Forge,
    remote: &Remote,
) -> Result<Vec<PullRequest>> {
    let newest = |count| clients::requests(client, forge, remote, State::Closed, count);
    let page = newest(clients::PAGE)?;
    let unseen = page.iter().filter(|request| request.number >= list.covered.end).count();
    if unseen < clients::PAGE { Ok(page) } else { newest(limits::PULL_REQUESTS_MAX) }
}

/// Takes the forge's answer. `here` has Elbow's refs and the request refs that the user has fetched.
fn replace(
    list: &mut RequestList,
    open: Vec<PullRequest>,
    closed: Vec<PullRequest>,
    here: &BTreeMap<String, String>,
) -> Result<()> {
    let mut open: BTreeMap<_, _> = open.into_iter().map(|request| (request.number, request)).collect();
    let mut first_covered = 0;
    while open.len() > limits::PULL_REQUESTS_MAX {
        first_covered = open.pop_first().map_or(0, |(number, _)| number + 1);
    }
    let seen = requests_among(here).into_iter().map(|(_, number)| number).chain(open.keys().copied());
    let seen = seen.chain(closed.iter().map(|request| request.number));
    list.covered = first_covered..seen.max().unwrap_or(0).saturating_add(1).max(list.covered.end);
    let earlier = std::mem::replace(&mut list.open, open);

    let branches: Vec<_> = here
        .iter()
        .filter_map(|(name, tip)| Some((name.strip_prefix("refs/elbow/remotes/")?, tip)))
        .collect();
    // A branch with another name, such as one that was renamed, is other work.
    let is_left_behind = |request: &PullRequest| {
        branches.iter().filter(|(_, tip)| **tip == request.tip).any(|(name, _)| {
            let remote = name.strip_suffix(&request.branch).and_then(|it| it.strip_suffix('/'));
            remote.is_some_and(|remote| (remote != list.remote) == request.is_from_fork)
        })
    };
    let closed =
        earlier.into_values().chain(closed).filter(|it| list.is_closed(it.number) && is_left_behind(it));
    let closed: Vec<_> = closed.map(|request| request.tip).collect();
    list.closed_tips.extend(closed);
    list.closed_tips.retain(|tip| {
        branches.iter().any(|(_, it)| *it == tip) && list.open.values().all(|open| open.tip != *tip)
    });
    if first_covered > 0 {
        let message = format!("are too many, so only the newest {} are compared", limits::PULL_REQUESTS_MAX);
        return Err(Error::new(ErrorCode::LimitExceeded, message));
    }
    Ok(())
}

fn requests_among(refs: &BTreeMap<String, String>) -> BTreeSet<(Forge, u64)> {
    refs.keys().filter_map(|name| Forge::request_of_ref(name)).collect()
}
