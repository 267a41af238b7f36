// The status-bar item and the explorer's badges.

import {
  Disposable,
  EventEmitter,
  FileDecoration,
  StatusBarAlignment,
  ThemeColor,
  Uri,
  window,
  workspace,
} from "vscode";
import { plain } from "./dialogs";
import type { Kind, Status } from "./protocol";

const icons: Record<Status["level"], string> = {
  clear: "check",
  information: "organization",
  warning: "warning",
  unchecked: "question",
};

const badges: Record<Kind, string> = { conflict: "!", lock: "L", ownLock: "L", work: "•" };

export class StatusDisplay implements Disposable {
  private readonly item = window.createStatusBarItem("elbow", StatusBarAlignment.Left);
  private readonly changed = new EventEmitter<undefined>();
  private files = new Map<string, Status["files"][number]>();
  private readonly registrations = Disposable.from(
    this.item,
    this.changed,
    window.registerFileDecorationProvider({
      onDidChangeFileDecorations: this.changed.event,
      provideFileDecoration: (uri) => this.badge(uri),
    }),
    workspace.onDidChangeConfiguration(
      (change) => change.affectsConfiguration("elbow.badges") && this.changed.fire(undefined),
    ),
  );

  set({ text, tooltip, level, files }: Status): void {
    const alarming = level === "warning" || level === "unchecked";
    this.item.name = "Elbow";
    this.item.text = `$(${icons[level]}) Elbow${text && `: ${plain(text)}`}`;
    this.item.tooltip = plain(tooltip);
    this.item.backgroundColor = alarming ? new ThemeColor("statusBarItem.warningBackground") : undefined;
    this.item.command = "elbow.overview.focus";
    this.item.show();

    this.files = new Map(files.map((file) => [Uri.parse(file.uri).toString(), file]));
    this.changed.fire(undefined);
  }

  hide(): void {
    this.item.hide();
  }

  private badge(uri: Uri): FileDecoration | undefined {
    const file = this.files.get(uri.toString());
    if (!file || !workspace.getConfiguration("elbow").get<boolean>("badges")) return undefined;
    const decoration = new FileDecoration(badges[file.kind], plain(file.tooltip), new ThemeColor(`elbow.${file.kind}`));
    decoration.propagate = file.kind === "conflict";
    return decoration;
  }

  dispose(): void {
    this.registrations.dispose();
  }
}
