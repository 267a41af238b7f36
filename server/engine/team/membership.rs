//! That this clone has joined a team: one file in git's directory, which only its owner can read.

use std::fs;
use std::io::{ErrorKind, Write};
use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};
use tempfile::NamedTempFile;

use crate::lanes::Location;
use crate::model::{Error, ErrorCode, OrError, Publish, Result};

const FILE: &str = "team.json";

#[derive(Clone, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Membership {
    pub server: String,
    /// The user accepted plain HTTP beyond this machine.
    pub allow_http: bool,
    pub(crate) token: String,
    /// The token's owner and space.
    pub name: String,
    pub space: String,
    /// Random. It tells this clone's worktrees from those of every other.
    pub clone: String,
    /// Where this file was written, by which a copy of the repository's folder knows that it is one.
    pub(crate) folder: String,
    pub publish: Publish,
    /// The level was given with `--publish`.
    #[serde(default)]
    pub(crate) is_publish_chosen: bool,
}

impl Membership {
    /// A CI job's checkout is nobody's work, and its lane would outlast the job.
    pub fn is_silenced_by_ci(&self) -> bool {
        let is_set = std::env::var("CI").is_ok_and(|ci| !matches!(&*ci.to_lowercase(), "" | "0" | "false"));
        is_set && !self.is_publish_chosen && self.publish == Publish::default()
    }

    /// The level that this process publishes at.
    pub fn level(&self) -> Publish {
        if self.is_silenced_by_ci() { Publish::Nothing } else { self.publish }
    }

    pub fn describe_level(&self) -> String {
        let cause =
            if self.is_silenced_by_ci() { ", because CI is set and no --publish was given" } else { "" };
        format!("{:?}", self.level()).to_lowercase() + cause
    }

    pub(crate) fn read(location: &Location) -> Result<Option<Self>> {
        let Some(mut team) = Self::load(&Self::file(location))? else { return Ok(None) };
        let here = Self::folder_of(location);
        if team.folder != here {
            let own = blake3::hash(format!("{} {here}", team.clone).as_bytes()).to_hex()[..16].to_owned();
            let original = Self::load(&Path::new(&team.folder).join(FILE)).ok().flatten();
            let has_original = original.is_some_and(|original| original.clone == team.clone);
            // A folder that was moved keeps its id. A copy has its own, also once the original has gone.
            if has_original || Self::copies(location).join(&own).exists() {
                team.clone = own;
            }
            team.folder = here;
        }
        Ok(Some(team))
    }

    pub(crate) fn folder_of(location: &Location) -> String {
        location.elbow_dir().to_string_lossy().into_owned()
    }

    fn load(file: &Path) -> Result<Option<Self>> {
        let read = match fs::read(file) {
            Err(error) if matches!(error.kind(), ErrorKind::NotFound | ErrorKind::NotADirectory) => {
                return Ok(None);
            }
            Err(error) => Err(error.to_string()),
            // The parser's own words could quote the token.
            Ok(bytes) => {
                serde_json::from_slice(&bytes).map_err(|it| format!("line {} is damaged", it.line()))
            }
        };
        read.map_err(|cause| {
            Error::new(ErrorCode::BadSettings, format!("could not read {}: {cause}", file.display()))
                .hint("run `elbow leave`, and join again".to_owned())
        })
    }

    pub(crate) fn write(&self, location: &Location) -> Result<()> {
        let (folder, file) = (location.elbow_dir(), Self::file(location));
        let write = || {
            fs::create_dir_all(&folder)?;
            // A temporary file is made for its owner alone.
            let mut draft = NamedTempFile::new_in(&folder)?;
            draft.write_all(&serde_json::to_vec_pretty(self)?)?;
            draft.as_file().sync_all()?;
            draft.persist(&file).map(drop).map_err(std::io::Error::from)
        };
        write().or_error(ErrorCode::Io, format_args!("write {}", file.display()))
    }

    pub(crate) fn remove(location: &Location) -> Result<()> {
        let file = Self::file(location);
        fs::remove_file(&file).or_error(ErrorCode::Io, format_args!("remove {}", file.display()))
    }

    /// Where the last known state is kept.
    pub(crate) fn copy_folder(&self, location: &Location) -> PathBuf {
        Self::copies(location).join(&self.clone)
    }

    pub(crate) fn copies(location: &Location) -> PathBuf {
        location.elbow_dir().join("team")
    }

    fn file(location: &Location) -> PathBuf {
        location.elbow_dir().join(FILE)
    }
}
