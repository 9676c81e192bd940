# SPDX-License-Identifier: GPL-2.0-only
"""Switches on each past bug or mutant of perf in turn, and finds a case that catches it."""

import random
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from fixes import Tree, read_fixes
from lab.host import say
from measured import HERE, Bug, sources_in
from mutate import LeftOut, find_sites
from runs import FAILED, PASSED, Bench

SAMPLE, SEED = 30, 1
# Mutants run as root on the host, so they are only of code that computes and prints.
MUTATED = ("builtin-report builtin-diff util/hist util/sort util/callchain util/maps util/thread util/time-utils "
           "util/ordered-events util/stat-display util/evsel_fprintf ui/hist ui/stdio/hist").split()
# No output shows a leak, a lock or a message for debugging.
UNSEEN = LeftOut([], [r"free|put\b|__delete|__exit|pr_debug|assert|BUG_ON|mutex_|(up|down)_(read|write)"])


def bugs_in(tree: Path) -> tuple[list[Bug], list[Bug]]:
    """The past fixes, and the sample of mutants."""
    sources = sources_in(tree)
    index = Tree(sources)
    sites = [(file, site) for file in map("perf/{}.c".format, MUTATED) for site in find_sites(sources[file], UNSEEN)]
    return ([Bug(fix.bug, index.sites(fix)) for fix in read_fixes(HERE / "fixes.txt")],
            [Bug(f"{file}:{site.line}: {site.operator.value} {site.code}", [(file, site)])
             for file, site in random.Random(SEED).sample(sites, SAMPLE)])


def reach_of(bench: Bench, case: str) -> set[int]:
    """The switches that a case comes to, if it passes with none on."""
    with bench.build.instance() as perf:
        result = bench.on_host(perf, case)[case]
        if result.status == FAILED:
            say(f"{case} is left out, as it fails with no bug: {result.reason}")
        return {int(line.split()[0]) for line in perf.with_suffix(".reached").read_bytes().splitlines()
                if result.status == PASSED}


def fails(bench: Bench, bug: int, cases: list[str]) -> dict[str, str]:
    with bench.build.instance(bug) as perf:
        return {case: it.reason for case, it in bench.on_host(perf, "--fail-fast", "-t", "30", *cases).items()
                if it.status == FAILED}


def catcher(bench: Bench, bug: int, cases: list[str]) -> str:
    """A case that fails twice with the bug, and passes without it in between."""
    while cases and (failed := fails(bench, bug, cases)):
        for case, reason in failed.items():
            if not fails(bench, -1, [case]) and (again := fails(bench, bug, [case])):
                # Load can fail a case twice too. Only the reasons tell.
                say("\n".join(dict.fromkeys([reason, *again.values()])))
                return case
        cases = [case for case in cases if case not in failed]
    return ""


def score(bench: Bench, bugs: list[Bug], chosen: list[int]) -> None:
    say("running each case alone")
    alone = [row["name"] for row in bench.listed() if row["tool"] == "perf" and row["exclusive"]]
    others = [case for case in bench.cases() if case not in alone]
    with ThreadPoolExecutor(3) as pool:
        reach = dict(zip(others, pool.map(lambda case: reach_of(bench, case), others)))
    reach |= {case: reach_of(bench, case) for case in alone}
    caught = 0
    for bug in chosen:
        cases = [case for case in reach if bug in reach[case]]
        case = catcher(bench, bug, cases)
        caught += bool(case)
        print(f"{bug:3} {case or ('SURVIVED' if cases else 'NOT REACHED'):32} {bugs[bug].name}", flush=True)
    print(f"{caught} of {len(chosen)} caught")
