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
