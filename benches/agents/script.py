"""The steps of eight agents, worked out from a project's code.

Each declares a task in two of the four largest modules, reads those and a third, locks a function, changes three,
adds to the changelog, and runs a command. Two pairs change the same line. One agent renames a function and one adds
a parameter, after two others have written code that calls these. The rest only work near each other.
"""

import ast
from dataclasses import dataclass
from pathlib import Path


@dataclass(frozen=True)
class Read:
    path: str


@dataclass(frozen=True)
class Edit:
    path: str
    old: str
    new: str


@dataclass(frozen=True)
class Shell:
    command: str


Step = Read | Edit | Shell

TASKS = [
    "Log each request's context as it is torn down",
    "Give configuration errors the key that caused them",
    "Make the helpers' return values easier to type-check",
    "Tidy the start-up messages of the command line",
    "Rename a helper whose name hides what it returns",
    "Pass a strictness flag through the lookup helpers",
    "Add a diagnostics module for bug reports",
    "Add a self-test that runs when debugging is on",
]


@dataclass(frozen=True)
class Function:
    path: str
    name: str
    first_line: str
    last_line: str
    parameters: int

    def changed(self, agent: int) -> Edit:
        return Edit(self.path, self.last_line, f"{self.last_line.rstrip()}  # checked by task {agent}\n")


def functions(root: Path, path: str) -> list[Function]:
    """The functions and methods whose name and last line each stand once in the file."""
    text = (root / path).read_text()
    lines, found = text.splitlines(keepends=True), []
    for outer in ast.parse(text).body:
        for node in outer.body if isinstance(outer, ast.ClassDef) else [outer]:
            if isinstance(node, ast.FunctionDef) and node.end_lineno:
                name = f"{outer.name}.{node.name}" if isinstance(outer, ast.ClassDef) else node.name
                first, last = lines[node.lineno - 1], lines[node.end_lineno - 1]
                if text.count(last) == 1 == text.count(f"def {node.name}(") and not node.decorator_list:
                    found.append(Function(path, name, first, last, len(node.args.args)))
    return found


def scripts(root: Path, package: str) -> list[list[Step]]:
    paths = sorted(str(file.relative_to(root)) for file in (root / package).rglob("*.py"))
    by_path = {path: functions(root, path) for path in paths}
    large = sorted(paths, key=lambda path: -len(by_path[path]))[:4]
    changelog = next(file.name for file in sorted(root.glob("CHANGE*")))
    heading = "".join((root / changelog).read_text().splitlines(keepends=True)[:4])
    plain = [it for path in paths for it in by_path[path] if "." not in it.name]
    renamed, widened = [it for it in plain if it.parameters == 0 and it.name[0] != "_" and "()" in it.first_line][:2]
    free = {path: [it for it in by_path[path] if it not in (renamed, widened)] for path in large}

    def caller_of(function: Function, name: str) -> Shell:
        module = ".".join(Path(function.path).with_suffix("").relative_to(Path(package).parent).parts)
        code = f"from {module} import {function.name}\\n\\n\\ndef {name}():\\n    return {function.name}()\\n"
        return Shell(f"printf '{code}' > {package}/{name}.py")

    every: list[list[Step]] = []
    unlocked: list[Function] = []
    for agent, task in enumerate(TASKS):
        first, second, third = (large[(agent + offset) % 4] for offset in range(3))
        own = [free[first].pop(0), free[first].pop(0), free[second].pop()]
        unlocked.append(own[2])
        steps: list[Step] = [
            Shell(f'elbow declare -d "{task}" --files {first} {second} {changelog}'),
            Read(first),
            Shell(f"elbow lock {first}:{own[0].name}"),
            *(function.changed(agent) for function in own[:2]),
            Read(second),
            own[2].changed(agent),
            Read(third),
        ]
        if agent in (2, 3):
            steps += [Read(unlocked[agent - 2].path), unlocked[agent - 2].changed(agent)]
        if agent in (6, 7):
            steps.append(caller_of(renamed, "diagnostics") if agent == 6 else caller_of(widened, "self_test"))
        steps += [Read(changelog), Edit(changelog, heading, f"{heading}-   {task}.\n")]
        if agent in (4, 5):
            function, (old, new) = (renamed, ("(", "_value(")) if agent == 4 else (widened, ("()", "(strict)"))
            line = function.first_line
            steps += [Read(function.path), Edit(function.path, line, line.replace(old, new, 1))]
        if agent == 0:
            steps.append(Shell("elbow say 'I will land first, in about ten minutes.'"))
        every.append([*steps, Shell("git status --short >/dev/null")])
    return every
