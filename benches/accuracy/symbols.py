#!/usr/bin/env python3
"""Counts how many of the types and functions that Universal Ctags finds are named by `elbow symbols`.

    symbols.py CHECKOUT .java [.h ...] [--elbow PATH]

A tag counts if Elbow has a symbol of that name whose lines hold the tag. Tags inside a function, such
as the methods of an anonymous class, belong to that function in Elbow and are counted apart.
"""

import argparse
import json
import re
import subprocess
from collections import Counter
from pathlib import Path
from typing import Any

KINDS = {"class", "struct", "interface", "trait", "enum", "object", "function", "method", "singletonMethod"}


def bare(name: str) -> str:
    return re.sub(r"[\s`\"]", "", name)


def outcome(tag: dict[str, Any], symbols: list[dict[str, Any]]) -> str:
    around = [it for it in symbols if any(first <= tag["line"] <= last for first, last in it["ranges"])]
    names = [bare(it["symbol"].split(":", 1)[1]) for it in around]
    if any(re.search(rf"(^|[.:~]){re.escape(bare(tag['name']))}($|\()", name) for name in names):
        return "named"
    has_body = [it for it in around if it["kind"] in ("function", "method", "field", "variable", "constant")]
    return "local" if any(it["line"] < tag["line"] for it in has_body) else "missed"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("checkout", type=Path)
    parser.add_argument("suffixes", nargs="+")
    parser.add_argument("--elbow", type=Path, default=Path("target/release/elbow"))
    options = parser.parse_args()

    def run(*command: str) -> str:
        return subprocess.run(command, cwd=options.checkout, capture_output=True, text=True, check=False).stdout

    tally: Counter[str] = Counter()
    for path in run("git", "ls-files", *(f"*{suffix}" for suffix in options.suffixes)).splitlines():
        symbols = json.loads(run(str(options.elbow.resolve()), "symbols", path, "--json")).get("symbols", [])
        for line in run("ctags", "--output-format=json", "--fields=+nK", "-f", "-", path).splitlines():
            tag = json.loads(line)
            # Ctags makes up names for what has none, such as a lambda.
            if tag.get("kind") in KINDS and bare(tag["name"]) in bare(tag["pattern"]):
                result = outcome(tag, symbols)
                tally[result] += 1
                if result == "missed":
                    print(f"missed: {path}:{tag['line']} {tag['name']}")
    total = tally["named"] + tally["missed"]
    print(f"named {tally['named']} of {total} ({tally['named'] / total:.1%}), apart from {tally['local']} locals")


if __name__ == "__main__":
    main()
