// Starts the server, and starts it again when asked or when its setting changes.

import { commands, type ExtensionContext, Uri, window, workspace } from "vscode";
import type { LanguageClient } from "vscode-languageclient/node";
import { findServer } from "./binary";
import { createClient, type Displays, showStopped } from "./client";
import { provideCopies } from "./copies";
import { Diffs } from "./diff";
import { Marks } from "./marks";
import { Overview } from "./overview";
import { type Node, overviewRequest, readRequest } from "./protocol";
import { StatusDisplay } from "./status";

let client: LanguageClient | undefined;

export async function activate(context: ExtensionContext): Promise<void> {
  const displays = {
    output: window.createOutputChannel("Elbow", { log: true }),
    diffs: new Diffs(),
    marks: new Marks(Uri.joinPath(context.extensionUri, "media")),
    status: new StatusDisplay(),
    overview: new Overview(overviewNodes),
  };

  // One start at a time, or two servers would claim the same commands.
  let starts = Promise.resolve();
  const restart = (): Promise<void> => (starts = starts.then(() => start(context, displays)));

  context.subscriptions.push(
    ...Object.values(displays),
    provideCopies(async (uri) => (await client?.sendRequest(readRequest, { uri: uri.toString() }))?.text),
    commands.registerCommand("elbow.restart", restart),
    commands.registerCommand("elbow.showOutput", () => displays.output.show()),
    workspace.onDidChangeConfiguration((change) => change.affectsConfiguration("elbow.path") && restart()),
  );
  await restart();
}

export async function deactivate(): Promise<void> {
  // This rejects if the server has died or hangs. The client has then logged it, and ends the process.
  await client?.dispose().catch(() => undefined);
  client = undefined;
}

async function start(context: ExtensionContext, displays: Displays): Promise<void> {
  await deactivate();
  const server = await findServer(context);
  if (!server) return showStopped(displays);
  displays.output.info(`Starting ${server.command}`);
  client = createClient(server, displays);
  await client.start().catch(() => showStopped(displays));
}

async function overviewNodes(): Promise<Node[]> {
  return client?.isRunning() ? (await client.sendRequest(overviewRequest, {})).nodes : [];
}
