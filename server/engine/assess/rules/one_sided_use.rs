//! `stale-use` for a use that cannot be proved, or that is broken by a trunk change which my lane already has.

use super::stale_use::{describe_change, describe_fix, describe_mismatch};
use crate::engine::assess::input::{AssessInput, OneSidedUse, OneSidedUseKind};
use crate::engine::assess::{MyFile, RawFinding};
use crate::lanes::LaneKind;
use crate::model::{Code, Focus, Means, Severity, Symbol};
use crate::syntax::uses::{Cause, Op};

/// A line that already has a `stale-use` among `found` gets no other.
pub fn check(my_file: MyFile, input: AssessInput, found: &[RawFinding]) -> Vec<RawFinding> {
    let Some((text, uses)) = input.cross_file.one_sided_uses.get(my_file.path) else { return Vec::new() };
    let raw_finding = |OneSidedUse { lane, kind, stale }: &OneSidedUse| {
        let lines = my_file.line_now(text, stale.site.line)?;
        if found.iter().any(|it| it.finding.code == Code::StaleUse && it.finding.lines() == lines) {
            return None;
        }
        let (change, is_proved) = (&stale.change, *kind == OneSidedUseKind::Rebased);
        let who = if lane.kind == LaneKind::Trunk { &lane.name } else { &lane.owner };
        let severity = if is_proved { Severity::Warning } else { Severity::Information };
        let mut finding = my_file.at_lines(Code::StaleUse, severity, &lines);
        finding.focus = Some(Focus { line: finding.line, columns: stale.site.columns.clone() });
        finding.approximate = !is_proved;
        let (done, fix) = (describe_change(change), describe_fix(change));
        let (message, finding) = if is_proved {
            let [old, new] = [&change.symbol, &change.now.symbol].map(|it| Symbol::parts(&it.name).pop());
            let renamed = old.zip(new).filter(|_| change.op == Op::Rename && stale.cause == Cause::Gone);
            let repeats = stale.repeats.iter().map(|it| it.columns.clone()).collect();
            let replace = renamed.map(|(old, new)| Means::Replace {
                old: old.to_owned(),
                new: new.to_owned(),
                repeats,
            });
            let message = format!("{who} {done}, which breaks this use{}.", describe_mismatch(stale));
            (message, finding.then(&format!("Your lane has that change, so {fix}."), replace))
        } else {
            let show = Means::ShowChange { lane: lane.name.clone(), path: change.now.symbol.path.clone() };
            let message = format!("{who} {done}, which this line may use ({}).", lane.name);
            (message, finding.then(&format!("If it does, {fix} once your lane has their change."), show))
        };
        let facts = format!("{} {:?}", change.symbol, change.new_signature);
        let finding = finding.by(who, &lane.name).saying(&message, facts);
        Some(RawFinding { elsewhere: Some(change.now.symbol.clone()), ..finding.into() })
    };
    uses.iter().filter_map(raw_finding).collect()
}
