//! Refs and reflogs in git's reftable format. gix cannot read it, so this asks git and caches the answers.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use gix::ObjectId;
use gix::bstr::ByteSlice;
use gix::discover::path::from_plain_file;
use gix::refs::Target;

use crate::lanes::cache::disk::{Cache, fingerprint};
use crate::model::{Error, ErrorCode, OrError, Result};

/// The refs that one worktree sees.
pub(crate) struct Reftable<'a> {
    git_dir: &'a Path,
}

impl<'a> Reftable<'a> {
    /// `None` if the repository keeps its refs in files.
    pub fn of(git_dir: &'a Path) -> Option<Self> {
        Self::folder(git_dir).is_dir().then_some(Self { git_dir })
    }

    /// Git replaces a file in here with every change to a ref.
    pub fn folder(git_dir: &Path) -> PathBuf {
        git_dir.join("reftable")
    }

    /// What the file `HEAD` would hold: `ref: ` and a name, or a commit's id.
    pub fn head(&self) -> Option<String> {
        let branch = self.line(&["symbolic-ref", "--quiet", "HEAD"]).map(|name| format!("ref: {name}"));
        branch.or_else(|| self.commit("HEAD"))
    }

    /// The id of the commit that a revision names.
    pub fn commit(&self, revision: &str) -> Option<String> {
        self.line(&[
            "rev-parse",
            "--quiet",
            "--verify",
            "--end-of-options",
            &format!("{revision}^{{commit}}"),
        ])
    }

    pub fn refs(&self, prefixes: &[&str]) -> Result<Vec<(String, Target)>> {
        let listing =
            self.ask(&[&["for-each-ref", "--format=%(refname) %(objectname) %(symref)"], prefixes].concat())?;
        let parse = |line: &[u8]| {
            let (name, rest) = line.split_once_str(" ")?;
            let target = match rest.split_once_str(" ")? {
                (id, b"") => Target::Object(ObjectId::from_hex(id).ok()?),
                (_, other) => Target::Symbolic(other.as_bstr().try_into().ok()?),
            };
            Some((name.to_str_lossy().into_owned(), target))
        };
        Ok(listing.lines().filter_map(parse).collect())
    }

    /// A ref's log as the files format has it, oldest first. It is empty if there is none.
    pub fn reflog(&self, name: &str) -> Vec<u8> {
        #[rustfmt::skip]
        let arguments = [
            "log", "--walk-reflogs", "--no-show-signature", "--no-mailmap", "--date=raw", "--format=%H%x09%gD%x09%gs",
            "--end-of-options", name, "--",
        ];
        let listing = self.ask(&arguments).unwrap_or_default();
        let entries = listing.lines().rev().filter_map(|line| {
            let (id, rest) = line.split_once_str("\t")?;
            let (selector, message) = rest.split_once_str("\t")?;
            Some((id, selector.rsplit_once_str("@{")?.1.strip_suffix(b"}")?, message))
        });
        let (mut log, mut previous) = (Vec::new(), None);
        for (id, time, message) in entries {
            let none = vec![b'0'; id.len()];
            log.extend(
                [previous.unwrap_or(&none[..]), b" ", id, b" - <-> ", time, b"\t", message, b"\n"].concat(),
            );
            previous = Some(id);
        }
        log
    }

    fn line(&self, arguments: &[&str]) -> Option<String> {
        self.ask(arguments).ok()?.lines().next().map(|line| line.to_str_lossy().into_owned())
    }

    /// None of these commands reads the index or a file's text, so none runs a configured program.
    fn ask(&self, arguments: &[&str]) -> Result<Vec<u8>> {
        let relative = from_plain_file(&self.git_dir.join("commondir")).and_then(Result::ok);
        let common_dir = self.git_dir.join(relative.unwrap_or_default());
        let tables =
            [self.git_dir, &common_dir].map(|it| fs::read(Self::folder(it).join("tables.list")).ok());
        let (cache, version) =
            (Cache::in_folder(common_dir.join("elbow").join("cache")), fingerprint(&tables));
        let key = fingerprint(&(self.git_dir.as_os_str(), arguments)).to_le_bytes();
        if let Some((_, answer)) = cache.get::<(u128, _)>("reftable", &key).filter(|(of, _)| *of == version) {
            return Ok(answer);
        }
        let mut git = Command::new("git");
        git.env("GIT_DIR", self.git_dir).env_remove("GIT_COMMON_DIR").env("GIT_NO_LAZY_FETCH", "1");
        let doing = "ask git for the refs of this reftable repository";
        let output = git.args(arguments).stdin(Stdio::null()).output().or_error(ErrorCode::Git, doing)?;
        // With `--quiet`, git says by exit code 1 that there is no such ref.
        if !matches!(output.status.code(), Some(0 | 1)) {
            let message = format!("could not {doing}: {}", output.stderr.trim().as_bstr());
            return Err(Error::new(ErrorCode::Git, message)
                .hint("reftable needs git 2.45 or later on PATH".to_owned()));
        }
        cache.put("reftable", &key, &(version, &output.stdout));
        Ok(output.stdout)
    }
}
