"""A crate as rustfmt lays it out, judged by `cargo check`."""

import json
import re
import subprocess
from collections import Counter
from pathlib import Path, PurePosixPath

from project import Edit, Piece, Problem, Project, Tree, renamed, split_function, with_parameters

VISIBILITY = r"(?:pub(?:\(\w+\))? )?"
ITEM = re.compile(rf"( *){VISIBILITY}(?:const |unsafe |async )*(fn|struct|enum|trait|const|impl|mod)\b ?(\w*)")
MEMBER = re.compile(rf"    {VISIBILITY}(\w+)(: .*|\(.*\))?,\n")
OTHER_TYPE = {"bool": "u8", "usize": "bool", "u32": "u64", "u64": "u32", "u8": "char", "char": "u8", "&str": "String"}


class Crate(Project):
    def __init__(self, root: Path, tree: Tree, folder: str, target: Path) -> None:
        super().__init__(root, tree)
        self.folder = folder
        self.target = target
        self.found = [piece for path in tree for piece in self.read(path)]
        self.counts = Counter(piece.name for piece in self.found if piece.kind != "impl")
        uses = re.findall(r"\buse [^;]*;", "".join(tree.values()))
        self.imported = set(re.findall(r"\w+", " ".join(uses)))

    def pieces(self) -> list[Piece]:
        return self.found

    def read(self, path: str) -> list[Piece]:
        lines = self.tree[path].splitlines(keepends=True)
        pieces, outer_kind, outer_name = [], "", ""
        for first, line in enumerate(lines):
            item, member = ITEM.match(line), MEMBER.fullmatch(line)
            if member and outer_kind in ("struct", "enum"):
                kind, name, last = "field" if outer_kind == "struct" else "variant", member[1], first
            elif item and (not item[1] or (len(item[1]) == 4 and outer_kind in ("impl", "inherent", "trait", "mod"))):
                kind, name = item[2], item[3]
                ends = re.compile(rf"{item[1]}(\}}|[^ ].*(;|\{{\}}))\n")
                last = next((at for at in range(first, len(lines)) if ends.fullmatch(lines[at])), first)
                if not item[1]:
                    outer_kind, outer_name = "inherent" if kind == "impl" and " for " not in line else kind, name
                if item[1] and outer_kind == "impl":
                    kind = "override"
            else:
                outer_kind = "" if line == "}\n" else outer_kind
                continue
            while first and lines[first - 1].lstrip().startswith(("///", "#[")):
                first -= 1
            owner = (outer_name or "impl") if line.startswith(" ") else ""
            pieces.append(Piece(path, "".join(lines[first : last + 1]), name, kind, owner))
        return pieces

    def changes(self, piece: Piece) -> dict[str, Edit]:
        text, name = piece.text, piece.name
        if piece.kind in ("impl", "override", "mod"):
            return {}
        texts = self.function_changes(text) if piece.kind == "fn" else {}
        if piece.kind == "struct" and text.endswith("\n}\n"):
            texts["add a field"] = text[:-2] + "    pub added: u8,\n}\n"
        if piece.kind == "trait" and text.endswith("\n}\n"):
            texts["add a required method"] = text[:-2] + "    fn added(&self);\n}\n"
            texts["add a provided method"] = text[:-2] + "    fn added(&self) {}\n}\n"
        if piece.owner:
            texts["rename"] = re.sub(rf"(?m)^(?! *(///|#))(.*?)\b{name}\b", rf"\2{renamed(name)}", text, count=1)
        if piece.owner or (piece.kind in ("fn", "const") and name not in self.imported):
            texts["remove"] = ""
        if piece.kind in ("fn", "field") and name not in self.imported:
            texts["make private"] = re.sub(r"(?m)^( *)pub(\(\w+\))? ", r"\1", text, count=1)
        edits = {change: self.replace(piece, new) for change, new in texts.items() if new != text}
        if not piece.owner and self.counts[name] == 1:
            edits["rename"] = self.rename_everywhere(piece)
        if not piece.owner and piece.kind == "fn" and "#[" not in text:
            edits |= self.moves(piece, texts)
        return edits

    def function_changes(self, text: str) -> dict[str, str]:
        function = split_function(text, "fn")
        if not function:
            return {}
        _, parameters, tail = function
        lists = {"add a parameter": [*parameters, "_added: u8"]}
        if parameters and ": " in parameters[-1]:
            name, written = parameters[-1].split(": ", 1)
            lists["drop a parameter"] = parameters[:-1]
            lists["rename a parameter"] = [*parameters[:-1], f"_other: {written}"]
            if written in OTHER_TYPE:
                lists["retype a parameter"] = [*parameters[:-1], f"{name}: {OTHER_TYPE[written]}"]
        texts = with_parameters(function, lists)
        texts["change the body"] = text.removesuffix(tail) + tail.replace("{\n", "{\nlet _added = 1;\n", 1)
        if (result := re.match(r"\) -> (\w+) \{", tail)) and result[1] in OTHER_TYPE:
            texts["retype the result"] = text.removesuffix(tail) + tail.replace(result[1], f"Option<{result[1]}>", 1)
        return texts

    def move(self, piece: Piece, text: str, re_export: bool) -> Edit:
        path, module = PurePosixPath(piece.path), f"moved_{piece.name}"
        folder = path.parent if path.stem in ("lib", "main", "mod") else path.with_suffix("")
        visibility = re.search(rf"(?m)^({VISIBILITY})(?=\w)", text)
        assert visibility
        left = f"mod {module};\n" + (f"{visibility[1]}use {module}::{piece.name};\n" if re_export else "")

        def edit(tree: Tree) -> None:
            self.replace(piece, left)(tree)
            public = text[: visibility.start()] + "pub " + text[visibility.end() :]
            tree[str(folder / f"{module}.rs")] = "use super::*;\n\n" + public

        return edit

    def with_canary(self, piece: Piece) -> str | None:
        if piece.kind not in ("fn", "override", "impl") or (piece.kind == "impl" and " for " not in piece.text):
            return None
        marked, count = re.subn(r"(?m)^( *[\w() ]*\bfn \w[^;{]*\{)\n", r"\1 let _: () = 0_u8;\n", piece.text, count=1)
        # Without its overrides an impl is not whole, so they are only added together.
        return marked if count and piece.kind != "override" and "#[test]" not in piece.text else None

    def judge(self, folder: Path, paths: list[str]) -> list[Problem]:
        command = ["cargo", "check", "--lib", "--all-features", "--message-format=json", f"--target-dir={self.target}"]
        output = subprocess.run(command, cwd=folder / self.folder, capture_output=True, text=True, check=False)
        problems = []
        for line in output.stdout.splitlines():
            message = json.loads(line).get("message") or {}
            code = (message.get("code") or {}).get("code", "")
            for span in message.get("spans", []):
                while span["file_name"] not in self.tree and span["expansion"]:
                    span = span["expansion"]["span"] | {"is_primary": span["is_primary"]}
                if span["is_primary"] and message["level"] == "error" and code.startswith("E"):
                    is_about_types = code in ("E0308", "E0277", "E0369", "E0600") or "`Option<" in message["message"]
                    place = span["file_name"], span["line_start"], span["column_start"] - 1
                    problems.append(Problem(*place, message["message"], is_about_types))
        return problems

    def is_named_outright(self, before: str, path: str) -> bool:
        return not re.search(r"(?<!\.)\.$", before) or bool(re.search(r"(?<![\w.])self\s*\.$", before))
