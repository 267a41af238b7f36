//! Where `elbow fetch` keeps its record of the remotes and of the open requests.

use std::path::Path;

use crate::lanes::git::location::Location;
use crate::lanes::local_state::LocalState;
use crate::model::forge::FetchRecord;

pub struct FetchState(LocalState);

impl FetchState {
    pub fn of(location: &Location) -> Self {
        Self(LocalState::new(location.elbow_dir(), "fetch"))
    }

    pub fn read(&self) -> FetchRecord {
        self.0.get("").unwrap_or_default()
    }

    pub fn write(&self, record: &FetchRecord) {
        self.0.put("", record);
    }

    /// It changes after each of Elbow's fetches, so the refs under `refs/elbow/` need no watch.
    pub(crate) fn folder(&self) -> &Path {
        self.0.folder()
    }
}
