//! Turns the paths and symbols that people type into the one name that everybody shares.

use std::collections::HashMap;
use std::path::Path;
use std::sync::Arc;

use serde::Serialize;

use super::{Engine, Scope, no_progress};
use crate::lanes::{Location, Text};
use crate::model::ledger::{ItemKind, ItemName};
use crate::model::{Error, ErrorCode, RepoPath, Result, Symbol, words};
use crate::syntax::{Definition, Kind, Language, Outline};

/// A symbol as `elbow symbols` lists it.
#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Listed {
    pub symbol: Symbol,
    pub kind: Kind,
    pub line: u32,
    pub end_line: u32,
    pub signature: String,
    /// First and last lines. Overloads, setters and `impl` blocks give one symbol several.
    pub ranges: Vec<[u32; 2]>,
}

impl Engine {
    /// `typed` is absolute, or relative to `folder` or else to the worktree. It need not exist.
    pub fn path(&self, folder: &Path, typed: &str) -> Result<RepoPath> {
        RepoPath::check_length(typed.len())?;
        let (near, from_root) = (folder.join(typed), self.location.root.join(typed));
        // Findings name files from the root, and their commands should work in any folder.
        let file = if !near.exists() && from_root.exists() { from_root } else { near };
        let ours = |path: &Path| {
            Location::discover(path).ok().filter(|it| it.common_dir == self.location.common_dir)
        };
        // A submodule's own folder is a path of ours, though it holds another repository.
        let worktree = ours(&file).or_else(|| ours(file.parent().filter(|_| file.join(".git").exists())?));
        let outside = || {
            let inner = Location::discover(&file).ok().map(|it| it.root);
            if let Some(folder) = inner.as_ref().and_then(|root| root.strip_prefix(&self.location.root).ok())
            {
                let folder = folder.to_string_lossy();
                let message =
                    format!("`{typed}` is in `{folder}`, a submodule or other repository of its own");
                let hint = format!("run Elbow in that folder, or name `{folder}` itself for its commit");
                return Error::new(ErrorCode::OutsideRepository, message).hint(hint);
            }
            let message = format!("`{typed}` is outside the repository at {}", self.location.root.display());
            Error::new(ErrorCode::OutsideRepository, message)
        };
        worktree.ok_or_else(outside)?.repo_path(&file)
    }

    /// What to check for these typed paths. None at all, or the worktree's root, stands for the whole lane.
    pub fn scope(&self, folder: &Path, typed: &[String]) -> Result<Scope> {
        let is_root =
            |path: &&String| dunce::canonicalize(folder.join(path)).is_ok_and(|it| it == self.location.root);
        let named = typed.iter().filter(|path| !is_root(path)).map(|path| self.path(folder, path));
        let named = named.collect::<Result<Vec<_>>>()?;
        Ok(if named.is_empty() || named.len() < typed.len() {
            Scope::lane().and(named)
        } else {
            Scope::files(named)
        })
    }

    /// `path:Name` or a bare path, with the name as it was typed; or a name as contracts write it.
    pub fn unresolved(&self, folder: &Path, typed: &str) -> Result<Symbol> {
        let is_file = |path| [folder, &self.location.root].iter().any(|start| start.join(path).is_file());
        let (path, name) = match Symbol::split(typed) {
            // As pytest writes it.
            (_, "") => {
                typed.split_once("::").filter(|&(path, _)| is_file(path)).unwrap_or(Symbol::split(typed))
            }
            _ if is_file(typed) => (typed, ""),
            split => split,
        };
        if typed.parse::<ItemName>().is_ok_and(|it| it.kind().is_some_and(ItemKind::is_language))
            && !is_file(path)
        {
            let unknown =
                || Error::new(ErrorCode::UnknownSymbol, format!("nothing in the code is called `{typed}`"));
            return self.symbol_called(typed).ok_or_else(unknown);
        }
        if path.is_empty() {
            return Err(
                Error::bad_input(format!("`{typed}` names no file")).hint("write `path:Name`".to_owned())
            );
        }
        Symbol::new(self.path(folder, path)?, name.trim()).to_string().parse()
    }

    /// What `mute` takes a word for: a lane, also without its remote or owner; a file or a folder; or a glob.
    pub fn glob(&self, folder: &Path, typed: &str) -> String {
        let (snapshot, suffix) = (self.snapshot(&no_progress), format!("/{typed}"));
        let lanes = || snapshot.iter().flat_map(|snapshot| &snapshot.lanes);
        match self.path(folder, typed).ok().filter(|path| self.location.file(path).exists()) {
            _ if lanes().any(|lane| lane.name == typed || lane.owner == typed) => typed.to_owned(),
            Some(path) => {
                globset::escape(path.as_str()) + if self.location.file(&path).is_dir() { "/*" } else { "" }
            }
            None if lanes().any(|lane| lane.name.ends_with(&suffix)) => format!("*{suffix}"),
            None => typed.to_owned(),
        }
    }

    /// A contract item's name, with any path in it counted from the root.
    pub fn item_name(&self, folder: &Path, typed: &str) -> Result<String> {
        let start = typed.split(':').next().unwrap_or_default();
        match typed.strip_prefix("file:") {
            Some(path) if !path.trim().is_empty() => Ok(format!("file:{}", self.path(folder, path.trim())?)),
            _ if start.contains(['.', '/']) => Ok(self.unresolved(folder, typed)?.to_string()),
            _ => Ok(typed.to_owned()),
        }
    }

    /// Completes a unique short name. With `new`, a name that is not written yet stands as it is.
    pub fn resolve(&self, symbol: &Symbol, new: bool) -> Result<Symbol> {
        let (path, file) = (&symbol.path, self.location.file(&symbol.path));
        if file.is_dir() {
            return Err(
                Error::bad_input(format!("`{path}` is a folder")).hint("name a file in it".to_owned())
            );
        }
        if symbol.is_file() {
            return if new || file.symlink_metadata().is_ok() {
                Ok(symbol.clone())
            } else {
                Err(self.unknown_path(path))
            };
        }
        let separator = Language::of(path).ok_or_else(|| no_symbols(path))?.separator;
        let resolved = self.symbols(path).and_then(|outline| outline.resolve(path, &symbol.name));
        let as_written = Symbol::new(path.clone(), Symbol::parts(&symbol.name).join(separator));
        match resolved {
            Ok(found) if !new || found.name == symbol.name => Ok(found),
            Ok(_) => Ok(as_written),
            Err(error) if new && is_about_the_name(error.code) => Ok(as_written),
            Err(error) => Err(error),
        }
    }

    /// The definitions in my copy of a file.
    pub fn symbols(&self, path: &RepoPath) -> Result<Arc<Outline>> {
        let text = self.location.read(path)?.ok_or_else(|| self.unknown_path(path))?;
        Language::of(path).ok_or_else(|| no_symbols(path))?;
        self.outlines.of(path, &text)
    }

    /// Each name once, in the order of the file.
    pub fn list_symbols(&self, path: &RepoPath) -> Result<Vec<Listed>> {
        let outline = self.symbols(path)?;
        let (mut listed, mut index_of) = (Vec::<Listed>::new(), HashMap::new());
        for Definition { name, kind, lines, signature, .. } in &outline.definitions {
            let (line, end_line) = (lines.start + 1, lines.end);
            let index = *index_of.entry(name).or_insert_with(|| {
                let (symbol, signature) = (Symbol::new(path.clone(), name), signature.clone());
                listed.push(Listed { symbol, kind: *kind, line, end_line, signature, ranges: Vec::new() });
                listed.len() - 1
            });
            listed[index].ranges.push([line, end_line]);
        }
        Ok(listed)
    }

    /// A file past the parser's limits has no symbols, and its lines are still compared.
    pub(super) fn outline_or_none(&self, path: &RepoPath, base: &Text, text: Option<&Text>) -> Arc<Outline> {
        text.and_then(|text| self.outlines.of_edited(path, base, text).ok()).unwrap_or_default()
    }

    pub(super) fn unknown_path(&self, path: &RepoPath) -> Error {
        let known =
            self.snapshot(&no_progress).and_then(|snapshot| snapshot.paths(&snapshot.me)).unwrap_or_default();
        let hint = words::did_you_mean(path.as_str(), known.iter().map(RepoPath::as_str));
        Error::new(ErrorCode::UnknownPath, format!("there is no file `{path}`")).hint(hint)
    }
}

fn is_about_the_name(code: ErrorCode) -> bool {
    matches!(code, ErrorCode::UnknownSymbol | ErrorCode::AmbiguousSymbol | ErrorCode::UnknownPath)
}

fn no_symbols(path: &RepoPath) -> Error {
    Error::new(ErrorCode::UnknownSymbol, format!("Elbow reads no symbols in files like `{path}`"))
        .hint(format!("name the whole file: `{path}`"))
}
