//! Summaries and signatures as they leave the machine, and as they arrive from another.

use super::changes::DefinitionChange;
use super::shape::Usage;
use super::{Summary, dialect};
use crate::model::{ErrorCode, OrError, RepoPath, Result, limits};
use crate::syntax::literals::{holds_literal, without_values};

impl Summary {
    /// Removes the values of constants and defaults, and keeps what is needed to judge uses. Anything with a literal in
    /// its name is left out.
    #[must_use]
    pub fn without_values(mut self) -> Self {
        self.parts.remove(dialect::DATA.kind);
        for part in self.parts.values_mut() {
            part.relies.clear();
            part.lost_locals.retain(|lost| !holds_literal(&lost.change.symbol.name));
            part.local_uses.retain(|found| !holds_literal(&found.function.name));
            part.definition_changes.retain(|(key, DefinitionChange { change, .. })| {
                ![&key.name, &change.symbol.name, &change.now.symbol.name]
                    .into_iter()
                    .any(|it| holds_literal(it))
            });
            part.uses.retain(|found| {
                let given: Vec<_> = match &found.usage {
                    Some(Usage::Implement { members: names, .. } | Usage::Props(names)) => {
                        names.iter().collect()
                    }
                    Some(Usage::Call(call)) => call.keywords.iter().map(|(name, _)| name).collect(),
                    _ => Vec::new(),
                };
                !found.resolved.keys.iter().map(|key| &key.name).chain(given).any(|name| holds_literal(name))
            });
            for (_, changed) in &mut part.definition_changes {
                for signature in
                    changed.change.old_signature.iter_mut().chain(&mut changed.change.new_signature)
                {
                    *signature = without_values(signature);
                }
                // Decorator hashes become small numbers. Only their equality matters, and a hash would let a reader
                // guess the arguments.
                let mut hashes = vec![0];
                for shape in changed.old.iter_mut().chain(&mut changed.new) {
                    shape.required.retain(|name| !holds_literal(name));
                    hashes.push(shape.decorators);
                    shape.decorators = hashes.iter().take_while(|&&it| it != shape.decorators).count() as u64;
                    // A destructured parameter's name is its source text, default values included. No call can pass it
                    // by name, so it is cleared.
                    let parameters = shape.parameters.iter_mut().flat_map(|parameters| &mut parameters.list);
                    parameters.filter(|it| it.name.contains(['{', '[', '('])).for_each(|it| it.name.clear());
                }
            }
        }
        self
    }

    /// Reads a teammate's summary, dropping entries whose line or column is larger than any file can be.
    pub fn received(json: &str) -> Result<Self> {
        let mut summary: Self =
            serde_json::from_str(json).or_error(ErrorCode::VersionMismatch, "read a teammate's summary")?;
        let is_real = |number: u32| number as usize <= limits::FILE_BYTES_MAX;
        for part in summary.parts.values_mut() {
            part.uses.retain(|found| is_real(found.site.line) && is_real(found.site.columns.end));
            part.local_uses.retain(|found| is_real(found.site.line) && is_real(found.site.columns.end));
            part.lost_locals.retain(|lost| is_real(lost.change.now.line));
            part.definition_changes.retain(|(_, changed)| is_real(changed.change.now.line));
        }
        Ok(summary)
    }

    /// Only what was done in some files.
    #[must_use]
    pub fn within(mut self, is_kept: impl Fn(&RepoPath) -> bool) -> Self {
        for part in self.parts.values_mut() {
            part.removed_paths.retain(&is_kept);
            part.ended_assumptions.retain(|path, _| is_kept(path));
            part.uses.retain(|found| is_kept(&found.path));
            part.local_uses.retain(|found| is_kept(&found.function.path));
            part.lost_locals.retain(|lost| is_kept(&lost.change.now.symbol.path));
            part.definition_changes
                .retain(|(_, it)| is_kept(&it.change.symbol.path) || is_kept(&it.change.now.symbol.path));
        }
        self
    }
}
