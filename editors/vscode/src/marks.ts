// Marks locks and other people's work in the gutter and the overview ruler.

import { Disposable, OverviewRulerLane, Range, ThemeColor, Uri, window, workspace } from "vscode";
import { type FileMarks, kinds } from "./protocol";

export class Marks implements Disposable {
  private readonly files = new Map<string, FileMarks["marks"]>();
  private readonly styles;
  private readonly registrations: Disposable;

  constructor(media: Uri) {
    // A gutter icon takes the click that would set a breakpoint, so only a mark's first line has one.
    this.styles = kinds.map((kind) => ({
      kind,
      icon: window.createTextEditorDecorationType({ gutterIconPath: Uri.joinPath(media, `${kind}.svg`) }),
      bar: window.createTextEditorDecorationType({
        isWholeLine: true,
        borderWidth: "0 0 0 2px",
        borderStyle: "solid",
        borderColor: new ThemeColor(`elbow.${kind}`),
        overviewRulerColor: new ThemeColor(`elbow.${kind}`),
        overviewRulerLane: OverviewRulerLane.Left,
      }),
    }));
    this.registrations = Disposable.from(
      ...this.styles.flatMap(({ icon, bar }) => [icon, bar]),
      window.onDidChangeVisibleTextEditors(() => this.draw()),
      workspace.onDidChangeConfiguration((change) => change.affectsConfiguration("elbow.marks") && this.draw()),
      workspace.onDidCloseTextDocument(({ uri }) => this.files.delete(uri.toString())),
    );
  }

  set({ uri, marks }: FileMarks): void {
    this.files.set(Uri.parse(uri).toString(), marks);
    this.draw();
  }

  clear(): void {
    this.files.clear();
    this.draw();
  }

  private draw(): void {
    const wanted = workspace.getConfiguration("elbow").get<boolean>("marks");
    for (const editor of window.visibleTextEditors) {
      const all = wanted ? (this.files.get(editor.document.uri.toString()) ?? []) : [];
      for (const { kind, icon, bar } of this.styles) {
        const spans = all
          .filter((mark) => mark.kind === kind)
          .map(({ line, endLine }) => new Range(line, 0, endLine, 0));
        const starts = spans.map(({ start }) => new Range(start, start));
        editor.setDecorations(bar, spans);
        editor.setDecorations(icon, starts);
      }
    }
  }

  dispose(): void {
    this.registrations.dispose();
  }
}
