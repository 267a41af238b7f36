//! `elbow fetch`, pull requests and CI, with real git, `gh` and `glab` against a stand-in forge on loopback.
#![cfg(unix)]

mod ci;
mod fetch;
mod requests;
mod stand_in;
#[path = "../support/mod.rs"]
mod support;

use std::path::PathBuf;
use std::process::Command;

use elbow::model::forge::Forge;
use serde_json::Value;
use stand_in::StandIn;
use support::{Run, Sandbox, Worktree};

const CART: &str = "def total(items):\n    return sum(items)\n\n\ndef label(name):\n    return name\n";

/// A project on a forge. `sandbox.main` is a colleague's clone, from which the tests push.
struct Project {
    sandbox: Sandbox,
    forge: Forge,
    origin: Worktree,
    api: StandIn,
}

impl Project {
    fn new(forge: Forge) -> Self {
        let sandbox = Sandbox::new(&[("cart.py", CART)]);
        let (main, api) = (&sandbox.main, StandIn::start());
        let origin = sandbox.folder("acme/shop.git");
        main.git(&["clone", "-q", "--bare", ".", origin.root.to_str().unwrap()]);
        // In place of ssh, a shell runs git's command on this machine.
        let ssh = format!("sh -c 'cd {} && eval \"$2\"' ssh", sandbox.root.display());
        let settings = [
            ("core.sshCommand", &*ssh),
            ("ssh.variant", "simple"),
            ("user.name", "me"),
            ("user.email", "me@example.com"),
        ];
        for (key, value) in settings {
            main.git(&["config", "--global", key, value]);
        }
        let project = Self { sandbox, forge, origin, api };
        project.sandbox.main.git(&["remote", "add", "origin", &project.url()]);
        project.log_in();
        project
    }

    fn host(&self) -> &'static str {
        // For this one host, gh speaks plain HTTP.
        if self.forge == Forge::GitHub { "github.localhost" } else { "gitlab.localhost" }
    }

    fn url(&self) -> String {
        format!("git@{}:acme/shop.git", self.host())
    }

    fn log_in(&self) {
        let (home, host, address) = (self.sandbox.folder("home"), self.host(), self.api.address);
        home.write(".config/gh/config.yml", "version: \"1\"\n");
        home.write(".config/gh/hosts.yml", format!("{host}:\n  user: me\n  oauth_token: dummy\n"));
        let glab =
            format!("hosts:\n  {host}:\n    token: dummy\n    api_protocol: http\n    api_host: {address}\n");
        home.write(".config/glab-cli/config.yml", glab);
        let private = std::os::unix::fs::PermissionsExt::from_mode(0o600);
        std::fs::set_permissions(home.root.join(".config/glab-cli/config.yml"), private).unwrap();
    }

    fn clone_as(&self, name: &str) -> Worktree {
        let clone = self.sandbox.folder(name);
        self.sandbox.main.git(&["clone", "-q", &self.url(), clone.root.to_str().unwrap()]);
        clone
    }

    /// A clone whose branch `mine` has changed `total`.
    fn my_clone(&self) -> Worktree {
        let me = self.clone_as("me");
        me.git(&["switch", "-q", "-c", "mine"]);
        me.edit("cart.py", "sum(items)", "sum(items) + 1");
        me.commit("Add a fee");
        me
    }

    /// Pushes one commit on top of the forge's `main` to each of `refs`, and returns its id.
    fn push(&self, refs: &[&str], change: impl FnOnce(&Worktree)) -> String {
        let main = &self.sandbox.main;
        main.git(&["switch", "-q", "--detach", &self.origin.git(&["rev-parse", "main"])]);
        change(main);
        main.commit("wip");
        refs.iter().for_each(|name| drop(main.git(&["push", "-q", "-f", "origin", &format!("HEAD:{name}")])));
        main.git(&["rev-parse", "HEAD"])
    }

    fn push_conflict(&self, refs: &[&str]) -> String {
        self.push(refs, |main| main.edit("cart.py", "sum(items)", "sum(items) * 2"))
    }

    fn request_ref(&self, number: u64) -> String {
        format!("refs/{}/{number}/head", self.forge.ref_folder())
    }

    /// A command that finds `elbow`, `gh` and `glab`, and whose every HTTP request goes to the stand-in.
    fn command(&self, clone: &Worktree, program: &str) -> Command {
        let own = PathBuf::from(env!("CARGO_BIN_EXE_elbow")).with_file_name("");
        let path = [own, support::tool_folder("forges"), support::tool_folder("git")];
        let inherited = std::env::var_os("PATH").unwrap();
        let mut command = clone.command(program);
        command.env(
            "PATH",
            std::env::join_paths(path.into_iter().chain(std::env::split_paths(&inherited))).unwrap(),
        );
        let proxy = format!("http://{}", self.api.address);
        command.envs([("HTTP_PROXY", &proxy), ("HTTPS_PROXY", &proxy)]);
        command.envs([("DO_NOT_TRACK", "1"), ("GLAB_SEND_TELEMETRY", "false")]);
        command
    }

    fn fetch(&self, clone: &Worktree) -> Run {
        self.command(clone, "elbow").arg("fetch").output().unwrap().into()
    }
}

/// Each conflict that `elbow check` finds, as `severity lane`.
#[track_caller]
fn conflicts(clone: &Worktree) -> Vec<String> {
    let answer: Value = serde_json::from_str(&clone.elbow(&["check", "--json"]).stdout).unwrap();
    let findings = answer["findings"].as_array().unwrap_or_else(|| panic!("{answer}")).iter();
    let text = |value: &Value| value.as_str().unwrap().to_owned();
    let conflicts = findings.filter(|it| it["code"] == "will-conflict" || it["code"] == "unchecked");
    conflicts.map(|it| format!("{} {}", text(&it["severity"]), text(&it["lane"]))).collect()
}

const NONE: [&str; 0] = [];
