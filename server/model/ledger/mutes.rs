//! What an actor does not want to hear.

use serde::{Deserialize, Serialize};

use super::storage::key::Key;
use super::storage::transaction::{Record, Transaction};
use super::validate;
use crate::model::{Patterns, RepoPath, Result, Time};

/// Adds and removes globs of lanes, paths or people. Answers with all of the caller's.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Mute {
    pub add: Vec<String>,
    pub remove: Vec<String>,
}

#[derive(Serialize, Deserialize)]
pub(super) struct Mutes {
    pub who: String,
    globs: Vec<String>,
}

impl Record for Mutes {
    const TABLE: &str = "mutes";

    fn key(&self) -> Key {
        Self::table().part(&self.who)
    }
}

impl Mute {
    pub(super) fn apply(&self, transaction: &mut Transaction) -> Result<Vec<String>> {
        validate::check_count(&self.add, "globs")?;
        validate::check_count(&self.remove, "globs")?;
        self.add.iter().try_for_each(|glob| validate::identifier("a glob", glob))?;
        Patterns::try_from(self.add.clone())?;
        let mut globs = transaction.mutes()?;
        for glob in self.remove.iter().filter(|glob| !globs.contains(glob)) {
            transaction.warnings.push(format!("{} was not muted", validate::listed([glob])));
        }
        globs.extend(self.add.iter().cloned());
        globs.retain(|glob| !self.remove.contains(glob));
        globs.sort();
        globs.dedup();
        validate::check_count(&globs, "globs")?;
        transaction.put(&Mutes { who: transaction.me.clone(), globs: globs.clone() })?;
        Ok(globs)
    }
}

/// Hides a finding from the caller. Its id changes with its facts, so it then shows again.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Dismiss {
    pub path: RepoPath,
    pub id: String,
}

#[derive(Serialize, Deserialize)]
pub(super) struct Dismissal {
    who: String,
    path: RepoPath,
    id: String,
    pub at: Time,
}

impl Record for Dismissal {
    const TABLE: &str = "dismissal";

    fn key(&self) -> Key {
        Self::table().part(&self.who).part(self.path.as_str()).part(&self.id)
    }
}

impl Dismiss {
    pub(super) fn apply(&self, transaction: &mut Transaction) -> Result<()> {
        validate::identifier("a finding's id", &self.id)?;
        let (who, at) = (transaction.me.clone(), transaction.now);
        transaction.put(&Dismissal { who, path: self.path.clone(), id: self.id.clone(), at })
    }
}

/// Takes a dismissal back.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Undismiss(pub Dismiss);

impl Undismiss {
    pub(super) fn apply(&self, transaction: &mut Transaction) -> Result<()> {
        let Dismiss { path, id } = self.0.clone();
        validate::identifier("a finding's id", &id)?;
        let key = Dismissal { who: transaction.me.clone(), path, id, at: transaction.now }.key();
        transaction.get::<Dismissal>(&key)?.inspect(|dismissal| transaction.delete(dismissal));
        Ok(())
    }
}

impl Transaction<'_> {
    pub(super) fn mutes(&self) -> Result<Vec<String>> {
        Ok(self.get::<Mutes>(&Mutes::table().part(&self.me))?.map(|mutes| mutes.globs).unwrap_or_default())
    }

    pub(super) fn dismissed_in(&self, path: &RepoPath) -> Result<impl Iterator<Item = String>> {
        let dismissals = self.all::<Dismissal>(&Dismissal::table().part(&self.me).part(path.as_str()))?;
        Ok(dismissals.into_iter().map(|dismissal| dismissal.id))
    }
}
