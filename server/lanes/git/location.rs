//! Where a worktree and its repository are, found without opening the repository.

use std::fs;
use std::path::{Component, Path, PathBuf};
use std::sync::LazyLock;

use gix::bstr::ByteSlice;
use gix::config::file::{Metadata, includes, init};
use gix::config::{File, Source, source};
use gix::discover::path::{from_gitdir_file, from_plain_file};

use super::head::Checkout;
use super::working_copy::{Saved, read_saved};
use crate::lanes::text::{Text, too_large};
use crate::model::{Error, ErrorCode, OrError, RepoPath, Result};
use crate::platform::SYSTEM;

/// All three paths are canonical.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Location {
    pub root: PathBuf,
    pub git_dir: PathBuf,
    pub common_dir: PathBuf,
}

impl Location {
    /// The innermost worktree that holds `path`, which need not exist yet. As in git, `GIT_DIR` names the
    /// repository of the current folder.
    pub fn discover(path: &Path) -> Result<Self> {
        let (resolved, named) = (resolve(path)?, Self::named_by_environment()?);
        if let Some(named) = named
            && resolve(".".as_ref()).is_ok_and(|current| current == resolved)
        {
            return Ok(named.clone());
        }
        let at = |root: &Path| named.filter(|it| it.root == root).cloned().or_else(|| Self::at(root));
        resolved.ancestors().find_map(at).ok_or_else(|| {
            Error::new(ErrorCode::NotARepository, format!("{} is not in a git worktree", path.display()))
        })
    }

    /// Like [`Self::discover`], but `folder` may also be a bare clone, whose `root` is then its git directory.
    pub fn discover_clone(folder: &Path) -> Result<Self> {
        let folder = resolve(folder)?;
        let is_bare = !folder.ends_with(".git")
            && ["HEAD", "objects", "refs"].iter().all(|it| folder.join(it).exists());
        Self::with(&folder, &folder).filter(|_| is_bare).map_or_else(|| Self::discover(&folder), Ok)
    }

    /// The location that `GIT_DIR` names, if it is set. Its root is `GIT_WORK_TREE`, else the worktree that the git
    /// directory belongs to, else the current folder.
    fn named_by_environment() -> Result<Option<&'static Self>> {
        static NAMED: LazyLock<Result<Option<Location>>> = LazyLock::new(|| {
            let variable = |name| std::env::var_os(name).filter(|value| !value.is_empty()).map(PathBuf::from);
            let Some(git_dir) = variable("GIT_DIR") else { return Ok(None) };
            let here = Location::with(&resolve(".".as_ref())?, &resolve(&git_dir)?).ok_or_else(|| {
                let message = format!("GIT_DIR is {}, which is not a git directory", git_dir.display());
                Error::new(ErrorCode::NotARepository, message)
            })?;
            let root = variable("GIT_WORK_TREE").or_else(|| here.recorded_root(&here.git_dir));
            Ok(Some(Location { root: resolve(root.as_ref().unwrap_or(&here.root))?, ..here }))
        });
        NAMED.as_ref().map(Option::as_ref).map_err(Error::clone)
    }

    pub(super) fn at(root: &Path) -> Option<Self> {
        Self::with(root, &root.join(".git"))
    }

    /// `dot_git` is a git directory, a link to one, or a file that names one.
    fn with(root: &Path, dot_git: &Path) -> Option<Self> {
        let git_dir = match fs::symlink_metadata(dot_git).ok()? {
            kind if kind.is_dir() => dot_git.to_owned(),
            _ if dot_git.is_dir() => dunce::canonicalize(dot_git).ok()?,
            _ => dunce::canonicalize(from_gitdir_file(dot_git).ok()?).ok()?,
        };
        let common_dir = match from_plain_file(&git_dir.join("commondir")) {
            Some(relative) => dunce::canonicalize(git_dir.join(relative.ok()?)).ok()?,
            None => git_dir.clone(),
        };
        git_dir.join("HEAD").exists().then(|| Self { root: root.to_owned(), git_dir, common_dir })
    }

    pub fn elbow_dir(&self) -> PathBuf {
        self.common_dir.join("elbow")
    }

    /// Git's own name for this worktree, which outlasts moves and changes of branch. `.` for the first.
    pub fn id(&self) -> String {
        let name = self.git_dir.file_name().filter(|_| self.git_dir != self.common_dir);
        name.map_or(".".into(), |name| name.to_string_lossy().into_owned())
    }

    pub fn repo_path(&self, absolute: &Path) -> Result<RepoPath> {
        let outside = || {
            let message = format!("{} is not a file in {}", absolute.display(), self.root.display());
            Error::new(ErrorCode::OutsideRepository, message)
        };
        let resolved = resolve(absolute)?;
        let relative =
            resolved.strip_prefix(&self.root).ok().filter(|_| resolved != self.root).ok_or_else(outside)?;
        let parts = relative.iter().map(|part| SYSTEM.name_in_git(part.as_encoded_bytes()));
        RepoPath::from_git(&gix::bstr::join("/", parts))
    }

    pub fn file(&self, path: &RepoPath) -> PathBuf {
        let mut file = self.root.clone();
        file.extend(path.to_git().split_str("/").map(ByteSlice::to_path_lossy));
        file
    }

    /// The branch, also in mid-rebase or mid-bisect; else the folder's name.
    pub fn lane_name(&self) -> String {
        Checkout::read(self.clone()).name()
    }

    pub fn is_rebasing_or_bisecting(&self) -> bool {
        Checkout::read(self.clone()).is_rebasing_or_bisecting()
    }

    /// Git's `user.name` here, else the system's name for the user.
    pub fn user(&self) -> String {
        let name = self.config().and_then(|config| config.string("user.name")).map(|name| name.to_string());
        let mut names =
            name.into_iter().chain(["USER", "USERNAME", "LOGNAME"].into_iter().flat_map(std::env::var));
        names.find(|name| !name.trim().is_empty()).unwrap_or_else(|| "someone".into())
    }

    fn config(&self) -> Option<File> {
        let shared = [source::Kind::System, source::Kind::Global].into_iter().flat_map(|kind| kind.sources());
        let shared =
            shared.filter_map(|&source| Some((source, source.storage_location(&mut gix::path::env::var)?)));
        let own = [
            (Source::Local, self.common_dir.join("config")),
            (Source::Worktree, self.git_dir.join("config.worktree")),
        ];
        let files = shared.chain(own).filter(|(_, file)| file.is_file());
        let home = gix::path::env::home_dir();
        let head = Checkout::head_branch(&self.git_dir);
        let branch = head.and_then(|name| gix::refs::FullName::try_from(format!("refs/heads/{name}")).ok());
        let includes = includes::Options::follow(
            gix::config::path::interpolate::Context { home_dir: home.as_deref(), ..Default::default() },
            includes::conditional::Context {
                git_dir: Some(&self.git_dir),
                branch_name: branch.as_ref().map(AsRef::as_ref),
            },
        );
        let options = init::Options { includes, lossy: true, ..Default::default() };
        File::from_paths_metadata(files.map(|(source, file)| Metadata::from(source).at(file)), options)
            .ok()?
    }

    pub fn read_saved(&self, path: &RepoPath) -> Result<Option<Text>> {
        let text = match read_saved(self, path)? {
            None => return Ok(None),
            Some((Saved::File(bytes), _)) => Text::new(bytes),
            Some((Saved::Oversized, _)) => Err(too_large()),
            Some((Saved::Link(_), _)) => Err(Error::new(ErrorCode::NotText, "this is a symbolic link")),
        };
        text.map(Some).map_err(|error| Error::new(error.code, format!("{path}: {error}")))
    }
}

/// Follows links and `..` as far as the path exists, and takes the rest as written.
fn resolve(path: &Path) -> Result<PathBuf> {
    // The search below takes time quadratic in the path's length, so the length is checked first.
    RepoPath::check_length(path.as_os_str().len())?;
    let path =
        std::path::absolute(path).or_error(ErrorCode::Io, format_args!("find `{}`", path.display()))?;
    let existing = path
        .ancestors()
        .find_map(|part| Some((dunce::canonicalize(part).ok()?, path.strip_prefix(part).ok()?)));
    let Some((mut resolved, rest)) = existing else { return Ok(path) };
    for part in rest.components() {
        match part {
            Component::ParentDir => drop(resolved.pop()),
            _ => resolved.push(part),
        }
    }
    if rest.components().any(|part| part == Component::ParentDir) { resolve(&resolved) } else { Ok(resolved) }
}
