//! `elbow init`: plans the wiring, makes it, and takes it back.

mod edit;
mod git;
mod hosts;
mod journal;
mod json;
mod roots;
mod toml;

use std::path::{Path, PathBuf};

pub use self::edit::Edit;
pub use self::journal::{Journal, Step};
use super::Host;
use crate::engine::{Health, HealthCheck};
use crate::lanes::Location;
use crate::model::{Result, words};

const NOT_ON_PATH: &str = "Put `elbow` on PATH: the hosts start it by that name.";

/// What the wiring depends on, besides the repository.
pub struct Machine {
    pub home: Option<PathBuf>,
    /// The folders of `PATH`.
    pub programs: Vec<PathBuf>,
    pub codex_home: Option<PathBuf>,
    /// The folder of this binary.
    pub own_folder: Option<PathBuf>,
}

#[derive(Default)]
pub struct Plan {
    /// Empty if all is wired already.
    pub steps: Vec<Step>,
    pub hosts: Vec<Host>,
    /// What the user must still do.
    pub notes: Vec<String>,
}

/// With no `hosts`, those that this machine or repository shows signs of. It changes nothing, and fails
/// if any file cannot be understood.
pub fn plan(location: &Location, machine: &Machine, hosts: &[Host]) -> Result<Plan> {
    let hosts = if hosts.is_empty() { hosts::found(location, machine) } else { hosts.to_vec() };
    let mut plan = Plan { hosts: hosts.clone(), ..Plan::default() };
    git::wire(&mut plan, location, machine)?;
    for &host in &hosts {
        hosts::wire(&mut plan, host, location, machine)?;
    }
    if !hosts.is_empty() {
        plan.notes.push(
            "Commit the new files, so that every worktree has them. Without Elbow, their hooks do nothing."
                .to_owned(),
        );
        plan.notes.extend((!machine.has("elbow")).then(|| NOT_ON_PATH.to_owned()));
    }
    Ok(plan)
}

/// Whether `init` has anything left to do. Only wiring that cannot work is a fault, since none is needed.
pub fn health(location: &Location, machine: &Machine) -> HealthCheck {
    let check = |level, message, hint| HealthCheck { name: "hooks", level, message, hint };
    let plan = match plan(location, machine, &[]) {
        Ok(plan) => plan,
        Err(error) => return check(Health::Warning, error.message, error.hint),
    };
    let whom =
        ["git"].into_iter().chain(plan.hosts.iter().map(|host| host.name())).collect::<Vec<_>>().join(", ");
    if !plan.steps.is_empty() {
        let files = words::count(plan.steps.len(), "change");
        check(Health::Ok, format!("optional; `elbow init` would make {files} for {whom}"), None)
    } else if plan.hosts.is_empty() || machine.has("elbow") {
        check(Health::Ok, format!("wired for {whom}"), None)
    } else {
        check(
            Health::Warning,
            format!("wired for {whom}, but agents cannot start Elbow"),
            Some(NOT_ON_PATH.to_owned()),
        )
    }
}

impl Plan {
    /// Adds a step, unless the file has all that the edit would add.
    fn add(&mut self, file: PathBuf, purpose: &str, edit: Edit) -> Result<()> {
        let before = match self.steps.iter().rfind(|step| step.file == file) {
            Some(earlier) => earlier.after.clone(),
            None => journal::read_to_change(&file)?,
        };
        self.steps.extend(Step::new(file, purpose, before, edit)?);
        Ok(())
    }
}

impl Machine {
    fn has(&self, program: &str) -> bool {
        let has = |folder: &Path| {
            ["", ".exe", ".cmd"].iter().any(|end| folder.join(format!("{program}{end}")).is_file())
        };
        self.programs.iter().any(|folder| has(folder))
    }
}
