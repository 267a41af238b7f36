//! Who Elbow acts for, worked out from the environment so that nobody has to register.

use serde::{Deserialize, Serialize};

use crate::lanes::Location;
use crate::model::ledger::{ActorKind, Caller};

/// With neither field, it is git's user at the worktree.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Identity {
    /// From `--as` or `ELBOW_AS`.
    pub name: Option<String>,
    pub agent: Option<Agent>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Agent {
    pub host: String,
    pub session: Session,
    pub sub_agent: Option<String>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum Session {
    Known(String),
    /// The host hides it, and this MCP connection stands in for it.
    Connection(String),
    /// The host hides it, and the worktree stands in for it.
    Hidden,
}

/// Each host, the variable that shows that we run under it, and whether that holds the session.
const HOSTS: [(&str, &str, bool); 8] = [
    ("claude", "CLAUDE_CODE_SESSION_ID", true),
    ("codex", "CODEX_SESSION_ID", true),
    ("opencode", "OPENCODE_SESSION_ID", true),
    ("copilot", "COPILOT_AGENT_SESSION_ID", true),
    ("cursor", "CURSOR_CONVERSATION_ID", true),
    ("opencode", "OPENCODE_PID", false),
    ("gemini", "GEMINI_CLI", false),
    ("cursor", "CURSOR_AGENT", false),
];

impl Identity {
    pub fn detect(name: Option<String>, variable: impl Fn(&str) -> Option<String>) -> Self {
        let name = name.or_else(|| variable("ELBOW_AS").filter(|name| !name.is_empty()));
        Self { name, agent: Agent::around(variable).into_iter().next() }
    }

    pub(crate) fn caller(
        &self,
        location: &Location,
        worktree: String,
        user: impl FnOnce() -> String,
    ) -> Caller {
        let here = Caller { worktree, lane: location.lane_name(), ..Caller::default() };
        match (&self.name, &self.agent) {
            (Some(name), agent) => {
                let voice = agent.as_ref().map_or(here.clone(), |agent| agent.caller(here));
                let parent = Some(voice.key.clone()).filter(|_| agent.is_some() && !voice.ambiguous);
                Caller { key: format!("named:{name}"), name: name.clone(), named: true, parent, ..voice }
            }
            (None, Some(agent)) => agent.caller(here),
            (None, None) => {
                let name = user();
                Caller { key: format!("person:{}:{name}", here.worktree), name, ..here }
            }
        }
    }
}

impl Agent {
    /// The hosts that this process runs under: several, where one agent has started another.
    pub fn around(variable: impl Fn(&str) -> Option<String>) -> Vec<Self> {
        let set = |name: &str| variable(name).filter(|value| !value.is_empty());
        let agent = |&(host, sign, is_session): &(&str, &str, bool)| {
            let value = set(sign)?;
            let sub_agent = set("CODEX_THREAD_ID").filter(|id| host == "codex" && *id != value);
            let session = if is_session { Session::Known(value) } else { Session::Hidden };
            Some(Self { host: host.to_owned(), session, sub_agent })
        };
        HOSTS.iter().filter_map(agent).collect()
    }

    /// The host that a longer name, such as an MCP client's, belongs to.
    pub fn host_in(name: &str) -> Option<&'static str> {
        let name = name.to_lowercase();
        HOSTS.iter().map(|&(host, ..)| host).find(|host| name.contains(host))
    }

    fn caller(&self, here: Caller) -> Caller {
        let Self { host, session, sub_agent } = self;
        let session_key = match session {
            Session::Known(id) | Session::Connection(id) => format!("{host}:{id}"),
            Session::Hidden => format!("{host}:{}", here.worktree),
        };
        let (key, parent) = match sub_agent {
            Some(id) => (format!("{host}:{id}"), Some(session_key)),
            None => (session_key, None),
        };
        let ambiguous = !matches!(session, Session::Known(_));
        Caller { key, parent, name: host.clone(), kind: ActorKind::Agent, ambiguous, ..here }
    }

    /// Whether its shell or its MCP server may be kept from knowing the session.
    pub(crate) fn may_hide_session(&self) -> bool {
        HOSTS.iter().any(|&(host, _, is_session)| host == self.host && !is_session)
    }

    /// The same agent, with the session and sub-agent that its hook knew.
    pub(crate) fn as_announced(&self, caller: &Caller) -> Option<Self> {
        let id = |key: &String| Some(key.strip_prefix(&self.host)?.strip_prefix(':')?.to_owned());
        let session = Session::Known(id(caller.parent.as_ref().unwrap_or(&caller.key))?);
        let sub_agent = caller.parent.as_ref().and_then(|_| id(&caller.key));
        Some(Self { host: self.host.clone(), session, sub_agent }).filter(|_| !caller.ambiguous)
    }
}
