//! The command that a trial runs. It comes from the command line, or from an earlier `--save`.
//!
//! A saved command is kept in the user's configuration folder, because an agent's sandbox can write to the
//! repository and to its git directory.

use std::fmt::{self, Display};
use std::fs;
use std::io::{ErrorKind, Write};
use std::path::PathBuf;

use etcetera::BaseStrategy;
use serde::{Deserialize, Serialize};
use tempfile::NamedTempFile;

use super::folder::{repository_key, user_folders};
use crate::engine::Engine;
use crate::model::words::shell_word;
use crate::model::{Error, ErrorCode, OrError, Result, Settings};

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Recipe {
    /// A program and its arguments, or one line for the shell.
    pub command: Vec<String>,
    /// A line for the shell, which runs before the command each time.
    pub setup: Option<String>,
}

#[derive(Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
struct Saved {
    #[serde(flatten)]
    recipe: Recipe,
    /// It was the repository's suggestion, so a new suggestion must be accepted before anything runs.
    was_suggested: bool,
}

impl Display for Recipe {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.setup.iter().try_for_each(|setup| write!(f, "{setup} && "))?;
        match &self.command[..] {
            [line] => f.write_str(line),
            words => f.write_str(&words.iter().map(|it| shell_word(it)).collect::<Vec<_>>().join(" ")),
        }
    }
}

impl Recipe {
    fn suggested(settings: &Settings) -> Option<Self> {
        Some(Self { command: vec![settings.trial_command.clone()?], setup: settings.trial_setup.clone() })
    }

    fn is_suggested(&self, settings: &Settings) -> bool {
        Self::suggested(settings).is_some_and(|it| it.to_string() == self.to_string())
    }

    fn not_accepted(&self) -> Error {
        let setup = self.setup.as_ref().map(|it| format!(" --setup {}", shell_word(it))).unwrap_or_default();
        let command = shell_word(&self.command[0]);
        Error::bad_input(format!("{} suggests `{self}`, which you have not accepted", Settings::FILE))
            .hint(format!("if you trust it, run: elbow try --save{setup} -- {command}"))
    }
}

impl Engine {
    /// The command that the user saved for this repository. The error says how to save one.
    pub fn saved_recipe(&self) -> Result<Recipe> {
        let file = self.recipe_file()?;
        let doing = format_args!("read {}", file.display());
        let saved: Option<Saved> = match fs::read(&file) {
            Err(error) if error.kind() == ErrorKind::NotFound => None,
            read => serde_json::from_slice(&read.or_error(ErrorCode::Io, doing)?)
                .or_error(ErrorCode::BadSettings, doing)?,
        };
        let settings = self.settings()?;
        match (saved, Recipe::suggested(&settings)) {
            (Some(saved), Some(new)) if saved.was_suggested && !saved.recipe.is_suggested(&settings) => {
                Err(new.not_accepted())
            }
            (Some(saved), _) => Ok(saved.recipe),
            (None, Some(suggested)) => Err(suggested.not_accepted()),
            (None, None) => Err(Error::bad_input("there is no command to try")
                .hint("name one, and save it for next time: elbow try --save -- make test".to_owned())),
        }
    }

    /// Saves the command before its first trial, which may be long and be cut off. If that trial finds the
    /// command to be a mistake, the earlier one is put back.
    pub fn saving<T>(&self, recipe: &Recipe, trial: impl FnOnce() -> Result<T>) -> Result<T> {
        let saved = Saved { recipe: recipe.clone(), was_suggested: recipe.is_suggested(&*self.settings()?) };
        let earlier =
            fs::read(self.recipe_file()?).ok().and_then(|it| serde_json::from_slice(&it).ok()).flatten();
        self.write_recipe(Some(&saved))?;
        trial().or_else(|error| {
            if error.code == ErrorCode::BadInput {
                self.write_recipe(earlier.as_ref())?;
                self.warn("the command was not saved");
            }
            Err(error)
        })
    }

    fn write_recipe(&self, saved: Option<&Saved>) -> Result<()> {
        let file = self.recipe_file()?;
        let write = || {
            let folder = file.parent().unwrap_or(&file);
            fs::create_dir_all(folder)?;
            let mut temporary = NamedTempFile::new_in(folder)?;
            temporary.write_all(&serde_json::to_vec_pretty(&saved)?)?;
            temporary.persist(&file).map(drop).map_err(std::io::Error::from)
        };
        write().or_error(ErrorCode::Io, format_args!("write {}", file.display()))
    }

    fn recipe_file(&self) -> Result<PathBuf> {
        let name = format!("{}.json", repository_key(&self.location));
        Ok(user_folders()?.config_dir().join("elbow").join("trials").join(name))
    }
}
