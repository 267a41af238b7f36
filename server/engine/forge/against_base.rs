//! `elbow check --base`, for CI. It needs no worktree, and leaves the ledger alone.

use std::sync::Arc;

use crate::engine::analysis::{Analysis, Outlines, Progress, Readers, Report, Scope};
use crate::engine::assess::input::WorktreeIds;
use crate::lanes::{AgainstBase, Cache, Location, Repository};
use crate::model::{Code, Error, Gap, Result, Severity};

/// In the report, the errors are exactly what breaks against the base, and only a gap in the lane or the base
/// is incomplete. So nobody's abandoned branch can fail the check.
pub fn check_against_base(location: &Location, against: AgainstBase, progress: Progress) -> Result<Report> {
    // The lane's own settings could make every finding mere information.
    let settings = Repository::open(location.clone(), Arc::default())?.settings_at(&against.base)?;
    let repository = Repository::open(location.clone(), settings.into())?.against(against);
    let snapshot = repository.snapshot(progress)?;
    let (cache, ids) = (Cache::new(location), WorktreeIds { prefix: String::new() });
    let outlines = Outlines::new(cache.clone());
    let readers = Readers {
        ledger: None,
        worktree: snapshot.me.worktree.as_ref(),
        ids,
        outlines: &outlines,
        cache: &cache,
    };
    let mut report = Analysis::new(Ok(snapshot.clone()), readers, progress).check(&Scope::lane());

    let (lane, base) = (&snapshot.me.name, &snapshot.me.trunk);
    let is_elsewhere = |gap: &Gap| !["", lane, base].contains(&&*gap.lane);
    for gap in report.gaps.iter_mut().filter(|gap| gap.incomplete && is_elsewhere(gap)) {
        gap.incomplete = false;
        if !report.coverage.notices.contains(&gap.to_string()) {
            report.coverage.notices.push(gap.to_string());
        }
    }
    for file in &mut report.files {
        let is_unchecked = report.gaps.iter().any(|gap| gap.bears_on(&file.path));
        file.findings.retain(|finding| finding.code != Code::Unchecked || is_unchecked);
        // Grouping may have hidden the base's finding behind another lane's, so those come from the raw ones.
        let breaks = file.raw_findings.iter().filter(|it| it.finding.lane == *base && it.stops_landing());
        for mut finding in breaks.map(|it| it.finding.clone()) {
            file.findings.retain(|it| !it.id.split(',').any(|id| id == finding.id) || it.lane != *base);
            finding.severity = Severity::Error;
            file.findings.push(finding);
        }
        file.findings.sort_by_key(|finding| (finding.line, finding.code));
    }
    match report.gap().filter(|_| report.files.is_empty()) {
        Some(gap) => Err(Error::from(gap)),
        None => Ok(report),
    }
}
