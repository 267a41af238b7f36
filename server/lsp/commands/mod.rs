//! `workspace/executeCommand`: the table of commands, and the place and text that each one gets.

pub mod changes;
pub mod claims;
pub mod contracts;
pub mod dismissals;
mod edit;
pub mod fixes;
pub mod talk;
mod target;
mod temp_file;
pub mod trials;

use std::sync::Arc;

use serde::{Deserialize, Serialize};
use serde_json::{Value, json};
use tower_lsp_server::jsonrpc;
use tower_lsp_server::ls_types::{Command, ExecuteCommandParams, MessageType, Uri};

use super::document::{Document, View};
use super::editor::Editor;
use super::session::Session;
use super::workers::ledger;
use super::worktree::WorktreeState;
use crate::engine::Engine;
use crate::model::ledger::Verdict;
use crate::model::{Error, ErrorCode, Result, Symbol, words};

macro_rules! actions {
    ($($action:ident = $name:literal => $handler:path,)+) => {
        #[derive(Clone, Copy)]
        pub enum Action {
            $($action,)+
        }

        const ACTIONS: &[(&str, Action, Handler)] = &[$((concat!("elbow.", $name), Action::$action, $handler),)+];
    };
}

actions! {
    Declare = "declare" => claims::declare,
    Finish = "finish" => claims::finish,
    Abandon = "abandon" => claims::abandon,
    Lock = "lock" => claims::lock,
    Release = "release" => claims::release,
    ReleaseAll = "releaseAll" => claims::release_all,
    Notify = "notify" => claims::notify,
    ShowChange = "showChange" => changes::show,
    ShowMerge = "showMerge" => changes::show_merge,
    StepAside = "stepAside" => fixes::step_aside,
    Fix = "fix" => fixes::fix,
    Rebase = "rebase" => fixes::rebase,
    Fetch = "fetch" => fixes::fetch,
    ShowResolution = "showResolution" => fixes::show_resolution,
    Resolve = "resolve" => fixes::resolve,
    Doctor = "doctor" => fixes::doctor,
    Dismiss = "dismiss" => dismissals::dismiss,
    Undismiss = "undismiss" => dismissals::undismiss,
    Try = "try" => trials::run,
    Reply = "reply" => contracts::reply,
    Rely = "rely" => contracts::rely,
    DraftContract = "draftContract" => contracts::draft,
    Say = "say" => talk::say,
    Inbox = "inbox" => talk::inbox,
    Ask = "ask" => talk::ask,
    Answer = "answer" => talk::answer,
    Away = "away" => talk::away,
    Observe = "observe" => talk::observe,
}

/// Returns what to tell the person; `None` if they cancelled, or the result speaks for itself.
type Handler = fn(&Call) -> Result<Option<String>>;

/// What a command acts on.
#[derive(Clone, Default, Serialize, Deserialize)]
pub struct Target {
    /// A file, or for a target in the overview its worktree.
    pub uri: Option<Uri>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub line: Option<u32>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub symbol: Option<Symbol>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub lane: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub intent: Option<u64>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub finding: Option<String>,
    /// Whom a message is for.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub to: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub ticket: Option<u64>,
    /// An item of the intent's contract, and the version of it that was shown.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub item: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub seen: Option<u32>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub verdict: Option<Verdict>,
    /// For a rebase: the last commit to drop.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub upstream: Option<String>,
    /// For a rebase: the remote to fetch first.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub fetch: Option<String>,
    /// For an edit: the hash of the text for which it was offered.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub hash: Option<String>,
    /// The trial's command, as it was shown.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub command: Option<String>,
}

/// One run of a command, on a thread of its own.
#[derive(Clone)]
pub struct Call {
    editor: Editor,
    engine: Arc<Engine>,
    view: Option<Arc<View>>,
    /// The open file that the target names, unless it is a colleague's.
    document: Option<Arc<Document>>,
    worktree: Option<Arc<WorktreeState>>,
    target: Target,
    text: Option<String>,
}

impl Action {
    pub fn command(self, title: &str, target: &Target) -> Command {
        Command::new(
            words::plain(title).into_owned(),
            ACTIONS[self as usize].0.to_owned(),
            Some(vec![json!(target)]),
        )
    }
}

impl Target {
    pub fn symbol(uri: &Uri, symbol: &Symbol) -> Self {
        Self { uri: Some(uri.clone()), symbol: Some(symbol.clone()), ..Self::default() }
    }
}

pub fn names() -> Vec<String> {
    ACTIONS.iter().map(|(name, ..)| (*name).to_owned()).collect()
}

pub async fn execute(session: Arc<Session>, params: ExecuteCommandParams) -> jsonrpc::Result<()> {
    let Some(&(_, action, handler)) = ACTIONS.iter().find(|(name, ..)| *name == params.command) else {
        return Err(jsonrpc::Error::invalid_params(format!("there is no command `{}`", params.command)));
    };
    let (mut target, text) = read_arguments(params.arguments)?;
    let location = target::aim(&session, action, &mut target, text.is_some());
    let view = match &target.uri {
        Some(uri) => session.view(uri).await,
        None => None,
    };
    let run = tokio::task::spawn_blocking(move || {
        let editor = session.editor.clone();
        let Some(location) = location else {
            return editor
                .tell_error(&Error::new(ErrorCode::NotARepository, "this file is not in a git repository"));
        };
        let engine = session.workspace.lock().engine(&location);
        let worktree = session.workspace.lock().find(&location).cloned();
        let document = target.uri.as_ref().and_then(|uri| session.document(uri));
        Call { editor, engine, view, document, worktree, target, text }.run(handler);
    });
    run.await.map_err(|_| jsonrpc::Error::internal_error())
}

/// An object is the target. All else is text, which some clients split into words and numbers.
fn read_arguments(arguments: Vec<Value>) -> jsonrpc::Result<(Target, Option<String>)> {
    let (mut target, mut words) = (Target::default(), Vec::new());
    for argument in arguments {
        match argument {
            Value::Object(_) => {
                target = serde_json::from_value(argument)
                    .map_err(|error| jsonrpc::Error::invalid_params(error.to_string()))?;
            }
            Value::String(word) => words.push(word),
            Value::Null => {}
            other => words.push(other.to_string()),
        }
    }
    Ok((target, (!words.is_empty()).then(|| words.join(" "))))
}

impl Call {
    /// For a button on a notification, which has no file behind it.
    pub fn from_button(editor: &Editor, worktree: &Arc<WorktreeState>, target: Target) -> Self {
        let (editor, engine, worktree) = (editor.clone(), worktree.engine(), Some(worktree.clone()));
        Self { editor, engine, view: None, document: None, worktree, target, text: None }
    }

    /// Shows a message, with a button that runs `action`.
    pub fn offer(self, message: &str, title: &str, action: Action) {
        self.editor.clone().tell_with_button(message, title, move || self.run(ACTIONS[action as usize].2));
    }

    fn run(&self, handler: Handler) {
        match handler(self) {
            Ok(Some(done)) => self.editor.tell(MessageType::INFO, &done),
            Ok(None) => {}
            Err(error) => self.editor.tell_error(&error),
        }
        for warning in self.engine.take_notices().warnings {
            self.editor.tell_warning(&warning);
        }
        // The next keystroke may come before the ledger's own signal.
        self.worktree.iter().for_each(|worktree| worktree.ledger.send(ledger::Job::Changed));
    }

    fn line(&self) -> u32 {
        self.target.line.unwrap_or(0)
    }

    fn symbol(&self) -> Result<Symbol> {
        let at_cursor = || Some(self.view.as_ref()?.symbol_at(self.line()));
        self.target.symbol.clone().or_else(at_cursor).ok_or_else(|| {
            Error::bad_input(match self.editor.has_plugin {
                true => "put the cursor in a file of the repository first",
                false => "this needs a place: first edit there, or list the code actions there",
            })
        })
    }

    /// Like [`Self::text`], for a command that has no sensible default.
    fn required_text(&self, command: &str, title: &str, placeholder: &str) -> Result<Option<String>> {
        match self.text(title, placeholder) {
            Some(None) if !self.editor.has_plugin => {
                let how = match self.editor.is_helix {
                    true => format!("enter :lsp-workspace-command elbow.{command} \"your text\""),
                    false => format!("pass it to the command elbow.{command}"),
                };
                Err(Error::new(ErrorCode::NotAllowed, format!("{title}: this needs a text, so {how}")))
            }
            text => Ok(text.flatten()),
        }
    }

    /// The text that came with the command, or else what the person answers. `None` if they cancel.
    fn text(&self, title: &str, placeholder: &str) -> Option<Option<String>> {
        let text = self.text.clone().or_else(|| self.editor.ask(title, placeholder))?;
        Some(Some(text).filter(|text| !text.trim().is_empty()))
    }
}
