// Chooses the `elbow` binary, and says what to do when it cannot run.

import { execFile } from "node:child_process";
import { existsSync } from "node:fs";
import { homedir } from "node:os";
import { delimiter, dirname } from "node:path";
import { promisify } from "node:util";
import { commands, type ExtensionContext, window, workspace } from "vscode";
import type { Executable } from "vscode-languageclient/node";
import { plain } from "./dialogs";

/** The configured binary, else the bundled one, else the one on PATH. */
export async function findServer(context: ExtensionContext): Promise<Executable | undefined> {
  // The setting's scope is the machine, so a workspace cannot set it.
  const configured = workspace.getConfiguration("elbow").get("path", "").trim();
  const bundled = context.asAbsolutePath(process.platform === "win32" ? "bin/elbow.exe" : "bin/elbow");
  const command = configured.replace(/^~(?=[/\\])/, homedir) || (existsSync(bundled) ? bundled : "elbow");
  // Started in the workspace, a relative path would name one of the workspace's files.
  const options = { cwd: homedir() };

  try {
    await promisify(execFile)(command, ["--version"], { ...options, timeout: 30_000 });
  } catch (error) {
    void explain(command, error as NodeJS.ErrnoException);
    return undefined;
  }

  // Agents and hooks in the terminal need `elbow` too, and nothing else may be installed.
  if (command === bundled) context.environmentVariableCollection.append("PATH", delimiter + dirname(bundled));
  else context.environmentVariableCollection.clear();
  return { command, args: ["lsp"], options };
}

async function explain(command: string, error: NodeJS.ErrnoException): Promise<void> {
  const cause = error.code === "ENOENT" ? `${command} was not found` : error.message.trim();
  const message = `Elbow cannot start: ${cause}. Set "elbow.path" to the elbow binary.`;
  if (await window.showErrorMessage(plain(message), "Open Settings")) {
    await commands.executeCommand("workbench.action.openSettings", "elbow.path");
  }
}
