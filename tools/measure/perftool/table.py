# SPDX-License-Identifier: GPL-2.0-only
"""Judges which of upstream's scripts the cases replace."""

import re
import textwrap
from dataclasses import dataclass
from fnmatch import fnmatch
from pathlib import Path

from lab.host import Error
from measured import HERE, Counts, Line, rows_of
from runs import KNOWN, PASSED, Result, Results

CHECK = re.compile(r"^(?:function +)?test_(\w+) *(?:\(\)|\{)", re.MULTILINE)
REPLACED, RESIDUE, UNMEASURED, STAYS = "Replaced", "Lines left", "Not measured", "Stays"
HEAD = f"""\
# Upstream's scripts

| Verdict | Meaning | Scripts |
|---|---|---|
| {REPLACED} | Each check has a case that ran perf, and each line that no case runs is explained | %d |
| {RESIDUE} | Each check has such a case, but some lines are neither run nor explained | %d |
| {UNMEASURED} | Each check has such a case, but the script skipped or failed, so it may have more lines | %d |
| {STAYS} | A check has no such case | %d |

Of perf's %s lines, the scripts run %s and the cases %s. Only the scripts run %s, and only the cases %s.

| Script | Its result | Lines it runs | No case runs | Unexplained | Verdict | Checks with no case |
|---|---|---|---|---|---|---|
"""


@dataclass(frozen=True)
class Row:
    script: str
    description: str
    cases: list[str]
    result: Result
    ran: set[Line]
    residue: set[Line]
    unexplained: set[Line]
    checks: int
    lacking: list[str]

    @property
    def verdict(self) -> str:
        if self.lacking:
            return STAYS
        return UNMEASURED if self.result.status != PASSED else RESIDUE if self.unexplained else REPLACED

    def __str__(self) -> str:
        lacking = "All" if len(self.lacking) == self.checks else ", ".join(self.lacking)
        return (f"| `{self.script}` | {self.result.status} | {len(self.ran):,} | {len(self.residue):,} | "
                f"{len(self.unexplained):,} | {self.verdict} | {lacking} |\n")


def description_of(script: Path) -> str:
    """As perf test shows it."""
    comments = re.findall(r"^\s*#(?!!|.*SPDX-License) *(\S.*)", script.read_text("utf-8"), re.MULTILINE)
    return str(comments[0]).partition(" (exclusive)")[0].strip()


def judge(script: Path, result: Result, ran: set[Line], counts: Counts, results: Results) -> Row:
    rows = rows_of(HERE / "scripts.txt")
    checks = CHECK.findall(script.read_text("utf-8")) or ["all"]
    claims = {check: [f"tool_{case}" for case in cases.split(",")] for name, *words in rows if name == script.name
              for named, _, cases in (word.partition("=") for word in words) for check in named.split(",")}
    if unknown := {*claims, *sum(claims.values(), [])} - {*checks, *results}:
        raise Error(f"scripts.txt: {script.name} names what is neither its check nor a case: {sorted(unknown)}")
    lacking = [check for check in checks if check not in claims
               or any(results[case].status not in (PASSED, KNOWN) for case in claims[check])]
    places = [place for row in rows if row[0] == "except" and any(fnmatch(script.name, it) for it in row[1].split(","))
              for place in row[2].split(",")]
    ran = ran & counts.functions.keys()
    unexplained = {line for line in ran - counts.ran if not any(
        fnmatch(f"{line[0]}:{it}", place) for it in (counts.functions[line], line[1]) for place in places)}
    return Row(script.name, description_of(script), list(dict.fromkeys(sum(claims.values(), []))), result,
               ran, ran - counts.ran, unexplained, len(checks), lacking)


def page(rows: list[Row], counts: Counts) -> str:
    if unknown := {row[0] for row in rows_of(HERE / "scripts.txt")} - {"except", *(row.script for row in rows)}:
        raise Error(f"scripts.txt: there is no script {sorted(unknown)}")
    theirs = {line for row in rows for line in row.ran}
    verdicts = [sum(row.verdict == it for row in rows) for it in (REPLACED, RESIDUE, UNMEASURED, STAYS)]
    sizes = (f"{len(it):,}" for it in (counts.functions, theirs, counts.ran, theirs - counts.ran, counts.ran - theirs))
    return HEAD % (*verdicts, *sizes) + "".join(map(str, rows))


def replaced_list(rows: list[Row]) -> str:
    """What the runner selects by, and what "make patches" deletes."""
    return ("# SPDX-License-Identifier: GPL-2.0-only\n"
            "# The scripts of perf 7.3 that cases replace, by a comparison of their coverage.\n\n") + "".join(
        f"{row.script}: {row.description}\n"
        + textwrap.fill(" ".join(row.cases), 92, initial_indent="\t", subsequent_indent="\t") + "\n"
        for row in rows if row.verdict == REPLACED)
