# SPDX-License-Identifier: GPL-2.0-only
"""Changes to a kernel tree, written with none of its code. Documentation/bugs.md has the syntax."""

import re
from collections.abc import Collection
from dataclasses import dataclass, field
from pathlib import Path

from .host import Error

EDIT = re.compile(r"(\w+|-) +(before|after|lines|text) +(?:(\d+) +)?/(.+)/")

Sources = dict[str, str]


def read_text(path: Path) -> str:
    return re.sub(r"[ \t]+$", "", path.read_text("utf-8-sig"), flags=re.MULTILINE)


def put(top: Path, sources: Sources, programs: Collection[str] = ()) -> None:
    """Leaves a file that has its text alone, so that it is not compiled again. An empty text deletes it."""
    for name, text in sources.items():
        path = top / name
        if not text:
            path.unlink()
        elif not path.exists() or path.read_text("utf-8") != text:
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_text(text, "utf-8")
            if name in programs:
                path.chmod(0o755)


@dataclass
class Edit:
    where: str
    file: str
    function: str
    verb: str
    times: int
    pattern: re.Pattern[str]
    lines: list[str] = field(default_factory=list)

    def scopes(self, source: str) -> list[tuple[int, int]]:
        """Each definition, from the line of its name to its closing brace."""
        if self.function == "-":
            return [(0, len(source))]
        heading = rf"^(?:(?:\w[^\n;(]*[ *])?{self.function}\(|SYSCALL_DEFINE\d\({self.function}\b)[^;{{]*"
        return [it.span() for it in re.finditer(heading + r"^\{$(?s:.*?)^\}", source, re.MULTILINE)]

    def apply(self, sources: Sources) -> None:
        source = sources[self.file]
        scopes = self.scopes(source)
        if not scopes:
            raise Error(f"{self.where}: {self.file} has no function {self.function}()")
        places = [match.span() for scope in scopes for match in self.pattern.finditer(source, *scope)]
        if len(places) != self.times:
            raise Error(f"{self.where}: /{self.pattern.pattern}/ matches {len(places)} times in "
                        f"{self.file}, not {self.times}")
        for start, end in reversed(places):
            new = "\n".join(self.lines)
            if self.verb != "text":
                first, last = source.rfind("\n", 0, start) + 1, source.find("\n", end - 1) + 1 or len(source)
                start, end = {"before": (first, first), "after": (last, last), "lines": (first, last)}[self.verb]
                new += "\n" if self.lines else ""
            source = source[:start] + new + source[end:]
        sources[self.file] = source


class Change:
    """A commit message, a line '---', and then settings and edits. Its text starts after line `offset` of path."""

    def __init__(self, path: Path, text: str, settings: str, offset: int = 0) -> None:
        self.settings: dict[str, list[str]] = {name: [] for name in ["file", *settings.split()]}
        self.edits: list[Edit] = []
        self.text, _, rest = text.partition("\n---\n")
        for number, line in enumerate(rest.splitlines(), offset + self.text.count("\n") + 3):
            self.take(f"{path}:{number}", line)

    def words(self, setting: str) -> list[str]:
        return " ".join(self.settings[setting]).split()

    def take(self, where: str, line: str) -> None:
        name, _, value = line.partition(": ")
        if name in self.settings:
            self.settings[name].append(value.strip())
        elif (edit := EDIT.fullmatch(line)) and self.settings["file"]:
            try:
                pattern = re.compile(edit[4], re.MULTILINE)
            except re.error as error:
                raise Error(f"{where}: {error}") from None
            self.edits.append(Edit(where, self.settings["file"][-1], edit[1], edit[2], int(edit[3] or 1), pattern))
        elif line.startswith("+") and self.edits:
            self.edits[-1].lines.append(line[1:])
        elif line and not line.startswith("#"):
            raise Error(f"{where}: this is no setting, no edit of a file, and no line of an edit")
