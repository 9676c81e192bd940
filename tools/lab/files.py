# SPDX-License-Identifier: GPL-2.0-only
"""Writes the user's files: never over an input, another run's report or a stranger's link."""

import fcntl
import os
import stat
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from .host import Error


class OwnName(str):
    """A name that the user did not give, so may not have looked at."""


@contextmanager
def locked(path: Path) -> Iterator[None]:
    with path.open("w") as file:
        fcntl.flock(file, fcntl.LOCK_EX)
        yield


def open_name(name: str, flags: int, directory: int | None) -> int:
    if isinstance(name, OwnName):
        flags |= os.O_NOFOLLOW
        with suppress(FileNotFoundError):
            found = os.lstat(name, dir_fd=directory)
            if stat.S_ISLNK(found.st_mode):
                if found.st_uid != os.geteuid():
                    raise Error(f"'{name}' is another user's symbolic link")
                flags &= ~os.O_NOFOLLOW
    return os.open(name, flags, 0o644, dir_fd=directory)


class Output:
    """Opening it changes nothing in it, and keeps other runs away until it is closed."""

    def __init__(self, name: str, inputs: Iterable[str] = (), directory: int | None = None) -> None:
        self.name = name
        try:
            self.file = open(open_name(name, os.O_WRONLY | os.O_CREAT, directory), "wb", 0)
        except OSError as error:
            raise Error(f"cannot write to '{name}': {error.strerror}") from None
        found = os.fstat(self.file.fileno())
        self.is_regular = stat.S_ISREG(found.st_mode)
        if not self.is_regular:
            return
        if any(os.path.exists(it) and os.path.samestat(found, os.stat(it)) for it in inputs):
            raise Error(f"'{name}' is an input, and would be overwritten")
        try:
            fcntl.flock(self.file, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except BlockingIOError:
            raise Error(f"'{name}' is being written by another run, or for another option") from None

    def replace(self, content: bytes) -> None:
        try:
            if self.is_regular:
                self.file.seek(0)
            with open(self.file.fileno(), "wb", closefd=False) as buffered:
                buffered.write(content)
            if self.is_regular:
                self.file.truncate()
        except OSError as error:
            raise Error(f"cannot write to '{self.name}': {error.strerror}") from None


def save_below(top: Path, path: Path, content: bytes, inputs: Iterable[str]) -> None:
    """Writes top/path, where the guest has chosen the path."""
    directory = os.open(top, os.O_PATH)
    try:
        for name in path.parent.parts:
            with suppress(FileExistsError):
                os.mkdir(name, dir_fd=directory)
            parent, directory = directory, open_name(OwnName(name), os.O_DIRECTORY, directory)
            os.close(parent)
        Output(OwnName(path.name), inputs, directory).replace(content)
    finally:
        os.close(directory)
