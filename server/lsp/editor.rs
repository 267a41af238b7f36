//! The client: what it can do, and blocking calls to it for use off the handlers' thread.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, AtomicI32, Ordering};
use std::time::Duration;

use tokio::runtime::Handle;
use tower_lsp_server::Client;
use tower_lsp_server::ls_types::notification::{Notification, ShowMessage};
use tower_lsp_server::ls_types::{
    InitializeParams, MarkupKind, MessageType, PositionEncodingKind, ProgressToken, ShowDocumentParams,
    ShowMessageParams, Uri,
};

use super::extensions::Prompt;
use super::positions::Encoding;
use crate::model::{Error, Result, words};

#[derive(Clone)]
pub struct Editor {
    client: Client,
    runtime: Handle,
    refreshing_lenses: Arc<AtomicBool>,
    pub encoding: Encoding,
    shows_progress: bool,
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
        Self {
            client,
            runtime: Handle::current(),
            refreshing_lenses: Arc::default(),
            encoding: if offers_utf8 { Encoding::Utf8 } else { Encoding::Utf16 },
            shows_progress: params.capabilities.window.as_ref().and_then(|it| it.work_done_progress)
                == Some(true),
            has_plugin: params
                .initialization_options
                .as_ref()
                .is_some_and(|options| options["plugin"] == true),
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

    pub fn tell_error(&self, error: &Error) {
        // A refusal's hint names commands for a shell, where an editor has actions.
        if error.code.is_refusal() {
            return self.tell(MessageType::WARNING, &error.message.replace('`', ""));
        }
        let hint = error.hint.as_ref().map(|hint| format!("; {hint}")).unwrap_or_default();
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

    pub fn show(&self, uri: Uri) {
        let client = self.client.clone();
        let params =
            ShowDocumentParams { uri, external: Some(false), take_focus: Some(true), selection: None };
        self.runtime.spawn(async move { client.show_document(params).await });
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
