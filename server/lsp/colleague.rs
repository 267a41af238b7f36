//! A file in someone else's worktree. Links lead to a read-only copy of it. If the file itself is opened, it
//! is neither checked nor shared, since that would be done in their name.

use std::sync::Arc;

use tower_lsp_server::ls_types::Uri;

use super::document::{State, View};
use super::uri::{file_path, file_uri};
use crate::engine::Assessment;
use crate::lanes::Location;
use crate::model::{Error, RepoPath, Result};
use crate::syntax::{self, Language};

/// Plugins open addresses with this scheme read-only, and get their text from `elbow/read`.
const SCHEME: &str = "elbow-copy";

#[derive(Clone)]
pub struct ColleaguesFile {
    pub uri: Uri,
    pub path: RepoPath,
    pub state: State,
}

impl ColleaguesFile {
    /// It has only symbols, so that a command can name the one at the cursor.
    pub fn view(self) -> Arc<View> {
        let rope = self.state.rope.unwrap_or_default();
        let parse = |language| syntax::Document::parse(language, String::from(&rope).as_bytes()).ok();
        let outline = Language::of(&self.path).and_then(parse).map(|it| it.outline()).unwrap_or_default();
        Arc::new(View {
            uri: self.uri,
            path: self.path,
            revision: self.state.revision,
            rope,
            text: None,
            outline,
            ledger: None,
            assessment: Assessment::default(),
            sweep: Arc::default(),
        })
    }
}

pub fn copy_uri(file: &str) -> Option<Uri> {
    format!("{SCHEME}{}", file_uri(file)?.as_str().strip_prefix("file")?).parse().ok()
}

/// The text behind a [`copy_uri`], with what its owner has not saved yet.
pub fn read_copy(uri: &Uri) -> Result<String> {
    let as_file =
        uri.as_str().strip_prefix(SCHEME).and_then(|rest| format!("file{rest}").parse::<Uri>().ok());
    let file = as_file.as_ref().and_then(file_path);
    let file = file.ok_or_else(|| Error::bad_input(format!("expected an `{SCHEME}:` address")))?;
    let location = Location::discover(&file)?;
    let text = location.read(&location.repo_path(&file)?)?;
    let text = text.ok_or_else(|| Error::bad_input(format!("{} no longer exists", file.display())))?;
    Ok(String::from_utf8_lossy(text.bytes()).into_owned())
}
