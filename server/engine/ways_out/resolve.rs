//! Proposals for the files on which a merge, a rebase or a cherry-pick has stopped, and writing one.

use std::fs::{self, File};
use std::io::{Read, Write};
use std::path::Path;

use gix::bstr::ByteSlice;
use tempfile::NamedTempFile;

use crate::engine::merging::{NoProposal, Versions, is_as_git_left_it, propose};
use crate::engine::{Engine, FileDiff};
use crate::lanes::{self, Text, Unmerged};
use crate::model::{Error, ErrorCode, OrError, RepoPath, Result, limits};

const BYTE_ORDER_MARK: &[u8] = "\u{feff}".as_bytes();

/// One conflicted file.
pub struct Resolution {
    pub path: RepoPath,
    /// The change that turns the file with its markers into the result.
    pub proposal: Result<FileDiff, NoProposal>,
}

impl Engine {
    /// For each conflicted file in these files and folders, or with none, in the worktree.
    pub fn propose_resolutions(&self, within: &[RepoPath]) -> Result<Vec<Resolution>> {
        let is_wanted = |path: &RepoPath| within.is_empty() || within.iter().any(|it| it.contains(path));
        let unmerged = self.repository()?.unmerged(&is_wanted)?;
        if let Some(path) = within.iter().find(|path| !unmerged.iter().any(|file| path.contains(&file.path)))
        {
            return Err(no_conflict_in(path));
        }
        let resolution = |file: Unmerged| {
            // An editor's unsaved text counts, since someone may be resolving the file there.
            let proposal = match self.location.read(&file.path) {
                Ok(text) => resolve(&file, text.as_ref()),
                Err(error) if error.code == ErrorCode::NotText => Err(NoProposal::NotText),
                Err(error) => Err(NoProposal::Unchecked(error.message)),
            };
            Resolution { path: file.path, proposal }
        };
        Ok(unmerged.into_iter().map(resolution).collect())
    }

    /// For a conflicted file whose text an editor holds.
    pub fn propose_resolution(&self, path: &RepoPath, text: &Text) -> Result<Result<FileDiff, NoProposal>> {
        let file = self.repository()?.unmerged(&|it| it == path)?.pop();
        Ok(resolve(&file.ok_or_else(|| no_conflict_in(path))?, Some(text)))
    }

    /// Writes the file, unless it has changed since the proposal was made. Stages nothing.
    pub fn apply_resolution(&self, proposal: &FileDiff) -> Result<()> {
        let [before, after] = proposal.texts();
        rewrite(&self.location.file(&proposal.path), &before, &after)
    }
}

fn no_conflict_in(path: &RepoPath) -> Error {
    Error::new(ErrorCode::NotFound, format!("git has no unresolved conflict in {path}"))
}

fn resolve(
    Unmerged { path, base, ours, theirs }: &Unmerged,
    file: Option<&Text>,
) -> Result<FileDiff, NoProposal> {
    let (ours, theirs) = ours.clone().zip(theirs.clone()).ok_or(NoProposal::NotInBoth)?;
    let versions = Versions { base: base.clone().unwrap_or_default(), ours, theirs };
    if versions.has_placeholder() {
        return Err(NoProposal::NotText);
    }
    let file = match file {
        Some(file) if is_as_git_left_it(file, &versions) => file,
        Some(file) if !file.bytes().contains_str("<<<<<<<") && !file.bytes().contains_str(">>>>>>>") => {
            return Err(NoProposal::NoMarkers);
        }
        _ => return Err(NoProposal::EditedByHand),
    };
    let result = propose(path, &versions)?;
    // Git stopped for a reason that is not in the lines, such as the file's mode or name.
    if result == *file {
        return Err(NoProposal::NotInLines);
    }
    let (path, hunks) = (path.clone(), lanes::diff(file, &result));
    Ok(FileDiff { old_path: path.clone(), path, before: Some(file.clone()), after: Some(result), hunks })
}

/// Merges three loose files as a git merge driver does, and writes the result over `ours`.
/// `path` only tells the language.
pub fn resolve_versions([base, ours, theirs]: [&Path; 3], path: &RepoPath) -> Result<Result<(), NoProposal>> {
    let [base, our_text, theirs] = [read(base)?, read(ours)?, read(theirs)?].map(Text::new);
    let versions = match (base, our_text, theirs) {
        (Ok(base), Ok(ours), Ok(theirs)) => Versions { base, ours, theirs },
        _ => return Ok(Err(NoProposal::NotText)),
    };
    match propose(path, &versions) {
        Ok(result) => rewrite(ours, &versions.ours, &result).map(Ok),
        Err(reason) => Ok(Err(reason)),
    }
}

fn read(file: &Path) -> Result<Vec<u8>> {
    let mut bytes = Vec::new();
    File::open(file)
        .and_then(|file| file.take(limits::FILE_BYTES_MAX as u64 + 1).read_to_end(&mut bytes))
        .or_error(ErrorCode::Io, format_args!("read {}", file.display()))?;
    if bytes.len() > limits::FILE_BYTES_MAX {
        let message = format!("{} is larger than {} MiB", file.display(), limits::FILE_BYTES_MAX >> 20);
        return Err(Error::new(ErrorCode::LimitExceeded, message));
    }
    Ok(bytes)
}

/// Replaces a file in one step, so that a full disk leaves it as it was. Its mode stays.
fn rewrite(file: &Path, before: &Text, after: &Text) -> Result<()> {
    let saved = read(file)?;
    if Text::new(saved.clone())? != *before {
        let message = format!("{} has changed since the proposal was made", file.display());
        return Err(Error::new(ErrorCode::NotAllowed, message));
    }
    let write = || {
        let file = dunce::canonicalize(file)?;
        let mut temporary = NamedTempFile::new_in(file.parent().unwrap_or(&file))?;
        temporary.write_all(&with_line_ends_of(&saved, before, after))?;
        temporary.as_file().set_permissions(fs::metadata(&file)?.permissions())?;
        temporary.persist(&file).map(drop).map_err(std::io::Error::from)
    };
    write().or_error(ErrorCode::Io, format_args!("write {}", file.display()))
}

/// `after`, saved as `before` was. Lines that stay keep their bytes, and new ones end as most lines do.
fn with_line_ends_of(saved: &[u8], before: &Text, after: &Text) -> Vec<u8> {
    // A conflict on the first line puts a marker before the byte order mark.
    let has_mark = saved.lines().take(2).any(|line| line.starts_with(BYTE_ORDER_MARK));
    let lines: Vec<_> =
        saved.strip_prefix(BYTE_ORDER_MARK).unwrap_or(saved).lines_with_terminator().collect();
    let is_crlf = 2 * lines.iter().filter(|line| line.ends_with(b"\r\n")).count() > lines.len();
    let (mut bytes, mut next) = (if has_mark { BYTE_ORDER_MARK.to_vec() } else { Vec::new() }, 0);
    for hunk in lanes::diff(before, after) {
        bytes.extend(lines[next..hunk.before.start as usize].concat());
        bytes.extend(after.lines(hunk.after).replace("\n", if is_crlf { "\r\n" } else { "\n" }));
        next = hunk.before.end as usize;
    }
    bytes.extend(lines[next..].concat());
    bytes
}
