# SPDX-License-Identifier: GPL-2.0-only
"""Times commands, through the program built from timer.c."""

import os
import signal
import subprocess
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from statistics import median


@dataclass(frozen=True)
class Cost:
    wall: float
    cpu: float
    peak_mb: float  # of the largest single process

    def cells(self) -> list[str]:
        return [duration(self.wall), duration(self.cpu), f"{self.peak_mb:.1f} MB"]


def duration(seconds: float) -> str:
    return f"{seconds:.2f} s" if seconds >= 1 else f"{seconds * 1000:.3g} ms"


def median_cost(costs: Sequence[Cost]) -> Cost:
    return Cost(
        median(cost.wall for cost in costs),
        median(cost.cpu for cost in costs),
        median(cost.peak_mb for cost in costs),
    )


@dataclass(frozen=True)
class Timer:
    program: Path
    scratch: Path
    timeout: int

    @property
    def log(self) -> Path:
        """The output of the last command."""
        return self.scratch / "log"

    def run(self, command: Sequence[object], env: Mapping[str, str]) -> tuple[Cost, int]:
        """Returns the cost and the exit status."""
        result = self.scratch / "cost"
        words = [str(word) for word in command]
        with open(self.log, "wb") as log:
            process = subprocess.Popen(
                [str(self.program), str(result), *words],
                cwd=self.scratch,
                env=env,
                stdin=subprocess.DEVNULL,
                stdout=log,
                stderr=log,
                start_new_session=True,
            )
        try:
            if process.wait(self.timeout):
                raise SystemExit(self.log.read_text(errors="replace").strip())
        except subprocess.TimeoutExpired as error:
            raise SystemExit(f"{' '.join(words)} did not finish") from error
        finally:
            if process.returncode is None:
                os.killpg(process.pid, signal.SIGTERM)
        wall, cpu, peak_kb, status = result.read_text().split()
        cost = Cost(float(wall), float(cpu), int(peak_kb) / 1024)
        return cost, os.waitstatus_to_exitcode(int(status))
