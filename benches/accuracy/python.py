"""A Python project, judged by pyright."""

import ast
import json
import re
import subprocess
from collections import Counter
from collections.abc import Iterator
from pathlib import Path, PurePosixPath

from project import Edit, Piece, Problem, Project, Tree, renamed, split_function, with_parameters

OTHER_TYPE = {"str": "int", "int": "str", "bool": "str", "float": "str", "bytes": "int"}
TYPE_RULES = ("ArgumentType", "AssignmentType", "ReturnType", "OperatorIssue", "IndexIssue")


class Package(Project):
    def __init__(self, root: Path, tree: Tree) -> None:
        super().__init__(root, tree)
        modules = {path: ast.parse(text) for path, text in tree.items()}
        self.found = [piece for path, module in modules.items() for piece in self.read(path, module.body, "")]
        self.counts = Counter(piece.name for piece in self.found)
        self.aliases = {
            path: [node for node in ast.walk(module) if isinstance(node, ast.alias)] for path, module in modules.items()
        }
        self.imported = {alias.name for aliases in self.aliases.values() for alias in aliases}

    def pieces(self) -> list[Piece]:
        return self.found

    def read(self, path: str, body: list[ast.stmt], owner: str) -> Iterator[Piece]:
        lines = self.tree[path].splitlines(keepends=True)
        for node in body:
            first = min([node.lineno] + [decorator.lineno for decorator in getattr(node, "decorator_list", [])])
            text = "".join(lines[first - 1 : node.end_lineno])
            match node:
                case ast.FunctionDef(name=name) | ast.AsyncFunctionDef(name=name):
                    yield Piece(path, text, name, "def", owner)
                case ast.ClassDef(name=name):
                    yield Piece(path, text, name, "class", owner)
                    yield from self.read(path, node.body, name)
                case ast.Assign(targets=[ast.Name(id=name)]) | ast.AnnAssign(target=ast.Name(id=name)):
                    yield Piece(path, text, name, "variable", owner)

    def changes(self, piece: Piece) -> dict[str, Edit]:
        text, name = piece.text, piece.name
        is_special = name.startswith("__")
        if (is_special and name != "__init__") or name.startswith("test") or "fixture" in piece.words:
            return {}
        texts = self.function_changes(text) if piece.kind == "def" else {}
        if piece.owner and not is_special:
            texts["rename"] = re.sub(rf"\b{name}\b", renamed(name), text)
        if not is_special and (piece.owner or name not in self.imported):
            texts["remove"] = text[: len(text) - len(text.lstrip())] + "pass\n"
        edits = {change: self.replace(piece, new) for change, new in texts.items() if new != text}
        if not piece.owner and self.counts[name] == 1 and not any(name in path for path in self.tree):
            edits["rename"] = self.rename_everywhere(piece)
        if (
            not piece.owner
            and piece.kind == "def"
            and str(PurePosixPath(piece.path).with_name("__init__.py")) in self.tree
        ):
            edits |= self.moves(piece, texts)
        return edits

    def function_changes(self, text: str) -> dict[str, str]:
        function = split_function(text, "def")
        if not function or any(mark in parameter for parameter in function[1] for mark in "\"'<>"):
            return {}
        _, parameters, tail = function
        named = [parameter for parameter in parameters if not parameter.startswith("**")]
        rest = parameters[len(named) :]
        needs_star = any("=" in parameter for parameter in named) and not any(it.startswith("*") for it in named)
        lists = {
            "add a parameter": [*named, *["*"] * needs_star, "added: int", *rest],
            "add an optional parameter": [*named, "added: int = 0", *rest],
        }
        if named and (last := re.fullmatch(r"(?!self|cls)(\w+)(: \w+)?(.*)", named[-1], re.DOTALL)):
            others = named[:-1]
            lists["drop a parameter"] = [*(others[:-1] if others[-1:] == ["*"] else others), *rest]
            lists["rename a parameter"] = [*others, renamed(last[1]) + (last[2] or "") + last[3], *rest]
            if last[2] and last[2][2:] in OTHER_TYPE:
                lists["retype a parameter"] = [*others, f"{last[1]}: {OTHER_TYPE[last[2][2:]]}{last[3]}", *rest]
        texts = with_parameters(function, lists)
        texts["change the body"] = text.removesuffix(tail) + re.sub(r":\n( +)", r":\n\1_added = 1\n\1", tail, count=1)
        if (result := re.match(r"\) -> (\w+):", tail)) and result[1] in OTHER_TYPE:
            texts["retype the result"] = text.removesuffix(tail) + tail.replace(result[1], OTHER_TYPE[result[1]], 1)
        return texts

    def move(self, piece: Piece, text: str, re_export: bool) -> Edit:
        path, module = PurePosixPath(piece.path), f"moved_{piece.name}"

        def edit(tree: Tree) -> None:
            self.replace(piece, f"from .{module} import {piece.name}\n" if re_export else "")(tree)
            origin = "" if path.stem == "__init__" else path.stem
            tree[str(path.with_name(f"{module}.py"))] = f"from .{origin} import *\n\n\n{text}"

        return edit

    def with_canary(self, piece: Piece) -> str | None:
        # A lone method cannot leave its class, and a decorated one may have twins.
        if (
            piece.kind != "def"
            or piece.name == "__init__"
            or re.search(r"@(\w+\.)*(overload|property|setter)", piece.text)
        ):
            return None
        marked, count = re.subn(r"(?m)^( +)(return |assert |\w+ = )", r"\1canary; \2", piece.text, count=1)
        return marked if count else None

    def judge(self, folder: Path, paths: list[str]) -> list[Problem]:
        settings = {"extraPaths": ["src"], "enableTypeIgnoreComments": False, "include": paths}
        (folder / "pyrightconfig.json").write_text(json.dumps(settings))
        output = subprocess.run(["pyright", "--outputjson"], cwd=folder, capture_output=True, text=True, check=False)
        problems = []
        for found in json.loads(output.stdout)["generalDiagnostics"]:
            rule, start = found.get("rule", ""), found["range"]["start"]
            if found["severity"] == "error" and not rule.startswith("reportIncompatible"):
                path = Path(found["file"]).relative_to(folder).as_posix()
                is_about_types = rule.endswith(TYPE_RULES)
                problems.append(Problem(path, start["line"] + 1, start["character"], found["message"], is_about_types))
        return problems

    def is_named_outright(self, before: str, path: str) -> bool:
        if not before.endswith("."):
            return True
        receiver = re.search(r"(?<![\w.)\]])(\w+)((?:\.\w+)*)\.$", before)
        imported = {(alias.asname or alias.name).split(".")[0] for alias in self.aliases[path]}
        classes = {piece.name for piece in self.found if piece.kind == "class" and piece.path == path}
        return receiver is not None and (
            receiver[1] in imported or (not receiver[2] and receiver[1] in {"self", "cls", *classes})
        )
