//! Lost replies, bad requests, slow readers, other versions, and running a server.

use std::io::Write;
use std::sync::mpsc;
use std::time::Duration;

use elbow::backend::Backend;
use elbow::model::ledger::*;
use elbow::model::{ErrorCode, limits};
use serde_json::{Value, json};

use crate::raw::*;
use crate::team::*;

const WHO: &str = r#"{"caller": {}, "action": {"who": null}}"#;

#[test]
fn a_request_whose_reply_is_lost_is_sent_again_and_applied_once() {
    let team = Team::new();
    let (server, token) = (team.server.address().to_owned(), team.token("ana", "shop"));
    let (passed, requests) = mpsc::channel();
    let mut faults =
        ["", "HTTP/1.1 502 Bad Gateway\r\ncontent-length: 0\r\nconnection: close\r\n\r\n"].into_iter();
    let proxy = mock(move |mut socket| {
        let request = read_message(&mut socket).unwrap();
        let response = exchange(&server, &request);
        passed.send(request).unwrap();
        socket.write_all(faults.next().unwrap_or(&response).as_bytes()).unwrap();
    });
    let [lossy, direct]: [&dyn Backend; 2] = [&client(&proxy, &token), &client(&team.server.url, &token)];
    let said = lossy.ask(&Caller::default(), Say { text: "once".into(), ..Say::default() }).unwrap().answer;
    assert_eq!(requests.try_iter().count(), 3);
    assert_eq!(direct.ask(&Caller::default(), History::default()).unwrap().answer, [said]);
}

#[test]
fn a_silent_server_is_given_up_on_and_a_redirect_is_not_followed() {
    let request = Request { id: None, caller: Caller::default(), action: Who.into() };
    let mut kept = Vec::new();
    let silent = client(&mock(move |socket| kept.push(socket)), "elbow_x_1");
    let error = silent.send_within(&request, Duration::from_millis(100)).unwrap_err();
    assert!(error.code == ErrorCode::LedgerUnreachable && error.message.contains("timed out"), "{error}");

    let team = Team::new();
    let moved =
        format!("HTTP/1.1 307 Moved\r\nlocation: {}/v1/me\r\ncontent-length: 0\r\n\r\n", team.server.url);
    let url =
        mock(move |mut socket| _ = read_message(&mut socket).map(|_| socket.write_all(moved.as_bytes())));
    let error = client(&url, &team.token("ana", "shop")).me().unwrap_err();
    assert!(error.message.contains("(307 Temporary Redirect) is not Elbow"), "{error}");
}

#[test]
fn an_answer_that_keeps_coming_over_a_slow_line_is_waited_for() {
    let team = Team::new();
    let server = team.server.address().to_owned();
    let slow = mock(move |mut socket| {
        let response = exchange(&server, &read_message(&mut socket).unwrap());
        let (most, rest) = response.as_bytes().split_at(response.len() - 14);
        socket.write_all(most).unwrap();
        for byte in rest.chunks(1) {
            std::thread::sleep(limits::TEAM_WAIT_MAX / 12);
            socket.write_all(byte).unwrap();
        }
    });
    assert_eq!(client(&slow, &team.token("ana", "shop")).me().unwrap().name, "ana");
}

#[test]
fn a_client_and_a_server_of_different_versions_say_so() {
    let team = Team::new();
    let (status, body) = post(&team.server, "elbow-version: 99.0.0\r\n", WHO);
    assert!(status == 400 && body.contains("VERSION_MISMATCH") && body.contains("99.0.0"), "{body}");
    let newer = b"HTTP/1.1 200 OK\r\nelbow-version: 99.0.0\r\ncontent-length: 2\r\n\r\n{}";
    let url = mock(|mut socket| _ = read_message(&mut socket).map(|_| socket.write_all(newer)));
    let run = join(&team.clone_as("ana"), "elbow_x_1", &[&url]);
    assert!(run.code == 2 && run.stderr.contains("the team server is Elbow 99.0.0"), "{run:?}");
}

#[test]
fn bad_requests_get_a_4xx_that_names_the_cause() {
    let team = Team::new();
    let (server, token) = (&team.server, bearer(&team.token("ana", "shop")));
    let action = |action: Value| post(server, &token, &json!({ "caller": {}, "action": action }).to_string());
    let start = format!("POST /v1/requests HTTP/1.1\r\nhost: x\r\n{token}");
    let over = limits::TEAM_REQUEST_BYTES_MAX + 1;
    let cases = [
        (post(server, "", WHO), 401, "needs a token"),
        (get(server, "/v1/changes", ""), 401, "needs a token"),
        (post(server, &token, "{"), 400, "malformed"),
        (post(server, &token, &"[".repeat(9_000)), 400, "malformed"),
        (action(json!({ "explode": {} })), 400, "unknown variant"),
        (action(json!({ "lock": { "symbols": ["../../etc/passwd"] } })), 400, "not a path inside"),
        (action(json!({ "say": { "text": "x".repeat(1 << 20) } })), 413, "at most 8000"),
        (action(json!({ "lock": { "symbols": ["a"], "ttl": [u64::MAX, 0] } })), 413, "at most 24 h"),
        (send(server, &format!("{start}content-length: {over}\r\n\r\n")), 413, "at most 4 MiB"),
        (
            send(
                server,
                &format!("{start}transfer-encoding: chunked\r\n\r\n{over:x}\r\n{}", " ".repeat(over)),
            ),
            413,
            "4 MiB",
        ),
        (get(server, "/v1/changes?after=soon", &token), 400, "malformed"),
        (get(server, "/v2/me", &token), 404, "under /v1"),
        (get(server, "/v1/requests", &token), 405, "does not take GET"),
        (post(server, &token, WHO), 200, "ana"),
    ];
    for ((status, body), expected, cause) in cases {
        assert!(status == expected && body.contains(cause), "{status} {body}: not {expected} {cause}");
    }
}

#[test]
fn whoever_asks_too_often_is_told_the_limit_and_slows_nobody_else() {
    let team = Team::start(None, &["--rate", "1"]);
    let [ana, bo] = ["ana", "bo"].map(|name| bearer(&team.token(name, "shop")));
    let refusal = |token: &str| {
        (0..2_000).map(|_| get(&team.server, "/v1/me", token)).find(|it| it.0 == 429).unwrap().1
    };
    assert!(refusal(&ana).contains("allows 1 requests a second"));
    assert_eq!(post(&team.server, &bo, WHO).0, 200);
    assert!(refusal(&bearer("elbow_shop_0")).contains("bad tokens a second"));
    assert_eq!(post(&team.server, &bo, WHO).0, 200);
}

#[test]
fn a_stream_holds_no_message_and_ends_with_its_token() {
    let team = Team::new();
    let (ana, _bo) = (team.member("ana"), team.member("bo"));
    let [mut cy, mut di] = ["cy", "di"].map(|name| Events::open(&team.server, &team.token(name, "shop"), 0));
    ana.json(0, &["say", "--to", "bo", "private"]);
    ana.json(0, &["lock", "cart.py:total"]);
    team.admin(0, &["revoke", "cy"]);
    ana.json(0, &["lock", "cart.py:tax"]);
    let heard = cy.by_ref().take(6).map(|event| event.to_string()).collect::<String>();
    assert!(heard.contains("total") && !heard.contains("private") && !heard.contains("tax"), "{heard}");
    assert!(cy.next().is_none());
    di.until("cart.py:tax");
}

#[test]
fn nothing_piles_up_for_a_slow_reader_and_it_misses_nothing() {
    let team = Team::new();
    let token = team.token("ana", "shop");
    let (slow, ana): (_, &dyn Backend) =
        (Events::open(&team.server, &token, 0), &client(&team.server.url, &token));
    // The first sixteen have half a megabyte each, which fills the sockets' buffers.
    let symbols: Vec<_> = (0..64).map(|n| format!("a.py:f{n}").parse().unwrap()).collect();
    let lock = |n| TakeLock {
        symbols: symbols[..if n < 16 { 64 } else { 1 }].to_vec(),
        reason: Some(format!("{n:07999}")),
        ..TakeLock::default()
    };
    let last = (0..80).map(|n| ana.ask(&Caller::default(), lock(n)).unwrap().cursor).max().unwrap();

    let (mut cursor, mut events) = (0, 0);
    for event in slow {
        assert!(event["after"].as_u64().unwrap() <= cursor);
        (cursor, events) = (event["cursor"].as_u64().unwrap(), events + 1);
        if cursor == last {
            break;
        }
    }
    assert!(cursor == last && events < 48, "{events} events up to {cursor}");
}

#[cfg(unix)]
#[test]
fn a_server_reports_its_health_and_counts_and_stops_gracefully() {
    let mut team = Team::new();
    let token = team.token("ana", "shop");
    let events = Events::open(&team.server, &token, 0);
    assert_eq!(get(&team.server, "/health", "").0, 200);
    let metrics = get(&team.server, "/metrics", "").1;
    for line in [
        "elbow_streams 1",
        "elbow_responses_total{status=\"200\"} 2",
        "elbow_response_seconds_bucket{le=\"+Inf\"} 2",
    ] {
        assert!(metrics.lines().any(|it| it == line), "{metrics}");
    }

    let mut late = std::net::TcpStream::connect(team.server.address()).unwrap();
    let head =
        format!("POST /v1/requests HTTP/1.1\r\nexpect: 100-continue\r\ncontent-length: {}\r\n", WHO.len());
    write!(late, "{head}{}\r\n", bearer(&token)).unwrap();
    assert!(read_message(&mut late).unwrap().contains("100 Continue"));
    let terminate = format!("kill {}", team.server.process.id());
    assert!(team.sandbox.main.command("sh").args(["-c", &terminate]).status().unwrap().success());
    assert_eq!(events.take(6).count(), 1);
    late.write_all(WHO.as_bytes()).unwrap();
    assert!(read_message(&mut late).unwrap().contains("200 OK"));
    assert!(team.server.process.wait().unwrap().success());

    let log = std::fs::read_to_string(team.sandbox.root.join("server.log")).unwrap();
    let said: Vec<_> =
        log.lines().map(|line| serde_json::from_str::<Value>(line).unwrap()["message"].clone()).collect();
    assert_eq!(said, ["listening", "accepted a token", "stopping"]);
}
