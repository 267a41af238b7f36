//! `.elbow.toml`. No setting is required, and none names a program to run.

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
    pub release_branches: Patterns,
    /// A branch that has not moved for this many days is no longer a lane.
    pub branch_days: u32,
    /// Globs of files whose findings never rise above information, besides the built-in ones.
    pub routine_files: Patterns,
    /// Globs of authors and branches whose findings never rise above information, besides the built-in ones.
    pub bots: Patterns,
    /// Globs of lanes, paths or people to hear nothing about.
    pub mute: Patterns,
    /// Whether the pre-commit hook also refuses a commit that has a `contract` warning.
    pub block_on_contract: bool,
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
        #[rustfmt::skip]
        let releases = [
            "release/*", "release-*", "releases/*", "stable", "stable/*", "*-{stable,maintenance}", "{,v}[0-9]*.x",
            "v{[0-9],[0-9][0-9]}{,-main,-master}", "{,v}{[0-9],[0-9][0-9]}.{[0-9],[0-9][0-9]}",
        ];
        Self {
            trunk: None,
            release_branches: Patterns::trusted(&releases),
            branch_days: 14,
            routine_files: Patterns::default(),
            bots: Patterns::default(),
            mute: Patterns::default(),
            block_on_contract: false,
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
        assert!(["2.4.x", "v3.x", "release/1.0", "v4", "3.12"].iter().all(|name| releases.matches(name)));
        assert!(!releases.matches("fix/leak"));
    }
}
