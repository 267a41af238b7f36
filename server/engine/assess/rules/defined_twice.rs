//! `defined-twice`, at a name, key or number that another lane adds too.

use crate::engine::assess::input::{AssessInput, DuplicateWith};
use crate::engine::assess::{MyFile, RawFinding};
use crate::lanes::LaneKind;
use crate::model::words::{self, ago};
use crate::model::{Code, Focus, Means, NextStep, Rebase, Related, RepoPath, Severity, Symbol};
use crate::syntax::duplicates::{Duplicate, What};

pub fn check(my_file: MyFile, input: AssessInput) -> Vec<RawFinding> {
    let Some((text, all)) = input.cross_file.duplicates.get(my_file.path) else { return Vec::new() };
    let raw_finding = |found: &DuplicateWith| {
        let DuplicateWith { duplicate: Duplicate { mine, .. }, lane, path, .. } = found;
        let who = if lane.kind == LaneKind::Trunk { &lane.name } else { &found.who };
        let severity =
            super::between(Severity::Warning, input.work.as_ref().ok().map(|work| &*work.lane), lane);
        let mut finding =
            my_file.at_lines(Code::DefinedTwice, severity, &my_file.line_now(text, mine.site.line)?);
        finding.focus = (!mine.site.columns.is_empty())
            .then(|| Focus { line: finding.line, columns: mine.site.columns.clone() });
        let (did, harm) = match mine.what {
            What::Name => ("also adds", "it is defined twice"),
            What::Key => ("also adds the key", "it stands twice in one list"),
            What::Number => ("also takes", "two names have that number"),
            What::MigrationNumber => ("also adds migration", "two migrations have that number"),
            What::MigrationParent => ("also adds a migration after", "the migrations have two heads"),
        };
        let place = found.line.map_or(path.to_string(), |line| format!("{path}:{}", line + 1));
        let (value, age) = (words::shortened(&mine.value, 160), ago(found.changed_at, my_file.now));
        let message = format!(
            "{who} {did} `{value}`, at {place}. Git merges both, and then {harm} ({}, {age}).",
            lane.name
        );
        finding.related.extend(lane.worktree.as_ref().zip(found.line).map(|(worktree, line)| Related {
            file: worktree.file(path).display().to_string(),
            line: line + 1,
            message: words::plain(&format!("{who}'s, in {}", lane.name)).into(),
        }));
        finding.next = Some(next_step(found, who, my_file.path));
        let finding = finding.by(who, &lane.name).saying(&message, &mine.value);
        Some(RawFinding { elsewhere: Some(Symbol::file(path.clone())), ..finding.into() })
    };
    all.iter().filter_map(raw_finding).collect()
}

fn next_step(found: &DuplicateWith, who: &str, my_path: &RepoPath) -> NextStep {
    let (Duplicate { mine, next_free, .. }, lane) = (&found.duplicate, found.lane.name.clone());
    if !found.came_first {
        return NextStep::new(
            &format!("You were here first: ask {who} to change theirs."),
            Means::Message(lane),
        );
    }
    let show = (!found.is_already_in_mine)
        .then(|| Means::ShowChange { lane: lane.clone(), path: found.path.clone() });
    match (mine.what, next_free) {
        (What::MigrationParent, _) if found.is_already_in_mine => {
            NextStep::new(&format!("Make the last migration of {lane} the parent of yours."), None)
        }
        (What::MigrationParent, _) if found.lane.kind == LaneKind::Trunk => NextStep::new(
            &format!("Rebase onto {lane}, then make its last migration the parent of yours."),
            Means::Rebase(Rebase { onto: lane, upstream: None, fetch: found.lane.needs_fetch.clone() }),
        ),
        (What::MigrationParent, _) => {
            NextStep::new("They were here first: once theirs lands, make it the parent of yours.", show)
        }
        (_, Some(free)) if found.has_later_migrations => NextStep::new(
            &format!("They were here first: renumber this migration and your later ones, from `{free}`."),
            show,
        ),
        (what, Some(free)) => {
            let means = match what {
                What::MigrationNumber => renumbered(my_path, &mine.value, free).map(Means::RenameFile),
                _ => Some(Means::Replace { old: mine.value.clone(), new: free.clone(), repeats: Vec::new() }),
            };
            NextStep::new(&format!("They were here first: take `{free}`."), means)
        }
        _ => NextStep::new("They were here first: use theirs, or give yours another name.", show),
    }
}

/// The migration's path with the new number. `None` if the number is in its folder's name, since renaming one file
/// would not do.
fn renumbered(path: &RepoPath, old: &str, new: &str) -> Option<RepoPath> {
    let folder = path.as_str().strip_suffix(path.file_name())?;
    RepoPath::new(&format!("{folder}{new}{}", path.file_name().strip_prefix(old)?)).ok()
}
