"""Plays eight coding agents in a Python project, and measures what Elbow's hooks add to their context.

    python3 benches/agents/play.py ELBOW REPOSITORY PACKAGE [--revision REV] [--timeout 60s] [--busy 2]

Each agent has a worktree and fires Claude Code's hooks. All take each step at the same time. The script follows from
the project's code alone, so two builds of Elbow get the same one.
"""

import argparse
import json
import os
import re
import subprocess
import sys
import tempfile
import time
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field
from functools import partial
from itertools import zip_longest
from pathlib import Path
from typing import Any

from script import Edit, Read, Shell, Step, scripts

IS_WANTED = re.compile(r"(warning|error)\[(?!unchecked)|#\d+ ")
"""The start of a line that is a warning or a message."""


@dataclass
class Agent:
    name: str
    root: Path
    environment: dict[str, str]
    told: list[str] = field(default_factory=list)
    printed: list[str] = field(default_factory=list)
    seconds: list[float] = field(default_factory=list)
    largest_read: int = 0

    def run(self, command: list[str], text: str = "") -> str:
        environment = {**self.environment, "CLAUDE_CODE_SESSION_ID": self.name}
        done = subprocess.run(
            command, cwd=self.root, env=environment, input=text, capture_output=True, text=True, check=False
        )
        return done.stdout

    def hook(self, event: str, **fields: object) -> tuple[str, bool]:
        """What the model is told, and whether that is a denial."""
        payload = {"session_id": self.name, "hook_event_name": event, "cwd": str(self.root), **fields}
        started = time.monotonic()
        answer = json.loads(self.run(["elbow", "hook", "claude"], json.dumps(payload)) or "{}")
        self.seconds.append(time.monotonic() - started)
        specific = answer.get("hookSpecificOutput", {})
        denial = specific.get("permissionDecisionReason") or answer.get("reason")
        self.told.append(denial or specific.get("additionalContext", ""))
        return self.told[-1], bool(denial)

    def take(self, step: Step | None) -> None:
        match step:
            case Read(path):
                tool = partial(self.hook, tool_name="Read", tool_input={"file_path": str(self.root / path)})
                told = tool("PreToolUse")[0] + tool("PostToolUse")[0]
                self.largest_read = max(self.largest_read, len(told.encode()))
            case Edit(path, old, new):
                file = self.root / path
                edit = {"file_path": str(file), "old_string": old, "new_string": new}
                if not self.hook("PreToolUse", tool_name="Edit", tool_input=edit)[1]:
                    file.write_text(file.read_text().replace(old, new, 1))
                    self.hook("PostToolUse", tool_name="Edit", tool_input=edit)
            case Shell(command):
                if not self.hook("PreToolUse", tool_name="Bash", tool_input={"command": command})[1]:
                    self.printed.append(self.run(["sh", "-c", command]))
                    self.hook("PostToolUse", tool_name="Bash", tool_input={"command": command})

    def stop(self) -> None:
        if self.hook("Stop", stop_hook_active=False)[1]:
            self.hook("Stop", stop_hook_active=True)

    def final_warnings(self) -> list[dict[str, Any]]:
        findings = json.loads(self.run(["elbow", "check", "--json"]))["findings"]
        return [it for it in findings if it["severity"] in ("warning", "error")]

    def has_heard(self, warning: dict[str, Any]) -> bool:
        start = f"[{warning['code']}] {warning['path']}:"
        return any(start in line and warning["lane"] in line for line in "\n".join(self.told).splitlines())


def set_up(folder: Path, arguments: argparse.Namespace) -> list[Agent]:
    (folder / "bin").mkdir()
    (folder / "bin/elbow").symlink_to(arguments.elbow.resolve())
    (folder / ".gitconfig").write_text("[user]\nname = lead\nemail = lead@example.com\n")
    environment = {"PATH": f"{folder}/bin:{os.environ['PATH']}", "HOME": str(folder), "GIT_CONFIG_NOSYSTEM": "1"}
    environment["ELBOW_HOOK_TIMEOUT"] = arguments.timeout
    git = partial(subprocess.run, cwd=folder / "main", env=environment, check=True, capture_output=True)
    (folder / "main").mkdir()
    git(["git", "init", "-b", "main"])
    git(["git", "fetch", "--depth=1", f"file://{arguments.repository.resolve()}", arguments.revision])
    git(["git", "checkout", "FETCH_HEAD", "--", "."])
    git(["git", "commit", "-m", "Start"])
    agents = [Agent(f"task-{number}", folder / f"task-{number}", environment) for number in range(8)]
    for agent in agents:
        git(["git", "worktree", "add", "-b", agent.name, str(agent.root)])
    return agents


def play(agents: list[Agent], steps: list[list[Step]]) -> None:
    with ThreadPoolExecutor(len(agents)) as pool:
        list(pool.map(lambda agent: agent.hook("SessionStart", source="startup"), agents))
        for one_each in zip_longest(*steps):
            list(pool.map(Agent.take, agents, one_each))
        list(pool.map(Agent.stop, agents))


def results(agents: list[Agent]) -> dict[str, object]:
    lines = [line for agent in agents for text in agent.told for line in text.splitlines()]
    size = sum(len(line.encode()) + 1 for line in lines)
    wanted = sum(len(line.encode()) + 1 for line in lines if IS_WANTED.match(line))
    heard = [agent.has_heard(warning) for agent in agents for warning in agent.final_warnings()]
    seconds = sorted(it for agent in agents for it in agent.seconds)
    return {
        "final warnings": len(heard),
        "of those, heard": sum(heard),
        "bytes from hooks": size,
        "share of warnings and messages": round(wanted / max(size, 1), 2),
        "bytes from commands": sum(len(text.encode()) for agent in agents for text in agent.printed),
        "largest read": max(agent.largest_read for agent in agents),
        "hooks": len(seconds),
        "hooks that said unchecked": sum("[unchecked]" in text for agent in agents for text in agent.told),
        "median hook, ms": round(seconds[len(seconds) // 2] * 1000),
        "slowest hook, ms": round(seconds[-1] * 1000),
    }


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("elbow", type=Path)
    parser.add_argument("repository", type=Path)
    parser.add_argument("package", help="the package's folder, such as src/flask")
    parser.add_argument("--revision", default="HEAD")
    parser.add_argument("--timeout", default="", help="for hooks, if not Elbow's default")
    parser.add_argument("--busy", type=int, default=2, help="how many cores to keep busy")
    parser.add_argument("--show", action="store_true", help="print all that the agents are told")
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as folder:
        agents = set_up(Path(folder), arguments)
        steps = scripts(agents[0].root, arguments.package)
        load = [subprocess.Popen([sys.executable, "-c", "while True: pass"]) for _ in range(arguments.busy)]
        try:
            play(agents, steps)
        finally:
            for process in load:
                process.kill()
                process.wait()
        for agent in agents if arguments.show else []:
            print(f"--- {agent.name}", *filter(None, agent.told), sep="\n")
        print(json.dumps(results(agents), indent=2))


if __name__ == "__main__":
    main()
