# SPDX-License-Identifier: GPL-2.0-only
"""Gives the explorer alone some seconds for each mutant."""

import shutil
import time

from guest import REACHED, Guest, Outcome
from common import Setup, is_current
from lab.host import say
from trial_log import TrialLog, Mutant

# The search that maps what the explorer reaches is this many times as long.
SURVEY = 5


class Searches(TrialLog):
    def __init__(self, setup: Setup, seconds: int, seed: int) -> None:
        self.seconds, self.seed = seconds, seed
        home = setup.output / f"explore-{seconds}-{seed}"
        if not is_current(home / "reached", setup, setup.output / "mutants.json", setup.runner):
            say("exploring the sound kernel")
            shutil.rmtree(home, ignore_errors=True)
            if setup.boot(home, f"echo >{REACHED}; runner --explore {SURVEY * seconds} --seed {seed} --known"
                          f" --json /dev/json && cat {REACHED} >reached", [], SURVEY * seconds):
                raise SystemExit(f"the explorer fails on the sound kernel; see {home}")
            (home / "trials.json").write_bytes(b"")
        self.reached = int((home / "reached").read_text("ascii").replace(",", ""), 16)
        super().__init__(setup, home / "trials.json")

    def meets(self, mutant: Mutant) -> bool:
        return bool(self.reached >> mutant.number & 1)

    def is_sound(self, guest: Guest) -> bool:
        return guest.explore(1, self.seed).outcome is Outcome.SURVIVED

    def try_alone(self, guest: Guest, mutant: Mutant) -> None:
        start = time.monotonic()
        guest.start_trial([mutant.number])
        run = guest.explore(self.seconds, self.seed)
        if run.outcome in (Outcome.DIED, Outcome.WARNED):
            self.keep_console(guest, mutant)
        self.save(mutant, run.outcome, run.reason, time.monotonic() - start)

    def try_all(self, mutants: list[Mutant]) -> None:
        self.in_guests(self.try_alone, [mutant for mutant in mutants if mutant.number not in self.done])
