//! Tells the editor what has changed since it was last told, and nothing else.

use std::collections::{BTreeMap, HashSet};
use std::path::PathBuf;
use std::sync::Arc;

use tower_lsp_server::ls_types::notification::PublishDiagnostics;
use tower_lsp_server::ls_types::{Diagnostic, PublishDiagnosticsParams, Uri};

use super::Sweep;
use crate::engine::MarkKind;
use crate::lsp::diagnostics::diagnostics;
use crate::lsp::document::{Document, View};
use crate::lsp::editor::Editor;
use crate::lsp::extensions::{Badge, Level, Marks, Status};
use crate::lsp::uri::file_path;
use crate::lsp::worktree::WorktreeState;
use crate::model::{Code, ErrorCode, Finding, RepoPath, Severity, words};

pub struct Publisher {
    editor: Editor,
    /// By worktree and path.
    shown: BTreeMap<(PathBuf, RepoPath), Shown>,
    /// By repository and worktree.
    reports: BTreeMap<(PathBuf, PathBuf), Arc<Sweep>>,
    status: Option<Status>,
}

struct Shown {
    uri: Uri,
    is_open: bool,
    tells_of_outage: bool,
    findings: Vec<Finding>,
}

impl Publisher {
    pub fn new(editor: Editor) -> Self {
        Self { editor, shown: BTreeMap::new(), reports: BTreeMap::new(), status: None }
    }

    pub fn open(&mut self, document: &Document, view: &View, previous: Option<&View>, version: i32) {
        let (now, before) = (&view.assessment, previous.map(|it| &it.assessment));
        let (key, mut findings) = ((document.worktree.root.clone(), view.path.clone()), now.findings.clone());
        // That the team server is away concerns no file in particular, so one file says it for all.
        let is_outage =
            !now.gaps.is_empty() && now.gaps.iter().all(|gap| gap.code == ErrorCode::LedgerUnreachable);
        let is_told = self
            .shown
            .iter()
            .any(|(other, shown)| other.0 == key.0 && *other != key && shown.tells_of_outage);
        findings.retain(|finding| !(is_outage && is_told && finding.code == Code::Unchecked));
        let is_news = self.shown.get(&key).is_none_or(|shown| !shown.is_open || shown.findings != findings);
        // Some clients wait for an answer to every edit, even an empty one.
        if is_news || previous.is_none_or(|it| it.revision != view.revision) {
            let tells_of_outage = is_outage && !is_told;
            let shown =
                Shown { uri: view.uri.clone(), is_open: true, tells_of_outage, findings: findings.clone() };
            let earlier = self.shown.insert(key, shown);
            if let Some(earlier) = earlier.filter(|it| !it.is_open && it.uri != view.uri) {
                self.send(earlier.uri, Vec::new(), None);
            }
            self.send(view.uri.clone(), diagnostics(&findings, &view.rope, &self.editor), Some(version));
        }
        if before.map_or(&[][..], |it| &it.lenses) != now.lenses {
            self.editor.refresh_lenses();
        }
        if self.editor.has_plugin && before.map(|it| &it.marks) != Some(&now.marks) {
            self.editor.notify::<Marks>(Marks { uri: view.uri.clone(), marks: now.marks.clone() });
        }
    }

    pub fn closed(&mut self, document: &Document) {
        self.shown.remove(&(document.worktree.root.clone(), document.path.clone()));
        self.send(document.uri.clone(), Vec::new(), None);
    }

    /// Shows the findings in files that are not open.
    pub fn report(&mut self, worktree: &WorktreeState) {
        let report = worktree.report.read().clone();
        let stale = |(root, path): &(PathBuf, RepoPath), shown: &mut Shown| {
            *root == worktree.root && !shown.is_open && !report.files.iter().any(|file| file.path == *path)
        };
        for (_, gone) in self.shown.extract_if(.., stale).collect::<Vec<_>>() {
            self.send(gone.uri, Vec::new(), None);
        }
        let open = worktree.documents();
        for file in report.files.iter().filter(|file| !open.iter().any(|document| document.path == file.path))
        {
            let key = (worktree.root.clone(), file.path.clone());
            let is_news = self.shown.get(&key).is_none_or(|shown| shown.findings != file.findings);
            if let Some(uri) = worktree.uri(Some(&file.path)).filter(|_| is_news) {
                let rope = String::from_utf8_lossy(file.text.bytes()).as_ref().into();
                self.send(uri.clone(), diagnostics(&file.findings, &rope, &self.editor), None);
                self.shown.insert(
                    key,
                    Shown { uri, is_open: false, tells_of_outage: false, findings: file.findings.clone() },
                );
            }
        }
        let earlier = self
            .reports
            .insert((worktree.location.common_dir.clone(), worktree.root.clone()), report.clone());
        if earlier.is_none_or(|earlier| earlier.overview != report.overview) {
            // A plugin reads the overview again whenever it gets a status.
            self.status = None;
        }
    }

    pub fn status(&mut self) {
        if self.editor.has_plugin {
            let status = self.summarize();
            if self.status.replace(status.clone()).as_ref() != Some(&status) {
                self.editor.notify::<Status>(status);
            }
        }
    }

    fn summarize(&self) -> Status {
        let findings = || self.shown.values().flat_map(|shown| &shown.findings);
        let warnings = || findings().filter(|finding| finding.severity >= Severity::Warning);
        let conflicts = warnings().filter(|finding| finding.code == Code::WillConflict).count();
        let unchecked = warnings().filter(|finding| finding.code == Code::Unchecked).count();
        let errors = warnings().filter(|finding| finding.severity == Severity::Error).count();
        let gap = self.reports.values().find_map(|report| report.gap.as_ref());
        let verdicts = || self.reports.values().flat_map(|report| &report.verdicts);
        let is_unchecked = unchecked > 0 || gap.is_some();
        let counts = [
            (errors, "error"),
            (conflicts, "conflict"),
            (
                warnings().count().saturating_sub(errors + conflicts + unchecked) + verdicts().count(),
                "warning",
            ),
            (self.locks(), "lock"),
            (self.reports.values().map(|report| report.unread.len()).sum(), "message"),
        ];
        let mut parts: Vec<_> =
            counts.iter().filter(|it| it.0 > 0).map(|&(n, noun)| words::count(n, noun)).collect();
        let level = match (is_unchecked, warnings().count() + verdicts().count(), parts.len()) {
            (true, _, _) => Level::Unchecked,
            (_, 1.., _) => Level::Warning,
            (_, _, 1..) => Level::Information,
            _ => Level::Clear,
        };
        parts.extend(is_unchecked.then(|| "unchecked".to_owned()));
        let mut lines: Vec<_> = warnings().take(5).map(headline).collect();
        lines.extend(gap.map(|gap| words::plain(&format!("Could not check: {gap}")).into_owned()));
        lines.extend(
            verdicts().take(5).map(|it| words::plain(&format!("contract: {}", it.name)).into_owned()),
        );
        // Only a check of the whole lane can say that it is clear.
        let is_clear = self.reports.values().any(|report| report.is_clear);
        lines.extend(
            lines
                .is_empty()
                .then(|| if is_clear { "Nothing collides with your work" } else { "Checking" }.to_owned()),
        );
        let mut files: Vec<_> = self.shown.values().filter_map(badge).collect();
        // An open file's own findings are newer than the sweep, and leave out what is muted.
        let open = self.shown.values().filter(|shown| shown.is_open).map(|shown| &shown.uri);
        let mut known: HashSet<_> =
            open.chain(files.iter().map(|it| &it.uri)).filter_map(file_path).collect();
        let swept = self.reports.values().flat_map(|report| &report.badges);
        files.extend(swept.filter(|it| file_path(&it.uri).is_some_and(|file| known.insert(file))).cloned());
        Status { text: parts.join(", "), tooltip: lines.join("\n"), level, files }
    }

    /// The worktrees of one repository see the same locks.
    fn locks(&self) -> usize {
        let held = self.reports.iter().filter(|(_, report)| report.locks > 0);
        let by_repository: BTreeMap<_, _> =
            held.map(|((repository, _), report)| (repository, report.locks)).collect();
        by_repository.into_values().sum()
    }

    fn send(&self, uri: Uri, diagnostics: Vec<Diagnostic>, version: Option<i32>) {
        self.editor.notify::<PublishDiagnostics>(PublishDiagnosticsParams { uri, diagnostics, version });
    }
}

fn badge(shown: &Shown) -> Option<Badge> {
    let by_others = shown.findings.iter().filter(|finding| finding.code != Code::Unchecked);
    let strongest = by_others.min_by_key(|finding| MarkKind::of(finding))?;
    Some(Badge { uri: shown.uri.clone(), kind: MarkKind::of(strongest), tooltip: headline(strongest) })
}

/// Holds no age, so that the status does not change with every second.
fn headline(finding: &Finding) -> String {
    let who = if finding.who.is_empty() { String::new() } else { format!(" ({})", finding.who) };
    words::plain(&format!("{} in {}{who}", finding.code.as_str(), finding.symbol)).into_owned()
}
