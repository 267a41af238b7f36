//! `textDocument/hover`: who, why, and their change.

use std::fmt::Write;

use tower_lsp_server::ls_types::{Hover, HoverContents, MarkupContent, MarkupKind, Position};

use crate::engine::RawFinding;
use crate::lanes::{self, Text};
use crate::lsp::document::View;
use crate::lsp::editor::Editor;
use crate::model::words;

/// A hover is a glance; "Show their change" has the rest.
const ENCOUNTERS_SHOWN: usize = 4;
const DIFF_LINES_SHOWN: usize = 24;

pub fn hover(editor: &Editor, view: &View, position: Position) -> Option<Hover> {
    let here = view.assessment.at(position.line);
    let mut sections: Vec<_> =
        here.iter().take(ENCOUNTERS_SHOWN).map(|it| section(it, editor.reads_markdown)).collect();
    if here.len() > ENCOUNTERS_SHOWN {
        sections.push(format!("and {} more", here.len() - ENCOUNTERS_SHOWN));
    }
    let (kind, rule) = if editor.reads_markdown {
        (MarkupKind::Markdown, "\n\n---\n\n")
    } else {
        (MarkupKind::PlainText, "\n\n")
    };
    let contents = HoverContents::Markup(MarkupContent { kind, value: sections.join(rule) });
    (!here.is_empty()).then_some(Hover { contents, range: None })
}

fn section(raw_finding: &RawFinding, markdown: bool) -> String {
    // Inside a code span nothing is a link, an image or HTML, in any editor, and nothing needs escaping.
    let theirs = |text: &str| if markdown { code_span(text) } else { words::plain(text).into_owned() };
    let finding = &raw_finding.finding;
    let mut section = theirs(&finding.who);
    if finding.lane != finding.who {
        let _ = write!(section, " in {}", theirs(&finding.lane));
    }
    if raw_finding.change.is_none() {
        let _ = write!(section, " ({})", finding.code.as_str());
    }
    if let Some(why) = &finding.why {
        let _ = write!(section, ": {}", theirs(&words::quoted(why)));
    }
    let change = raw_finding.change.as_ref().filter(|change| !change.hunks.is_empty()).map(|change| {
        let other_change = &change.work.other_change;
        lanes::unified(
            &other_change.base,
            other_change.theirs.as_ref().unwrap_or(&Text::default()),
            &change.hunks,
        )
    });
    if let Some(diff) = finding.detail.as_ref().or(change.as_ref()) {
        let diff = excerpt(diff);
        let fence = backticks(&diff, 3);
        section +=
            &if markdown { format!("\n\n{fence}diff\n{diff}\n{fence}") } else { format!("\n\n{diff}") };
    }
    section.trim_end().to_owned()
}

/// Their line numbers mean nothing in my copy, so the hunks' headers go.
fn excerpt(diff: &str) -> String {
    let mut lines = diff.lines().skip_while(|line| line.starts_with("@@"));
    let shown =
        lines.by_ref().take(DIFF_LINES_SHOWN).map(|line| if line.starts_with("@@") { "…" } else { line });
    let mut shown: Vec<_> = shown.map(|line| words::shortened(line, 200)).collect();
    shown.extend(lines.next().map(|_| "…".into()));
    words::plain_lines(&shown.join("\n"))
}

fn code_span(text: &str) -> String {
    let (text, fence) = (words::plain(text), backticks(text, 1));
    let padding = if text.contains('`') || text.is_empty() { " " } else { "" };
    format!("{fence}{padding}{text}{padding}{fence}")
}

/// A fence that nothing in `text` can close.
fn backticks(text: &str, least: usize) -> String {
    let longest = text.split(|character| character != '`').map(str::len).max().unwrap_or(0);
    "`".repeat(least.max(longest + 1))
}
