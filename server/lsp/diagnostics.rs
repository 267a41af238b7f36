//! Findings as LSP diagnostics.

use ropey::Rope;
use serde_json::json;
use tower_lsp_server::ls_types::{
    Diagnostic, DiagnosticRelatedInformation, DiagnosticSeverity, Location, NumberOrString, Position, Range,
};

use super::colleague::copy_uri;
use super::editor::Editor;
use crate::model::{Finding, Related, Severity};

pub fn diagnostics(findings: &[Finding], text: &Rope, editor: &Editor) -> Vec<Diagnostic> {
    findings.iter().map(|finding| diagnostic(finding, text, editor)).collect()
}

pub fn diagnostic(finding: &Finding, text: &Rope, editor: &Editor) -> Diagnostic {
    let severity = match finding.severity {
        Severity::Error => DiagnosticSeverity::ERROR,
        Severity::Warning => DiagnosticSeverity::WARNING,
        Severity::Information => DiagnosticSeverity::INFORMATION,
        Severity::Hint => DiagnosticSeverity::HINT,
    };
    // A link to their real file would invite edits to it.
    let related: Vec<_> =
        finding.related.iter().filter(|_| editor.opens_copies).filter_map(related).collect();
    Diagnostic {
        range: match &finding.focus {
            Some(focus) => editor.encoding.span(text, focus.line - 1, &focus.columns),
            None => editor.encoding.lines(text, finding.line - 1, finding.end_line - 1),
        },
        severity: Some(severity),
        code: Some(NumberOrString::String(finding.code.as_str().to_owned())),
        source: Some("elbow".to_owned()),
        message: finding.for_editor(),
        related_information: (!related.is_empty()).then_some(related),
        data: Some(
            json!({ "id": finding.id, "symbol": finding.symbol, "who": finding.who, "lane": finding.lane }),
        ),
        ..Default::default()
    }
}

fn related(related: &Related) -> Option<DiagnosticRelatedInformation> {
    let start = Position::new(related.line.saturating_sub(1), 0);
    let location = Location::new(copy_uri(&related.file)?, Range::new(start, start));
    Some(DiagnosticRelatedInformation { location, message: related.message.clone() })
}
