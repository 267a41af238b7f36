//! Findings for a terminal, with their lines of source.

use annotate_snippets::{AnnotationKind, Group, Level, Renderer, Snippet};

use super::context::Exit;
use super::style::{self, FAINT, GOOD, paint};
use crate::engine::{CheckedFile, OpenVerdict};
use crate::lanes::Text;
use crate::model::words::{self, count};
use crate::model::{Code, Finding, Severity};

const SNIPPET_LINES_MAX: u32 = 8;
const SNIPPET_CHARS_MAX: usize = 200;

pub fn all(files: &[CheckedFile]) -> impl Iterator<Item = &Finding> + Clone {
    files.iter().flat_map(|file| &file.findings)
}

pub fn exit(files: &[CheckedFile]) -> Exit {
    let exit = |finding: &Finding| match finding.severity {
        _ if finding.code == Code::Unchecked => Exit::Trouble,
        Severity::Error | Severity::Warning => Exit::No,
        Severity::Information | Severity::Hint => Exit::Done,
    };
    all(files).map(exit).max().unwrap_or(Exit::Done)
}

/// Warnings and errors get a snippet, and come last, where the eye is. The rest get a line each.
pub fn render(files: &[CheckedFile], verdicts: &[OpenVerdict]) -> String {
    let mut text: String = all(files).filter(|it| it.severity < Severity::Warning).map(one_line).collect();
    if !text.is_empty() {
        text.push('\n');
    }
    for file in files {
        let serious = file.findings.iter().filter(|finding| finding.severity >= Severity::Warning);
        text.extend(serious.map(|finding| with_source(finding, &file.text) + "\n\n"));
    }
    for verdict in verdicts {
        let title = Level::WARNING.primary_title(&verdict.message).id(Code::Contract.as_str());
        text += &(Renderer::styled().render(&[Group::with_title(title)]) + "\n\n");
    }
    text + &summary(files, verdicts.len())
}

fn one_line(finding: &Finding) -> String {
    let label =
        paint(style::of(finding.severity), format!("{}[{}]", noun(finding.severity), finding.code.as_str()));
    format!("{label} {} {}\n", paint(FAINT, format!("{}:{}", finding.path, finding.line)), finding.message)
}

fn with_source(finding: &Finding, text: &Text) -> String {
    let lines = finding.focus.as_ref().map_or(finding.lines(), |focus| focus.line - 1..focus.line);
    let shown = lines.start..lines.end.min(lines.start + SNIPPET_LINES_MAX);
    let line = |number| {
        words::plain_lines(&words::shortened(&String::from_utf8_lossy(text.line(number)), SNIPPET_CHARS_MAX))
    };
    let source = shown.clone().map(line).collect::<Vec<_>>().join("\n");
    let name = finding.focus.as_ref().map(|focus| focus.columns.start as usize..focus.columns.end as usize);
    let span = name
        .filter(|name| source.get(name.clone()).is_some())
        .unwrap_or(source.len() - source.trim_start().len()..source.len());
    let label = (shown.end < lines.end)
        .then(|| format!("and {}", count((lines.end - shown.end) as usize, "more line")));

    let level = if finding.severity == Severity::Error { Level::ERROR } else { Level::WARNING };
    let snippet = Snippet::source(&source)
        .line_start(shown.start as usize + 1)
        .path(words::plain(finding.path.as_str()))
        .fold(false)
        .annotation(AnnotationKind::Primary.span(span).label(label));
    let has_source = finding.code != Code::Unchecked && text.line_count() > 0 && !text.is_placeholder();
    let detail =
        finding.detail.as_deref().map(|detail| Level::NOTE.no_name().message(words::plain_lines(detail)));
    let title = level.primary_title(&finding.message).id(finding.code.as_str());
    Renderer::styled().render(&[title.elements(has_source.then_some(snippet)).elements(detail)])
}

fn summary(files: &[CheckedFile], verdicts: usize) -> String {
    let counted = [Severity::Error, Severity::Warning, Severity::Information, Severity::Hint]
        .into_iter()
        .filter_map(|severity| {
            let number = all(files).filter(|finding| finding.severity == severity).count();
            (number > 0).then(|| paint(style::of(severity), count(number, noun(severity))))
        });
    let (counted, checked) = (counted.collect::<Vec<_>>().join(", "), count(files.len(), "file"));
    let open = paint(style::of(Severity::Warning), count(verdicts, "open verdict"));
    match (counted.is_empty(), verdicts) {
        (true, 0) if files.is_empty() => paint(GOOD, "Nothing to check: this lane has no changes."),
        (true, 0) => paint(GOOD, format!("All clear in {checked}.")),
        (true, _) => format!("{open}."),
        (false, 0) => format!("{counted} in {checked}."),
        (false, _) => format!("{counted} in {checked}, and {open}."),
    }
}

fn noun(severity: Severity) -> &'static str {
    if severity == Severity::Information { "note" } else { severity.as_str() }
}
