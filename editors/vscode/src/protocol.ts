// The messages that Elbow adds to LSP, as docs/protocol.md describes them.

import { type Command, NotificationType, RequestType } from "vscode-languageclient/node";

export const kinds = ["conflict", "lock", "ownLock", "work"] as const;
export type Kind = (typeof kinds)[number];

export interface Prompt {
  title: string;
  placeholder?: string;
  choices?: string[];
}

export interface Diff {
  title: string;
  path: string;
  before: string;
  after: string;
  line: number;
}

export interface Terminal {
  commands: string[][];
  cwd: string;
}

export interface FileMarks {
  uri: string;
  marks: { line: number; endLine: number; kind: Kind; who: string }[];
}

export interface Status {
  text: string;
  tooltip: string;
  level: "clear" | "information" | "warning" | "unchecked";
  files: { uri: string; kind: Kind; tooltip: string }[];
}

export interface Node {
  id: string;
  label: string;
  description?: string;
  tooltip?: string;
  icon: string;
  location?: { uri: string; line: number };
  actions: Command[];
  expanded: boolean;
  children: Node[];
}

export const promptRequest = new RequestType<Prompt, string | null, void>("elbow/prompt");
export const overviewRequest = new RequestType<object, { nodes: Node[] }, void>("elbow/overview");
export const diffNotification = new NotificationType<Diff>("elbow/diff");
export const marksNotification = new NotificationType<FileMarks>("elbow/marks");
export const statusNotification = new NotificationType<Status>("elbow/status");
export const terminalNotification = new NotificationType<Terminal>("elbow/terminal");
export const readRequest = new RequestType<{ uri: string }, { text: string }, void>("elbow/read");
