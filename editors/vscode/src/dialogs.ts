// Notifications and prompts, in which other people's words must stay words.

import { window } from "vscode";
import {
  type MessageActionItem,
  MessageType,
  type ShowMessageRequestParams,
  type ShowMessageParams,
} from "vscode-languageclient/node";
import type { Prompt } from "./protocol";

/** VS Code makes a link of `[a](command:b)` and an icon of `$(c)`. An invisible joiner stops both. */
export function plain(text: string): string {
  return text.replace(/([\]$])\(/g, "$1\u2060(");
}

export function showMessage({ type, message }: ShowMessageParams): void {
  if (type === MessageType.Error) void window.showErrorMessage(plain(message));
  else if (type === MessageType.Warning) void window.showWarningMessage(plain(message));
  else void window.showInformationMessage(plain(message));
}

export async function showWithButtons({
  message,
  actions,
}: ShowMessageRequestParams): Promise<MessageActionItem | null> {
  return (await window.showInformationMessage(plain(message), ...(actions ?? []))) ?? null;
}

export async function prompt({ title, placeholder, choices }: Prompt): Promise<string | null> {
  const answer = choices
    ? await choose(title, choices, (choice) => choice)
    : await window.showInputBox({ title: plain(title), placeHolder: placeholder, ignoreFocusOut: true });
  return answer ?? null;
}

export async function choose<T>(title: string, choices: T[], label: (choice: T) => string): Promise<T | undefined> {
  const items = choices.map((choice) => ({ label: plain(label(choice)), choice }));
  return (await window.showQuickPick(items, { title: plain(title) }))?.choice;
}
