//! Runs the command on merges of lanes, and remembers each result by its tree.

use std::collections::HashMap;
use std::fs::File;
use std::io::ErrorKind;

use serde::{Deserialize, Serialize};

use super::checkout::Checkout;
use super::git::REPOSITORY_VARIABLES;
use super::process::{self, Ending};
use super::repository::{Merge, TrialRepository};
use super::search::{LaneSet, Tester};
use super::select::Work;
use super::{Request, TrialProgress, TrialStep, output};
use crate::lanes::LocalState;
use crate::model::words::{self, span};
use crate::model::{Error, ErrorCode, RepoPath, Result, limits};
use crate::platform::process_group;

/// These choose the installed packages that a command sees, so results under other values do not carry over.
const PACKAGE_VARIABLES: [&str; 4] = ["VIRTUAL_ENV", "CONDA_PREFIX", "PYTHONPATH", "NODE_PATH"];

/// Files that a compiler or an interpreter reads whole, so that a syntax error in one fails whatever uses it.
const PROGRAM_EXTENSIONS: [&str; 36] = [
    "c", "cc", "cjs", "clj", "cpp", "cs", "cts", "cxx", "dart", "erl", "ex", "go", "h", "hpp", "hs", "java",
    "js", "jsx", "kt", "lua", "m", "mjs", "ml", "mts", "php", "pl", "py", "rb", "rs", "scala", "sh",
    "svelte", "swift", "ts", "tsx", "zig",
];

/// The exit codes by which a shell says that it could not start a program.
const NOT_STARTED: [i32; 2] = [126, 127];

#[derive(Clone, Serialize, Deserialize)]
enum Run {
    Passed,
    Failed { output: String, is_confirmed: bool },
}

pub struct Runner<'a> {
    pub count: usize,
    /// The output of a run that passed when it was repeated.
    pub flaky_output: String,
    request: &'a Request,
    merger: Merger<'a>,
    checkout: Checkout<'a>,
    lock: &'a File,
    progress: TrialProgress<'a>,
    stored: LocalState,
    /// This trial's results, by their keys. They are stored only once they are known to mean something.
    fresh: HashMap<String, Run>,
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
    tree: String,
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
        lock: &'a File,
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
            lock,
            progress,
            stored,
            fresh,
        }
    }

    /// What the command printed when it failed on these lanes.
    pub fn output(&self, merged: &Merged) -> String {
        match self.known(&self.key(&merged.tree)) {
            Some(Run::Failed { output, .. }) => output,
            _ => String::new(),
        }
    }

    /// Fails if the command also passes when the lanes' source files are spoiled, since it then tests some
    /// other checkout. Once a command has noticed, it is not asked again.
    pub fn verify(&mut self, passing: &[LaneSet]) -> Result<()> {
        let key = self.key("spoiled");
        if self.known(&key).is_some() {
            return Ok(());
        }
        let works = self.merger.works;
        let sources = |lanes: &LaneSet| {
            let paths = lanes.iter().flat_map(|&lane| works[lane].paths.iter());
            paths.filter(|path| is_program_source(path)).cloned().collect::<std::collections::BTreeSet<_>>()
        };
        let Some(lanes) =
            passing.iter().max_by_key(|it| sources(it).len()).filter(|it| !sources(it).is_empty())
        else {
            return Ok(());
        };
        let Some(merged) = self.merger.merge(lanes)? else { return Ok(()) };
        self.checkout.switch_to(&merged.commit)?;
        let spoiled = self.checkout.regular_files(sources(lanes).into_iter());
        let Some(first) = spoiled.first() else { return Ok(()) };
        self.checkout.spoil(&spoiled)?;
        self.count += 1;
        (self.progress)(TrialStep::Verifying);
        let failure = self.execute();
        self.checkout.switch_to(&merged.commit)?;
        if failure?.is_some() {
            self.fresh.insert(key, Run::Failed { output: String::new(), is_confirmed: true });
            return Ok(());
        }
        let more = if spoiled.len() > 1 { " and the other changed source files" } else { "" };
        let message = format!(
            "could not try: `{}` also passes with a syntax error in {first}{more}, so it does not test them",
            self.request.recipe
        );
        let hint = "if the project is installed from another checkout, as by `pip install -e`, install it \
            in the trial's folder with --setup; otherwise use a command that reads those files";
        Err(Error::bad_input(message).hint(hint.to_owned()))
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
        match self.known(&key) {
            Some(Run::Passed) => return Ok(false),
            Some(Run::Failed { is_confirmed, .. }) if is_confirmed || !confirms => return Ok(true),
            Some(Run::Failed { output, .. }) => self.flaky_output = output,
            None => {}
        }
        self.count += 1;
        (self.progress)(TrialStep::Running { run: self.count, lanes: self.merger.names(lanes) });
        self.checkout.switch_to(&merged.commit)?;
        let failure = self.execute()?;
        let fails = failure.is_some();
        self.fresh.insert(
            key,
            failure.map_or(Run::Passed, |output| Run::Failed { output, is_confirmed: confirms }),
        );
        Ok(fails)
    }

    /// Runs the setup and then the command. Returns the output of the one that fails.
    fn execute(&self) -> Result<Option<String>> {
        let recipe = &self.request.recipe;
        let setup = recipe.setup.as_ref().map(std::slice::from_ref);
        for words in setup.into_iter().chain([&recipe.command[..]]) {
            if let Some(output) = self.execute_one(words)? {
                return Ok(Some(output));
            }
        }
        Ok(None)
    }

    fn execute_one(&self, words: &[String]) -> Result<Option<String>> {
        let (root, shown) = (&self.merger.repository.root, words.join(" "));
        let mut command = process_group::command(words, self.request.is_background);
        for variable in REPOSITORY_VARIABLES {
            command.env_remove(variable);
        }
        command.current_dir(root).env("PWD", root).env("ELBOW_TRIAL", "1");
        let could_not = |code, cause: String, hint: &str| {
            Err(Error::new(code, format!("could not try: `{shown}` {cause}")).hint(hint.to_owned()))
        };
        let (ending, output) = match process::run(command, self.request.timeout, self.lock) {
            // A later run may lack a script that one of the lanes adds.
            Err(error) if error.kind() == ErrorKind::NotFound && self.count > 1 => {
                return Ok(Some(format!("{shown}: {error}")));
            }
            Err(error) => {
                return could_not(ErrorCode::BadInput, format!("did not start: {error}"), NO_PROGRAM);
            }
            Ok(ran) => ran,
        };
        let folder = format!("{}{}", root.display(), std::path::MAIN_SEPARATOR);
        let output = output.replace(&format!("file://{folder}"), "").replace(&folder, "");
        let last_words = || words::saying(output::excerpt(&output, None).lines().next_back());
        match ending {
            Ending::Exited(status) if status.success() => Ok(None),
            Ending::Exited(status)
                if self.count == 1 && status.code().is_some_and(|it| NOT_STARTED.contains(&it)) =>
            {
                could_not(ErrorCode::BadInput, format!("did not start{}", last_words()), NO_PROGRAM)
            }
            Ending::Exited(_) if output.to_lowercase().contains("no space left on device") => could_not(
                ErrorCode::Io,
                "found the disk full".to_owned(),
                "`elbow try --clean` removes the trial's folder",
            ),
            Ending::Exited(_) => Ok(Some(output)),
            Ending::TimedOut => could_not(
                ErrorCode::LimitExceeded,
                format!("was stopped after {}{}", span(self.request.timeout), last_words()),
                "--timeout allows it more time",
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

fn is_program_source(path: &RepoPath) -> bool {
    let extension = path.file_name().rsplit_once('.').map(|(_, extension)| extension);
    extension.is_some_and(|it| PROGRAM_EXTENSIONS.contains(&it)) && !path.is_test()
}
