# SPDX-License-Identifier: GPL-2.0-only
"""A guest that boots once, and returns to that moment before each trial."""

import json
import select
import socket
import subprocess
import tempfile
import time
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass, field
from enum import Enum
from pathlib import Path

from common import Setup

SWITCH = "/sys/module/mutants/parameters/on"
REACHED = "/sys/module/mutants/parameters/reached"
# The first use of random numbers takes a second.
SHELL = "head -c 1 /dev/random >/dev/null; { echo done; sh; } </dev/remote"
PROMPT = b"(qemu) "
# In seconds.
BOOT = 180
POLL = 0.05
HANG_REPORT = 4
# A round of the explorer, and then its time to shrink a finding.
ROUND, SHRINKING = 10, 20
FOR_EVER = 9999999


class Outcome(str, Enum):
    CAUGHT = "caught"
    DIED = "killed the guest"
    WARNED = "made the kernel warn"
    SKIPPED = "made a case skip"
    SURVIVED = "survived"
    UNREACHED = "not reached"


@dataclass
class Run:
    outcome: Outcome = Outcome.SURVIVED
    cleared: list[str] = field(default_factory=list)
    # Those that failed, or were running as the guest died.
    blamed: list[str] = field(default_factory=list)
    skipped: list[str] = field(default_factory=list)
    reason: str = ""  # of the last failure

    def take(self, line: dict[str, str]) -> None:
        if "started" in line:
            self.blamed.append(line["started"])
        elif line.get("status") == "Failed":
            self.outcome, self.reason = Outcome.CAUGHT, line["reason"]
        elif "status" in line:
            self.blamed.remove(line["name"])
            (self.skipped if line["status"] == "Skipped" else self.cleared).append(line["name"])


class Death(Exception):
    pass


class Guest:
    def __init__(self, console: Path, monitor: socket.socket, port: socket.socket) -> None:
        self.console, self.monitor, self.port = console, monitor, port
        self.console_start = 0
        self.await_prompt()
        list(self.lines(BOOT))
        self.order("savevm booted")

    def await_prompt(self) -> None:
        reply = b""
        while not reply.endswith(PROMPT):
            more = self.monitor.recv(4096)
            if not more:
                raise SystemExit("QEMU has gone")
            reply += more
        if b"Error" in reply:
            raise SystemExit(f"QEMU: {reply[reply.index(b'Error'):-len(PROMPT)].decode()}")

    def order(self, command: str) -> None:
        self.monitor.sendall(f"{command}\n".encode())
        self.await_prompt()

    def log(self) -> bytes:
        """What the kernel has said in this trial."""
        with open(self.console, "rb") as console:
            console.seek(self.console_start)
            return console.read()

    def lines(self, silence: float) -> Iterator[bytes]:
        """Of the guest's shell, up to its next "done"."""
        rest, heard = b"", time.monotonic()
        while time.monotonic() - heard < silence:
            if select.select([self.port], [], [], POLL)[0]:
                more = self.port.recv(65536)
                if not more:
                    raise SystemExit("QEMU has gone")
                *whole, rest = (rest + more).split(b"\n")
                heard = time.monotonic()
                yield from whole
                if b"done" in whole:
                    return
            elif b"Kernel panic" in self.log():
                break
        raise Death

    def start_trial(self, mutants: list[int]) -> None:
        self.order("stop")
        self.order("loadvm booted")
        while select.select([self.port], [], [], 0)[0] and self.port.recv(65536):
            pass
        self.console_start = self.console.stat().st_size
        self.order("cont")
        self.port.sendall(f"echo {','.join(map(str, mutants))} >{SWITCH} || exit\n".encode())

    def run_with(self, arguments: str, silence: float, at_least: int) -> Run:
        """Until something fails, or it has given at_least so many results."""
        run = Run()
        self.port.sendall(f"runner --fail-fast --json /dev/remote {arguments}"
                          " </dev/null >/dev/null; printf '\\ndone\\n' >/dev/remote\n".encode())
        try:
            for line in self.lines(silence + HANG_REPORT):
                if line.startswith(b"{"):
                    run.take(json.loads(line))
            # A kernel can be wrong enough to end the runner itself.
            if run.outcome is Outcome.SURVIVED and len(run.cleared + run.skipped) < at_least:
                raise Death
        except (Death, ValueError):
            run.outcome = Outcome.WARNED if b"panic_on_warn" in self.log() else Outcome.DIED
        return run

    def run(self, cases: list[str], timeout: int) -> Run:
        run = self.run_with(f"--disposable -t {timeout} {' '.join(cases)}", timeout, len(cases))
        # In a batch, the mutant behind a skip would hide all the others.
        if run.outcome is Outcome.SURVIVED and run.skipped:
            run.outcome, run.blamed = Outcome.SKIPPED, run.skipped[:1]
        return run

    def explore(self, seconds: int, seed: int) -> Run:
        run = self.run_with(f"--explore {seconds} --seed {seed} --known -t {SHRINKING}",
                            seconds + ROUND + SHRINKING, 1)
        if run.outcome is Outcome.SURVIVED and not run.cleared:
            run.outcome = Outcome.SKIPPED
        return run


@contextmanager
def booted(setup: Setup) -> Iterator[Guest]:
    with ExitStack() as stack:
        home = Path(stack.enter_context(tempfile.TemporaryDirectory()))
        log = stack.enter_context(open(home / "log", "w+b"))
        vm = stack.enter_context(subprocess.Popen(
            setup.vm(SHELL, "--remote", home, "--timeout", str(FOR_EVER), "--append", "panic_on_warn=1"),
            stdin=subprocess.DEVNULL, stdout=log, stderr=log))
        stack.callback(vm.terminate)
        monitor, port = (stack.enter_context(socket.socket(socket.AF_UNIX)) for _ in range(2))
        for channel, name in ((monitor, "monitor"), (port, "port")):
            while channel.connect_ex(str(home / name)):
                if vm.poll() is not None:
                    raise SystemExit((home / "log").read_text("utf-8", "replace"))
                time.sleep(POLL)
        try:
            guest = Guest(home / "console", monitor, port)
        except Death:
            raise SystemExit(f"the sound kernel did not boot:\n{(home / 'console').read_text('utf-8', 'replace')}")
        yield guest
