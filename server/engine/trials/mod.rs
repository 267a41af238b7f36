//! Trials: merges lanes in a checkout of Elbow's own, and runs the project's checks there.
//!
//! This is the only place where Elbow runs a program of the user's. No hook or MCP tool may reach it, because
//! those run outside an agent's sandbox.

mod checkout;
mod folder;
mod git;
mod groups;
mod output;
mod process;
mod recipe;
mod record;
mod repository;
mod runner;
mod search;
mod select;
mod verify;
mod watch;
mod wording;

use std::path::PathBuf;
use std::time::Duration;

use serde::Serialize;

use self::folder::Folder;
pub use self::recipe::Recipe;
use self::record::Recorder;
pub use self::record::{Failure, FailureKind};
use self::repository::TrialRepository;
use self::runner::{Merger, Runner};
use self::select::{Consented, Selection, Selector};
pub use self::select::{LeftOut, NOT_MADE_HERE};
use self::verify::Verifier;
use super::analysis::trial_results::TrialResults;
use super::{Engine, no_progress};
use crate::model::ledger::ShowAttempts;
use crate::model::{Error, ErrorCode, Result, limits};

#[derive(Clone)]
pub struct Request {
    /// The lanes to merge with mine. With none, all that were made here.
    pub lanes: Vec<String>,
    /// Whether to leave my lane out, unless it is named.
    pub only_named: bool,
    /// Whether to try the named lanes as they would land: the first, then the first two, and so on.
    pub in_steps: bool,
    pub recipe: Recipe,
    /// For each run of the setup or the command.
    pub timeout: Duration,
    /// Whether to ignore the results of earlier trials.
    pub again: bool,
    /// Whether the command runs at a low priority.
    pub is_background: bool,
}

impl Request {
    pub fn new(lanes: Vec<String>, recipe: Recipe) -> Self {
        Self {
            lanes,
            only_named: false,
            in_steps: false,
            recipe,
            timeout: limits::TRIAL_TIME,
            again: false,
            is_background: false,
        }
    }
}

pub type TrialProgress<'a> = &'a (dyn Fn(TrialStep) + Sync);

pub enum TrialStep {
    /// Another trial of this repository is running.
    Waiting,
    /// With no lanes, the trunk runs alone.
    Running { run: usize, lanes: Vec<String>, is_repeat: bool },
    /// The run with spoiled files, which must fail.
    Verifying,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Trial {
    /// Nothing failed, and every lane that was asked for was tried.
    pub passed: bool,
    pub runs: usize,
    pub command: String,
    pub trunk: String,
    pub lanes: Vec<String>,
    /// The sets of lanes that were merged. There are several if lanes conflict, or were tried in steps.
    pub groups: Vec<Vec<String>>,
    pub in_steps: bool,
    pub left_out: Vec<LeftOut>,
    pub failures: Vec<Failure>,
    /// False if the search reached the limit of runs, so that more sets may fail.
    pub complete: bool,
    pub folder: PathBuf,
}

impl Engine {
    pub fn try_lanes(&self, request: &Request, progress: TrialProgress) -> Result<Trial> {
        self.trial(request, &mut None, progress)
    }

    /// `lane`, and the other lanes that have failed together with it and mine, which a new trial needs too.
    pub fn lanes_to_retry(&self, lane: &str) -> Vec<String> {
        let (me, mut lanes) = (self.location.lane_name(), vec![lane.to_owned()]);
        for failure in TrialResults::read(&self.location).failures {
            let names: Vec<_> = failure.lanes.into_iter().map(|it| it.name).collect();
            if names.contains(&me) && names.contains(&lanes[0]) {
                lanes.extend(
                    names.into_iter().filter(|it| *it != me && !lanes.contains(it)).collect::<Vec<_>>(),
                );
            }
        }
        lanes
    }

    /// Editors watch Elbow's folder in the git directory, and look again when a file there changes.
    fn wake_editors(&self) {
        let _ = std::fs::write(self.location.elbow_dir().join("trial.signal"), "");
    }

    /// Removes the trial's folder. Returns it, and how many bytes that freed.
    pub fn remove_trial_folder(&self, progress: TrialProgress) -> Result<(PathBuf, u64)> {
        let folder = Folder::lock(&self.location, || progress(TrialStep::Waiting))?;
        Ok((folder.root.clone(), folder.remove()?))
    }

    /// The first trial fills in `consented`, and later ones of the same watch keep to it.
    fn trial(
        &self,
        request: &Request,
        consented: &mut Option<Consented>,
        progress: TrialProgress,
    ) -> Result<Trial> {
        if request.recipe.command.first().is_none_or(|program| program.trim().is_empty()) {
            return Err(Error::bad_input("the command to try is empty"));
        }
        let folder = Folder::lock(&self.location, || progress(TrialStep::Waiting))?;
        self.trial_in(&folder, request, consented, progress).map_err(|error| folder.explain(error))
    }

    fn trial_in(
        &self,
        folder: &Folder,
        request: &Request,
        consented: &mut Option<Consented>,
        progress: TrialProgress,
    ) -> Result<Trial> {
        let analysis = self.analysis(&no_progress);
        let (snapshot, candidates) = (&**analysis.snapshot()?, select::candidates(&analysis, request)?);
        let trunk = snapshot.trunk_of(&snapshot.me).and_then(|trunk| trunk.commit_ids().pop());
        let trunk_commit = &trunk.ok_or_else(|| {
            Error::bad_input(format!("could not try: {} has no trunk to be merged with", snapshot.me.name))
                .hint("`elbow status` says why".to_owned())
        })?;
        let repository = &TrialRepository::open(folder, &self.location)?;
        // Without the ledger, attempts are tried like any other lanes.
        let attempts = self.request_or_stale(ShowAttempts).map(|read| read.reply.answer).unwrap_or_default();
        let selector = Selector {
            snapshot,
            repository,
            trunk_commit,
            candidates,
            attempts,
            request,
            consented: consented.as_ref(),
        };
        let Selection { taken, left_out } = selector.select()?;
        consented.get_or_insert_with(|| taken.iter().map(|work| (work.name.clone(), work.clone())).collect());

        let merger = Merger { repository, trunk_commit, works: &taken };
        let is_whole = !left_out.iter().any(|it| it.was_asked_for);
        if !is_whole && folder.is_full() {
            return Err(Error::new(ErrorCode::Io, "could not try: the disk is full"));
        }
        let groups = match taken.len() {
            0 if !is_whole => Vec::new(),
            count @ 1.. if request.in_steps => (1..=count).map(|end| (0..end).collect()).collect(),
            count => groups::split(count, |lanes| Ok(merger.merge(lanes)?.is_some()))?,
        };
        let stored = self.state("trial-runs").lasting(limits::TRIAL_RUN_LASTS);
        let mut runner = Runner::new(request, merger, folder, stored, progress);
        let mut verifier = Verifier::new(snapshot, &taken, &request.recipe);
        verifier.run_ahead(&mut runner, &groups)?;
        let parents = snapshot.stack_parents(&taken.iter().map(|work| &*work.lane).collect::<Vec<_>>());
        let mut search = search::search(&groups, &parents, &mut runner)?;
        let doubt = verifier.verify(&mut runner, &search.passing).err();
        if let Some(doubt) = &doubt {
            // Lanes that fail only together do so because of their own files, whatever else the command reads.
            search.failing.retain(|lanes| lanes.len() > 1);
            search.passing.clear();
            if search.failing.is_empty() {
                return Err(doubt.clone());
            }
            self.warn(&format!("no pass is recorded; {doubt}"));
        }

        let (command, mut results) = (request.recipe.to_string(), TrialResults::read(&self.location));
        let recorder = Recorder { snapshot, merger, command: command.clone(), again: request.again };
        let failures = recorder.record(&search, &runner, &mut results)?;
        // A trunk usually fails because something is not installed, which the tree does not show.
        if doubt.is_some() || failures.iter().any(|it| it.lanes.is_empty()) {
            runner.discard()
        } else {
            runner.store()
        }
        TrialResults::state(&self.location).put("", &results);
        self.wake_editors();
        if TrialResults::read(&self.location) != results {
            self.warn("the result could not be stored in the git directory, so checks will not show it");
        }
        Ok(Trial {
            passed: failures.is_empty() && is_whole && !search.is_cut_short,
            runs: runner.count,
            command,
            trunk: snapshot.me.trunk.clone(),
            lanes: taken.iter().map(|work| work.name.clone()).collect(),
            groups: groups.iter().map(|lanes| merger.names(lanes)).collect(),
            in_steps: request.in_steps,
            left_out,
            failures,
            complete: !search.is_cut_short,
            folder: folder.checkout.clone(),
        })
    }
}
