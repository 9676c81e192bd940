# SPDX-License-Identifier: GPL-2.0-only
"""Tries the catalogue on mutants of the code that perf events reach."""

import argparse
import json
import random
import struct
import subprocess
from collections import Counter
from dataclasses import asdict
from fnmatch import fnmatchcase

from fixes import Tree, read_fixes
from guest import REACHED, Outcome
from common import CORE, HERE, SCOPE, Setup, is_current, new_parser, setup_of, share
from lab.host import say, start
from trial_log import TrialLog, Mutant, Trial
from mutate import LeftOut, Site, find_sites, find_wrong_values, switched
from reasons import read_reasons, reason_for
from searches import Searches
from trials import Trials

FIXES = read_fixes(HERE / "fixes.txt")
REASONS = read_reasons(HERE / "survivors.txt")
RECIPE = ["switch.inc", "scope.txt", "left-out.txt", "fixes.txt", "fixes.py", "mutate.py"]
MISSED = (Outcome.SKIPPED, Outcome.SURVIVED, Outcome.UNREACHED)


def compiled_numbers(setup: Setup) -> set[int]:
    numbers: set[int] = set()
    for name in (name for name in SCOPE if name.endswith(".c")):
        section = setup.output / "section"
        section.write_bytes(b"")
        subprocess.run(["objcopy", f"--dump-section=.discard.mutants={section}",
                        (setup.objects / name).with_suffix(".o"), setup.output / "copy.o"],
                       stderr=subprocess.DEVNULL, check=False)
        numbers |= {number for number, in struct.iter_unpack("<I", section.read_bytes())}
    return numbers


def build(setup: Setup) -> None:
    left_out = LeftOut.read(HERE / "left-out.txt")
    tree = Tree(setup.sources())
    changes = [(f"{site.operator.value} {site.code}", "", SCOPE[name].part, [(name, site)])
               for name, source in tree.sources.items()
               for site in sorted(find_sites(source, left_out) + find_wrong_values(source, left_out),
                                  key=lambda it: it.start) if SCOPE[name].has(site.function)]
    changes += [(fix.bug, fix.commit, fix.group, sites) for fix in FIXES if (sites := tree.sites(fix))]
    mutants = []
    switches: dict[str, list[tuple[int, Site]]] = {name: [] for name in SCOPE}
    for number, (change, commit, group, sites) in enumerate(changes):
        mutants.append(Mutant(number, sites[0][0], sites[0][1].line, sites[0][1].function, change, commit, group))
        for name, site in sites:
            switches[name].append((number, site))
    sources = {name: f'#include "{HERE / "switch.inc"}"\n#line 1\n{switched(source, switches[name])}'
               for name, source in tree.sources.items()}
    sources[CORE] = "#define DEFINES_MUTANTS\n" + sources[CORE]
    setup.build(sources)
    compiled = compiled_numbers(setup)
    (setup.output / "mutants.json").write_text(
        json.dumps([asdict(mutant) for mutant in mutants if mutant.number in compiled]), "utf-8")


def map_reach(setup: Setup) -> None:
    """Notes which mutants each case meets, of the cases that pass on the sound kernel."""
    passed = setup.run_each_case(setup.output / "sound", ":", f"echo >{REACHED}", f'cat {REACHED} >"$name"')
    (setup.output / "trials.json").write_bytes(b"")
    (setup.output / "reach.json").write_text(
        json.dumps([[name, it.seconds, it.saved.read_text("ascii").replace(",", "")]
                    for name, it in passed.items()]), "utf-8")


def explain(mutant: Mutant, trial: Trial) -> str:
    """Prints a fix, or a mutant that was missed. Returns the kind of reason for a miss."""
    missed = trial.outcome in MISSED
    reason = reason_for(REASONS, mutant.function, mutant.change) if missed and not mutant.commit else None
    if trial.outcome and (missed or mutant.commit):
        detail = f"({reason.kind}) {reason.why}" if reason else "(UNEXPLAINED)" if missed else trial.case
        print(f"{mutant}: {trial.outcome.value} {detail}")
    return reason.kind if reason else "unexplained" if missed else ""


def grouped(mutants: list[Mutant]) -> dict[str, list[Mutant]]:
    return {group: [it for it in mutants if it.group == group] for group in dict.fromkeys(it.group for it in mutants)}


def report(mutants: list[Mutant], trials: dict[int, Trial]) -> None:
    kinds = Counter(explain(it, trials[it.number]) for it in sorted(mutants, key=lambda it: it.number))
    print(f"\n| Group | Detected | {' | '.join(it.value for it in Outcome)} |\n|---|---|{'---|' * len(Outcome)}")
    for group, members in grouped(mutants).items():
        outcomes = [trials[mutant.number].outcome for mutant in members]
        print(f"| {group} | {share([it not in MISSED for it in outcomes])} | "
              f"{' | '.join(str(outcomes.count(it)) for it in Outcome)} |")
    print("\n| Reason for a miss | Mutants |\n|---|---|")
    for kind, count in kinds.most_common():
        if kind:
            print(f"| {kind} | {count} |")
    seconds = sum(trials[mutant.number].seconds for mutant in mutants)
    print(f"\n{len(mutants)} mutants, at {seconds / len(mutants):.1f} s each.")


def fnmatch_any(name: str, patterns: str) -> bool:
    return any(fnmatchcase(name, pattern) for pattern in patterns.split(","))


def choose(mutants: list[Mutant], args: argparse.Namespace) -> list[Mutant]:
    mutants = [mutant for mutant in mutants if bool(mutant.commit) == args.fixes]
    if args.fixes:
        say(f"{len(mutants)} of {len(FIXES)} fixes can be undone in this kernel")
    else:
        say(f"{'the explorer reaches' if args.explore else 'this kernel has'} {len(mutants)} mutants")
    if args.function:
        mutants = [mutant for mutant in mutants if fnmatch_any(mutant.function, args.function)]
    elif not args.fixes:
        mutants = [mutant for part in grouped(mutants).values()
                   for mutant in random.Random(args.seed).sample(part, min(args.sample, len(part)))]
    if not mutants:
        raise SystemExit(f"there is no such mutant; see {HERE / 'left-out.txt'}")
    return mutants


def main() -> int:
    parser = new_parser(__doc__)
    parser.add_argument("--sample", type=int, required=True)
    parser.add_argument("--seed", type=int, required=True)
    parser.add_argument("--fixes", action="store_true")
    parser.add_argument("--explore", type=int, default=0)
    args = parser.parse_args()
    if args.sample < 1:
        parser.error("the sample must hold a mutant")
    setup = setup_of(args)
    listing = setup.output / "mutants.json"
    if not is_current(listing, setup, *(HERE / name for name in RECIPE)):
        build(setup)
    every = [Mutant(**fields) for fields in json.loads(listing.read_bytes())]
    trials: TrialLog
    if args.explore > 0:
        trials = searches = Searches(setup, args.explore, args.seed)
        mutants = choose([it for it in every if it.commit or searches.meets(it)], args)
    else:
        mutants = choose(every, args)
        if not is_current(setup.output / "reach.json", setup, listing, setup.runner):
            map_reach(setup)
        trials = Trials(setup, every)
    say("if this is stopped, the same command resumes")
    trials.try_all(mutants)
    report(mutants, trials.done)
    return 0


if __name__ == "__main__":
    start(main)
