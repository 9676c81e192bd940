# SPDX-License-Identifier: GPL-2.0-only
"""Reads the runner's --json output, and prints Markdown tables."""

import argparse
import json
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path

# What fails on the machine where this project is tested, and on no public kernel.
HOST_FAILURES = Path(__file__).resolve().parents[1] / "private-failures.txt"


@dataclass(frozen=True)
class Case:
    number: tuple[int, ...]
    name: str
    status: str
    attempts: int
    reason: str
    known_failure: bool
    need: str
    known_bug: str = ""


@dataclass(frozen=True)
class Run:
    kernel: str
    cases: list[Case]

    def count(self, status: str) -> int:
        return sum(case.status == status for case in self.cases)

    def retries(self) -> int:
        return sum(max(case.attempts - 1, 0) for case in self.cases)


def read_run(path: Path) -> Run:
    kernel = "unknown"
    cases = []
    for number, line in enumerate(path.read_bytes().splitlines(), 1):
        try:
            entry = json.loads(line)
        except ValueError as error:
            raise SystemExit(f"{path}:{number}: {error}") from error
        if "status" in entry:
            cases.append(
                Case(
                    number=tuple(int(n) for n in entry.get("number", "0").split(".")),
                    name=entry["name"],
                    status=entry["status"],
                    attempts=entry["attempts"],
                    reason=entry.get("reason") or "",
                    known_failure=entry.get("known_failure", False),
                    need=entry.get("need") or "",
                    known_bug=entry.get("known_bug", {}).get("summary", ""),
                )
            )
        elif "machine" in entry:
            kernel = entry["machine"]["kernel"]
    return Run(kernel, sorted(cases, key=lambda case: case.number))


def table(header: Sequence[str], rows: Iterable[Sequence[object]]) -> str:
    def line(cells: Sequence[object]) -> str:
        texts = (" ".join(str(cell).split()).replace("|", "\\|") for cell in cells)
        return "| " + " | ".join(texts) + " |"

    return "\n".join([line(header), "|" + "---|" * len(header), *map(line, rows)])


def count(text: str) -> int:
    """An argparse type: a whole number that is not negative."""
    if not text.isdecimal():
        raise argparse.ArgumentTypeError(f"'{text}' is not a count")
    return int(text)
