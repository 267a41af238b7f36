//! `.elbow.toml`. No setting is required, and none makes Elbow run a program.

use std::sync::OnceLock;

use globset::{GlobBuilder, GlobSet};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{Error, ErrorCode, Result};

/// Settings for Elbow, shared by everyone who works in the repository.
#[derive(Clone, Debug, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields, rename_all = "kebab-case")]
pub struct Settings {
    /// The branch that work lands on. By default the remote's default branch, else `main` or `master`.
    pub trunk: Option<String>,
    /// Globs of branches that are the trunk of the lanes that fork from them.
    pub release_branches: ReleaseBranches,
    /// A branch that has not moved for this many days gives only information, and after 90 is no lane.
    pub branch_days: u32,
    /// Globs of files whose findings never rise above information, besides the built-in ones.
    pub routine_files: Patterns,
    /// Globs of authors and branches whose findings never rise above information, besides the built-in ones.
    pub bots: Patterns,
    /// Globs of lanes, paths or people to hear nothing about.
    pub mute: Patterns,
    /// Whether the pre-commit hook also refuses a commit that has a `contract` warning.
    pub block_on_contract: bool,
    /// A shell line that `elbow try` suggests as the project's checks. It runs only once you accept it.
    pub trial_command: Option<String>,
    /// A shell line that is suggested with `trial-command`, to run before it.
    pub trial_setup: Option<String>,
    /// The team server that `elbow join` offers. Nothing is sent there before you join.
    pub server: Option<String>,
}

/// How much of a worktree goes to a team server.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Publish {
    Nothing,
    Commits,
    #[default]
    Saved,
    Unsaved,
}

impl Default for Settings {
    fn default() -> Self {
        Self {
            trunk: None,
            release_branches: ReleaseBranches::default(),
            branch_days: 14,
            routine_files: Patterns::default(),
            bots: Patterns::default(),
            mute: Patterns::default(),
            block_on_contract: false,
            trial_command: None,
            trial_setup: None,
            server: None,
        }
    }
}

impl Settings {
    pub const FILE: &str = ".elbow.toml";

    pub fn parse(text: &str) -> Result<Self> {
        toml_edit::de::from_str(text).map_err(|error| {
            let before = error.span().and_then(|span| text.get(..span.start)).unwrap_or_default();
            let line = before.matches('\n').count() + 1;
            Error::new(ErrorCode::BadSettings, format!("{}, line {line}: {}", Self::FILE, error.message()))
        })
    }
}

/// The globs that the settings give, or else the usual names of release branches.
#[derive(Clone, Debug, Default, Deserialize, JsonSchema)]
#[schemars(with = "Vec<String>", inline)]
pub struct ReleaseBranches(Option<Patterns>);

impl ReleaseBranches {
    pub fn matches(&self, branch: &str) -> bool {
        self.0.as_ref().map_or_else(|| is_usual_release_branch(branch), |globs| globs.matches(branch))
    }
}

/// Lanes of different trunks are not compared, so a feature such as `release-notes` must not match.
fn is_usual_release_branch(branch: &str) -> bool {
    const JOINERS: [char; 4] = ['-', '_', '/', '.'];
    let is_joined_to = |word: &str| {
        let after = branch.strip_prefix(word).and_then(|rest| rest.strip_prefix(JOINERS));
        let before = branch.strip_suffix(word).and_then(|rest| rest.strip_suffix(JOINERS));
        after.or(before).is_some_and(is_version)
    };
    // Alone, `1234` is more likely an issue's number, and `2024-01-05` a date.
    let is_version_alone = is_version(branch) && (branch.starts_with('v') || branch.contains(['.', 'x']));
    branch == "stable"
        || ["release/", "releases/", "stable/"].iter().any(|folder| branch.starts_with(folder))
        || is_version_alone
        || ["release", "stable", "maintenance"].into_iter().any(is_joined_to)
}

/// Such as `v4`, `3.12`, `2.4.x` or `7-1`.
fn is_version(text: &str) -> bool {
    let is_number = |part: &str| !part.is_empty() && part.bytes().all(|byte| byte.is_ascii_digit());
    let mut parts = text.strip_prefix('v').unwrap_or(text).split(['.', '-', '_']);
    parts.next().is_some_and(is_number) && parts.all(|part| is_number(part) || part == "x")
}

/// Globs, compiled on first use because most commands never match against them.
#[derive(Clone, Debug, Default, Deserialize, JsonSchema)]
#[serde(try_from = "Vec<String>")]
#[schemars(with = "Vec<String>", inline)]
pub struct Patterns {
    globs: Vec<String>,
    compiled: OnceLock<GlobSet>,
}

impl Patterns {
    /// For globs written in our own source.
    pub fn trusted(globs: &[&str]) -> Self {
        Self { globs: globs.iter().map(|&glob| glob.to_owned()).collect(), compiled: OnceLock::new() }
    }

    pub fn globs(&self) -> &[String] {
        &self.globs
    }

    pub fn matches(&self, text: &str) -> bool {
        let compile = || GlobSet::new(self.globs.iter().flat_map(|text| glob(text))).unwrap_or_default();
        !self.globs.is_empty() && self.compiled.get_or_init(compile).is_match(text)
    }
}

fn glob(text: &str) -> Result<globset::Glob> {
    // Paths count from the root and a folder stands for its files, also when written as in `.gitignore`.
    let rooted = text.strip_prefix("./").or(text.strip_prefix('/')).unwrap_or(text);
    let built = GlobBuilder::new(&format!("{rooted}{}", if text.ends_with('/') { "*" } else { "" }))
        .empty_alternates(true)
        .build();
    built.map_err(|error| Error::bad_input(format!("`{text}` is not a glob: {}", error.kind())))
}

impl TryFrom<Vec<String>> for Patterns {
    type Error = Error;

    fn try_from(globs: Vec<String>) -> Result<Self> {
        globs.iter().try_for_each(|text| glob(text).map(drop))?;
        Ok(Self { globs, compiled: OnceLock::new() })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_mistake_is_reported_with_its_line() {
        let error = Settings::parse("trunk = \"dev\"\n\nbranch-dayz = 3\n").unwrap_err();
        assert!(error.message.starts_with(".elbow.toml, line 3: unknown field `branch-dayz`"), "{error}");
        let error = Settings::parse("\nmute = [\"a[\"]\n").unwrap_err();
        assert!(error.message.starts_with(".elbow.toml, line 2: `a[` is not a glob"), "{error}");
    }

    #[test]
    fn a_file_saved_on_windows_reads_the_same() {
        let settings = Settings::parse("\u{feff}trunk = \"dev\"\r\nbranch-days = 3").unwrap();
        assert_eq!((settings.trunk.as_deref(), settings.branch_days), (Some("dev"), 3));
    }

    #[test]
    fn usual_release_branches_are_known() {
        let releases = Settings::default().release_branches;
        let usual = "2.4.x v3.x v4 3.12 1.2.3 4-x stable release/next releases/1 stable/zed release-1.2 \
                     release-v2 release_42 7-1-stable stable-2.9 2.0-maintenance maintenance/1.2.x 5.0-release";
        for name in usual.split(' ') {
            assert!(releases.matches(name), "{name}");
        }
        let features = "fix/leak release-notes release-1.2-notes make-sort-stable db-maintenance stable-sort \
                        maintenance/logs release 1234 2024-01-05 v2-rewrite 12-fix-1.x prerelease-1 v x";
        for name in features.split(' ') {
            assert!(!releases.matches(name), "{name}");
        }
        let given = Settings::parse("release-branches = [\"lts-*\"]").unwrap().release_branches;
        assert!(given.matches("lts-oak") && !given.matches("2.4.x"));
    }
}
