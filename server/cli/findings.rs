//! Findings for a terminal, with their lines of source.

use annotate_snippets::{AnnotationKind, Group, Level, Renderer, Snippet};

use super::context::Exit;
use super::style::{self, FAINT, GOOD, WARNING, paint};
use crate::engine::{Outcome, Report};
use crate::lanes::Text;
use crate::model::words::{self, count};
use crate::model::{Code, Finding, Severity};

const SNIPPET_LINES_MAX: u32 = 8;
const SNIPPET_CHARS_MAX: usize = 200;

pub fn exit(report: &Report) -> Exit {
    match report.outcome() {
        Outcome::Clear => Exit::Done,
        Outcome::Warnings => Exit::No,
        Outcome::Unchecked => Exit::Trouble,
    }
}

/// Errors and warnings come first, each with a snippet. The rest get a line each.
pub fn render(report: &Report) -> String {
    let in_files = report.files.iter().flat_map(|file| file.findings.iter().map(move |it| (it, &file.text)));
    let mut findings: Vec<_> = in_files.collect();
    findings.sort_by_key(|(finding, _)| std::cmp::Reverse(finding.severity));
    let (serious, mild) =
        findings.split_at(findings.partition_point(|(it, _)| it.severity >= Severity::Warning));

    let mut text: String =
        serious.iter().map(|(finding, text)| with_source(finding, text) + "\n\n").collect();
    for verdict in &report.verdicts {
        let title = Level::WARNING.primary_title(&verdict.message).id(Code::Contract.as_str());
        text += &(Renderer::styled()
            .render(&[Group::with_title(title).element(Level::HELP.message(verdict.next.for_shell()))])
            + "\n\n");
    }
    text.extend(mild.iter().map(|(finding, _)| one_line(finding)));
    text += if mild.is_empty() { "" } else { "\n" };
    text + &paint(if report.outcome() == Outcome::Clear { GOOD } else { WARNING }, report.summary())
}

fn one_line(finding: &Finding) -> String {
    let label =
        paint(style::of(finding.severity), format!("{}[{}]", finding.severity.noun(), finding.code.as_str()));
    format!(
        "{label} {} {}\n",
        paint(FAINT, format!("{}:{}", finding.path, finding.line)),
        finding.for_shell()
    )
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
    let next = finding.next.as_ref().map(|next| Level::HELP.message(next.for_shell()));
    let title = level.primary_title(&finding.message).id(finding.code.as_str());
    Renderer::styled()
        .render(&[title.elements(has_source.then_some(snippet)).elements(detail).elements(next)])
}
