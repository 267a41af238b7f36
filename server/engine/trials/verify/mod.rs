//! Makes sure that a pass means something: the command must fail when the lanes' source files are spoiled.

mod installs;

use std::collections::{BTreeSet, HashMap};

use super::Recipe;
use super::runner::Runner;
use super::search::LaneSet;
use super::select::Work;
use crate::lanes::LaneSnapshot;
use crate::model::{Error, RepoPath, Result};

/// Files that a compiler or an interpreter reads whole, so that a syntax error in one fails whatever uses it.
const PROGRAM_EXTENSIONS: [&str; 36] = [
    "c", "cc", "cjs", "clj", "cpp", "cs", "cts", "cxx", "dart", "erl", "ex", "go", "h", "hpp", "hs", "java",
    "js", "jsx", "kt", "lua", "m", "mjs", "ml", "mts", "php", "pl", "py", "rb", "rs", "scala", "sh",
    "svelte", "swift", "ts", "tsx", "zig",
];

pub struct Verifier<'a> {
    works: &'a [Work],
    recipe: &'a Recipe,
    /// Each is spoiled by itself, so that a file which is read here cannot vouch for one that is not.
    parts: Vec<Part>,
    ahead: HashMap<String, SpoiledRun>,
}

/// Some of a project's source files.
enum Part {
    All,
    /// The Python files in a folder that Python also finds in one of the user's worktrees.
    Installed(String),
}

struct SpoiledRun {
    lanes: LaneSet,
    /// The first of the changed files that were spoiled.
    path: RepoPath,
    has_failed: bool,
}

impl<'a> Verifier<'a> {
    pub fn new(snapshot: &LaneSnapshot, works: &'a [Work], recipe: &'a Recipe) -> Self {
        let is_changed = |part: &Part| works.iter().any(|work| work.paths.iter().any(|path| part.has(path)));
        let mut parts = Vec::new();
        if is_changed(&Part::Installed(String::new())) {
            let lanes = snapshot.lanes.iter().chain([&snapshot.me]);
            let roots: Vec<_> = lanes.filter_map(|lane| Some(&*lane.worktree.as_ref()?.root)).collect();
            let folders = installs::imported_folders(&roots, &recipe.command);
            parts.extend(folders.into_iter().map(Part::Installed).filter(is_changed));
        }
        if parts.is_empty() {
            parts.push(Part::All);
        }
        Self { works, recipe, parts, ahead: HashMap::new() }
    }

    /// Makes the spoiled run before the others, in the hope that its lanes will pass. The trial then ends with
    /// a real build, which the next one can reuse. It is done only the first time that a command is used.
    pub fn run_ahead(&mut self, runner: &mut Runner, groups: &[LaneSet]) -> Result<()> {
        for part in &self.parts {
            if runner.has_noticed(&part.name()).is_none()
                && let Some(run) = self.run(runner, part, groups)?
            {
                runner.set_noticed(&part.name(), false);
                self.ahead.insert(part.name(), run);
            }
        }
        Ok(())
    }

    /// Fails if the command passes with spoiled files, since it then tests some other checkout. Once a command
    /// has noticed, it is not asked again.
    pub fn verify(mut self, runner: &mut Runner, passing: &[LaneSet]) -> Result<()> {
        for part in &self.parts {
            if runner.has_noticed(&part.name()) == Some(true) {
                continue;
            }
            // A failure says that the command noticed only if the same lanes pass when they are not spoiled.
            let run = match self.ahead.remove(&part.name()).filter(|run| passing.contains(&run.lanes)) {
                None => self.run(runner, part, passing)?,
                ahead => ahead,
            };
            match run {
                Some(run) if run.has_failed => runner.set_noticed(&part.name(), true),
                Some(run) => return Err(self.unnoticed(part, &run.path)),
                None => {}
            }
        }
        Ok(())
    }

    /// Spoils the one of `sets` that has the most changed files in this part. `None` if none has any.
    fn run(&self, runner: &mut Runner, part: &Part, sets: &[LaneSet]) -> Result<Option<SpoiledRun>> {
        let changed = |lanes: &LaneSet| -> BTreeSet<_> {
            lanes.iter().flat_map(|&lane| self.works[lane].paths.iter()).filter(|it| part.has(it)).collect()
        };
        let Some(lanes) = sets.iter().max_by_key(|it| changed(it).len()) else { return Ok(None) };
        let Some(&path) = changed(lanes).first() else { return Ok(None) };
        // A folder is read from here or from elsewhere as a whole, and nothing may import a new file yet.
        let kinds: BTreeSet<_> = changed(lanes).into_iter().map(|it| (it.folder(), extension(it))).collect();
        let is_spoiled = |it: &RepoPath| part.has(it) && kinds.contains(&(it.folder(), extension(it)));
        let has_failed = runner.fails_spoiled(lanes, is_spoiled)?;
        Ok(has_failed.map(|has_failed| SpoiledRun { lanes: lanes.clone(), path: path.clone(), has_failed }))
    }

    fn unnoticed(&self, part: &Part, path: &RepoPath) -> Error {
        let hint = match part {
            Part::All => {
                "use a command that reads the changed files, or add a lane whose files it does read; if it takes \
                 the project from another checkout, install it in the trial's folder with --setup"
            }
            Part::Installed(_) => {
                "Python finds that folder in one of your worktrees, as after `pip install -e`; install the \
                 project in the trial's folder with --setup"
            }
        };
        let message = format!(
            "could not try: `{}` also passes with a syntax error in {path}, so it does not test that file",
            self.recipe
        );
        Error::bad_input(message).hint(hint.to_owned())
    }
}

impl Part {
    fn name(&self) -> String {
        match self {
            Self::All => "*".to_owned(),
            Self::Installed(folder) => format!("{folder}*.py"),
        }
    }

    fn has(&self, path: &RepoPath) -> bool {
        let is_within = match self {
            Self::All => PROGRAM_EXTENSIONS.contains(&extension(path)),
            Self::Installed(folder) => extension(path) == "py" && path.as_str().starts_with(folder),
        };
        is_within && !path.is_test()
    }
}

fn extension(path: &RepoPath) -> &str {
    path.file_name().rsplit_once('.').map_or("", |(_, extension)| extension)
}
