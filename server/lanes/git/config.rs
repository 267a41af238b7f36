//! The settings in git's configuration that change what a merge does, or what counts as a change.

use std::process::Command;
use std::sync::LazyLock;

use crate::lanes::text::diff::DiffAlgorithm;
use crate::model::limits;
use crate::platform::{SYSTEM, System};

#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct GitSettings {
    /// `merge.renames`, else `diff.renames`.
    pub finds_renames: bool,
    /// `merge.renameLimit`, else `diff.renameLimit`.
    pub rename_limit: usize,
    /// Whether `merge.directoryRenames` is `conflict`, as it is by default.
    pub moved_folders_conflict: bool,
    /// `merge.renormalize`.
    pub renormalizes: bool,
    /// With `merge.conflictStyle` set to `diff3` or `zdiff3`, equal changes merge only if their hunks are equal.
    pub needs_equal_hunks: bool,
    /// `diff.algorithm`.
    pub algorithm: DiffAlgorithm,
    /// `core.autocrlf`.
    pub converts_crlf: bool,
    /// `core.fileMode`.
    pub has_executable_bit: bool,
    /// `core.symlinks`.
    pub has_symlinks: bool,
}

/// Before 2.50, git's merge always finds renames and always uses the histogram diff, whatever is set.
/// Git is asked for its version only in a repository that sets one of those.
static IS_BEFORE_2_50: LazyLock<bool> = LazyLock::new(|| {
    let printed = Command::new("git").arg("version").output().map(|it| it.stdout).unwrap_or_default();
    let printed = String::from_utf8_lossy(&printed);
    let mut numbers = printed.split([' ', '.']).filter_map(|word| word.parse::<u32>().ok());
    numbers.next().zip(numbers.next()).is_some_and(|version| version < (2, 50))
});

impl GitSettings {
    pub fn read(git: &gix::Repository) -> Self {
        let config = git.config_snapshot();
        let word = |key: &str| config.string(key).map(|value| value.to_string().to_lowercase());
        // A value that is no boolean, such as `copies` or `input`, turns these settings on.
        let is_on = |key: &str| config.boolean(key).or_else(|| word(key).map(|_| true));
        let limit = config.integer("merge.renameLimit").or_else(|| config.integer("diff.renameLimit"));
        Self {
            finds_renames: is_on("merge.renames").or_else(|| is_on("diff.renames")).unwrap_or(true)
                || *IS_BEFORE_2_50,
            rename_limit: limit
                .filter(|&limit| limit > 0)
                .map_or(limits::RENAME_FILES_MAX, |limit| limit as usize),
            moved_folders_conflict: config.boolean("merge.directoryRenames").is_none(),
            renormalizes: is_on("merge.renormalize").unwrap_or(false),
            needs_equal_hunks: word("merge.conflictStyle").is_some_and(|style| style.ends_with("diff3")),
            algorithm: match word("diff.algorithm").as_deref() {
                None | Some("histogram") => DiffAlgorithm::Histogram,
                _ if *IS_BEFORE_2_50 => DiffAlgorithm::Histogram,
                Some("myers" | "default") => DiffAlgorithm::Myers,
                Some("minimal") => DiffAlgorithm::Minimal,
                Some("patience") => DiffAlgorithm::Patience,
                _ => DiffAlgorithm::Histogram,
            },
            converts_crlf: is_on("core.autocrlf").unwrap_or(false),
            has_executable_bit: SYSTEM != System::Windows && is_on("core.fileMode").unwrap_or(true),
            has_symlinks: is_on("core.symlinks").unwrap_or(true),
        }
    }

    /// The settings that affect rename detection, for the cache keys of renames and of all that is derived from them.
    pub fn rename_key(&self) -> (bool, usize, bool) {
        (self.finds_renames, self.rename_limit, self.moved_folders_conflict)
    }
}
