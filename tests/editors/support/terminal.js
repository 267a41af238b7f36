// A program in a real terminal, through a tmux server of its own.

import assert from "node:assert/strict";
import { eventually, run, tool, write } from "./sandbox.js";

export class Terminal {
  constructor(sandbox, worktree, command, { columns = 200, rows = 30 } = {}) {
    const config = sandbox.path("tmux.conf");
    write(config, "set -g status off\nset -g escape-time 0\nset -g default-terminal xterm-256color\n");
    const server = ["-u", "-f", config, "-S", sandbox.path("tmux")];
    this.tmux = (...args) => run(tool("editors", "tmux"), [...server, ...args], worktree.options);
    this.tmux("new-session", "-d", "-x", String(columns), "-y", String(rows), ...command);
    sandbox.onClose(() => this.tmux("kill-server"));
  }

  type(text) {
    this.tmux("send-keys", "-l", text);
  }

  press(...keys) {
    this.tmux("send-keys", ...keys);
  }

  screen(...options) {
    return this.tmux("capture-pane", "-p", ...options);
  }

  async shows(pattern) {
    await eventually(() => assert.match(this.screen(), pattern));
  }

  async hides(pattern) {
    await eventually(() => assert.doesNotMatch(this.screen(), pattern));
  }
}
