//! `elbow doctor`.

use serde_json::json;

use super::init::machine;
use crate::agent::init;
use crate::cli::style::{ERROR, GOOD, HINT, PLAIN, STRONG, WARNING, paint};
use crate::cli::table::Table;
use crate::cli::{Context, Exit};
use crate::engine::{Health, HealthCheck, doctor};
use crate::model::Result;

pub fn run(context: &Context) -> Result<Exit> {
    let mut checks = doctor(&context.folder()?, context.identity.clone());
    checks.extend(context.engine().map(|engine| init::health(&engine.location, &machine())));
    context
        .print(json!({ "checks": checks }), || checks.iter().flat_map(rows).collect::<Table>().to_string());
    Ok(if checks.iter().any(|check| check.level == Health::Error) { Exit::Trouble } else { Exit::Done })
}

fn rows(check: &HealthCheck) -> impl Iterator<Item = [String; 3]> {
    let level = match check.level {
        Health::Ok => paint(GOOD, "ok"),
        Health::Warning => paint(WARNING, "warning"),
        Health::Error => paint(ERROR, "error"),
    };
    let hint = check.hint.iter().map(|hint| [String::new(), paint(HINT, "fix"), paint(PLAIN, hint)]);
    [[level, paint(STRONG, check.name), paint(PLAIN, &check.message)]].into_iter().chain(hint)
}
