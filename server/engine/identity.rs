//! Who Elbow acts for, worked out from the environment so that nobody has to register.

use crate::lanes::Location;
use crate::model::ledger::{ActorKind, Caller};

/// With neither field, it is git's user at the worktree.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Identity {
    /// From `--as` or `ELBOW_AS`.
    pub name: Option<String>,
    pub agent: Option<Agent>,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Agent {
    pub host: String,
    /// `None` where the host does not reveal it.
    pub session: Option<String>,
    pub sub_agent: Option<String>,
}

/// Each host, the variable that shows that we run under it, and whether that holds the session.
const HOSTS: [(&str, &str, bool); 7] = [
    ("claude", "CLAUDE_CODE_SESSION_ID", true),
    ("codex", "CODEX_SESSION_ID", true),
    ("opencode", "OPENCODE_SESSION_ID", true),
    ("copilot", "COPILOT_AGENT_SESSION_ID", true),
    ("cursor", "CURSOR_CONVERSATION_ID", true),
    ("opencode", "OPENCODE_PID", false),
    ("gemini", "GEMINI_CLI", false),
];

impl Identity {
    pub fn detect(name: Option<String>, variable: impl Fn(&str) -> Option<String>) -> Self {
        let set = |name: &str| variable(name).filter(|value| !value.is_empty());
        let agent = HOSTS.iter().find_map(|&(host, sign, is_session)| {
            let session = Some(set(sign)?).filter(|_| is_session);
            let sub_agent =
                set("CODEX_THREAD_ID").filter(|id| host == "codex" && Some(id) != session.as_ref());
            Some(Agent { host: host.to_owned(), session, sub_agent })
        });
        Self { name: name.or_else(|| set("ELBOW_AS")), agent }
    }

    pub(super) fn caller(&self, location: &Location, user: impl FnOnce() -> String) -> Caller {
        let kind = if self.agent.is_some() { ActorKind::Agent } else { ActorKind::Person };
        let here = Caller { kind, worktree: location.id(), lane: location.lane_name(), ..Caller::default() };
        match (&self.name, &self.agent) {
            (Some(name), _) => {
                Caller { key: format!("named:{name}"), name: name.clone(), named: true, ..here }
            }
            (None, Some(Agent { host, session, sub_agent })) => {
                let session_key = format!("{host}:{}", session.as_ref().unwrap_or(&here.worktree));
                let (key, parent) = match sub_agent {
                    Some(id) => (format!("{host}:{id}"), Some(session_key)),
                    None => (session_key, None),
                };
                Caller { key, parent, name: host.clone(), ambiguous: session.is_none(), ..here }
            }
            (None, None) => {
                let name = user();
                Caller { key: format!("person:{}:{name}", here.worktree), name, ..here }
            }
        }
    }
}
