//! Who should do what about another lane's change.

use std::ops::Range;

use super::MyFile;
use super::changed_symbols::ChangeKind;
use super::input::OtherLaneWork;
use super::my_edits::Edits;
use crate::engine::merging::{Source, StepAside, Versions, step_aside};
use crate::lanes::{self, Conflict, ConflictKind, OtherChange, Text};
use crate::model::{Means, NextStep, Rebase, RepoPath, limits};
use crate::syntax::Language;

/// How a conflict can be settled without giving up either change.
pub enum Remedy {
    StepAside(StepAside),
    KeepBoth,
}

/// The rebase that brings a trunk's change into my lane, or that drops my commits which `other_change` has rewritten.
pub fn rebase(other_change: &OtherChange) -> Option<Rebase> {
    let upstream = other_change.advice.as_deref().and_then(|command| command.rsplit(' ').next());
    let onto = other_change.lane.landed_on().or(upstream.and(Some(&other_change.lane.name)))?;
    Some(Rebase {
        onto: onto.to_owned(),
        upstream: upstream.map(str::to_owned),
        fetch: other_change.lane.needs_fetch.clone(),
    })
}

/// For a change that merges cleanly with mine.
pub fn after_overlap(other_change: &OtherChange) -> NextStep {
    let (lane, path) = (other_change.lane.name.clone(), other_change.path.clone());
    match rebase(other_change).filter(|rebase| rebase.upstream.is_some()) {
        Some(rebase) => drop_rewritten(rebase),
        None => NextStep::new("Read their change before you go on.", Means::ShowChange { lane, path }),
    }
}

fn drop_rewritten(rebase: Rebase) -> NextStep {
    let sentence = format!("Rebase onto {}, which has some of your commits in another form.", rebase.onto);
    NextStep::new(&sentence, Means::Rebase(rebase))
}

/// Both sides agree on who was first, so only the later one is asked to yield.
pub fn after_conflict(
    path: &RepoPath,
    other_change: &OtherChange,
    who: &str,
    they_were_first: bool,
    remedy: Option<Remedy>,
) -> NextStep {
    if let Some(rebase) = rebase(other_change) {
        let then = if remedy.is_some() { "both changes can be kept" } else { "settle these lines there" };
        return match rebase.upstream {
            Some(_) => drop_rewritten(rebase),
            None => NextStep::new(&format!("Rebase onto {}; {then}.", rebase.onto), Means::Rebase(rebase)),
        };
    }
    let sentence = match (they_were_first, remedy) {
        (true, Some(Remedy::StepAside(StepAside { moved, place, .. }))) => {
            let sentence = format!("They were here first: move `{moved}` {place}, and git merges cleanly.");
            return NextStep::new(&sentence, None);
        }
        (true, Some(Remedy::KeepBoth)) => {
            "Let them land first; both changes can be kept when you rebase.".to_owned()
        }
        (true, None) => {
            "They were here first: see the merge, then adapt your change or talk to them.".to_owned()
        }
        (false, Some(_)) => format!("Go ahead; both changes can be kept when {who} rebases."),
        (false, None) => format!("You were here first: see the merge, and ask {who} to adapt."),
    };
    let (lane, path) = (other_change.lane.name.clone(), path.clone());
    NextStep::new(&sentence, Means::ShowMerge { lane, path })
}

/// It parses nothing, since it runs on every keystroke. `elbow resolve` also checks that the result parses.
pub fn remedy(my_file: MyFile, theirs: &OtherLaneWork, edits: &Edits, conflict: &Conflict) -> Option<Remedy> {
    let other_change = &theirs.other_change;
    let added =
        || edits.changed_symbols.iter().filter(|it| it.kind == ChangeKind::Added && !it.name.is_empty());
    let is_added_twice = added().any(|mine| theirs.changed_symbols.iter().any(|it| it.name == mine.name));
    if conflict.kind != ConflictKind::Lines || other_change.approximate || is_added_twice {
        return None;
    }
    let moved = added().next().and_then(|_| step_aside_from(my_file, theirs, &conflict.lines, &[]));
    moved.map(Remedy::StepAside).or_else(|| {
        let (base, ours) = (other_change.base.clone(), my_file.text?.clone());
        // A teammate's lines are not here to be merged.
        let theirs = other_change.theirs.clone().filter(|_| other_change.lane.teammate.is_none())?;
        let versions = Versions { base, ours, theirs };
        let found = versions.conflict_at(&edits.hunks, &other_change.hunks, &conflict.lines)?;
        let size = found.base().len() + found.ours().len() + found.theirs().len();
        (size <= limits::CONFLICT_BYTES_WHILE_TYPING).then(|| found.keep_both())?.map(|_| Remedy::KeepBoth)
    })
}

/// A move of my new definitions that ends this conflict with `theirs`, and starts none with `others`.
pub fn step_aside_from(
    my_file: MyFile,
    theirs: &OtherLaneWork,
    conflict: &Range<u32>,
    others: &[&OtherLaneWork],
) -> Option<StepAside> {
    let source =
        Source { language: Language::of(my_file.path)?, text: my_file.text?, outline: my_file.outline };
    let conflicts = |OtherLaneWork { other_change, .. }: &OtherLaneWork, text: &Text| {
        other_change.compare(Some(text), &lanes::diff(&other_change.base, text)).conflicts.len()
    };
    let is_mine_alone = |name: &str| {
        theirs.base.outline.named(name).next().is_none()
            && theirs.changed_symbols.iter().all(|it| it.name != name)
    };
    step_aside(source, conflict, is_mine_alone, |moved| {
        conflicts(theirs, moved) < conflicts(theirs, source.text)
            && others.iter().all(|other| conflicts(other, moved) <= conflicts(other, source.text))
    })
}
