# SPDX-License-Identifier: GPL-2.0-only
"""The runner's JSON, as far as a guest got with it."""

import json
import re
from contextlib import suppress
from typing import Any

Record = dict[str, Any]


def parse(data: bytes) -> list[Record]:
    """The whole objects. A dying guest may leave half a line."""
    text, records, end = data.decode("utf-8-sig", "replace"), [], 0
    for start in re.finditer(r"^[ \t]*(?=\{)", text, re.MULTILINE):
        if start.end() >= end:
            with suppress(ValueError):
                record, end = json.JSONDecoder().raw_decode(text, start.end())
                records.append(record)
    return records


def encode(records: list[Record]) -> bytes:
    return "".join(json.dumps(it, separators=(",", ":")) + "\n" for it in records).encode()


def progress(records: list[Record]) -> int:
    return sum(1 for it in records if it.keys() & {"format", "started", "status"})


def unfinished(records: list[Record]) -> list[Record]:
    """The last start of each case that has no result."""
    running = {}
    for record in records:
        if "started" in record:
            running[record["started"], record.get("repeat")] = record
        elif "status" in record:
            running.pop((record.get("name"), record.get("repeat")), None)
    return list(running.values())


def with_death(records: list[Record], reason: str) -> list[Record]:
    """A run that was cut off, where the running cases failed, or else the guest itself."""
    failure = {"status": "Failed", "attempts": 1, "reason": reason, "kind": "cut_off",
               "signature": "cut_off: " + re.sub(r"\d+", "N", reason)}
    failures = [{"name": start["started"]} | failure
                | {key: start[key] for key in start if key not in ("started", "suspect")}
                for start in unfinished(records) or [{"started": "guest"}]]
    records = records or [{"format": 1, "machine": {}}]
    return (records[:-1] if "totals" in records[-1] else records) + failures


def last_run(records: list[Record]) -> list[Record]:
    """Under --shell, a guest may run the runner several times."""
    return records[max((at for at, it in enumerate(records) if "format" in it), default=0):]
