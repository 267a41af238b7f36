//! `elbow hook HOST`: reads one event, and answers in time or not at all. Nothing here can fail the host.

mod answer;
pub(super) mod background;
mod handler;
mod json;
mod patch;
mod payload;
mod shell;

use std::io::{Read, Write};
use std::sync::mpsc::{self, RecvTimeoutError};
use std::thread;
use std::time::{Duration, Instant};

use self::handler::{Handler, Report};
pub use self::payload::{HookEvent, Payload, Tool, tool_call};
use super::Host;
use crate::engine::Identity;
use crate::model::{limits, words};

/// `name` is from `--as` or `ELBOW_AS`. Work that outlasts `timeout` is left to end with the process.
pub fn run(host: Host, name: Option<String>, timeout: Duration) {
    let Some(payload) = read_payload().and_then(|payload| Payload::parse(host, &payload)) else { return };
    // Nothing waits for a session's end, and locks that outlive it hold others up.
    let timeout =
        if payload.event == HookEvent::End { timeout.max(limits::HOOK_END_TIME_MAX) } else { timeout };
    let deadline = Instant::now() + timeout;
    let left = || deadline.saturating_duration_since(Instant::now());

    let (sender, reports) = mpsc::channel();
    let (printed, wait_for_print) = mpsc::channel();
    let handler =
        Handler::new(payload.clone(), Identity { name, agent: Some(payload.agent.clone()) }, timeout, sender);
    thread::spawn(move || handler.run(|| wait_for_print.recv() == Ok(true)));

    let mut report = Report::default();
    while !report.is_complete {
        let cause = match reports.recv_timeout(left()) {
            Ok(newer) => {
                report = newer;
                continue;
            }
            Err(RecvTimeoutError::Timeout) => format!("it took more than {} ms", timeout.as_millis()),
            Err(RecvTimeoutError::Disconnected) => "Elbow failed".to_owned(),
        };
        if let Some(file) = payload.files().first().filter(|_| report.denials.is_empty()) {
            let path = words::shell_word(&file.to_string_lossy()).into_owned();
            report
                .lines
                .push(format!("warning[unchecked] Could not check: {cause}. Run: elbow check {path}"));
            background::warm_up(file);
        }
        break;
    }
    let is_heard =
        answer::render(&payload, &report).is_some_and(|text| writeln!(std::io::stdout(), "{text}").is_ok());
    if report.awaits_print {
        let _ = printed.send(is_heard);
        // The handler marks the messages as read, and then hangs up.
        let _ = reports.recv_timeout(left().max(timeout / 4));
    }
    background::publish(&payload.workplaces());
}

fn read_payload() -> Option<Vec<u8>> {
    let (mut payload, most) = (Vec::new(), limits::HOOK_PAYLOAD_BYTES_MAX);
    if std::io::stdin().take(most + 1).read_to_end(&mut payload).ok()? as u64 > most {
        // With no event, there is no form in which the host would read this.
        eprintln!(
            "warning[unchecked] Elbow could not check: a hook's input may have at most {} MiB",
            most >> 20
        );
        return None;
    }
    Some(payload)
}
