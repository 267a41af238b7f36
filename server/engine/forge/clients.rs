//! Asks `gh` or `glab` for the open requests. They hold the user's token, and Elbow never sees it.

use std::process::Command;
use std::time::Instant;

use serde::Deserialize;
use serde::de::DeserializeOwned;

use super::git::Remote;
use super::program::Runner;
use crate::model::forge::{Forge, PullRequest};
use crate::model::{Error, ErrorCode, Result, limits, words};

/// The most requests that either forge lists in one answer.
pub const PAGE: usize = 100;

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct GitHubRequest {
    number: u64,
    title: String,
    url: String,
    base_ref_name: String,
    head_ref_name: String,
    head_ref_oid: String,
    is_cross_repository: bool,
}

#[derive(Deserialize)]
struct GitLabRequest {
    iid: u64,
    title: String,
    web_url: String,
    target_branch: String,
    source_branch: String,
    sha: Option<String>,
    source_project_id: Option<u64>,
    target_project_id: Option<u64>,
}

pub fn program(forge: Forge) -> &'static str {
    if forge == Forge::GitHub { "gh" } else { "glab" }
}

/// The forge of a remote on a forge's public host, or on the host that the user has named to its client.
pub fn known_forge(remote: &Remote) -> Option<Forge> {
    let host = remote.url.as_ref()?.host()?;
    let hosts = [(Forge::GitHub, "github.com", "GH_HOST"), (Forge::GitLab, "gitlab.com", "GITLAB_HOST")];
    let is_it = |known: &str| known.eq_ignore_ascii_case(host);
    hosts
        .into_iter()
        .find(|(_, public, variable)| {
            is_it(public) || std::env::var(variable).is_ok_and(|named| is_it(&named))
        })
        .map(|(forge, ..)| forge)
}

#[derive(Clone, Copy, PartialEq)]
pub enum State {
    Open,
    /// With or without a merge.
    Closed,
}

/// The newest requests in that state: all of them, or at least `count`.
pub fn requests(
    runner: Runner,
    forge: Forge,
    remote: &Remote,
    state: State,
    count: usize,
) -> Result<Vec<PullRequest>> {
    let project = remote.url.as_ref().and_then(|url| {
        let path = url.path.to_string();
        Some((url.host()?, path.trim_matches('/').trim_end_matches(".git").to_owned()))
    });
    // A client sends a token from the environment to any host that it is told to use. So for a host that is not
    // known, the client picks the project itself, from the remotes on hosts that it is logged in to.
    let named = project.as_ref().filter(|_| known_forge(remote).is_some());
    let named = named.map(|(host, path)| format!("--repo=https://{host}/{path}"));
    let from_gitlab = |filter| from_gitlab(runner, named.as_deref(), filter, count);
    let requests = match (forge, state) {
        (Forge::GitHub, _) => from_github(runner, named.as_deref(), state, count)?,
        (Forge::GitLab, State::Open) => from_gitlab(None)?,
        (Forge::GitLab, State::Closed) => {
            [from_gitlab(Some("--closed"))?, from_gitlab(Some("--merged"))?].concat()
        }
    };
    if let (None, Some((_, path)), Some(request)) = (&named, &project, requests.first())
        && !request.url.to_lowercase().contains(&format!("/{}/", path.to_lowercase()))
    {
        let message = format!("{} listed the requests of another project than {path}", program(forge));
        return Err(Error::new(ErrorCode::Git, message));
    }
    Ok(requests.into_iter().map(plain).collect())
}

fn from_github(
    runner: Runner,
    project: Option<&str>,
    state: State,
    count: usize,
) -> Result<Vec<PullRequest>> {
    let fields = "--json=number,title,url,baseRefName,headRefName,headRefOid,isCrossRepository";
    let limit = format!("--limit={count}");
    let state = if state == State::Open { "--state=open" } else { "--state=closed" };
    let listed: Vec<GitHubRequest> =
        ask(runner, Forge::GitHub, &["pr", "list", state, &limit, fields], project)?;
    let request = |listed: GitHubRequest| PullRequest {
        number: listed.number,
        title: listed.title,
        url: listed.url,
        base: listed.base_ref_name,
        branch: listed.head_ref_name,
        is_from_fork: listed.is_cross_repository,
        tip: listed.head_ref_oid,
    };
    Ok(listed.into_iter().map(request).collect())
}

fn from_gitlab(
    runner: Runner,
    project: Option<&str>,
    filter: Option<&str>,
    count: usize,
) -> Result<Vec<PullRequest>> {
    let (mut requests, start) = (Vec::new(), Instant::now());
    for page in 1..=count.div_ceil(PAGE) {
        let runner = Runner { timeout: runner.timeout.saturating_sub(start.elapsed()), ..runner };
        let (page, size) = (format!("--page={page}"), format!("--per-page={PAGE}"));
        let words: Vec<_> = ["mr", "list", "--output=json", &page, &size].into_iter().chain(filter).collect();
        let listed: Vec<GitLabRequest> = ask(runner, Forge::GitLab, &words, project)?;
        let is_last = listed.len() < PAGE;
        requests.extend(listed.into_iter().map(|listed| PullRequest {
            number: listed.iid,
            title: listed.title,
            url: listed.web_url,
            base: listed.target_branch,
            branch: listed.source_branch,
            is_from_fork: listed.source_project_id != listed.target_project_id,
            tip: listed.sha.unwrap_or_default(),
        }));
        if is_last {
            break;
        }
    }
    Ok(requests)
}

fn ask<T: DeserializeOwned>(
    runner: Runner,
    forge: Forge,
    words: &[&str],
    project: Option<&str>,
) -> Result<T> {
    let mut command = Command::new(program(forge));
    command.args(words).args(project).env("NO_COLOR", "1");
    command.env("GH_NO_UPDATE_NOTIFIER", "1").env("GLAB_CHECK_UPDATE", "false");
    // The first two would colour the JSON, and the others name a project that may not be this one.
    for variable in ["CLICOLOR_FORCE", "GH_FORCE_TTY", "GH_REPO", "GITLAB_REPO"] {
        command.env_remove(variable);
    }
    serde_json::from_str(&runner.run(&mut command, "")?).map_err(|error| {
        Error::new(ErrorCode::Git, format!("{} printed no list of requests: {error}", program(forge)))
    })
}

/// A request with texts that are safe to show, and a link that can only open a web page.
fn plain(request: PullRequest) -> PullRequest {
    let text = |text: &str| words::plain(&words::shortened(text, limits::NAME_BYTES_MAX)).into_owned();
    let is_web_link = ["https://", "http://"].iter().any(|scheme| request.url.starts_with(scheme))
        && request.url.len() <= limits::NAME_BYTES_MAX
        && request.url.chars().all(|it| it.is_ascii_alphanumeric() || ":/._-~%".contains(it));
    PullRequest {
        title: text(&request.title),
        base: text(&request.base),
        branch: text(&request.branch),
        tip: text(&request.tip),
        url: if is_web_link { request.url } else { String::new() },
        ..request
    }
}
