//! What works, what does not, and how to fix it.

use std::path::Path;

use serde::Serialize;

use super::{Engine, Identity, Scope, no_progress};
use crate::backend::Sqlite;
use crate::lanes::{LaneKind, Location};
use crate::model::words::{ago, count};
use crate::model::{Result, Settings, Time};
use crate::syntax::{Document, Language};

const GAPS_SHOWN: usize = 10;

#[derive(Serialize)]
pub struct HealthCheck {
    pub name: &'static str,
    pub level: Health,
    pub message: String,
    pub hint: Option<String>,
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Health {
    Ok,
    Warning,
    Error,
}

pub fn doctor(folder: &Path, identity: Identity) -> Vec<HealthCheck> {
    let mut checks = vec![HealthCheck::of("version", Ok(format!("elbow {}", env!("CARGO_PKG_VERSION"))))];
    checks.push(HealthCheck::of("languages", languages()));
    if let Some(clone) = Location::discover_clone(folder).ok().filter(Location::is_bare_clone) {
        let message = "none, since this clone is bare; `elbow fetch` and `elbow check --base REF` work here";
        checks.push(HealthCheck::of("worktree", Ok(message.to_owned())));
        checks.extend(super::fetch_health(&clone));
        return checks;
    }
    let engine = Engine::open(folder, identity);
    checks.push(HealthCheck::of(
        "worktree",
        engine.as_ref().map(|it| it.location.root.display().to_string()).map_err(Clone::clone),
    ));
    if let Ok(engine) = engine {
        checks.push(HealthCheck::of("settings", engine.describe_settings()));
        checks.extend(engine.check_lanes());
        checks.extend(super::fetch_health(&engine.location));
        let local = || HealthCheck::of("ledger", engine.describe_ledger());
        checks.push(engine.check_team().unwrap_or_else(local));
    }
    checks
}

impl HealthCheck {
    pub(super) fn of(name: &'static str, outcome: Result<String>) -> Self {
        match outcome {
            Ok(message) => Self { name, level: Health::Ok, message, hint: None },
            Err(error) => Self { name, level: Health::Error, message: error.message, hint: error.hint },
        }
    }
}

fn languages() -> Result<String> {
    let works = |language: &'static Language| Document::parse(language, b"\n").map(|_| language.name);
    Ok(Language::all().iter().map(works).collect::<Result<Vec<_>>>()?.join(", "))
}

impl Engine {
    fn describe_settings(&self) -> Result<String> {
        self.settings()?;
        let exists = self.location.root.join(Settings::FILE).exists();
        Ok(if exists { format!("read from {}", Settings::FILE) } else { "the defaults".to_owned() })
    }

    fn check_lanes(&self) -> Vec<HealthCheck> {
        let analysis = self.analysis(&no_progress);
        let snapshot = match analysis.snapshot() {
            Ok(snapshot) => snapshot,
            Err(error) => return vec![HealthCheck::of("lanes", Err(error))],
        };
        let lanes = snapshot.lanes.iter().filter(|lane| lane.kind != LaneKind::Trunk).count();
        let trunk = if snapshot.me.trunk.is_empty() { "no trunk" } else { &snapshot.me.trunk };
        let fetched =
            snapshot.fetched_at.map(|at| format!(", fetched {}", ago(at, Time::now()))).unwrap_or_default();
        let mut checks =
            vec![HealthCheck::of("lanes", Ok(format!("{} on {trunk}{fetched}", count(lanes, "lane"))))];
        // The gaps are those of a real check, so that the two cannot disagree.
        let mut gaps = analysis.check(&Scope::lane().without_ledger()).gaps;
        gaps.extend(snapshot.partial_clone_note());
        let (more, named) = (gaps.len().saturating_sub(GAPS_SHOWN), GAPS_SHOWN.min(gaps.len()));
        gaps.sort_by_key(|gap| !gap.incomplete);
        checks.extend(gaps[..named].iter().map(|gap| HealthCheck {
            name: "lanes",
            level: if gap.incomplete { Health::Error } else { Health::Warning },
            message: match snapshot.fetch_failures.contains(gap) {
                true => format!("{} {}", gap.lane, gap.message),
                false => gap.to_string(),
            },
            hint: gap.hint.clone(),
        }));
        if more > 0 {
            let message = format!("and {more} more, which `elbow status` lists");
            checks.push(HealthCheck { name: "lanes", level: Health::Warning, message, hint: None });
        }
        checks
    }

    fn describe_ledger(&self) -> Result<String> {
        let ledger = Sqlite::in_folder(&self.location.elbow_dir());
        ledger.verify()?;
        let board = self.ledger_overview()?;
        let (locks, intents) = (count(board.locks.len(), "lock"), count(board.intents.len(), "intent"));
        let me = self.me().unwrap_or_default();
        Ok(format!("{locks} and {intents} in {}; you are {me}", ledger.file().display()))
    }
}
