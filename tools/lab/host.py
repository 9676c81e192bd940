# SPDX-License-Identifier: GPL-2.0-only
"""What every command shares: paths, errors, options and other programs."""

import argparse
import os
import shutil
import signal
import subprocess
import sys
from collections.abc import Callable
from pathlib import Path
from typing import Any, NoReturn

LAB = Path(__file__).resolve().parent
TOP = LAB.parents[1]
# An installed copy has no sources, and lies in share/perf-runner.
INSTALLED = not (TOP / "Makefile").exists()
USERS_BUILD = Path(os.environ.get("XDG_CACHE_HOME") or os.path.expanduser("~/.cache"), "perf-runner")
# O and CACHE mean what they mean to make, which runs in the top directory.
BUILD = TOP / (os.environ.get("O") or (USERS_BUILD if INSTALLED else ".build"))
CACHE = TOP / (os.environ.get("CACHE") or BUILD / "cache")

FAILED, NOTHING_CHECKED, UNTESTABLE, USAGE, INTERRUPTED = 1, 4, 125, 129, 130


class Error(Exception):
    def __init__(self, message: str, status: int = USAGE) -> None:
        super().__init__(message)
        self.status = status


class Parser(argparse.ArgumentParser):
    """Options end at the first other word, and a value may start with a dash."""

    def __init__(self, usage: str, description: str | None, epilog: str = "") -> None:
        super().__init__(usage=f"%(prog)s {usage}", description=description, epilog=epilog, allow_abbrev=False)
        self.with_value: set[str] = set()

    def flag(self, name: str, meaning: str) -> None:
        self.add_argument(name, action="store_true", help=meaning)

    def option(self, name: str, value: str, meaning: str, **more: Any) -> None:
        self.with_value.add(name)
        self.add_argument(name, metavar=value, help=meaning, **more)

    def repeated(self, name: str, value: str, meaning: str, **more: Any) -> None:
        self.option(name, value, f"{meaning}; may be repeated", action="append", default=[], **more)

    def error(self, message: str) -> NoReturn:
        raise Error(f"{message}; try --help")

    def split(self) -> tuple[argparse.Namespace, list[str]]:
        own, rest = [], sys.argv[1:]
        while rest and rest[0].startswith("-"):
            word = rest.pop(0)
            own.append(f"{word}={rest.pop(0)}" if word in self.with_value and rest else word)
        options, unknown = self.parse_known_args(own)
        if unknown:
            self.error(f"unknown option '{unknown[0]}'")
        return options, rest


def say(text: object, end: str = "\n") -> None:
    print(f"{Path(sys.argv[0]).stem}: {text}", end=end, file=sys.stderr, flush=True)


def need(*programs: str) -> None:
    for program in programs:
        if not shutil.which(program):
            raise Error(f'{program} is missing; a "setup" target of "make help" installs it')


def run(*command: str | Path, **how: Any) -> subprocess.CompletedProcess[str]:
    need(str(command[0]))
    # A make that called us may share its job server with the one that we call.
    return subprocess.run(command, text=True, errors="replace", close_fds=False, **how)


def output(*command: str | Path, **how: Any) -> str:
    done = run(*command, capture_output=True, **how)
    if done.returncode:
        raise Error(f"{Path(command[0]).name} failed: {done.stderr.strip()}")
    return done.stdout.rstrip("\n")


def make(*arguments: str) -> None:
    if INSTALLED:
        raise Error("an installed copy has no runner for another architecture; name one with --runner")
    # Someone who builds kernels may have it set for that.
    os.environ.pop("CROSS_COMPILE", None)
    if run("make", "-s", "-C", TOP, *arguments, stdout=sys.stderr).returncode:
        raise Error("cannot build the runner")


def host_runner() -> Path:
    if INSTALLED:
        return Path(os.environ.get("RUNNER") or TOP / "tools/runner")
    if not os.environ.get("RUNNER"):
        make("O=", f"CACHE={CACHE}", "runner")
    return Path(os.environ.get("RUNNER") or TOP / "runner")


def last_lines(text: str, count: int) -> str:
    return "\n".join(text.splitlines()[-count:])


def start(main: Callable[[], int | None]) -> NoReturn:
    for number in (signal.SIGTERM, signal.SIGHUP):
        if signal.getsignal(number) != signal.SIG_IGN:
            signal.signal(number, signal.default_int_handler)
    try:
        sys.exit(main())
    except (Error, OSError) as error:
        say(error)
        sys.exit(error.status if isinstance(error, Error) else USAGE)
    except KeyboardInterrupt:
        sys.exit(INTERRUPTED)
