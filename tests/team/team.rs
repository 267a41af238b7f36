//! A running `elbow serve`, and clones that join it.

use elbow::backend::{Address, Http};
use serde_json::Value;

pub use crate::support::eventually;
use crate::support::served::Served;
use crate::support::{Run, Sandbox, Worktree};

pub const CART: &str = "def total():\n    return 1\n\n\ndef tax():\n    return 2\n";

pub struct Team {
    pub server: Served,
    pub database: String,
    pub sandbox: Sandbox,
}

impl Team {
    pub fn new() -> Self {
        Self::start(None, &[])
    }

    /// Without a database, on a new SQLite file.
    pub fn start(database: Option<String>, options: &[&str]) -> Self {
        let sandbox = Sandbox::new(&[("cart.py", CART)]);
        let database = database.unwrap_or_else(|| sandbox.root.join("team.db").to_str().unwrap().to_owned());
        Self { server: serve(&sandbox.main, &free_address(), &database, options), database, sandbox }
    }

    /// One more server on the same database.
    pub fn serve(&self, address: &str) -> Served {
        serve(&self.sandbox.main, address, &self.database, &[])
    }

    pub fn restart(&mut self) {
        self.server.kill();
        self.server = self.serve(self.server.address());
    }

    #[track_caller]
    pub fn admin(&self, code: i32, args: &[&str]) -> Value {
        self.sandbox.main.json(code, &[&["token"], args, &["--database", &self.database]].concat())
    }

    pub fn token(&self, name: &str, space: &str) -> String {
        self.admin(0, &["create", name, "--space", space])["token"].as_str().unwrap().to_owned()
    }

    /// A clone that has not joined.
    pub fn clone_as(&self, name: &str) -> Worktree {
        let clone = self.sandbox.folder(name);
        self.sandbox.main.git(&["clone", "-q", ".", clone.root.to_str().unwrap()]);
        clone.set_user(name);
        clone
    }

    /// A clone that has joined the space `shop`.
    pub fn member(&self, name: &str) -> Worktree {
        let clone = self.clone_as(name);
        let run = join(&clone, &self.token(name, "shop"), &[&self.server.url]);
        assert_eq!(run.code, 0, "{run:?}");
        clone
    }
}

fn serve(folder: &Worktree, address: &str, database: &str, options: &[&str]) -> Served {
    let log = std::fs::File::options().create(true).append(true).open(folder.root.join("../server.log"));
    Served::start(folder.elbow_command(&[]).stderr(log.unwrap()), address, database, options)
}

pub fn free_address() -> String {
    format!("127.0.0.1:{}", crate::postgres::free_port())
}

pub fn join(clone: &Worktree, token: &str, args: &[&str]) -> Run {
    clone.elbow_command(&["join"]).args(args).env("ELBOW_TOKEN", token).output().unwrap().into()
}

pub fn client(url: &str, token: &str) -> Http {
    Http::new(Address::new(url, false).unwrap(), token.to_owned())
}

/// The locks that `status` shows, as `who symbol`.
#[track_caller]
pub fn locks(clone: &Worktree) -> Vec<String> {
    held(&clone.json(0, &["status"])["locks"])
}

pub fn held(locks: &Value) -> Vec<String> {
    let word = |value: &Value| value.as_str().unwrap().to_owned();
    locks.as_array().unwrap().iter().map(|lock| word(&lock["who"]) + " " + &word(&lock["symbol"])).collect()
}
