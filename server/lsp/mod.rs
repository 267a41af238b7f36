//! The language server. Handlers answer from memory; `workers` do everything that can be slow.

mod colleague;
mod commands;
mod diagnostics;
mod document;
mod editor;
mod extensions;
mod overview;
mod positions;
mod requests;
mod session;
mod transport;
mod uri;
mod watch;
mod worker;
mod workers;
mod workspace;
mod worktree;

use std::sync::{Arc, OnceLock};

use serde_json::{Value, json};
use tower_lsp_server::jsonrpc::{self, Result};
use tower_lsp_server::ls_types::*;
use tower_lsp_server::{Client, LanguageServer, LspService};

use self::editor::Editor;
use self::positions::Encoding;
use self::session::Session;
use crate::engine::Identity;
use crate::model::{self, ErrorCode, OrError};

/// Serves one editor on standard input and output, until it leaves. Returns whether it left in good order.
pub fn run(identity: Identity) -> model::Result<bool> {
    let runtime = tokio::runtime::Builder::new_current_thread().enable_time().build();
    let runtime = runtime.or_error(ErrorCode::Io, "start the language server")?;
    let session = Arc::new(OnceLock::<Arc<Session>>::new());
    let (service, socket) = LspService::build(|client| Server { client, identity, session: session.clone() })
        .custom_method("elbow/overview", Server::overview)
        .custom_method("elbow/read", Server::read)
        .finish();
    let too_large = |uri: &str| session.get().into_iter().for_each(|session| session.refuse(uri));
    let is_orderly = runtime.block_on(transport::serve(service, socket, too_large));
    session.get().inspect(|session| session.close_all());
    runtime.shutdown_background();
    Ok(is_orderly)
}

struct Server {
    client: Client,
    identity: Identity,
    session: Arc<OnceLock<Arc<Session>>>,
}

impl Server {
    fn session(&self) -> Result<&Arc<Session>> {
        self.session.get().ok_or_else(jsonrpc::Error::invalid_request)
    }

    fn notified(&self, handle: impl FnOnce(&Arc<Session>)) {
        self.session.get().map(handle);
    }

    async fn overview(&self) -> Result<Value> {
        Ok(json!({ "nodes": overview::nodes(self.session()?) }))
    }

    async fn read(&self, params: TextDocumentIdentifier) -> Result<Value> {
        let read = tokio::task::spawn_blocking(move || colleague::read_copy(&params.uri)).await;
        let text = read.map_err(|_| jsonrpc::Error::internal_error())?;
        text.map(|text| json!({ "text": text }))
            .map_err(|error| jsonrpc::Error::invalid_params(error.message))
    }
}

impl LanguageServer for Server {
    async fn initialize(&self, params: InitializeParams) -> Result<InitializeResult> {
        let editor = Editor::new(self.client.clone(), &params);
        let encoding = match editor.encoding {
            Encoding::Utf8 => PositionEncodingKind::UTF8,
            Encoding::Utf16 => PositionEncodingKind::UTF16,
        };
        #[expect(deprecated, reason = "clients without workspace folders send only the root")]
        let folders = match params.workspace_folders {
            Some(folders) => folders.into_iter().map(|folder| folder.uri).collect(),
            None => Vec::from_iter(params.root_uri),
        };
        self.session.get_or_init(|| Session::start(editor, self.identity.clone(), &folders));

        let sync = TextDocumentSyncOptions {
            open_close: Some(true),
            change: Some(TextDocumentSyncKind::INCREMENTAL),
            save: Some(TextDocumentSyncSaveOptions::Supported(true)),
            ..Default::default()
        };
        let workspace_folders = WorkspaceFoldersServerCapabilities {
            supported: Some(true),
            change_notifications: Some(OneOf::Left(true)),
        };
        let capabilities = ServerCapabilities {
            position_encoding: Some(encoding),
            text_document_sync: Some(sync.into()),
            hover_provider: Some(true.into()),
            code_lens_provider: Some(CodeLensOptions { resolve_provider: Some(false) }),
            code_action_provider: Some(true.into()),
            execute_command_provider: Some(ExecuteCommandOptions {
                commands: commands::names(),
                ..Default::default()
            }),
            workspace: Some(WorkspaceServerCapabilities {
                workspace_folders: Some(workspace_folders),
                ..Default::default()
            }),
            ..Default::default()
        };
        let server_info =
            ServerInfo { name: "elbow".into(), version: Some(env!("CARGO_PKG_VERSION").into()) };
        Ok(InitializeResult { capabilities, server_info: Some(server_info), ..Default::default() })
    }

    async fn initialized(&self, _: InitializedParams) {
        // Only now may the folders' workers start, and speak to the client.
        self.notified(|session| session.change_folders(&[], &[]));
    }

    async fn shutdown(&self) -> Result<()> {
        self.session()?.close_all();
        Ok(())
    }

    async fn did_change_workspace_folders(&self, params: DidChangeWorkspaceFoldersParams) {
        let uris =
            |folders: Vec<WorkspaceFolder>| folders.into_iter().map(|folder| folder.uri).collect::<Vec<_>>();
        self.notified(|session| {
            session.change_folders(&uris(params.event.added), &uris(params.event.removed))
        });
    }

    async fn did_open(&self, params: DidOpenTextDocumentParams) {
        self.notified(|session| session.open(params.text_document));
    }

    async fn did_change(&self, params: DidChangeTextDocumentParams) {
        self.notified(|session| session.change(&params));
    }

    async fn did_save(&self, params: DidSaveTextDocumentParams) {
        self.notified(|session| session.save(&params.text_document.uri));
    }

    async fn did_close(&self, params: DidCloseTextDocumentParams) {
        self.notified(|session| session.close(&params.text_document.uri));
    }

    async fn hover(&self, params: HoverParams) -> Result<Option<Hover>> {
        let at = params.text_document_position_params;
        let session = self.session()?;
        let view = session.view(&at.text_document.uri).await;
        Ok(view.and_then(|view| requests::hover(&session.editor, &view, at.position)))
    }

    async fn code_lens(&self, params: CodeLensParams) -> Result<Option<Vec<CodeLens>>> {
        let (session, uri) = (self.session()?, &params.text_document.uri);
        let in_shown_file = || session.editor.buttons_in(uri).into_iter().map(requests::lens).collect();
        Ok(Some(session.view(uri).await.map_or_else(in_shown_file, |view| requests::lenses(&view))))
    }

    async fn code_action(&self, params: CodeActionParams) -> Result<Option<CodeActionResponse>> {
        let session = self.session()?;
        session.visit(&params.text_document.uri, params.range.start.line);
        let view = session.view(&params.text_document.uri).await;
        let in_shown_file = || {
            let buttons = session.editor.buttons_in(&params.text_document.uri).into_iter();
            buttons.filter(|(line, _)| *line == params.range.start.line).map(|(_, it)| it.into()).collect()
        };
        Ok(Some(view.map_or_else(in_shown_file, |view| requests::actions(&session.editor, &view, &params))))
    }

    async fn execute_command(&self, params: ExecuteCommandParams) -> Result<Option<Value>> {
        commands::execute(self.session()?.clone(), params).await?;
        Ok(None)
    }
}
