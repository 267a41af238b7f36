// Shows someone's change in the native diff editor.

import { commands, Disposable, Range, Uri, workspace } from "vscode";
import { plain } from "./dialogs";
import type { Diff } from "./protocol";

const scheme = "elbow";

export class Diffs implements Disposable {
  private readonly texts = new Map<string, string>();
  private readonly registrations = Disposable.from(
    workspace.registerTextDocumentContentProvider(scheme, {
      provideTextDocumentContent: (uri) => this.texts.get(uri.toString()),
    }),
    workspace.onDidCloseTextDocument(({ uri }) => this.texts.delete(uri.toString())),
  );
  private count = 0;

  async show({ title, path, before, after, line }: Diff): Promise<void> {
    const options = { selection: new Range(line, 0, line, 0) };
    await commands.executeCommand("vscode.diff", this.add(path, before), this.add(path, after), plain(title), options);
  }

  /** A new address every time, because VS Code keeps the text that it once read from one. */
  private add(path: string, text: string): Uri {
    const uri = Uri.from({ scheme, path: `/${path}`, query: String(++this.count) });
    this.texts.set(uri.toString(), text);
    return uri;
  }

  dispose(): void {
    this.registrations.dispose();
  }
}
