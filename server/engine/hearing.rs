//! What an agent has not heard yet.

use std::collections::BTreeSet;

use super::{Engine, Uses};
use crate::model::ledger::{Inbox, KeepNew, PeekInbox, TakeInbox};
use crate::model::{Code, Finding, RepoPath, Result, Time, limits};

impl Engine {
    /// The warnings that git and the ledger alone give. After an edit, finding broken uses takes far longer.
    pub fn quick_warnings(&self, paths: &[RepoPath]) -> Vec<Finding> {
        self.warnings_in(paths, Some(&Uses::default()))
    }

    /// Keeps the findings that I have not been told since their facts changed, the strongest first.
    pub fn keep_new(&self, mut findings: Vec<Finding>) -> Vec<Finding> {
        findings.sort_by_key(|finding| (std::cmp::Reverse(finding.severity), finding.code));
        let ids = findings.iter().flat_map(|finding| finding.id.split(',')).take(limits::REQUEST_ITEMS_MAX);
        let ids: Vec<_> = ids.map(str::to_owned).collect();
        match (!ids.is_empty()).then(|| self.ask(KeepNew(ids))) {
            Some(Ok(reply)) => {
                let new = BTreeSet::from_iter(reply.answer);
                findings.retain(|finding| finding.id.split(',').any(|id| new.contains(id)));
            }
            _ => findings.retain(|finding| self.is_new_for_a_while(finding)),
        }
        findings
    }

    /// While the ledger is out of reach the cache remembers, and `unchecked` is repeated only now and then.
    fn is_new_for_a_while(&self, finding: &Finding) -> bool {
        let what = if finding.code == Code::Unchecked { finding.path.as_str() } else { &finding.id };
        let (key, now) = (format!("{:?} {what}", self.identity), Time::now());
        let told =
            self.cache.get("told", key.as_bytes()).is_some_and(|at| now.is_within(at, limits::TOUCH_LASTS));
        if !told {
            self.cache.put("told", key.as_bytes(), &now);
        }
        !told
    }

    /// As many of my unread messages as one answer to an agent has room for. They stay unread.
    pub fn next_messages(&self, after: Option<u64>) -> Result<Inbox> {
        let mut inbox = self.ask(PeekInbox { after, limit: Some(limits::AGENT_LINES_MAX) })?.answer;
        let mut size = 0;
        let is_over = |text: &str| {
            size += text.len();
            size > limits::AGENT_TEXT_BYTES_MAX
        };
        if let Some(room) = inbox.messages.iter().map(|message| message.text.as_str()).position(is_over) {
            inbox.messages.truncate(room.max(1));
            inbox.cursor = inbox.messages.last().map_or(inbox.cursor, |last| last.id);
        }
        Ok(inbox)
    }

    /// Call it once the messages have been passed on, so that a process that dies loses none.
    pub fn mark_read(&self, cursor: u64) -> Result<()> {
        self.ask(TakeInbox { after: Some(cursor), limit: Some(0) }).map(drop)
    }
}
