// Runs a program that the user has asked for, such as a rebase, in the terminal panel.

import { ProcessExecution, Task, tasks, TaskScope } from "vscode";
import type { Terminal } from "./protocol";

/** A task passes the arguments through no shell, and its output stays on show when it ends. */
export async function runInTerminal({ commands: [command, ...rest], cwd }: Terminal): Promise<void> {
  const [program, ...args] = command ?? [];
  if (!program) return;
  const execution = new ProcessExecution(program, args, { cwd });
  const task = new Task({ type: "process" }, TaskScope.Workspace, args[0] ?? program, "Elbow", execution);
  const ended = tasks.onDidEndTaskProcess(({ execution, exitCode }) => {
    if (execution.task.source !== task.source || execution.task.name !== task.name) return;
    ended.dispose();
    if (exitCode === 0) void runInTerminal({ commands: rest, cwd });
  });
  await tasks.executeTask(task);
}
