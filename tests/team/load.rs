//! Clients that hold on to a server's memory or connections.

use std::io::{Read, Write};
use std::net::TcpStream;

use elbow::backend::Backend;
use elbow::model::ledger::{Caller, Heartbeat, ListLanes, PublishLane, PublishedWork, ReadLanes};
use elbow::model::limits;
use serde_json::json;

use crate::raw::*;
use crate::support::served::Served;
use crate::team::*;

#[test]
fn one_answer_holds_few_large_lanes_and_a_client_gets_them_all_in_parts() {
    let team = Team::new();
    let token = team.token("ana", "shop");
    let ana: &dyn Backend = &client(&team.server.url, &token);
    for worktree in 0..5 {
        let caller = Caller { worktree: worktree.to_string(), ..Caller::default() };
        let work = PublishedWork { summary: Some("x".repeat(1 << 20)), ..PublishedWork::default() };
        ana.ask(&caller, PublishLane(work)).unwrap();
    }
    let heads = ana.ask(&Caller::default(), ListLanes).unwrap().answer;
    let request = json!({ "caller": {}, "action": { "readLanes": heads } }).to_string();
    let (status, body) = post(&team.server, &bearer(&token), &request);
    assert!(status == 413 && body.contains("at most 4 MiB of lanes"), "{status}");
    let lanes = ana.ask(&Caller::default(), ReadLanes(heads.clone())).unwrap().answer;
    assert_eq!(lanes.into_iter().map(|lane| lane.head).collect::<Vec<_>>(), heads);
}

#[test]
fn a_token_has_only_so_many_open_requests_and_holds_up_no_other() {
    let team = Team::new();
    let [ana, bo] = ["ana", "bo"].map(|name| team.token(name, "shop"));
    let begin = || {
        let mut socket = TcpStream::connect(team.server.address()).unwrap();
        let head = "POST /v1/requests HTTP/1.1\r\nexpect: 100-continue\r\ncontent-length: 9\r\n";
        write!(socket, "{head}{}\r\n", bearer(&ana)).unwrap();
        socket
    };
    let is_taken_up = |socket: &mut TcpStream| read_message(socket).unwrap().contains("100 Continue");
    let mut open: Vec<_> = (0..limits::OPEN_REQUESTS_MAX).map(|_| begin()).collect();
    assert!(open.iter_mut().all(is_taken_up));
    let mut waiting = begin();
    <dyn Backend>::ask(&client(&team.server.url, &bo), &Caller::default(), Heartbeat).unwrap();
    waiting.set_nonblocking(true).unwrap();
    assert!(waiting.read(&mut [0]).is_err());
    waiting.set_nonblocking(false).unwrap();
    open.pop();
    assert!(is_taken_up(&mut waiting));
}

/// A second server on the team's database, started under `ulimit` with these arguments.
fn limited(team: &Team, ulimit: &str) -> Served {
    let mut shell = team.sandbox.main.command("sh");
    let script = format!("ulimit {ulimit} && exec \"$0\" \"$@\" 2>/dev/null");
    Served::start(
        shell.args(["-c", &script, env!("CARGO_BIN_EXE_elbow")]),
        "127.0.0.1:0",
        &team.database,
        &[],
    )
}

#[test]
fn a_server_that_is_full_of_idle_connections_or_streams_still_grants_locks() {
    let team = Team::new();
    let (server, ana, token) = (limited(&team, "-n 96"), team.clone_as("ana"), team.token("ana", "shop"));
    assert_eq!(join(&ana, &token, &[&server.url]).code, 0);
    let _streams: Vec<_> = (0..36).map(|_| Events::open(&server, &token, 0)).collect();
    let (status, body) = get(&server, "/v1/changes", &bearer(&token));
    assert!(status == 503 && body.contains("open files"), "{status} {body}");
    let connect = |number: usize| {
        let mut socket = TcpStream::connect(server.address()).unwrap();
        // Every other one stops in the middle of a request's head.
        let _ = socket.write_all(&b"GET /health"[..number % 2 * 11]);
        socket
    };
    let _idle: Vec<_> = (0..100).map(connect).collect();
    ana.json(0, &["lock", "cart.py:total"]);
}

#[test]
fn a_low_soft_limit_on_open_files_is_raised() {
    let team = Team::new();
    let (server, token) = (limited(&team, "-S -n 64"), team.token("ana", "shop"));
    let _streams: Vec<_> = (0..80).map(|_| Events::open(&server, &token, 0)).collect();
    assert!(get(&server, "/metrics", "").1.contains("elbow_streams 80"));
}
