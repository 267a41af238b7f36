// The side view, which draws the server's tree as it comes.

import {
  type Command,
  commands,
  Disposable,
  EventEmitter,
  Range,
  ThemeColor,
  ThemeIcon,
  TreeItem,
  TreeItemCollapsibleState,
  Uri,
  window,
} from "vscode";
import { choose, plain } from "./dialogs";
import type { Node } from "./protocol";

const icons: Partial<Record<string, ThemeIcon>> = {
  repository: new ThemeIcon("repo"),
  lane: new ThemeIcon("git-branch"),
  file: new ThemeIcon("file"),
  conflict: new ThemeIcon("warning", new ThemeColor("elbow.conflict")),
  symbol: new ThemeIcon("symbol-method"),
  lock: new ThemeIcon("lock", new ThemeColor("elbow.lock")),
  intent: new ThemeIcon("target"),
  contract: new ThemeIcon("law"),
  message: new ThemeIcon("comment"),
  question: new ThemeIcon("question"),
  trouble: new ThemeIcon("error", new ThemeColor("errorForeground")),
};

export class Overview implements Disposable {
  private readonly changed = new EventEmitter<undefined>();
  private readonly registrations: Disposable;

  /** VS Code calls `roots` only while the view is visible. */
  constructor(roots: () => Promise<Node[]>) {
    const treeDataProvider = {
      onDidChangeTreeData: this.changed.event,
      getChildren: (node?: Node) => node?.children ?? roots(),
      getTreeItem: item,
    };
    this.registrations = Disposable.from(
      this.changed,
      window.createTreeView("elbow.overview", { treeDataProvider }),
      commands.registerCommand("elbow.actions", act),
    );
  }

  refresh(): void {
    this.changed.fire(undefined);
  }

  dispose(): void {
    this.registrations.dispose();
  }
}

/** Runs one of a node's actions. A button for one `command` asks only if the node has several of it. */
export async function act(node: Node, command?: string): Promise<void> {
  const actions = node.actions.filter((action) => !command || action.command === command);
  const action = command && actions.length === 1 ? actions[0] : await choose(node.label, actions, ({ title }) => title);
  if (action) await commands.executeCommand(action.command, ...((action.arguments ?? []) as unknown[]));
}

function item(node: Node): TreeItem {
  const { None, Collapsed, Expanded } = TreeItemCollapsibleState;
  const item = new TreeItem(node.label, node.children.length === 0 ? None : node.expanded ? Expanded : Collapsed);
  item.id = node.id;
  item.description = node.description;
  item.tooltip = node.tooltip && plain(node.tooltip);
  item.iconPath = icon(node);
  item.contextValue = node.actions.map(({ command }) => command).join(" ");
  item.command = click(node);
  return item;
}

/** A section borrows its rows' icon. Under a parent with none, VS Code does not indent them. */
function icon({ icon, children: [first] }: Node): ThemeIcon {
  if (icon === "section" && first) return new ThemeIcon(icons[first.icon]?.id ?? "list-unordered");
  return icons[icon] ?? new ThemeIcon("circle-small");
}

function click(node: Node): Command | undefined {
  if (node.location) {
    const { uri, line } = node.location;
    const options = { selection: new Range(line, 0, line, 0) };
    return { title: "Open", command: "vscode.open", arguments: [Uri.parse(uri), options] };
  }
  if (node.children.length > 0 || node.actions.length === 0) return undefined;
  return { title: "Actions…", command: "elbow.actions", arguments: [node] };
}
