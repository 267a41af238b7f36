//! Reads the `*** Begin Patch` format of the `apply_patch` tool.

use std::collections::HashSet;

use crate::engine::{Chunk, ProposedEdit};

/// What the patch does to each path; `None` if it is no patch. Text around it, such as a heredoc's, is skipped.
pub fn parse(text: &str) -> Option<Vec<(String, ProposedEdit)>> {
    let mut lines = text.lines().skip_while(|line| line.trim() != "*** Begin Patch");
    lines.next()?;
    let (mut edits, mut moves) = (Vec::<(String, ProposedEdit)>::new(), Vec::new());
    for line in lines.take_while(|line| line.trim_end() != "*** End Patch") {
        if let Some((action, path)) = line.strip_prefix("*** ").and_then(|header| header.split_once(": ")) {
            let path = path.trim().to_owned();
            match action {
                "Add File" => edits.push((path, ProposedEdit::Whole(String::new()))),
                "Delete File" => edits.push((path, ProposedEdit::Delete)),
                "Update File" => edits.push((path, ProposedEdit::Patch(Vec::new()))),
                "Move to" => moves.push((edits.len().checked_sub(1)?, path)),
                _ => {}
            }
            continue;
        }
        match edits.last_mut() {
            Some((_, ProposedEdit::Whole(content))) if !line.is_empty() => {
                content.extend([line.strip_prefix('+')?, "\n"]);
            }
            Some((_, ProposedEdit::Patch(chunks))) => add_line(chunks, line)?,
            _ => {}
        }
    }
    // A file that moves is gone from its old path, with all that is locked there.
    for (index, path) in moves {
        edits[index].1 = ProposedEdit::Delete;
        edits.push((path, ProposedEdit::Unknown));
    }
    // A file that is deleted and added again is only rewritten.
    let added = edits.iter().filter(|(_, edit)| matches!(edit, ProposedEdit::Whole(_)));
    let added: HashSet<_> = added.map(|(path, _)| path.clone()).collect();
    edits.retain(|(path, edit)| *edit != ProposedEdit::Delete || !added.contains(path));
    Some(edits)
}

fn add_line(chunks: &mut Vec<Chunk>, line: &str) -> Option<()> {
    let has_lines = |chunk: &Chunk| !chunk.old.is_empty() || !chunk.new.is_empty();
    if chunks.last().is_none_or(|chunk| line.starts_with("@@") && has_lines(chunk)) {
        if line.is_empty() {
            return Some(());
        }
        chunks.push(Chunk::default());
    }
    let chunk = chunks.last_mut()?;
    match line.split_at_checked(1) {
        _ if line.trim_end() == "*** End of File" => chunk.at_end = true,
        Some(("@", rest)) => {
            let context_line = rest.strip_prefix('@')?;
            let context_line = context_line.strip_prefix(' ').unwrap_or(context_line);
            chunk.context_lines.extend(Some(context_line.to_owned()).filter(|it| !it.trim().is_empty()));
        }
        Some(("-", rest)) => chunk.old.push(rest.to_owned()),
        Some(("+", rest)) => chunk.new.push(rest.to_owned()),
        _ => {
            let context = if line.is_empty() { line } else { line.strip_prefix(' ')? };
            chunk.old.push(context.to_owned());
            chunk.new.push(context.to_owned());
        }
    }
    Some(())
}
