//! Ties a call of Elbow to the agent that makes it.
//!
//! An agent's hook always knows its session and sub-agent; its shell and its MCP server often do not. So
//! the hook records who is about to call Elbow, and the process that gets the call looks that up.

use serde::{Deserialize, Serialize};

use crate::engine::{Agent, Engine, Session};
use crate::lanes::Location;
use crate::model::ledger::{LookUpCaller, RecordCaller};
use crate::model::{Result, Time, limits};

/// What both a hook and the process that then gets a call can see of that call.
#[derive(Clone, Debug, PartialEq)]
pub enum Call {
    /// The host's own id for it.
    Id(String),
    /// The arguments of `elbow`, or an MCP tool's name and arguments.
    Words(Vec<String>),
    /// The parts of `elbow`'s arguments that lie around what the shell has yet to expand.
    Pattern(Vec<String>),
}

/// A recorded [`Call::Pattern`]. It cannot be looked up by a hash, so it stays on this machine.
#[derive(Serialize, Deserialize)]
struct Expected {
    agent: Agent,
    parts: Vec<String>,
    at: Time,
}

impl Call {
    fn key(&self, host: &str, session: &Session, location: &Location) -> String {
        let key = match (self, session) {
            (Self::Id(id), _) => format!("{host} {id}"),
            (_, Session::Known(id)) => format!("{host} session {id} {self:?}"),
            _ => format!("{host} worktree {} {self:?}", location.id()),
        };
        blake3::hash(key.as_bytes()).to_hex()[..32].to_owned()
    }
}

impl Expected {
    fn fits(&self, around: &Agent, line: &str) -> bool {
        let (Some(first), Some(last)) = (self.parts.first(), self.parts.last()) else { return false };
        (around.session == Session::Hidden || around.session == self.agent.session)
            && line.starts_with(first)
            && line.ends_with(last)
            && self.parts.iter().try_fold(line, |rest, part| Some(rest.split_once(part)?.1)).is_some()
    }
}

impl Engine {
    /// Records that this engine's agent is about to make the call.
    pub fn record_caller(&self, call: &Call) -> Result<()> {
        let Some(agent @ Agent { host, session, .. }) = &self.identity.agent else { return Ok(()) };
        if let Call::Pattern(parts) = call {
            let call = Expected { agent: agent.clone(), parts: parts.clone(), at: Time::now() };
            self.change_expected(host, |expected| expected.insert(0, call));
            return Ok(());
        }
        let sessions = [session].into_iter().chain(agent.may_hide_session().then_some(&Session::Hidden));
        for key in sessions.map(|session| call.key(host, session, &self.location)) {
            self.ask(RecordCaller { key })?;
        }
        Ok(())
    }

    /// The call has ended, so a command that looks like it is no longer this agent's.
    pub fn forget_caller(&self, call: &Call) {
        if let (Some(agent), Call::Pattern(parts)) = (&self.identity.agent, call) {
            self.change_expected(&agent.host, |all| {
                all.retain(|it| (&it.agent, &it.parts) != (agent, parts))
            });
        }
    }

    /// The agent, under one of `hosts`, whose hook recorded the call, and the worktree that it is in.
    pub fn look_up_caller(&self, hosts: &[Agent], call: &Call) -> Option<(Agent, Location)> {
        hosts.iter().find_map(|agent| {
            let key = call.key(&agent.host, &agent.session, &self.location);
            let announced = self.backend().ask(&self.caller(), LookUpCaller { key }).ok()?.answer?;
            let is_it = |location: &Location| self.worktree_ids().of(location) == announced.worktree;
            let elsewhere =
                (!is_it(&self.location)).then(|| self.location.worktrees().into_iter().find(is_it));
            Some((agent.as_announced(&announced)?, elsewhere.flatten().unwrap_or(self.location.clone())))
        })
    }

    /// Acts for the agent whose hook saw this process's command line coming, if any did.
    #[must_use]
    pub fn with_caller_of_this_command(mut self) -> Self {
        let words = std::env::args_os().skip(1).map(|word| word.to_string_lossy().into_owned());
        let (words, hosts) =
            (words.collect::<Vec<_>>(), Agent::around(|variable| std::env::var(variable).ok()));
        let line = words.join(" ");
        let exact = self.look_up_caller(&hosts, &Call::Words(words)).map(|(agent, _)| agent);
        if let Some(agent) = exact.or_else(|| self.look_up_by_pattern(&hosts, line.trim())) {
            self.identity.agent = Some(agent);
        }
        self
    }

    /// If the calls of several agents fit, it answers with their session. A wrong guess would lock one of them out.
    fn look_up_by_pattern(&self, hosts: &[Agent], line: &str) -> Option<Agent> {
        let shown_best = |around: &&Agent| hosts.iter().find(|it| it.host == around.host) == Some(around);
        let newest = hosts.iter().filter(shown_best).filter_map(|around| {
            let mut fitting = self.expected_of(&around.host).into_iter().filter(|it| it.fits(around, line));
            let Expected { agent, at, .. } = fitting.next()?;
            Some((at, if fitting.all(|it| it.agent == agent) { agent } else { around.clone() }))
        });
        newest.max_by_key(|(at, _)| *at).map(|(_, agent)| agent)
    }

    fn change_expected(&self, host: &str, change: impl FnOnce(&mut Vec<Expected>)) {
        // Sub-agents' hooks run at once. Where no lock can be made, nothing else can be written either.
        if let Ok(_turn) = self.state("expected").lock(host) {
            let mut expected = self.expected_of(host);
            change(&mut expected);
            expected.truncate(limits::PAGE_MAX);
            self.state("expected").put(host, &expected);
        }
    }

    /// The newest first.
    fn expected_of(&self, host: &str) -> Vec<Expected> {
        let mut expected: Vec<Expected> = self.state("expected").get(host).unwrap_or_default();
        expected.retain(|it| Time::now().is_within(it.at, limits::CALLER_RECORD_LASTS));
        expected
    }
}
