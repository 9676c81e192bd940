# SPDX-License-Identifier: GPL-2.0-only
"""Reads survivors.txt, which says why no case catches a mutant."""

import re
from dataclasses import dataclass
from pathlib import Path
from typing import Optional


@dataclass(frozen=True)
class Reason:
    kind: str
    why: str
    function: str
    change: str


def read_reasons(path: Path) -> list[Reason]:
    reasons: list[Reason] = []
    heading = None
    for number, line in enumerate(path.read_text("utf-8-sig").splitlines(), 1):
        if not line.strip() or line.lstrip().startswith("#"):
            continue
        if heading and (place := re.fullmatch(r"\s+(\S+)\s*(.*?)\s*", line)):
            reasons.append(Reason(heading[1], heading[2], place[1], place[2]))
        elif not (heading := re.fullmatch(r"(\w[\w ]*):\s+(.+?)\s*", line)):
            raise SystemExit(f"{path}:{number}: this is neither a reason nor one of its functions")
    return reasons


def reason_for(reasons: list[Reason], function: str, change: str) -> Optional[Reason]:
    return next((it for it in reasons if re.fullmatch(it.function, function) and re.search(it.change, change)), None)
