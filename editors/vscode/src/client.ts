// The connection to `elbow lsp`, and where each of its messages goes.

import { commands, type LogOutputChannel, Uri, window } from "vscode";
import {
  type Executable,
  ExecuteCommandRequest,
  LanguageClient,
  MessageType,
  RevealOutputChannelOn,
  ShowMessageNotification,
  ShowMessageRequest,
  State,
} from "vscode-languageclient/node";
import { plain, prompt, showMessage, showWithButtons } from "./dialogs";
import type { Diffs } from "./diff";
import type { Marks } from "./marks";
import { act, type Overview } from "./overview";
import {
  diffNotification,
  marksNotification,
  type Node,
  promptRequest,
  statusNotification,
  terminalNotification,
} from "./protocol";
import type { StatusDisplay } from "./status";
import { runInTerminal } from "./terminal";

export interface Displays {
  output: LogOutputChannel;
  diffs: Diffs;
  marks: Marks;
  status: StatusDisplay;
  overview: Overview;
}

/** The client restarts a crashed server by itself, until the fifth crash in three minutes. */
export function createClient(server: Executable, displays: Displays): LanguageClient {
  const client: LanguageClient = new LanguageClient("elbow", "Elbow", server, {
    documentSelector: [{ scheme: "file" }],
    initializationOptions: { plugin: true, copies: true, terminal: true },
    outputChannel: displays.output,
    revealOutputChannelOn: RevealOutputChannelOn.Never,
    middleware: {
      executeCommand: (command, args) => execute(client, command, args),
      async provideCodeLenses(document, token, next) {
        const lenses = await next(document, token);
        for (const { command } of lenses ?? []) if (command) command.title = plain(command.title);
        return lenses;
      },
    },
  });

  client.onRequest(promptRequest, prompt);
  client.onNotification(ShowMessageNotification.type, showMessage);
  client.onRequest(ShowMessageRequest.type, showWithButtons);
  client.onNotification(terminalNotification, runInTerminal);
  client.onNotification(diffNotification, (diff) => displays.diffs.show(diff));
  client.onNotification(marksNotification, (marks) => displays.marks.set(marks));
  client.onNotification(statusNotification, (status) => {
    displays.status.set(status);
    displays.overview.refresh();
  });
  client.onDidChangeState(({ newState }) => {
    void commands.executeCommand("setContext", "elbow.running", newState === State.Running);
    if (newState === State.Running) displays.status.hide();
    else if (newState !== State.Starting) showStopped(displays);
  });
  return client;
}

export function showStopped({ marks, status, overview }: Displays): void {
  marks.clear();
  status.set({ text: "not running", tooltip: "Nothing is being checked.", level: "unchecked", files: [] });
  overview.refresh();
}

/** Lenses and actions bring their target. The palette brings none, a menu a file, and the side view a node. */
async function execute(client: LanguageClient, command: string, args: unknown[]): Promise<void> {
  const [first] = args;
  // The view's own buttons pass whichever node has the focus.
  if (isNode(first) && first.actions.some((action) => action.command === command)) return act(first, command);
  const atCursor = first === undefined || first instanceof Uri || isNode(first);
  try {
    await client.sendRequest(ExecuteCommandRequest.type, { command, arguments: atCursor ? cursor(client) : args });
  } catch (error) {
    showMessage({ type: MessageType.Error, message: (error as Error).message });
  }
}

function isNode(value: unknown): value is Node {
  return typeof value === "object" && value !== null && "actions" in value && "children" in value;
}

function cursor(client: LanguageClient): object[] {
  const editor = window.activeTextEditor;
  if (editor?.document.uri.scheme !== "file") return [];
  return [{ uri: client.code2ProtocolConverter.asUri(editor.document.uri), line: editor.selection.active.line }];
}
