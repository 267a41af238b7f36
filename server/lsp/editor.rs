//! The client: what it can do, and blocking calls to it for use off the handlers' thread.

use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, AtomicI32, Ordering};
use std::time::Duration;

use parking_lot::Mutex;
use tokio::runtime::Handle;
use tower_lsp_server::Client;
use tower_lsp_server::ls_types::notification::{Notification, ShowMessage};
use tower_lsp_server::ls_types::*;

use super::extensions::{Prompt, Terminal};
use super::positions::Encoding;
use super::uri::{file_path, file_uri};
use crate::model::{Error, ErrorCode, Result, words};

/// Commands on the lines of a file, each line counted from 0.
pub type Buttons = Vec<(u32, Command)>;

#[derive(Clone)]
pub struct Editor {
    client: Client,
    runtime: Handle,
    refreshing_lenses: Arc<AtomicBool>,
    pub encoding: Encoding,
    shows_progress: bool,
    shows_documents: bool,
    /// Of the file that was last shown with any.
    buttons: Arc<Mutex<(PathBuf, Buttons)>>,
    pub has_terminal: bool,
    pub is_helix: bool,
    pub has_message_buttons: bool,
    pub opens_copies: bool,
    pub has_plugin: bool,
    pub reads_markdown: bool,
    pub takes_action_literals: bool,
}

impl Editor {
    pub fn new(client: Client, params: &InitializeParams) -> Self {
        let documents = params.capabilities.text_document.as_ref();
        let encodings = params.capabilities.general.as_ref().and_then(|it| it.position_encodings.as_ref());
        let formats = documents.and_then(|it| it.hover.as_ref()?.content_format.as_ref());
        let offers_utf8 = encodings.is_some_and(|all| all.contains(&PositionEncodingKind::UTF8));
        let is_on =
            |option: &str| params.initialization_options.as_ref().is_some_and(|it| it[option] == true);
        let is_helix = params.client_info.as_ref().is_some_and(|client| client.name == "helix");
        let window = params.capabilities.window.as_ref();
        Self {
            client,
            runtime: Handle::current(),
            refreshing_lenses: Arc::default(),
            encoding: if offers_utf8 { Encoding::Utf8 } else { Encoding::Utf16 },
            shows_progress: params.capabilities.window.as_ref().and_then(|it| it.work_done_progress)
                == Some(true),
            // Helix shows documents without advertising it.
            shows_documents: is_helix
                || window.and_then(|it| it.show_document.as_ref()).is_some_and(|it| it.support),
            has_terminal: is_on("terminal"),
            buttons: Arc::default(),
            is_helix,
            // Without a plugin, a button could not ask for the text of a reply.
            has_message_buttons: is_on("plugin")
                && window.is_some_and(|it| it.show_message.is_some())
                && params.initialization_options.as_ref().is_some_and(|it| it["buttons"] != false),
            opens_copies: is_on("copies"),
            has_plugin: is_on("plugin"),
            reads_markdown: formats.is_some_and(|all| all.contains(&MarkupKind::Markdown)),
            takes_action_literals: documents.is_none_or(|it| {
                it.code_action.as_ref().is_none_or(|it| it.code_action_literal_support.is_some())
            }),
        }
    }

    pub fn notify<N: Notification>(&self, params: N::Params) {
        self.runtime.block_on(self.client.send_notification::<N>(params));
    }

    pub fn tell(&self, typ: MessageType, message: &str) {
        self.notify::<ShowMessage>(ShowMessageParams { typ, message: as_text(message) });
    }

    /// For the handlers' own thread, which may not block.
    pub fn tell_later(&self, typ: MessageType, message: &str) {
        let (client, message) = (self.client.clone(), as_text(message));
        self.runtime.spawn(async move { client.show_message(typ, message).await });
    }

    /// Some clients wait for an answer to every edit. For the handlers' own thread.
    pub fn clear_diagnostics(&self, uri: &Uri, version: i32) {
        let (client, uri) = (self.client.clone(), uri.clone());
        self.runtime.spawn(async move { client.publish_diagnostics(uri, Vec::new(), Some(version)).await });
    }

    /// Returns at once. `pressed` runs on a thread of its own, if the client has buttons at all.
    pub fn tell_with_button(&self, message: &str, title: &str, pressed: impl FnOnce() + Send + 'static) {
        if !self.has_message_buttons {
            return self.tell(MessageType::INFO, message);
        }
        let (client, message) = (self.client.clone(), as_text(message));
        let button = MessageActionItem { title: title.to_owned(), properties: Default::default() };
        self.runtime.spawn(async move {
            if let Ok(Some(_)) =
                client.show_message_request(MessageType::INFO, message, Some(vec![button])).await
            {
                tokio::task::spawn_blocking(pressed);
            }
        });
    }

    pub fn apply(&self, edit: WorkspaceEdit) -> Result<()> {
        let reason = match self.runtime.block_on(self.client.apply_edit(edit)) {
            Ok(answer) if answer.applied => return Ok(()),
            Ok(answer) => answer.failure_reason.unwrap_or_else(|| "the text has changed".to_owned()),
            Err(error) => error.message.into_owned(),
        };
        Err(Error::new(ErrorCode::NotAllowed, format!("the editor did not make the edit: {reason}")))
    }

    /// Starts programs where the person sees them, in a client that has a terminal.
    pub fn run_in_terminal(&self, commands: &[Vec<&str>], folder: &Path) {
        let commands =
            commands.iter().map(|words| words.iter().map(|&word| word.to_owned()).collect()).collect();
        self.notify::<Terminal>(Terminal { commands, cwd: folder.display().to_string() });
    }

    /// A warning's last clause may name a command for a shell, where an editor has actions.
    pub fn tell_warning(&self, warning: &str) {
        let cause = warning.rsplit_once("; ").filter(|(_, advice)| advice.contains("`elbow "));
        self.tell(MessageType::WARNING, cause.map_or(warning, |(cause, _)| cause));
    }

    pub fn tell_error(&self, error: &Error) {
        // A refusal's hint names commands for a shell, where an editor has actions.
        if error.code.is_refusal() {
            return self.tell(MessageType::WARNING, &error.message.replace('`', ""));
        }
        let hint = error
            .hint
            .as_ref()
            .filter(|_| !error.hints_at_command())
            .map(|hint| format!("; {hint}"))
            .unwrap_or_default();
        self.tell(MessageType::ERROR, &format!("{error}{hint}"));
    }

    /// Shows `title` while `work` runs, and each step that it reports. A client with no place for that is told once.
    pub fn with_progress<T>(&self, title: &str, work: impl FnOnce(&(dyn Fn(String) + Sync)) -> T) -> T {
        static TOKENS: AtomicI32 = AtomicI32::new(0);
        let token = ProgressToken::Number(TOKENS.fetch_add(1, Ordering::Relaxed));
        if !self.shows_progress
            || self.runtime.block_on(self.client.create_work_done_progress(token.clone())).is_err()
        {
            self.tell(MessageType::INFO, title);
            return work(&drop);
        }
        let progress = self.runtime.block_on(self.client.progress(token, as_text(title)).begin());
        let result = work(&|step| self.runtime.block_on(progress.report(as_text(&step))));
        self.runtime.block_on(progress.finish());
        result
    }

    /// `None` if the person cancelled. A client without a plugin cannot ask, and answers with nothing.
    pub fn ask(&self, title: &str, placeholder: &str) -> Option<String> {
        if !self.has_plugin {
            return Some(String::new());
        }
        let [title, placeholder] = [title, placeholder].map(|text| words::plain(text).into_owned());
        self.prompt(Prompt { title, placeholder: Some(placeholder), choices: None })
    }

    /// `None` if the person cancelled. A client without a plugin cannot ask, and is refused if there are several.
    pub fn choose<T>(&self, title: &str, options: Vec<T>, label: impl Fn(&T) -> String) -> Result<Option<T>> {
        if options.len() < 2 {
            return Ok(options.into_iter().next());
        }
        self.confirm_choice(title, options, label)
    }

    /// Like [`Self::choose`], but it asks even if there is one option.
    pub fn confirm_choice<T>(
        &self,
        title: &str,
        options: Vec<T>,
        label: impl Fn(&T) -> String,
    ) -> Result<Option<T>> {
        let labels: Vec<_> = options.iter().map(|option| words::plain(&label(option)).into_owned()).collect();
        if !self.has_plugin {
            return Err(Error::bad_input(format!(
                "{title} Pick one with a code action: {}",
                labels.join("; ")
            )));
        }
        let title = words::plain(title).into_owned();
        let chosen = self.prompt(Prompt { title, placeholder: None, choices: Some(labels.clone()) });
        Ok(options
            .into_iter()
            .zip(labels)
            .find_map(|(option, label)| (Some(label) == chosen).then_some(option)))
    }

    fn prompt(&self, prompt: Prompt) -> Option<String> {
        self.runtime.block_on(self.client.send_request::<Prompt>(prompt)).ok().flatten()
    }

    /// Opens a file at a line. Its `buttons` become lenses and code actions.
    pub fn show(&self, file: &Path, line: u32, buttons: Buttons) {
        if !buttons.is_empty() {
            *self.buttons.lock() = (file.to_owned(), buttons);
        }
        let Some(uri) = file_uri(file).filter(|_| self.shows_documents) else {
            return self.tell(MessageType::INFO, &format!("Open {} to see it.", file.display()));
        };
        let (client, start) = (self.client.clone(), Position::new(line, 0));
        let selection = Some(Range::new(start, start));
        let params = ShowDocumentParams { uri, external: Some(false), take_focus: Some(true), selection };
        self.runtime.spawn(async move { client.show_document(params).await });
    }

    pub fn buttons_in(&self, uri: &Uri) -> Buttons {
        let (file, buttons) = &*self.buttons.lock();
        if file_path(uri).as_ref() == Some(file) { buttons.clone() } else { Vec::new() }
    }

    /// Sent to every client, because Neovim 0.11 can honour it without advertising it.
    pub fn refresh_lenses(&self) {
        // A refresh makes the client ask again for every open file, so a burst of changes shares one.
        const GATHER: Duration = Duration::from_millis(30);
        if self.refreshing_lenses.swap(true, Ordering::AcqRel) {
            return;
        }
        let (client, refreshing) = (self.client.clone(), self.refreshing_lenses.clone());
        self.runtime.spawn(async move {
            tokio::time::sleep(GATHER).await;
            refreshing.store(false, Ordering::Release);
            client.code_lens_refresh().await
        });
    }
}

/// VS Code turns `[label](target)` in any notification into a link, commands included.
fn as_text(message: &str) -> String {
    words::plain(message).replace("](", "] (")
}
