# SPDX-License-Identifier: GPL-2.0-only
"""Writes commits as git format-patch does, with the user as their author."""

import os
import re
import tempfile
from collections.abc import Collection
from pathlib import Path

from .edits import Sources, put
from .host import Error, output, run

NO_AUTHOR = "git does not know the author; set user.name and user.email"


def author_of(tree: Path) -> str | None:
    """As "Name <address>"."""
    asked = run("git", "-C", tree, "-c", "user.useConfigOnly=true", "var", "GIT_AUTHOR_IDENT", capture_output=True)
    author = re.match(".+ <.+>", asked.stdout)
    return author[0] if author else None


def write_mailbox(tree: Path, out: Path, base: Sources, commits: list[tuple[str, Sources]],
                  programs: Collection[str] = (), cover: str = "") -> None:
    """A commit is a message and the files that it changes. An empty text deletes its file."""
    if out.exists() and any(out.iterdir()):
        raise Error(f"{out} is not empty; name a new directory")
    if not (author := author_of(tree)):
        raise Error(NO_AUTHOR)
    name, _, address = author.rstrip(">").partition(" <")
    with tempfile.TemporaryDirectory() as work:
        def git(*arguments: str | Path) -> str:
            # The user's other settings could add a sign-off, run a hook or change the format.
            return output("git", "-c", f"user.name={name}", "-c", f"user.email={address}", "-c",
                          f"branch.patches.description={cover}", *arguments, cwd=work,
                          env={"PATH": os.environ["PATH"], "GIT_CONFIG_NOSYSTEM": "1"})

        git("init", "-b", "patches")
        for message, files in [("The files as they were", base), *commits]:
            put(Path(work), files, programs)
            git("add", ".")
            git("commit", "-m", message)
        print(git("format-patch", f"-{len(commits)}", "--zero-commit", "-o", out.absolute(),
                  *(["--cover-letter", "--cover-from-description=subject"] if cover else [])))
