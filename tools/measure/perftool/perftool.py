# SPDX-License-Identifier: GPL-2.0-only
"""Measures how much of the perf tool the cases check."""

import argparse
import os
from collections import Counter
from collections.abc import Iterable
from fnmatch import fnmatch
from itertools import groupby
from pathlib import Path

import options
import table
from bugs import bugs_in, score
from lab.host import BUILD, TOP, Error, start
from measured import Build, Counts, Line
from runs import FAILED, SKIPPED, Bench

OUTPUT = BUILD / "docs/perf"


def by_function(counts: Counts, lines: Iterable[Line]) -> str:
    """A row for each function, with ranges that pass over the lines without code."""
    wanted, rows = set(lines), []
    files = {file for file, _ in wanted}
    for (file, function), group in groupby(sorted(it for it in counts.functions if it[0] in files),
                                           lambda it: (it[0], counts.functions[it])):
        whole = list(group)
        runs = [[line for _, line in run] for is_in, run in groupby(whole, wanted.__contains__) if is_in]
        if runs:
            ranges = " ".join(f"{run[0]}-{run[-1]}" if run[1:] else str(run[0]) for run in runs)
            rows.append(f"{file}:{function} ({sum(map(len, runs))} of {len(whole)}) {ranges}\n")
    return "".join(rows)


def show_missed(bench: Bench, patterns: list[str], selectors: list[str]) -> int:
    with bench.build.instance() as perf:
        results = bench.on_host(perf, *selectors or bench.cases())
        counts = bench.build.counts(perf)
    lines = {line for line in counts.functions if any(fnmatch(line[0], it) for it in patterns or ["*"])}
    lines.update(*(bench.script(name)[1] & counts.functions.keys() for name in bench.scripts()
                   if f"{name}.sh" in patterns))
    if not lines:
        raise Error(f"no script or file of perf matches {' '.join(patterns)}; name a file from tools/perf")
    print(f"{by_function(counts, lines - counts.ran if patterns else [])}"
          f"{len(lines & counts.ran)} of {len(lines)} lines ran. Cases:",
          ", ".join(f"{count} {status}" for status, count in Counter(it.status for it in results.values()).items()))
    return 0


def compare(bench: Bench) -> int:
    scripts = [(path, *bench.script(name)) for name, path in bench.scripts().items()]
    with bench.build.instance() as perf:
        results = bench.on_host(perf, *bench.cases())
        if skipped := [case for case, it in results.items() if it.status == SKIPPED]:
            results |= bench.in_guest(perf, *skipped)
        counts = bench.build.counts(perf)
        log = perf.with_suffix(".options").read_text("utf-8", "replace")
        totals, unused = options.report(options.offered(perf), log)
    rows = [table.judge(*script, counts, results) for script in scripts]
    OUTPUT.mkdir(parents=True, exist_ok=True)
    (OUTPUT / "scripts.md").write_text(text := table.page(rows, counts), "utf-8")
    (TOP / "src/run/plan/replaced.txt").write_text(table.replaced_list(rows), "utf-8")
    (OUTPUT / "options.txt").write_text("\n".join([totals, *unused, ""]), "utf-8")
    (OUTPUT / "residue.txt").write_text(
        f"== All scripts\n{by_function(counts, (line for row in rows for line in row.unexplained))}"
        + "".join(f"\n== {row.script}\n{by_function(counts, row.unexplained)}" for row in rows), "utf-8")
    print(*text.split("\n\n")[1:3], totals, f"See scripts.md, residue.txt and options.txt in {OUTPUT}", sep="\n")
    failed = [f"{case} failed: {it.reason}" for case, it in results.items() if it.status == FAILED]
    print(*failed, sep="\n")
    return int(bool(failed))


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    for name in ("tree", "home", "runner"):
        parser.add_argument(f"--{name}", type=lambda it: Path(it).resolve(), required=True)
    parser.add_argument("--file", action="append", default=[])
    parser.add_argument("action", choices=["build", "coverage", "upstream", "fixes", "mutants"])
    parser.add_argument("words", nargs="*", help="selectors of cases, or numbers of bugs")
    args = parser.parse_args()
    bench = Bench(Build(args.home), args.runner)
    if args.action != "build" and os.geteuid():
        raise Error("this must run as root, or the cases and scripts skip their work")
    if args.action == "coverage":
        return show_missed(bench, args.file, args.words)
    if args.action == "upstream":
        return compare(bench)
    fixes, mutants = bugs_in(args.tree)
    numbers = range(len(fixes)) if args.action == "fixes" else range(len(fixes), len(fixes + mutants))
    if args.action == "build":
        bench.build.make(args.tree, fixes + mutants)
    elif wrong := set(args.words) - set(map(str, numbers)):
        raise Error(f"the {args.action} are numbered {numbers[0]} to {numbers[-1]}, not {min(wrong)}")
    else:
        score(bench, fixes + mutants, [*map(int, args.words or numbers)])
    return 0


if __name__ == "__main__":
    start(main)
