# SPDX-License-Identifier: GPL-2.0-only
"""Finds for each mutant a case that catches it, in as few runs as it can.

Each mutant first meets the few cases that are likeliest to catch it. Those that
pass are switched on in batches for all the other cases, and a batch that fails
is halved until one mutant is left. So only a mutant alone is ever caught.
"""

import json
import math
import time
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Optional

from guest import Guest, Outcome, Run
from common import Setup
from lab.host import say
from trial_log import TrialLog, Mutant

BATCH = 24
# Seconds of likely cases, and then of a case beyond so many times its sound run.
FIRST_LOOK = 1.2
SLACK, SLOWDOWN = 3, 5
# A run that decides has so many times as long.
PATIENCE = 3


@dataclass(frozen=True)
class Case:
    name: str
    seconds: float
    reached: int  # a bit for each mutant

    def meets(self, mutant: Mutant) -> bool:
        return bool(self.reached >> mutant.number & 1)


class Trials(TrialLog):
    def __init__(self, setup: Setup, mutants: list[Mutant]) -> None:
        super().__init__(setup, setup.output / "trials.json")
        self.mutants = {mutant.number: mutant for mutant in mutants}
        self.cases = {name: Case(name, seconds, int(bits, 16))
                      for name, seconds, bits in json.loads((setup.output / "reach.json").read_bytes())}

    def meeting(self, mutants: list[Mutant]) -> list[Case]:
        return [case for case in self.cases.values() if any(map(case.meets, mutants))]

    def run(self, guest: Guest, cases: list[Case], patience: int = 1) -> Run:
        slowest = max(case.seconds for case in cases)
        return guest.run([case.name for case in cases], patience * math.ceil(SLACK + SLOWDOWN * slowest))

    def likeliest(self, mutant: Mutant) -> Iterator[Case]:
        """By the catches that each has made nearby, for the time that it takes."""
        merit: Counter[str] = Counter()
        with self.lock:
            caught = [trial for trial in self.done.values() if trial.outcome is Outcome.CAUGHT]
        for trial in caught:
            near = self.mutants[trial.number].function == mutant.function
            merit[trial.case] += 100 if near else abs(trial.number - mutant.number) < 30 and 10 or 1
        left = FIRST_LOOK
        for case in sorted(self.meeting([mutant]), key=lambda it: it.seconds / (1 + merit[it.name])):
            if left > 0:
                yield case
            left -= case.seconds

    def try_alone(self, guest: Guest, mutant: Mutant, cases: list[Case]) -> tuple[Optional[Outcome], str]:
        """With the case that went wrong. If that proves nothing, there is no outcome."""
        guest.start_trial([mutant.number])
        run = self.run(guest, cases)
        if run.outcome is Outcome.SKIPPED:
            run = self.run(guest, cases := self.meeting([mutant]))
        name = "".join(run.blamed[:1])
        if run.outcome in (Outcome.SURVIVED, Outcome.SKIPPED):
            return (run.outcome if name else None), name
        # A busy host can fail a case or silence a guest. So it must happen again with more time, though
        # perhaps only after the cases before it, and not with the mutant off.
        alone = [[self.cases[name]]] if name else []
        for suspects in alone + [cases] * bool(run.cleared or not name):
            guest.start_trial([mutant.number])
            again = self.run(guest, suspects, PATIENCE)
            if again.outcome in (Outcome.DIED, Outcome.WARNED):
                self.keep_console(guest, mutant)
            if again.outcome not in (Outcome.SURVIVED, Outcome.SKIPPED) and name in (*again.blamed, ""):
                guest.start_trial([])
                if self.run(guest, suspects, PATIENCE).outcome is Outcome.SURVIVED:
                    return again.outcome, name
        say(f"{mutant}: {name} went wrong, but not for it alone: {run.reason or run.outcome.value}")
        return None, name or "?"

    def look_first(self, guest: Guest, mutant: Mutant) -> None:
        start = time.monotonic()
        cases = list(self.likeliest(mutant))
        outcome, name = self.try_alone(guest, mutant, cases) if cases else (Outcome.UNREACHED, "")
        if not outcome and not name and len(cases) == len(self.meeting([mutant])):
            outcome = Outcome.SURVIVED
        self.save(mutant, outcome, name, time.monotonic() - start)

    def narrow(self, guest: Guest, suspects: list[Mutant], cases: list[Case]) -> Mutant:
        while len(suspects) > 1:
            half = suspects[:len(suspects) // 2]
            guest.start_trial([mutant.number for mutant in half])
            suspects = suspects[len(half):] if self.run(guest, cases).outcome is Outcome.SURVIVED else half
        return suspects[0]

    def try_batch(self, guest: Guest, batch: list[Mutant]) -> None:
        left, start, size = self.meeting(batch), time.monotonic(), len(batch)
        found: dict[Mutant, tuple[Outcome, str]] = {}
        while left := [case for case in left if any(map(case.meets, batch))]:
            guest.start_trial([mutant.number for mutant in batch])
            run = self.run(guest, left)
            # A death between cases has nobody to blame.
            blamed = [self.cases[name] for name in run.blamed or run.cleared[-1:]] or left[:1]
            left = [case for case in left if case.name not in run.cleared]
            if run.outcome is Outcome.SURVIVED:
                break
            suspects = [it for it in batch if any(case.meets(it) for case in blamed)]
            # Mutants can hide each other from the halving, so each of the rest then has its turn.
            for suspect in dict.fromkeys([self.narrow(guest, suspects, blamed), *suspects]):
                outcome, name = self.try_alone(guest, suspect, blamed)
                if outcome:
                    found[suspect] = outcome, name
                    batch = [mutant for mutant in batch if mutant != suspect]
                    break
            else:
                left = [case for case in left if case not in blamed]
        for mutant, (outcome, name) in {**dict.fromkeys(batch, (Outcome.SURVIVED, "")), **found}.items():
            self.save(mutant, outcome, name, (time.monotonic() - start) / size)

    def is_sound(self, guest: Guest) -> bool:
        return self.run(guest, list(self.cases.values())[-1:], PATIENCE).outcome is Outcome.SURVIVED

    def try_all(self, mutants: list[Mutant]) -> None:
        self.in_guests(self.look_first, [mutant for mutant in mutants if mutant.number not in self.done])
        # Neighbours in the source would mask each other, so they go to different batches.
        waiting = sorted((it for it in mutants if not self.done[it.number].outcome), key=lambda it: it.number)
        batches = max(math.ceil(len(waiting) / BATCH), min(len(waiting), self.setup.jobs))
        self.in_guests(self.try_batch, [waiting[first::batches] for first in range(batches)])
