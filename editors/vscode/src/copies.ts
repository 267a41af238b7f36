// Shows a file of someone else's worktree, read-only. The links in findings lead here.

import { Disposable, EventEmitter, type Uri, window, workspace } from "vscode";

const scheme = "elbow-copy";

export function provideCopies(read: (uri: Uri) => Promise<string | undefined>): Disposable {
  const changed = new EventEmitter<Uri>();
  return Disposable.from(
    changed,
    workspace.registerTextDocumentContentProvider(scheme, {
      onDidChange: changed.event,
      provideTextDocumentContent: read,
    }),
    // VS Code keeps the text that it once read, and its owner may have typed since.
    window.onDidChangeActiveTextEditor((editor) => {
      if (editor?.document.uri.scheme === scheme) changed.fire(editor.document.uri);
    }),
  );
}
