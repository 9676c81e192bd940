# SPDX-License-Identifier: GPL-2.0-only
"""Finds the commands and options of perf that no case uses."""

import subprocess
from pathlib import Path

from lab.host import TOP, Error
from measured import HERE, rows_of

# Those that --list-cmds leaves out.
UNLISTED = {"c2c": "record report", "daemon": "start signal stop ping", "ftrace": "trace latency profile"}
# Shell scripts, and a command whose list is of the others.
LISTLESS = ("archive", "iostat", "help")

# The words of a command, and an option of it or else "".
Use = tuple[tuple[str, ...], str]


def offered(perf: Path) -> set[Use]:
    def listed(what: str, *words: str) -> set[str]:
        done = subprocess.run([TOP / "tools/measure/isolate", perf, *words, f"--list-{what}"], cwd=perf.parent,
                              env={"PATH": "/usr/bin:/bin", "HOME": str(perf.parent)}, timeout=60,
                              stdin=subprocess.DEVNULL, capture_output=True, text=True)
        return {word for word in done.stdout.split() if what == "cmds" or word.startswith("--")}

    commands = listed("cmds")
    own = {name: set() if name in LISTLESS[:2] else listed("opts", name) for name in commands}
    uses: set[Use] = {((), option) for option in listed("opts")}
    for name, options in own.items():
        uses |= {((name,), option) for option in ("", *options)}
        for sub in set() if name in LISTLESS else listed("cmds", name) | set(UNLISTED.get(name, "").split()):
            # "sched record" and its like hand their options to the command of that name.
            more = listed("opts", name, sub)
            uses |= {((name, sub), option) for option in ("", *(set() if more == own.get(sub) else more - options))}
    return uses


def used(log: str, uses: set[Use]) -> set[Use]:
    """Each line of the log is an option that perf parsed, or "-", and then perf's arguments."""
    found: set[Use] = set()
    for name, *words in map(str.split, set(log.splitlines())):
        option = "" if name == "-" else f"--{name}"
        at = next((at for at, word in enumerate(words) if ((word,), "") in uses), len(words))
        found |= {((), word.partition("=")[0]) for word in words[:at]}
        command, rest = tuple(words[at:at + 1]), words[at + 1:]
        sub = next((word for word in rest if ((*command, word), "") in uses), "")
        if not (sub == "record" and option and (("record",), option) in uses
                and not any(word.startswith(option) for word in rest[:rest.index(sub)])):
            found |= {(command, option), ((*command, sub), option)}
    return found & uses


def report(uses: set[Use], log: str) -> tuple[str, list[str]]:
    """The totals, and a row for each command with something that is neither used nor explained."""
    ran = used(log, uses)
    reasons = {(tuple(row[0].removeprefix("perf").replace("/", " ").split()), option.removeprefix("all"))
               for row in rows_of(HERE / "options.txt") for option in row[1].split(",")}
    explained = {use for use in uses - ran if use in reasons or (use[0], "") in reasons}
    if stale := reasons - uses:
        raise Error(f"options.txt names what perf does not offer: {sorted(stale)}")
    totals = [f"{len(kind & ran)} of {len(kind)} {name} are used, and {len(kind & explained)} cannot be"
              for name, kind in (("commands", {use for use in uses if not use[1]}),
                                 ("options", {use for use in uses if use[1]}))]
    left = sorted(uses - ran - explained)
    return "; ".join(totals), [
        " ".join(["perf", *command]) + ": " + " ".join(option or "(never run)" for it, option in left if it == command)
        for command in dict(left)]
