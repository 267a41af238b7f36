//! Runs the command on merges of lanes, and remembers each result by its tree.

use std::collections::HashMap;
use std::io;

use serde::{Deserialize, Serialize};

use super::checkout::Checkout;
use super::folder::Folder;
use super::git::REPOSITORY_VARIABLES;
use super::process::{self, Ending};
use super::repository::{Merge, TrialRepository};
use super::search::Tester;
use super::select::Work;
use super::{Request, TrialProgress, TrialStep, output, wording};
use crate::lanes::LocalState;
use crate::model::words::{self, span};
use crate::model::{Error, ErrorCode, RepoPath, Result, limits};
use crate::platform::{SYSTEM, System, process_group};

/// These choose the installed packages that a command sees, so results under other values do not carry over.
const PACKAGE_VARIABLES: [&str; 4] = ["VIRTUAL_ENV", "CONDA_PREFIX", "PYTHONPATH", "NODE_PATH"];

/// The exit codes by which a shell says that it could not start a program.
const NOT_STARTED: [i32; 2] = [126, 127];

#[derive(Clone, Serialize, Deserialize)]
enum Run {
    Passed,
    Failed { output: String, is_confirmed: bool },
}

/// What it means if the command does not start.
#[derive(Clone, Copy, PartialEq)]
enum NotStarted {
    IsMistake,
    Fails,
}

pub struct Runner<'a> {
    pub count: usize,
    /// The output of a run that passed when it was repeated.
    pub flaky_output: String,
    request: &'a Request,
    merger: Merger<'a>,
    checkout: Checkout<'a>,
    folder: &'a Folder,
    progress: TrialProgress<'a>,
    stored: LocalState,
    /// This trial's results, by their keys. They are stored only once they are known to mean something.
    fresh: HashMap<String, Run>,
    /// Whether the command has started on files that were not spoiled.
    has_started: bool,
}

/// Merges sets of lanes onto the trunk.
#[derive(Clone, Copy)]
pub struct Merger<'a> {
    pub repository: &'a TrialRepository,
    pub trunk_commit: &'a str,
    pub works: &'a [Work],
}

pub struct Merged {
    pub commit: String,
    pub tree: String,
}

impl Merger<'_> {
    /// `None` if they conflict.
    pub fn merge(&self, lanes: &[usize]) -> Result<Option<Merged>> {
        let tree = if lanes.is_empty() { self.repository.tree_of(self.trunk_commit)? } else { String::new() };
        let mut merged = Merged { commit: self.trunk_commit.to_owned(), tree };
        for &lane in lanes {
            match self.repository.merge(&merged.commit, &self.works[lane].commit)? {
                Merge::Clean { commit, tree } => merged = Merged { commit, tree },
                Merge::Conflict(_) => return Ok(None),
            }
        }
        Ok(Some(merged))
    }

    pub fn names(&self, lanes: &[usize]) -> Vec<String> {
        lanes.iter().map(|&lane| self.works[lane].name.clone()).collect()
    }
}

impl<'a> Runner<'a> {
    pub fn new(
        request: &'a Request,
        merger: Merger<'a>,
        folder: &'a Folder,
        stored: LocalState,
        progress: TrialProgress<'a>,
    ) -> Self {
        let (checkout, fresh) = (Checkout::new(merger.repository), HashMap::new());
        Self {
            count: 0,
            flaky_output: String::new(),
            request,
            merger,
            checkout,
            folder,
            progress,
            stored,
            fresh,
            has_started: false,
        }
    }

    /// What the command printed when it failed on these lanes.
    pub fn output(&self, merged: &Merged) -> String {
        match self.known(&self.key(&merged.tree)) {
            Some(Run::Failed { output, .. }) => output,
            _ => String::new(),
        }
    }

    /// Whether the command has failed because this part of the project was spoiled. `None` if it was never tried.
    pub fn has_noticed(&self, part: &str) -> Option<bool> {
        let run = self.known(&self.key(&format!("spoiled {part}")))?;
        Some(matches!(run, Run::Failed { is_confirmed: true, .. }))
    }

    pub fn set_noticed(&mut self, part: &str, is_confirmed: bool) {
        let run = Run::Failed { output: String::new(), is_confirmed };
        self.fresh.insert(self.key(&format!("spoiled {part}")), run);
    }

    /// Runs the command with a syntax error in each file that `is_spoiled`. `None` if there is no such file.
    pub fn fails_spoiled(
        &mut self,
        lanes: &[usize],
        is_spoiled: impl Fn(&RepoPath) -> bool,
    ) -> Result<Option<bool>> {
        let Some(merged) = self.merger.merge(lanes)? else { return Ok(None) };
        self.checkout.switch_to(&merged.commit)?;
        let paths = self.merger.repository.paths(&merged.commit)?;
        let paths = self.checkout.regular_files(paths.into_iter().filter(is_spoiled));
        if paths.is_empty() {
            return Ok(None);
        }
        self.checkout.spoil(&paths)?;
        self.count += 1;
        (self.progress)(TrialStep::Verifying);
        // The program itself may be among the spoiled files.
        let failure = self.execute(lanes, NotStarted::Fails);
        self.checkout.switch_to(&merged.commit)?;
        Ok(Some(failure?.is_some()))
    }

    pub fn store(&self) {
        self.fresh.iter().for_each(|(key, run)| self.stored.put(key, run));
    }

    /// For results that a flaky command or a broken environment may have caused.
    pub fn discard(&self) {
        self.fresh.keys().for_each(|key| self.stored.remove(key));
    }

    fn key(&self, tree: &str) -> String {
        format!("{tree} {:?} {:?}", self.request.recipe, PACKAGE_VARIABLES.map(std::env::var_os))
    }

    fn known(&self, key: &str) -> Option<Run> {
        self.fresh.get(key).cloned().or_else(|| self.stored.get(key).filter(|_| !self.request.again))
    }

    /// A set that git cannot merge, though it can merge a larger one, says nothing and counts as a pass.
    fn test(&mut self, lanes: &[usize], confirms: bool) -> Result<bool> {
        let Some(merged) = self.merger.merge(lanes)? else { return Ok(false) };
        let key = self.key(&merged.tree);
        let known = self.known(&key);
        let is_repeat = known.is_some();
        match known {
            Some(Run::Passed) => return Ok(false),
            Some(Run::Failed { is_confirmed, .. }) if is_confirmed || !confirms => return Ok(true),
            Some(Run::Failed { output, .. }) => self.flaky_output = output,
            None => {}
        }
        self.count += 1;
        (self.progress)(TrialStep::Running { run: self.count, lanes: self.merger.names(lanes), is_repeat });
        self.checkout.switch_to(&merged.commit)?;
        // A later run may lack a script that one of the lanes adds.
        let failure =
            self.execute(lanes, if self.has_started { NotStarted::Fails } else { NotStarted::IsMistake })?;
        self.has_started = true;
        let fails = failure.is_some();
        self.fresh.insert(
            key,
            failure.map_or(Run::Passed, |output| Run::Failed { output, is_confirmed: confirms }),
        );
        Ok(fails)
    }

    /// Runs the setup and then the command. Returns the output of the one that fails.
    fn execute(&self, lanes: &[usize], not_started: NotStarted) -> Result<Option<String>> {
        let recipe = &self.request.recipe;
        if let Some(setup) = &recipe.setup
            && let Some(output) = self.execute_one(std::slice::from_ref(setup), lanes, not_started)?
        {
            return Ok(Some(format!("{}\nThe setup failed, so the command did not run.", output.trim_end())));
        }
        self.execute_one(&recipe.command, lanes, not_started)
    }

    fn execute_one(
        &self,
        words: &[String],
        lanes: &[usize],
        not_started: NotStarted,
    ) -> Result<Option<String>> {
        let (root, shown) = (&self.merger.repository.root, words.join(" "));
        let mut command = process_group::command(words, self.request.is_background);
        for variable in REPOSITORY_VARIABLES {
            command.env_remove(variable);
        }
        command.current_dir(root).env("PWD", root).env("ELBOW_TRIAL", "1");
        let could_not = |code, cause: String, hint: &str| {
            Err(Error::new(code, format!("could not try: `{shown}` {cause}")).hint(hint.to_owned()))
        };
        let (ending, output) = match process::run(command, self.request.timeout, &self.folder.lock) {
            Err(error) if not_started == NotStarted::Fails && is_about_the_program(&error) => {
                return Ok(Some(format!("{shown}: {error}")));
            }
            Err(error) => {
                return could_not(ErrorCode::BadInput, format!("did not start: {error}"), NO_PROGRAM);
            }
            Ok(ran) => ran,
        };
        let folder = format!("{}{}", root.display(), std::path::MAIN_SEPARATOR);
        let output = output.replace(&format!("file://{folder}"), "").replace(&folder, "");
        let last_words =
            || words::saying(output::excerpt(&output, None, output::IN_FINDING).lines().next_back());
        match ending {
            Ending::Exited(status) if status.success() => Ok(None),
            Ending::Exited(status)
                if not_started == NotStarted::IsMistake
                    && status.code().is_some_and(|it| NOT_STARTED.contains(&it)) =>
            {
                could_not(ErrorCode::BadInput, format!("did not start{}", last_words()), NO_PROGRAM)
            }
            // A command may hide the cause, or may have freed the space again.
            Ending::Exited(_)
                if self.folder.is_full() || output.to_lowercase().contains("no space left on device") =>
            {
                could_not(
                    ErrorCode::Io,
                    "found the disk full".to_owned(),
                    "`elbow try --clean` removes the trial's folder",
                )
            }
            Ending::Exited(_) => Ok(Some(output)),
            Ending::TimedOut => could_not(
                ErrorCode::LimitExceeded,
                format!(
                    "was stopped after {} on {}{}",
                    span(self.request.timeout),
                    wording::merged(&self.merger.names(lanes)),
                    last_words()
                ),
                "--timeout allows it more time; if it hangs, try fewer lanes with --only",
            ),
            Ending::Flooded => could_not(
                ErrorCode::LimitExceeded,
                format!("was stopped after it printed {} MiB", limits::TRIAL_OUTPUT_BYTES_MAX >> 20),
                "make it print less",
            ),
        }
    }
}

const NO_PROGRAM: &str = "check its name; the trial's folder has no ignored files until --setup makes them";

impl Tester for Runner<'_> {
    fn fails(&mut self, lanes: &[usize]) -> Result<bool> {
        self.test(lanes, false)
    }

    fn fails_again(&mut self, lanes: &[usize]) -> Result<bool> {
        self.test(lanes, true)
    }

    fn has_runs_left(&self) -> bool {
        self.count < limits::TRIAL_RUNS_MAX
    }
}

/// Whether the program is missing or is no program, as opposed to the system lacking the means to start it.
fn is_about_the_program(error: &io::Error) -> bool {
    const NOT_A_PROGRAM: i32 = if matches!(SYSTEM, System::Windows) { 193 } else { 8 };
    error.kind() == io::ErrorKind::NotFound || error.raw_os_error() == Some(NOT_A_PROGRAM)
}
