//! What a hook does in the ledger: presence, a task that waits in the lane, and messages.

use std::time::Duration;

use super::HookEvent;
use super::handler::Handler;
use crate::agent::render;
use crate::engine::{Batch, Delivery, Engine};
use crate::model::ledger::{EndSession, Heartbeat, Message, TakeOverTask, TakeUnanswered};
use crate::model::{Result, limits, words};

impl Handler {
    /// Returns the delivery to end once the report has been printed.
    pub(super) fn handle_messages<'e>(&self, home: &'e Engine) -> Result<Option<(Delivery<'e>, Batch)>> {
        let (payload, is_denied) = (&self.payload, !self.report.lock().denials.is_empty());
        let mut unanswered = Vec::new();
        match payload.event {
            HookEvent::End => return home.ask(EndSession).map(|_| None),
            HookEvent::BeforeCompaction | HookEvent::Stop { must_stop: true } => return Ok(None),
            HookEvent::Stop { .. } => {
                unanswered = home.ask(TakeUnanswered)?.answer;
                if unanswered.is_empty() {
                    return Ok(None);
                }
                self.report.lock().denials.push(reminder(&unanswered));
            }
            // The call may be a wait for the very message that this would take.
            HookEvent::BeforeTool if is_denied || !payload.tool.calls().is_empty() => return Ok(None),
            _ if !payload.carries_context() && payload.event == HookEvent::BeforeTool => return Ok(None),
            HookEvent::BeforeTool if home.me().is_some() => {}
            HookEvent::Start => drop(home.ask(TakeOverTask)?),
            _ => drop(home.ask(Heartbeat)?),
        }
        let notices = home.take_notices();
        let mut lines: Vec<_> =
            notices.warnings.iter().map(|it| format!("note: {}", words::plain(it))).collect();
        let delivery = (notices.unread > 0).then(|| Delivery::begin(home, Duration::ZERO));
        let delivery = delivery.filter(|delivery| !delivery.is_contested);
        let delivery =
            delivery.map(|delivery| delivery.next(None).map(|batch| (delivery, batch))).transpose()?;
        let unread = delivery.as_ref().map_or(&[][..], |(_, batch)| &batch.messages);
        let read_before = unanswered.iter().filter(|it| !unread.contains(it)).take(limits::AGENT_LINES_MAX);
        lines.extend(read_before.chain(unread).map(render::message));
        if let Some((_, batch)) = &delivery {
            let left = home.unread().saturating_sub(batch.passed_on + batch.messages.len());
            lines.extend((left > 0).then(|| format!("And {left} more unread: elbow inbox")));
        }
        let mut report = self.report.lock();
        (report.lines, report.awaits_outcome) = (lines, delivery.is_some());
        Ok(delivery)
    }
}

fn reminder(unanswered: &[Message]) -> String {
    let ids = unanswered.iter().map(|message| format!("#{}", message.id)).collect::<Vec<_>>().join(", ");
    format!(
        "Before you stop, answer {ids}; a few words will do. Use Elbow's tools, or `elbow say --to NAME TEXT`, \
         `elbow say --thread N TEXT`, `elbow answer TICKET TEXT` or `elbow reply THREAD VERDICT`."
    )
}
