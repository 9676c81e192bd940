# SPDX-License-Identifier: GPL-2.0-only
"""Reads scope.txt, which says what code is measured."""

import re
from dataclasses import dataclass, field
from pathlib import Path


@dataclass(frozen=True)
class Source:
    part: str
    functions: str
    unreachable: list[str] = field(default_factory=list)

    def has(self, function: str) -> bool:
        return (bool(re.fullmatch(self.functions, function))
                and not any(re.fullmatch(names, function) for names in self.unreachable))


def read_scope(path: Path) -> dict[str, Source]:
    sources: dict[str, Source] = {}
    part = ""
    for number, line in enumerate(path.read_text("utf-8-sig").splitlines(), 1):
        if not line.strip() or line.lstrip().startswith("#"):
            continue
        if heading := re.fullmatch(r"\[(.+)\]\s*", line):
            part = heading[1]
        elif part and (file := re.fullmatch(r"(\S+\.[ch])(?:\s+(\S+))?\s*", line)):
            sources[file[1]] = Source(part, file[2] or ".*")
        elif sources and (names := re.fullmatch(r"\s+(\S+)\s+\S.*", line)):
            sources[next(reversed(sources))].unreachable.append(names[1])
        else:
            raise SystemExit(f"{path}:{number}: this is no part, no file, and no functions with a reason")
    return sources
