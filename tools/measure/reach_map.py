# SPDX-License-Identifier: GPL-2.0-only
"""Writes the maps of fixtures/reach: which cases run each function of the kernel, and of perf."""

import argparse
import json
import re
import textwrap
from pathlib import Path

from lab.host import TOP, output, start
from measured import Build
from runs import SKIPPED, Bench

# The cases, by file and function.
Reach = dict[str, dict[str, set[str]]]

HEAD = """\
# SPDX-License-Identifier: GPL-2.0-only
# Written by "make reach-map". Below each file, a line has functions that the
# same cases run. Its hex digits have a bit for each case, lowest bit first.
"""


def write(name: str, reach: Reach, measured: set[str]) -> None:
    cases = sorted(measured)
    lines = [f"cases {line}" for line in textwrap.wrap(" ".join(cases), 114)]
    for file, functions in sorted(reach.items()):
        rows: dict[str, list[str]] = {}
        for function, names in sorted(functions.items()):
            if bits := sum(1 << place for place, case in enumerate(cases) if case in names):
                # As a diff names a system call or a BPF helper.
                rows.setdefault(f"{bits:x}"[::-1], []).append(re.sub("^(__do_sys_|____)", "", function))
        lines += [f"file {file}"][:len(rows)] + [" ".join([digits, *names]) for digits, names in rows.items()]
    (TOP / "fixtures/reach" / name).write_text(HEAD + "".join(f"{line}\n" for line in lines), "utf-8")


def map_kernel(coverage: Path) -> None:
    rows = [json.loads(line) for path in coverage.glob("cases/*/results.json")
            for line in path.read_bytes().splitlines()]
    reach = json.loads((coverage / "reach.json").read_bytes())
    write("kernel.txt", {file: {name: set(cases) for name, cases in functions.items()}
                         for file, functions in reach.items()},
          {row["name"] for row in rows if row.get("status", SKIPPED) != SKIPPED})


def map_perf(bench: Bench) -> None:
    """A function has run if any of its counters is not zero. Static functions of one name count as one."""
    symbols = [line.split() for line in output("nm", "-S", bench.build.perf).splitlines()]
    base = next(int(row[0], 16) for row in symbols if row[-1] == "before_counters")
    counters = [(row[-1].removeprefix("__gcov0."), int(row[0], 16) - base, int(row[1], 16))
                for row in symbols if row[-1].startswith("__gcov0.")]
    runners: dict[str, set[str]] = {}
    for case in bench.cases():
        with bench.build.instance() as perf:
            if bench.on_host(perf, case)[case].status != SKIPPED:
                counts = perf.with_suffix(".counters").read_bytes()
                for function in (name for name, at, size in counters if any(counts[at:at + size])):
                    runners.setdefault(function, set()).add(case)
    with bench.build.instance() as perf:
        output(perf, "version")
        places = {(file, function) for (file, _), function in bench.build.counts(perf).functions.items()}
    reach: Reach = {}
    for file, function in places:
        reach.setdefault(f"tools/perf/{file}", {})[function] = runners.get(function, set())
    write("perf.txt", reach, set().union(*runners.values()))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    for name in ("coverage", "perf", "runner"):
        parser.add_argument(f"--{name}", type=lambda it: Path(it).resolve())
    args = parser.parse_args()
    if args.coverage:
        map_kernel(args.coverage)
    if args.perf:
        map_perf(Bench(Build(args.perf), args.runner))


if __name__ == "__main__":
    start(main)
