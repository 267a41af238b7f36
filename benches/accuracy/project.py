"""What the measurement needs to know of a project, in any language."""

import re
from abc import ABC, abstractmethod
from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

Tree = dict[str, str]
"""Source files by their path."""


@dataclass(frozen=True)
class Piece:
    """Whole lines of a file: a definition to change, or a function or impl that one lane adds."""

    path: str
    text: str
    name: str
    kind: str
    owner: str = ""

    @cached_property
    def words(self) -> frozenset[str]:
        return frozenset(re.findall(r"\w+", self.text))

    @property
    def mention(self) -> str:
        """The word by which code uses it."""
        return self.owner if self.name == "__init__" else self.name

    def overlaps(self, other: "Piece") -> bool:
        return self.path == other.path and (self.text in other.text or other.text in self.text)

    def lines_in(self, tree: Tree) -> range:
        """Counted from 1."""
        first = tree[self.path].count("\n", 0, tree[self.path].index(self.text)) + 1
        return range(first, first + self.text.count("\n"))


@dataclass(frozen=True)
class Problem:
    """An error that the judge reports. Lines count from 1, columns from 0."""

    path: str
    line: int
    column: int
    message: str
    is_about_types: bool


Edit = Callable[[Tree], None]


class Project(ABC):
    imported: set[str]
    """The names that any file imports."""

    def __init__(self, root: Path, tree: Tree) -> None:
        self.root = root
        self.tree = tree

    @abstractmethod
    def pieces(self) -> list[Piece]: ...

    @abstractmethod
    def changes(self, piece: Piece) -> dict[str, Edit]:
        """The ways to change a definition, by name."""

    @abstractmethod
    def with_canary(self, piece: Piece) -> str | None:
        """Its text with an error added, on the same lines. None if no lane can add this piece."""

    @abstractmethod
    def judge(self, folder: Path, paths: list[str]) -> list[Problem]: ...

    @abstractmethod
    def is_named_outright(self, before: str, path: str) -> bool:
        """Whether a name that follows the text `before` needs no value's type to be resolved."""

    @abstractmethod
    def move(self, piece: Piece, text: str, re_export: bool) -> Edit:
        """Takes a function to a new module, where it reads as `text`."""

    def moves(self, piece: Piece, texts: dict[str, str]) -> dict[str, Edit]:
        """The ways to move a function, given its changed `texts` by name."""
        edits = {"move, re-exported": self.move(piece, piece.text, re_export=True)}
        if longer := texts.get("add a parameter"):
            edits["move, re-exported, and add a parameter"] = self.move(piece, longer, re_export=True)
        if piece.name not in self.imported:
            edits["move"] = self.move(piece, piece.text, re_export=False)
        return edits

    def replace(self, piece: Piece, text: str) -> Edit:
        def edit(tree: Tree) -> None:
            tree[piece.path] = tree[piece.path].replace(piece.text, text, 1)

        return edit

    def rename_everywhere(self, piece: Piece) -> Edit:
        def edit(tree: Tree) -> None:
            for path, text in tree.items():
                tree[path] = re.sub(rf"\b{piece.name}\b", renamed(piece.name), text)

        return edit


def renamed(name: str) -> str:
    return name + ("_TWO" if name.isupper() else "Two" if name[0].isupper() else "_two")


def split_list(text: str) -> list[str]:
    """Splits at the commas that are outside brackets."""
    items, depth = [""], 0
    for at, character in enumerate(text):
        depth += character in "([{<"
        depth -= character in ")]}>" and text[at - 1 : at + 1] != "->"
        if character == "," and depth == 0:
            items.append("")
        else:
            items[-1] += character
    return [item.strip() for item in items if item.strip()]


def split_function(text: str, keyword: str) -> tuple[str, list[str], str] | None:
    """A function's text before its parameters, the parameters, and the text after them."""
    head = re.search(rf"^[ \w()]*\b{keyword} \w+(<[^()]*>)?\(", text, re.MULTILINE)
    if not head:
        return None
    depth, end = 1, head.end()
    while depth:
        depth += (text[end] == "(") - (text[end] == ")")
        end += 1
    inside = text[head.end() : end - 1]
    has_comment = "#" in inside or "//" in inside
    return None if has_comment else (text[: head.end()], split_list(inside), text[end - 1 :])


def with_parameters(function: tuple[str, list[str], str], lists: dict[str, list[str]]) -> dict[str, str]:
    """A split function's text with each of the parameter `lists`, and with its own laid out anew."""
    head, parameters, tail = function
    texts = {change: head + ", ".join(new) + tail for change, new in lists.items()}
    return texts | {"reformat": head + "".join(f"\n{parameter},\n" for parameter in parameters) + tail}
