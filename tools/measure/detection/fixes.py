# SPDX-License-Identifier: GPL-2.0-only
"""Reads fixes.txt, and finds the places in a tree at which each fix is undone."""

import re
from dataclasses import dataclass, field
from pathlib import Path

from mutate import Operator, Site, blanked, end_of, functions, site_at


@dataclass(frozen=True)
class Edit:
    function: str
    operator: Operator
    pattern: str
    instead: str

    def sites(self, source: str, text: str, start: int, end: int) -> list[Site]:
        return [site_at(source, self.function, self.operator, match.start(),
                        end_of(text, match.start(), ";") if self.operator is Operator.DROP else match.end(),
                        self.instead)
                for match in re.compile(self.pattern).finditer(text, start, end)]


@dataclass(frozen=True)
class Fix:
    commit: str
    bug: str
    group: str
    edits: list[Edit] = field(default_factory=list)


def read_fixes(path: Path) -> list[Fix]:
    fixes: list[Fix] = []
    group = ""
    for number, line in enumerate(path.read_text("utf-8-sig").splitlines(), 1):
        if heading := re.fullmatch(r"\[(.+)\]\s*", line):
            group = heading[1]
        elif heading := re.fullmatch(r"([0-9a-f]{12}|\d+(?:\.\d+)+)\s+(.+?)\s*", line):
            fixes.append(Fix(heading[1], heading[2], group))
        elif fixes and (edit := re.fullmatch(r"\s+(\w+)\s+(drop|swap)\s+(.+?)(?:\s+=>\s+(.+?))?\s*", line)):
            fixes[-1].edits.append(Edit(edit[1], Operator(edit[2]), edit[3], edit[4] or ""))
        elif line.strip() and not line.lstrip().startswith("#"):
            raise SystemExit(f"{path}:{number}: this is neither a commit nor one of its edits")
    return fixes


class Tree:
    def __init__(self, sources: dict[str, str]) -> None:
        self.sources = sources
        self.texts = {file: blanked(source) for file, source in sources.items()}
        self.bodies = [(file, *body) for file, text in self.texts.items() for body in functions(text)]

    def sites(self, fix: Fix) -> list[tuple[str, Site]]:
        """Each with its file. There are none unless every edit finds its place."""
        found = [[(file, site) for file, name, start, end in self.bodies if name == edit.function
                  for site in edit.sites(self.sources[file], self.texts[file], start, end)]
                 for edit in fix.edits]
        return sum(found, []) if all(found) else []
