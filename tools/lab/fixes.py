# SPDX-License-Identifier: GPL-2.0-only
"""Applies the fixes of fixtures/bugs to a copy of TREE. "patches" writes them to DIR as a series for
git am, and "tree" makes DIR a fixed tree. A BUG is an id, "kernel" or "perf". See Documentation/bugs.md."""

import os
import re
import tempfile
import textwrap
from dataclasses import dataclass, field
from pathlib import Path

from .host import TOP, Error, Parser, output, run

BUGS = TOP / "fixtures/bugs"
EDIT = re.compile(r"(\w+|-) +(before|after|lines|text) +(?:(\d+) +)?/(.+)/")
SETTING = re.compile(r"(file|also|arguments|guest|needs): +(.+)")
MARK = ".fixed-from"

Sources = dict[str, str]


def read_text(path: Path) -> str:
    return re.sub(r"[ \t]+$", "", path.read_text("utf-8-sig"), flags=re.MULTILINE)


def recorded(bug: str, name: str) -> list[str]:
    """Each value of a field of the record, or of a paragraph of its evidence."""
    rest = r"(?:\n  .*)*" if name.istitle() else ""
    return [" ".join(it.split()) for it in re.findall(rf"(?m)^{name}: (.*{rest})", read_text(BUGS / bug / "record"))]


def cases_of(bug: str) -> list[str]:
    return [name for name in " ".join(recorded(bug, "case")).split() if name != "explore.finding"]


@dataclass
class Edit:
    where: str
    file: str
    function: str
    verb: str
    times: int
    pattern: re.Pattern[str]
    lines: list[str] = field(default_factory=list)

    def scopes(self, source: str) -> list[tuple[int, int]]:
        """Each definition, from the line of its name to its closing brace."""
        if self.function == "-":
            return [(0, len(source))]
        heading = rf"^(?:(?:\w[^\n;(]*[ *])?{self.function}\(|SYSCALL_DEFINE\d\({self.function}\b)[^;{{]*"
        return [it.span() for it in re.finditer(heading + r"^\{$(?s:.*?)^\}", source, re.MULTILINE)]

    def apply(self, sources: Sources) -> None:
        source = sources[self.file]
        scopes = self.scopes(source)
        if not scopes:
            raise Error(f"{self.where}: {self.file} has no function {self.function}()")
        places = [match.span() for scope in scopes for match in self.pattern.finditer(source, *scope)]
        if len(places) != self.times:
            raise Error(f"{self.where}: /{self.pattern.pattern}/ matches {len(places)} times in "
                        f"{self.file}, not {self.times}")
        for start, end in reversed(places):
            new = "\n".join(self.lines)
            if self.verb != "text":
                first, last = source.rfind("\n", 0, start) + 1, source.find("\n", end - 1) + 1 or len(source)
                start, end = {"before": (first, first), "after": (last, last), "lines": (first, last)}[self.verb]
                new += "\n" if self.lines else ""
            source = source[:start] + new + source[end:]
        sources[self.file] = source


class Fix:
    def __init__(self, bug: str) -> None:
        self.bug, self.kind = bug, recorded(bug, "in")[0]
        self.settings: dict[str, str] = {}
        self.edits: list[Edit] = []
        path = BUGS / bug / "fix"
        self.text, _, rest = read_text(path).partition("\n---\n")
        for number, line in enumerate(rest.splitlines(), self.text.count("\n") + 3):
            self.take(f"{path}:{number}", line)
        if not self.edits or "\n\n" not in self.text.strip():
            raise Error(f"{path}: a fix needs a subject, a body, a line '---' and an edit")
        self.bugs = [bug, *self.settings.get("also", "").split()]

    def take(self, where: str, line: str) -> None:
        if setting := SETTING.fullmatch(line):
            self.settings[setting[1]] = setting[2]
        elif (edit := EDIT.fullmatch(line)) and "file" in self.settings:
            try:
                pattern = re.compile(edit[4], re.MULTILINE)
            except re.error as error:
                raise Error(f"{where}: {error}") from None
            self.edits.append(Edit(where, self.settings["file"], edit[1], edit[2], int(edit[3] or 1), pattern))
        elif line.startswith("+") and self.edits:
            self.edits[-1].lines.append(line[1:])
        elif line and not line.startswith("#"):
            raise Error(f"{where}: this is no setting, no edit of a file, and no line of an edit")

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


def put(top: Path, sources: Sources) -> None:
    """Leaves a file that has its text alone, so that it is not compiled again."""
    for name, text in sources.items():
        path = top / name
        if not path.exists() or path.read_text("utf-8") != text:
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_text(text, "utf-8")


def write_patches(tree: Path, out: Path, fixes: list[Fix]) -> None:
    if out.exists() and any(out.iterdir()):
        raise Error(f"{out} is not empty; name a new directory")
    asked = run("git", "-C", tree, "-c", "user.useConfigOnly=true", "var", "GIT_AUTHOR_IDENT", capture_output=True)
    author = re.match("(.+) <(.+)>", asked.stdout)
    if not author:
        raise Error("git does not know the author; set user.name and user.email")
    # The user's other settings could add a sign-off, run a hook or change the format.
    env = {"PATH": os.environ["PATH"], "GIT_CONFIG_NOSYSTEM": "1"}
    git = ("git", "-c", f"user.name={author[1]}", "-c", f"user.email={author[2]}")
    sources = fixed_sources(tree, [], fixes)
    commits = [(fix.message(), fix.edits) for fix in fixes]
    commits.insert(0, ("The files as they were", []))
    with tempfile.TemporaryDirectory() as work:
        output(*git, "init", cwd=work, env=env)
        for message, edits in commits:
            for edit in edits:
                edit.apply(sources)
            put(Path(work), sources)
            output(*git, "add", ".", cwd=work, env=env)
            output(*git, "commit", "-m", message, cwd=work, env=env)
        print(output(*git, "format-patch", f"-{len(fixes)}", "--zero-commit", "-o", out.absolute(), cwd=work, env=env))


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
