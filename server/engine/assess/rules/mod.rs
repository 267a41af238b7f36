//! One file for each family of findings.

pub mod conflicts;
pub mod contracts;
pub mod defined_twice;
pub mod fails_together;
pub mod lock_violation;
pub mod locks_and_intents;
pub mod one_sided_use;
pub mod stale_use;

use crate::lanes::{Lane, LaneKind};
use crate::model::Severity;

/// Nobody can negotiate with a bot, so a collision with its lane never rises above information.
pub fn lowered_for_bots(severity: Severity, has_bot: bool) -> Severity {
    if has_bot { severity.min(Severity::Information) } else { severity }
}

/// The severity of a collision between two lanes. A branch older than `branch-days` counts like a bot's.
fn between(severity: Severity, mine: Option<&Lane>, theirs: &Lane) -> Severity {
    lowered_for_bots(
        severity,
        theirs.only_informs()
            || mine.is_some_and(|lane| lane.bot || (lane.is_old && theirs.kind != LaneKind::Trunk)),
    )
}
