//! `elbow hook HOST`: reads one event and answers in time. What it has no time for is finished in the
//! background and comes with a later answer. Nothing here can fail the host.

mod answer;
pub(super) mod background;
mod checks;
mod compaction;
mod conversation;
mod handler;
mod json;
mod patch;
mod payload;
mod report;
mod shell;

use std::io::{Read, Write};
use std::sync::Arc;
use std::sync::mpsc::{self, RecvTimeoutError};
use std::thread;
use std::time::{Duration, Instant};

use self::handler::{Handler, Outcome, Signal};
pub use self::payload::{HookEvent, Payload, Tool, tool_call};
pub use self::shell::Script;
use super::Host;
use super::memory::Memory;
use crate::engine::Identity;
use crate::lanes::LocalState;
use crate::model::{Time, limits};

/// `name` is from `--as` or `ELBOW_AS`. Work that outlasts `timeout` ends with the process.
pub fn run(host: Host, name: Option<String>, timeout: Duration) {
    let started = Instant::now();
    let Some((input, payload)) = read_payload(host) else { return };
    // The strictest host allows the end of a session less time than any other event.
    let timeout = match payload.event {
        HookEvent::End if timeout <= limits::HOOK_TIME_MAX => limits::HOOK_END_TIME_MAX,
        _ => timeout,
    };
    let left = || timeout.saturating_sub(started.elapsed());
    let handler = Arc::new(Handler::new(payload.clone(), identity(&name, &payload), timeout));
    let Some(home) = handler.home() else { return };
    if payload.has_forgotten || payload.event == HookEvent::BeforeCompaction {
        compaction::forget_if_compacted(&home, &payload);
    }

    let ((signal, signals), (outcome, wait_for_outcome)) = (mpsc::channel(), mpsc::channel());
    let worker = handler.clone();
    thread::spawn(move || worker.run(signal, || wait_for_outcome.recv().ok()));
    let failure = match signals.recv_timeout(left()) {
        Ok(Signal::Checked) => None,
        Err(RecvTimeoutError::Timeout) => Some(format!("it took more than {} ms", timeout.as_millis())),
        _ => Some("Elbow failed".to_owned()),
    };

    let report = handler.report();
    let (is_heard, is_refusal) = Memory::change(&home, |memory| {
        let mut changed = memory.clone();
        let speech = report.speak(&payload, &mut changed, failure.as_deref());
        let print = |speech| writeln!(std::io::stdout(), "{}", answer::render(&payload, speech)).is_ok();
        let is_heard = speech.as_ref().is_some_and(print) && payload.is_answer_read();
        match is_heard || speech.is_none() {
            true => *memory = changed,
            false => report.store(memory),
        }
        (is_heard, speech.is_some_and(|speech| speech.is_refusal))
    });
    if report.awaits_outcome && outcome.send(Outcome { is_heard, is_refusal }).is_ok() {
        let deadline = Instant::now() + left().max(timeout / 8);
        while signals.recv_timeout(deadline.saturating_duration_since(Instant::now())) == Ok(Signal::Checked)
        {
        }
    }
    if (failure.is_some() || report.is_deferring) && payload.is_followed_by_check() {
        background::defer(&home.location, host, name.as_deref(), &input);
    }
    background::publish(&payload.workplaces());
}

/// `elbow hook HOST --deferred`: does the checks of an event again, with time enough, and stores the result.
pub fn run_deferred(host: Host, name: Option<String>) {
    let started = Time::now();
    let Some((_, payload)) = read_payload(host) else { return };
    let handler = Handler::new(payload.clone(), identity(&name, &payload), limits::TEAM_WAIT_MAX);
    let Some(home) = handler.home() else { return };
    // On a busy machine every hook defers. They then run one at a time, and share one check of the lane.
    let _turn = LocalState::new(home.location.elbow_dir(), "deferred").lock(home.caller().key);
    handler.record_and_check_files();
    if Memory::read(&home).last_lane_check.is_none_or(|(began, _)| began < started) {
        handler.check_lanes();
    }
    Memory::change(&home, |memory| handler.report().store(memory));
}

fn identity(name: &Option<String>, payload: &Payload) -> Identity {
    Identity { name: name.clone(), agent: Some(payload.agent.clone()) }
}

fn read_payload(host: Host) -> Option<(Vec<u8>, Payload)> {
    let (mut input, most) = (Vec::new(), limits::HOOK_PAYLOAD_BYTES_MAX);
    if std::io::stdin().take(most + 1).read_to_end(&mut input).ok()? as u64 > most {
        // With no event, there is no form in which the host would read this.
        eprintln!(
            "warning[unchecked] Elbow could not check: a hook's input may have at most {} MiB",
            most >> 20
        );
        return None;
    }
    Payload::parse(host, &input).map(|payload| (input, payload))
}
