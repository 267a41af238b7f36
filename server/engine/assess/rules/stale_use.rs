//! `stale-use`, at my use of their definition, or at my definition that they use.

use std::ops::Range;
use std::time::Duration;

use crate::engine::assess::input::{AssessInput, StaleUseGroup};
use crate::engine::assess::{MyFile, RawFinding};
use crate::lanes::{self, LaneKind};
use crate::model::words::{self, ago, saying};
use crate::model::{Code, Focus, Means, NextStep, Rebase, Related, Severity, Symbol};
use crate::syntax::Kind;
use crate::syntax::uses::{Cause, Change, Op, StaleUse};

/// A message names this many of their uses.
const USES_NAMED: usize = 3;

pub fn check(my_file: MyFile, input: AssessInput) -> Vec<RawFinding> {
    let Some((text, breaks)) = input.cross_file.stale_uses.get(my_file.path) else { return Vec::new() };
    // The uses were found a moment ago, and I may have typed since.
    let typed = my_file.text.map(|now| lanes::diff(text, now)).unwrap_or_default();
    let place = |found: &StaleUseGroup| {
        let first = &found.uses[0];
        let line = if found.use_is_mine { first.site.line } else { first.change.now.line };
        let is_retyped = typed.iter().any(|hunk| hunk.before.contains(&line));
        (!is_retyped).then(|| raw_finding(my_file, found, &lanes::map_lines(&typed, line..line + 1), input))
    };
    breaks.iter().filter_map(place).collect()
}

fn raw_finding(my_file: MyFile, found: &StaleUseGroup, lines: &Range<u32>, input: AssessInput) -> RawFinding {
    let (lane, first) = (&found.lane, &found.uses[0]);
    let change = &first.change;
    let theirs = if found.use_is_mine { change.now.symbol.clone() } else { Symbol::file(first.path.clone()) };
    // Git records whole seconds.
    let is_committed = found.changed_at <= lane.moved_at + Duration::from_secs(1);
    let (who, why) =
        input.ledger_state().map_or((None, None), |ledger| ledger.attribution(lane, &theirs, is_committed));
    let (who, why) =
        found.agent.as_deref().map_or((who, why), |agent| (Some(agent), why.filter(|_| who == Some(agent))));
    // No reason is given for a trunk, because its last commit is seldom the one that made this change.
    let is_trunk = lane.kind == LaneKind::Trunk;
    let who = if is_trunk { &lane.name } else { who.unwrap_or(&lane.owner) };
    let why = why.or(lane.subject.as_deref().filter(|_| is_committed)).filter(|_| !is_trunk);

    let severity = super::between(Severity::Warning, input.work.as_ref().ok().map(|work| &*work.lane), lane);
    let mut finding = my_file.at_lines(Code::StaleUse, severity, lines);
    let opening = if found.use_is_mine {
        finding.focus = Some(Focus { line: finding.line, columns: first.site.columns.clone() });
        format!(
            "{who} {}, which breaks this use{}{}",
            describe_change(change),
            if found.agent.is_some() { "" } else { " once merged" },
            describe_mismatch(first)
        )
    } else {
        finding.symbol = my_file.symbol(&change.now.symbol.name);
        let sites: Vec<_> = found
            .uses
            .iter()
            .take(USES_NAMED)
            .map(|it| format!("{}:{}", it.path, it.site.line + 1))
            .collect();
        let more = found.uses.len() - sites.len();
        let more = if more == 0 { String::new() } else { format!(" and {more} more") };
        let (name, sites, mine) = (change.symbol.short(), sites.join(", "), describe_change(change));
        format!(
            "{who} added a use of {name} at {sites}{more}, and you {mine}, which breaks it{}",
            describe_mismatch(first)
        )
    };
    let message =
        format!("{opening}{} ({}, {}).", saying(why), lane.name, ago(found.changed_at, my_file.now));
    finding.next = Some(next_step(found, who, &theirs));

    let related = found.uses.iter().filter_map(|it| {
        let (path, line, what) = match found.use_is_mine {
            true => (&it.change.now.symbol.path, it.change.now.line, "change"),
            false => (&it.path, it.site.line, "use"),
        };
        let file = lane.worktree.as_ref()?.file(path).display().to_string();
        Some(Related {
            file,
            line: line + 1,
            message: words::plain(&format!("{who}'s {what}, in {}", lane.name)).into(),
        })
    });
    finding.related = related.collect();
    let signatures = [('-', &change.old_signature), ('+', &change.new_signature)].into_iter();
    let detail: Vec<_> =
        signatures.filter_map(|(sign, it)| Some(format!("{sign}{}", it.as_ref()?))).collect();
    finding.detail = (!detail.is_empty()).then(|| detail.join("\n"));
    let facts = format!("{} {:?} {}", change.symbol, change.new_signature, found.uses.len());
    RawFinding {
        elsewhere: Some(theirs),
        stale_uses: Some(found.clone()),
        ..finding.by(who, &lane.name).because(why).saying(&message, facts).into()
    }
}

fn next_step(found: &StaleUseGroup, who: &str, theirs: &Symbol) -> NextStep {
    let (lane, change) = (found.lane.name.clone(), &found.uses[0].change);
    let fix = describe_fix(change);
    if found.is_from_trunk {
        NextStep::new(&format!("Your lane has that use, so {fix} there."), None)
    } else if let Some(onto) = found.lane.landed_on().map(str::to_owned) {
        let sentence = format!("Rebase onto {onto}, then {fix}.");
        NextStep::new(
            &sentence,
            Means::Rebase(Rebase { onto, upstream: None, fetch: found.lane.needs_fetch.clone() }),
        )
    } else if found.use_is_mine && found.agent.is_some() {
        NextStep::new(&format!("Their change is in your checkout, so {fix}."), None)
    } else if found.use_is_mine {
        let sentence = format!("Once your lane has their change, {fix}.");
        NextStep::new(&sentence, Means::ShowChange { lane, path: theirs.path.clone() })
    } else {
        let reader = found.agent.clone().unwrap_or(lane);
        NextStep::new(&format!("Tell {who} to {fix}, or keep the old form working."), Means::Message(reader))
    }
}

pub fn describe_change(change: &Change) -> String {
    let (old, new) = (&change.symbol, &change.now.symbol);
    let code = |signature: &str| format!("`{}`", words::shortened(signature, 160));
    match (change.op, &change.old_signature, &change.new_signature) {
        (Op::Remove, ..) if change.kind.is_none() => {
            format!("removed the import of {} from {}", old.name, old.path)
        }
        (Op::Remove, ..) => format!("removed {old}"),
        (Op::Rename, ..) => format!("renamed {old} to {}", new.short()),
        (Op::Move, ..) => format!("moved {old} to {new}"),
        (_, Some(before), Some(after)) if before != after => {
            format!("changed {old} from {} to {}", code(before), code(after))
        }
        _ => format!("changed {old}"),
    }
}

pub(super) fn describe_mismatch(found: &StaleUse) -> String {
    match &found.cause {
        Cause::Gone => String::new(),
        Cause::Mismatch(mismatch) => format!(", as {mismatch}"),
    }
}

pub(super) fn describe_fix(change: &Change) -> String {
    match change.op {
        Op::Rename => {
            let verb =
                if matches!(change.kind, Some(Kind::Function | Kind::Method)) { "call" } else { "use" };
            format!("{verb} `{}`", change.now.symbol.short())
        }
        Op::Move => format!("take it from {}", change.now.symbol.path),
        Op::Remove => format!("do without `{}`", change.symbol.short()),
        _ if change.kind.is_none() => "use what has taken its place".to_owned(),
        Op::Change if change.kind == Some(Kind::Enum) => "add the arm".to_owned(),
        _ => "fit the use to the new signature".to_owned(),
    }
}
