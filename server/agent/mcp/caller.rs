//! Who makes an MCP call, and in which worktree. Sub-agents share their parent's server.

use std::path::{Path, PathBuf};

use parking_lot::Mutex;
use serde_json::Value;

use crate::agent::hook::tool_call;
use crate::engine::{Agent, Call, Engine, Identity, Session};
use crate::lanes::Location;
use crate::model::ledger::EndSession;
use crate::model::{ErrorCode, OrError, Result, Symbol};

pub struct Connection {
    name: Option<String>,
    folder: PathBuf,
    id: String,
    /// The actors that exist only as this connection, one in each repository.
    own: Mutex<Vec<(Location, Identity)>>,
}

/// What a request says about its sender.
pub struct Origin {
    pub client: String,
    pub meta: Value,
}

impl Connection {
    pub fn new(name: Option<String>, folder: PathBuf) -> Result<Self> {
        let id = format!("{:016x}", getrandom::u64().or_error(ErrorCode::Io, "make an id")?);
        Ok(Self { name, folder, id, own: Mutex::default() })
    }

    /// The engine for one call, and the folder that its relative paths start from.
    pub fn engine(&self, origin: &Origin, tool: &str, arguments: &Value) -> Result<(Engine, PathBuf)> {
        let named = named_worktree(arguments);
        let start = Location::discover(&self.folder).or_else(|error| named.clone().ok_or(error))?;
        let agent = self.agent(origin);
        let call = match origin.meta["claudecode/toolUseId"].as_str() {
            Some(id) => Call::Id(id.to_owned()),
            None => tool_call(tool, arguments),
        };
        let identity = |agent: &Agent| Identity { name: self.name.clone(), agent: Some(agent.clone()) };
        let guess = Engine::new(start.clone(), identity(&agent));
        let (agent, announced) =
            guess.look_up_caller(std::slice::from_ref(&agent), &call).unwrap_or((agent, start.clone()));
        let location = named.unwrap_or(announced);

        if matches!(agent.session, Session::Connection(_)) && self.name.is_none() {
            let mut own = self.own.lock();
            own.retain(|(known, _)| known.common_dir != location.common_dir);
            own.push((location.clone(), identity(&agent)));
        }
        let folder = if location == start { self.folder.clone() } else { location.root.clone() };
        Ok((Engine::new(location, identity(&agent)), folder))
    }

    /// Nobody can ever act as this connection again, so its locks end with it.
    pub fn hang_up(&self) {
        for (location, identity) in self.own.lock().drain(..) {
            // Otherwise they end with their lease.
            let _ = Engine::new(location, identity).ask(EndSession);
        }
    }

    fn agent(&self, Origin { client, meta }: &Origin) -> Agent {
        let in_meta = [("codex", "threadId"), ("opencode", "ai.opencode/sessionID")];
        let in_meta = in_meta.into_iter().find_map(|(host, key)| Some((host, meta[key].as_str()?)));
        if let Some((host, id)) = in_meta {
            return Agent { host: host.to_owned(), session: Session::Known(id.to_owned()), sub_agent: None };
        }
        // The variables of a host that only started the client's host say nothing about the caller.
        let host = Agent::host_in(client);
        let mut around = Agent::around(|variable| std::env::var(variable).ok()).into_iter();
        let session = Session::Connection(self.id.clone());
        match around.find(|agent| host.is_none_or(|host| host == agent.host)) {
            Some(agent) if agent.session == Session::Hidden => Agent { session, ..agent },
            Some(agent) => agent,
            None => Agent { host: host.unwrap_or("agent").to_owned(), session, sub_agent: None },
        }
    }
}

/// An absolute path decides the lane, as it does in a hook.
fn named_worktree(arguments: &Value) -> Option<Location> {
    let places = ["paths", "files", "symbols"].into_iter().filter_map(|name| arguments[name].as_array());
    let mut paths = places.flatten().filter_map(Value::as_str).map(|text| Path::new(Symbol::split(text).0));
    Location::discover(paths.find(|path| path.is_absolute())?).ok()
}
