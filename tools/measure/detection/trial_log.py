# SPDX-License-Identifier: GPL-2.0-only
"""Trials of mutants in guests. Each is saved as it ends, and none is made twice."""

import json
import threading
from abc import ABC, abstractmethod
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack
from dataclasses import asdict, dataclass
from pathlib import Path
from queue import SimpleQueue
from typing import Optional, TypeVar

from guest import Guest, Outcome, booted
from common import Setup
from lab.host import say

Work = TypeVar("Work")


@dataclass(frozen=True)
class Mutant:
    number: int
    file: str
    line: int
    function: str
    change: str
    commit: str  # the fix that it undoes, if any
    group: str  # of the fixes, or the part of the kernel

    def __str__(self) -> str:
        place = self.commit or f"{self.file}:{self.line}: {self.function}"
        return f"{place}: {self.change}"


@dataclass(frozen=True)
class Trial:
    number: int
    outcome: Optional[Outcome]  # None while it waits for a batch
    case: str
    seconds: float


class TrialLog(ABC):
    def __init__(self, setup: Setup, saved: Path) -> None:
        self.setup, self.saved = setup, saved
        self.done = {it["number"]: Trial(it["number"], it["outcome"] and Outcome(it["outcome"]),
                                         it["case"], it["seconds"])
                     for it in map(json.loads, self.saved.read_bytes().splitlines())}
        self.lock = threading.Lock()

    @abstractmethod
    def is_sound(self, guest: Guest) -> bool:
        pass

    @abstractmethod
    def try_all(self, mutants: list[Mutant]) -> None:
        pass

    def save(self, mutant: Mutant, outcome: Optional[Outcome], case: str, seconds: float) -> None:
        with self.lock, open(self.saved, "a", encoding="utf-8") as file:
            before = self.done[mutant.number].seconds if mutant.number in self.done else 0
            trial = self.done[mutant.number] = Trial(mutant.number, outcome, case, round(before + seconds, 2))
            file.write(json.dumps(asdict(trial)) + "\n")
        if outcome:
            say(f"{mutant}: {outcome.value} {case}")

    def keep_console(self, guest: Guest, mutant: Mutant) -> None:
        (self.setup.output / "deaths").mkdir(exist_ok=True)
        (self.setup.output / "deaths" / f"{mutant.number}.log").write_bytes(guest.log())

    def in_guests(self, task: Callable[[Guest, Work], None], works: list[Work]) -> None:
        idle: SimpleQueue[Guest] = SimpleQueue()

        def do(work: Work) -> None:
            guest = idle.get()
            try:
                task(guest, work)
            finally:
                idle.put(guest)

        with ExitStack() as stack:
            pool = ThreadPoolExecutor(self.setup.jobs)
            stack.callback(pool.shutdown, cancel_futures=True)
            for guest in pool.map(lambda _: stack.enter_context(booted(self.setup)), works[:self.setup.jobs]):
                guest.start_trial([])
                if not self.is_sound(guest):
                    raise SystemExit("the runner fails in the guest of the trials, with no mutant on")
                idle.put(guest)
            list(pool.map(do, works))
