"""Measures `stale-use` on a real project, with its compiler or type checker as the judge.

Each pair takes a real function out of the project, so that one lane can add it back. The other lane
changes a definition whose name that function mentions: it may be the one that it uses, or a look-alike.
The pair is a break if the judge finds a new error inside the function after git has merged the lanes.
"""

import argparse
import json
import random
import re
import subprocess
import sys
import tempfile
from collections import Counter
from dataclasses import dataclass
from pathlib import Path

from project import Edit, Piece, Problem, Project, Tree
from python import Package
from rust import Crate

PAIRS_PER_MERGE = 25


@dataclass(frozen=True)
class Pair:
    definition: Piece
    change: str
    edit: Edit
    use: Piece

    def disturbs(self, other: "Pair") -> bool:
        pieces = (other.definition, other.use)
        return self.definition.mention in other.use.words | other.definition.words or any(
            mine.overlaps(theirs) for mine in (self.definition, self.use) for theirs in pieces
        )


@dataclass(frozen=True)
class Result:
    pair: Pair
    warning: str
    error: str
    needs_inference: bool


def git(folder: Path, *arguments: str) -> str:
    identity = ["-c", "user.name=bench", "-c", "user.email=bench@example.com", "-c", "commit.gpgsign=false"]
    return subprocess.run(["git", *identity, *arguments], cwd=folder, capture_output=True, text=True, check=True).stdout


def write(folder: Path, tree: Tree) -> None:
    for path, text in tree.items():
        file = folder / path
        if not file.exists() or file.read_text() != text:
            file.parent.mkdir(parents=True, exist_ok=True)
            file.write_text(text)


def commit(folder: Path, start: str, tree: Tree) -> str:
    git(folder, "reset", "--hard", start)
    write(folder, tree)
    git(folder, "add", "--force", "--", *tree)
    git(folder, "commit", "--allow-empty", "--no-verify", "--message=Work")
    return git(folder, "rev-parse", "HEAD").strip()


def inside(piece: Piece, tree: Tree, problems: list[Problem]) -> list[Problem]:
    lines = piece.lines_in(tree)
    return [problem for problem in problems if problem.path == piece.path and problem.line in lines]


class Bench:
    def __init__(self, project: Project, scratch: Path, elbow: Path) -> None:
        self.project, self.elbow = project, elbow
        self.trunk, self.definer, self.user, self.merge = (
            scratch / name for name in ("trunk", "definer", "user", "merge")
        )
        git(scratch, "clone", "--shared", str(project.root), "trunk")
        git(self.trunk, "checkout", "-B", "main")
        git(self.trunk, "remote", "remove", "origin")
        git(scratch, "clone", "--shared", "trunk", "merge")
        for lane in (self.definer, self.user):
            git(self.trunk, "worktree", "add", "-b", lane.name, str(lane))
        self.start = git(self.trunk, "rev-parse", "HEAD").strip()
        self.pieces = [piece for piece in project.pieces() if project.tree[piece.path].count(piece.text) == 1]
        self.uses = self.judged_uses()

    def judged_uses(self) -> list[Piece]:
        """The pieces that are free of errors, and in which the judge would see one: not dead code."""
        tree = self.project.tree
        before = self.project.judge(self.merge, list(tree))
        canaries = {piece: text for piece in self.pieces if (text := self.project.with_canary(piece))}
        marked = dict(tree)
        for piece, text in canaries.items():
            marked[piece.path] = marked[piece.path].replace(piece.text, text)
        write(self.merge, marked)
        after = self.project.judge(self.merge, list(tree))
        return [piece for piece in canaries if inside(piece, tree, after) and not inside(piece, tree, before)]

    def pairs(self, chance: random.Random, seen: set[tuple[Piece, str, Piece]]) -> list[Pair]:
        """Pairs that can share a merge, since none mentions what another changes."""
        pairs: list[Pair] = []
        for definition in chance.sample(self.pieces, len(self.pieces)):
            if len(pairs) == PAIRS_PER_MERGE:
                break
            changes = self.project.changes(definition)
            uses = [use for use in self.uses if definition.mention in use.words and not use.overlaps(definition)]
            uses = [use for use in uses if use.name != definition.name and mentions(use, definition)]
            if changes and uses:
                change = chance.choice(sorted(changes))
                pair = Pair(definition, change, changes[change], chance.choice(uses))
                is_new = (definition, change, pair.use) not in seen
                if is_new and not any(pair.disturbs(other) or other.disturbs(pair) for other in pairs):
                    pairs.append(pair)
        return pairs

    def run(self, pairs: list[Pair]) -> list[Result]:
        """Splits a batch that git cannot merge, or whose errors stop the judge early."""
        results = self.run_together(pairs)
        if results is not None or len(pairs) == 1:
            return results or []
        return self.run(pairs[::2]) + self.run(pairs[1::2])

    def run_together(self, pairs: list[Pair]) -> list[Result] | None:
        original = self.project.tree
        base = dict(original)
        for pair in pairs:
            base[pair.use.path] = base[pair.use.path].replace(pair.use.text, "")
        changed = dict(base)
        for pair in pairs:
            pair.edit(changed)
        fork = commit(self.trunk, self.start, base)
        lanes = [commit(self.definer, fork, changed), commit(self.user, fork, original)]
        git(self.merge, "reset", "--hard", lanes[0])
        try:
            git(self.merge, "merge", "--no-edit", lanes[1])
        except subprocess.CalledProcessError:
            return None
        merged = {path: (self.merge / path).read_text() for path in changed}
        untouched = (use for use in self.uses if use.text in changed[use.path] and use.text in merged[use.path])
        canary = next(untouched)
        with_canary = merged[canary.path].replace(canary.text, self.project.with_canary(canary) or "")
        write(self.merge, {canary.path: with_canary})
        problems = self.project.judge(self.merge, sorted({canary.path} | {pair.use.path for pair in pairs}))
        if not inside(canary, merged, problems) or any(pair.use.text not in merged[pair.use.path] for pair in pairs):
            return None
        check = subprocess.run(
            [self.elbow, "check", "--json"], cwd=self.user, capture_output=True, text=True, check=False
        )
        findings = [finding for finding in json.loads(check.stdout)["findings"] if finding["code"] == "stale-use"]
        results = []
        for pair in pairs:
            lines = pair.use.lines_in(original)
            warnings = [
                found["message"] for found in findings if found["path"] == pair.use.path and found["line"] in lines
            ]
            errors = inside(pair.use, merged, problems)
            needs_inference = all(self.needs_inference(pair, error, merged) for error in errors)
            results.append(Result(pair, "".join(warnings[:1]), errors[0].message if errors else "", needs_inference))
        return results

    def needs_inference(self, pair: Pair, error: Problem, merged: Tree) -> bool:
        """Whether it takes the type of a value, other than a literal or a parameter, to see the error."""
        lines = merged[error.path].splitlines(keepends=True)
        first = pair.use.lines_in(merged).start
        at = len("".join(lines[first - 1 : error.line - 1])) + error.column
        nearest = min(mentions(pair.use, pair.definition), key=lambda start: abs(start - at))
        if not self.project.is_named_outright(pair.use.text[:nearest], error.path):
            return True
        if pair.change == "retype the result":
            return not re.search(r"\w: \w+ = [\w.:]*$", pair.use.text[:nearest])
        value = re.match(r"(\"[^\"]*\"|'.'|\w+)\s*[,)]", pair.use.text[at:])
        is_written = value and re.search(
            rf"\b{re.escape(value[1])}: \w|^(\d|\"|'|[Tt]rue|[Ff]alse)", value[1] + pair.use.text
        )
        return error.is_about_types and not is_written


def mentions(use: Piece, definition: Piece) -> list[int]:
    """Where a piece has the definition's name, other than in doc comments."""
    code = re.sub(r"///.*", lambda comment: " " * len(comment[0]), use.text)
    return [found.start() for found in re.finditer(rf"\b{definition.mention}\b", code)]


def share(part: list[Result], whole: list[Result]) -> str:
    return f"{len(part)} of {len(whole)} ({len(part) / max(len(whole), 1):.1%})"


def report(results: list[Result]) -> None:
    for result in results:
        pair = result.pair
        if bool(result.warning) != bool(result.error):
            verdict = "false" if result.warning else "missed, needs inference" if result.needs_inference else "missed"
            definition = f"{pair.definition.path}:{pair.definition.owner}.{pair.definition.name}"
            said = (result.warning or result.error).splitlines()[0]
            print(f"{verdict}: {pair.change} {definition}, used in {pair.use.path}:{pair.use.name}: {said}")
    warnings = [result for result in results if result.warning]
    breaks = [result for result in results if result.error]
    plain = [result for result in breaks if not result.needs_inference]
    print(f"\n{len(results)} pairs:", dict(Counter(result.pair.change for result in results).most_common()))
    print("Warnings that are breaks:", share([result for result in warnings if result.error], warnings))
    print(
        "Breaks found, of those that need no inference:", share([result for result in plain if result.warning], plain)
    )
    print("Breaks found, of all:", share([result for result in breaks if result.warning], breaks))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("clone", type=Path, help="a clean clone of the project; it is only read")
    parser.add_argument("--folder", default="", help="the crate or the sources inside it")
    parser.add_argument("--elbow", type=Path, default=Path("target/release/elbow"))
    parser.add_argument("--pairs", type=int, default=300)
    parser.add_argument("--seed", type=int, default=0)
    options = parser.parse_args()
    root = options.clone.resolve()
    is_crate = (root / options.folder / "Cargo.toml").exists()
    pattern = Path(options.folder, "src/*.rs" if is_crate else "*.py").as_posix()
    tree = {path: (root / path).read_text() for path in git(root, "ls-files", pattern).splitlines()}
    with tempfile.TemporaryDirectory() as folder:
        scratch = Path(folder).resolve()
        project = Crate(root, tree, options.folder, scratch / "target") if is_crate else Package(root, tree)
        bench, chance = Bench(project, scratch, options.elbow.resolve()), random.Random(options.seed)
        results: list[Result] = []
        while len(results) < options.pairs:
            pairs = bench.pairs(chance, {(it.pair.definition, it.pair.change, it.pair.use) for it in results})
            if not pairs:
                sys.exit(f"This project yields only {len(results)} pairs.")
            results += bench.run(pairs)
            print(f"{len(results)} pairs judged", file=sys.stderr)
    report(results)


if __name__ == "__main__":
    main()
