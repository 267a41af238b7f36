//! The messages that only plugins speak. `docs/protocol.md` describes them.

use serde::{Deserialize, Serialize};
use tower_lsp_server::ls_types::notification::Notification;
use tower_lsp_server::ls_types::request::Request;
use tower_lsp_server::ls_types::{Command, Uri};

use crate::engine::{Mark, MarkKind};

#[derive(Serialize, Deserialize)]
pub struct Prompt {
    pub title: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub placeholder: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub choices: Option<Vec<String>>,
}

impl Request for Prompt {
    type Params = Self;
    type Result = Option<String>;
    const METHOD: &str = "elbow/prompt";
}

#[derive(Serialize, Deserialize)]
pub struct Diff {
    pub title: String,
    pub path: String,
    pub before: String,
    pub after: String,
    pub line: u32,
    /// For the preview of a merge: mine, the base and theirs.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub versions: Vec<Version>,
}

#[derive(Serialize, Deserialize)]
pub struct Version {
    pub label: String,
    pub text: String,
}

#[derive(Serialize, Deserialize)]
pub struct Terminal {
    /// Each is a program and its arguments, for no shell to read. They run in turn until one fails.
    pub commands: Vec<Vec<String>>,
    pub cwd: String,
}

impl Notification for Terminal {
    type Params = Self;
    const METHOD: &str = "elbow/terminal";
}

impl Notification for Diff {
    type Params = Self;
    const METHOD: &str = "elbow/diff";
}

#[derive(Serialize, Deserialize)]
pub struct Marks {
    pub uri: Uri,
    pub marks: Vec<Mark>,
}

impl Notification for Marks {
    type Params = Self;
    const METHOD: &str = "elbow/marks";
}

#[derive(Clone, PartialEq, Serialize, Deserialize)]
pub struct Status {
    pub text: String,
    pub tooltip: String,
    pub level: Level,
    pub files: Vec<Badge>,
}

#[derive(Clone, Copy, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Level {
    Clear,
    Information,
    Warning,
    Unchecked,
}

#[derive(Clone, PartialEq, Serialize, Deserialize)]
pub struct Badge {
    pub uri: Uri,
    pub kind: MarkKind,
    pub tooltip: String,
}

impl Notification for Status {
    type Params = Self;
    const METHOD: &str = "elbow/status";
}

#[derive(Clone, Default, PartialEq, Serialize)]
pub struct Node {
    pub id: String,
    pub label: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub description: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub tooltip: Option<String>,
    pub icon: &'static str,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub location: Option<Place>,
    pub actions: Vec<Command>,
    pub expanded: bool,
    pub children: Vec<Node>,
}

#[derive(Clone, PartialEq, Serialize)]
pub struct Place {
    pub uri: Uri,
    pub line: u32,
}
