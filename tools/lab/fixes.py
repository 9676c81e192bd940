# SPDX-License-Identifier: GPL-2.0-only
"""Applies the fixes of fixtures/bugs to a copy of TREE. "patches" writes them to DIR as a series for
git am, and "tree" makes DIR a fixed tree. A BUG is an id, "kernel" or "perf". See Documentation/bugs.md."""

import re
import textwrap
from pathlib import Path

from .edits import Change, Sources, put, read_text
from .host import TOP, Error, Parser, output
from .mailbox import write_mailbox

BUGS = TOP / "fixtures/bugs"
MARK = ".fixed-from"


def recorded(bug: str, name: str) -> list[str]:
    """Each value of a field of the record, or of a paragraph of its evidence."""
    rest = r"(?:\n  .*)*" if name.istitle() else ""
    return [" ".join(it.split()) for it in re.findall(rf"(?m)^{name}: (.*{rest})", read_text(BUGS / bug / "record"))]


def cases_of(bug: str) -> list[str]:
    return [name for name in " ".join(recorded(bug, "case")).split() if name != "explore.finding"]


class Fix(Change):
    def __init__(self, bug: str) -> None:
        path = BUGS / bug / "fix"
        super().__init__(path, read_text(path), "also arguments guest needs")
        if not self.edits or "\n\n" not in self.text.strip():
            raise Error(f"{path}: a fix needs a subject, a body, a line '---' and an edit")
        self.bug, self.kind = bug, recorded(bug, "in")[0]
        self.bugs = [bug, *self.words("also")]

    def message(self) -> str:
        """The record says how to see the bug. That goes between the body and the tags."""
        *paragraphs, tags = self.text.strip().split("\n\n")
        if not re.match(r"(Fixes|Link|Closes): ", tags):
            paragraphs, tags = [*paragraphs, tags], ""
        story = [f"{name}: {it}" for name in ("Steps", "Command", "Expected", "Actual")
                 for it in recorded(self.bug, name)]
        proofs = [f"the reproducer {it.relative_to(TOP)}" for it in sorted((BUGS / self.bug).glob("repro.*"))]
        proofs += [f"the case {name}" for name in cases_of(self.bug)]
        story += [f"In perf-runner, this is shown by {' and by '.join(proofs)}."] if proofs else []
        wrapped = "\n".join(textwrap.fill(it, 72, break_long_words=False, break_on_hyphens=False) for it in story)
        return "\n\n".join([*paragraphs, wrapped, tags])


def all_fixes() -> list[Fix]:
    return [Fix(path.parent.name) for path in sorted(BUGS.glob("*/fix"))]


def choose(words: list[str]) -> list[Fix]:
    fixes, chosen = all_fixes(), set()
    for word in words or [fix.kind for fix in fixes]:
        named = [fix for fix in fixes if word in (fix.bug, fix.kind)] or [fix for fix in fixes if word in fix.bugs][:1]
        if not named:
            raise Error(f"there is no fix for '{word}'")
        chosen.update(named)
    return [fix for fix in fixes if fix in chosen]


def fixed_sources(tree: Path, applied: list[Fix], touching: list[Fix]) -> Sources:
    sources = {edit.file: (tree / edit.file).read_text("utf-8") for fix in touching for edit in fix.edits}
    for edit in (edit for fix in applied for edit in fix.edits):
        edit.apply(sources)
    return sources


def write_patches(tree: Path, out: Path, fixes: list[Fix]) -> None:
    sources, commits = fixed_sources(tree, [], fixes), []
    for fix in fixes:
        for edit in fix.edits:
            edit.apply(sources)
        commits.append((fix.message(), dict(sources)))
    write_mailbox(tree, out, fixed_sources(tree, [], fixes), commits)


def write_tree(tree: Path, out: Path, fixes: list[Fix]) -> None:
    """The mark lists the tree and then each file that was ever changed, so that a fix can be taken out again."""
    sources, mark = fixed_sources(tree, fixes, fixes), out / MARK
    if not out.exists():
        out.parent.mkdir(parents=True, exist_ok=True)
        output("cp", "-a", "--reflink=auto", tree.resolve(), out)
        mark.write_text(str(tree.resolve()), "utf-8")
    origin, *changed = mark.read_text("utf-8").split("\n") if mark.exists() else [""]
    if origin != str(tree.resolve()):
        raise Error(f"{out} is not a fixed copy of {tree}; name a new directory")
    sources = {name: (tree / name).read_text("utf-8") for name in changed} | sources
    put(out, {MARK: "\n".join([origin, *sources])} | sources)


def main() -> None:
    parser = Parser("patches|tree TREE DIR [BUG...]", __doc__)
    _, words = parser.split()
    if len(words) < 3 or words[0] not in ("patches", "tree"):
        parser.error("a command, TREE and DIR are needed")
    (write_patches if words[0] == "patches" else write_tree)(Path(words[1]), Path(words[2]), choose(words[3:]))
