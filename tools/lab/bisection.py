# SPDX-License-Identifier: GPL-2.0-only
"""Builds a small x86-64 kernel at each step, runs CASE on it under QEMU, and prints a draft report
of the first commit on which it fails. TREE is a git repository, and is only read."""

import json
import re
import shlex
import shutil
import subprocess
import sys
from dataclasses import dataclass, field
from email.utils import quote
from pathlib import Path
from textwrap import indent

from .arches import find_arch
from .files import Output, OwnName
from .host import (BUILD, FAILED, LAB, TOP, UNTESTABLE, USAGE, Error, Parser, host_runner,
                   last_lines, need, output, run, say)
from .kbuild import build_kernel, read_config

# The file that shows a directory to be ours, and so free to be cleared.
MARK = "step"
VERDICTS = {0: "good", FAILED: "bad", UNTESTABLE: "skip"}
MAIL = """\
To: {author}
Cc: linux-perf-users@vger.kernel.org, regressions@lists.linux.dev
Subject: [REGRESSION] perf: {case} fails since {culprit:.12}

The perf-runner case {case} passes before this commit, and fails
with it:

  {citation}
{diffstat}

The case:

{explanation}

What it found, in an x86-64 guest under QEMU:

{log}

Against the last good kernel, {before:.12}:

{comparison}

To see it, run as root, in a machine that may be lost:

  perf-runner -v --disposable {arguments}

The bisection:

{steps}

#regzbot introduced: {culprit}
"""


def printable(text: str) -> str:
    """A commit or a log may hold escape codes, or controls that reorder the text."""
    return "".join(it if it.isprintable() or it in "\n\t" else ascii(it)[1:-1] for it in text)


@dataclass
class Bisection:
    home: Path
    runner: Path
    case: str
    needs: list[str]
    fragments: list[Path]
    arguments: list[str]
    statuses: dict[str, int] = field(default_factory=dict)  # of tools/vm, by commit

    def git(self, *arguments: str) -> str:
        return output("git", "-C", self.home / "tree", *arguments)

    def cite(self, commit: str) -> str:
        return printable(self.git("log", "-1", "--abbrev=12", '--format=%h ("%s")', commit))

    def result(self, commit: str, kind: str) -> Path:
        return self.home / "results" / f"{commit}.{kind}"

    def clone(self, repository: str, commit: str) -> None:
        """A file of an earlier bisection that is still right keeps its time, and so its object."""
        git_dir = self.home / "tree/.git"
        for old in (git_dir, self.home / "results"):
            shutil.rmtree(old, ignore_errors=True)
        (self.home / "results").mkdir()
        output("git", "clone", "--shared", "--bare", "--", repository, git_dir)
        output("git", "config", "--file", git_dir / "config", "core.bare", "false")
        self.git("read-tree", commit)
        self.git("update-index", "-q", "--refresh")
        self.git("checkout", "--force", "--detach", commit)
        self.git("clean", "-fdx")

    def try_commit(self, commit: str) -> int:
        """It is checked out. The kernel has no more than the case needs."""
        say(f"{self.cite(commit)}: ", end="")
        log, trouble = self.result(commit, "log"), "cannot be tested"
        lean = [] if {"bpf", "btf"} & set(self.needs) else [LAB / "no-btf.config"]
        with log.open("w") as file:
            try:
                image = build_kernel(self.home / "tree", self.home / "kernel", lean + self.fragments, lenient=True)
                status = run(TOP / "tools/vm", "--bisect",
                             *(["--test-pmu"] if "test_pmu" in self.needs else []), image, "-v",
                             "--disposable", "--artifacts", log.parent,
                             "--json", self.result(commit, "json"), *self.arguments, self.case,
                             stdout=file, stderr=subprocess.STDOUT).returncode
            except Error as error:
                print(error, file=file)
                status, trouble = UNTESTABLE, "does not build"
        print(VERDICTS[status] if status in (0, FAILED) else f"{trouble}; see {log}", file=sys.stderr)
        self.statuses[commit] = status
        return status

    def check_end(self, commit: str, expected: int, complaint: str) -> None:
        """A wrong end would blame an innocent commit."""
        self.git("checkout", "--detach", commit)
        status = self.try_commit(commit)
        if status != expected:
            log = self.result(commit, "log").read_text(errors="replace")
            print(last_lines(log, 20), file=sys.stderr)
            raise Error(f"{self.case} {complaint} in this guest", USAGE if status == USAGE else FAILED)

    def search(self, good: str, bad: str) -> str:
        try:
            self.git("bisect", "start", bad, good)
            # Once git knows the answer, it checks out nothing new.
            while (commit := self.git("rev-parse", "HEAD")) not in self.statuses:
                if self.try_commit(commit) not in VERDICTS:
                    raise Error("the last guest gave no verdict")
                self.git("bisect", VERDICTS[self.statuses[commit]])
        except Error as error:
            log = self.git("bisect", "log")
            for suspect in re.findall(r"^# possible first .* commit: (.*)", log, re.MULTILINE):
                say(f"it may be {printable(suspect)}")
            raise Error(f"no one commit was found: {error}".rstrip(": "), FAILED) from None
        return self.git("rev-parse", "refs/bisect/bad")

    def draft(self, culprit: str, good: str) -> str:
        before = self.git("rev-parse", f"{culprit}^")
        before = before if self.statuses.get(before) == 0 else good
        for name, commit in (("good.json", before), ("bad.json", culprit)):
            Output(OwnName(self.home / name)).replace(self.result(commit, "json").read_bytes())
        comparison = run(self.runner, "--compare", "good.json", "bad.json", cwd=self.home,
                         stdout=subprocess.PIPE).stdout
        name, address = self.git("log", "-1", "--format=%an%n%ae", culprit).split("\n")
        steps = re.findall(r"^# (?!status)(.*)", self.git("bisect", "log"), re.MULTILINE)
        mail = MAIL.format(
            author=f'"{quote(name)}" <{address}>',
            case=self.case, culprit=culprit, before=before, citation=self.cite(culprit),
            diffstat=indent(self.git("show", "--stat=70", "--format=", culprit), " "),
            explanation=indent(output(self.runner, "--explain", self.case), "  "),
            log=indent(self.result(culprit, "log").read_text(errors="replace").rstrip(), "  "),
            comparison=indent(comparison.rstrip(), "  "), steps=indent("\n".join(steps), "  "),
            arguments=shlex.join([*self.arguments, self.case]))
        # An oops on the console has raw addresses.
        return printable(re.sub(r"\b(0x)?ff[0-9a-f]{14}\b", "[kernel address]", mail))


def commit_of(repository: str, name: str) -> str:
    found = run("git", "-C", repository, "rev-parse", "--quiet", "--verify", "--end-of-options",
                f"{name}^{{commit}}", capture_output=True)
    if found.returncode:
        raise Error(f"{repository} has no commit '{name}'" if found.returncode == 1 else
                    f"'{repository}' is not a git repository")
    return found.stdout.strip()


def main() -> None:
    parser = Parser("[OPTION...] TREE GOOD BAD CASE [runner arguments]", __doc__,
                    "Exits with 0 if it found one commit, 1 if not, and 129 for bad usage.")
    parser.option("--dir", "DIR", "for the checkout, the build and each step's results; "
                  "default .build/bisect", type=Path, default=BUILD / "bisect")
    parser.repeated("--config", "FRAGMENT", "more kernel options", type=Path)
    options, words = parser.split()
    if len(words) < 4:
        parser.error("TREE, GOOD, BAD and CASE are needed")
    repository, good_name, bad_name, selector, *arguments = words
    read_config(*options.config)
    good, bad = commit_of(repository, good_name), commit_of(repository, bad_name)
    if not run("git", "-C", repository, "merge-base", "--is-ancestor", bad, good).returncode:
        raise Error(f"BAD, {bad_name}, is not later than GOOD, {good_name}")
    home = options.dir.resolve()
    if home.exists() and any(home.iterdir()) and not (home / MARK).exists():
        raise Error(f"{home} is not empty, and not of an earlier bisection")
    runner = host_runner().absolute()
    cases = output(runner, "list", "--json", "-", "--", selector).splitlines()
    if len(cases) != 1:
        raise Error(f"'{selector}' selects {len(cases)} cases; name one")
    case, arch = json.loads(cases[0]), find_arch("x86_64")
    need(arch.qemu.split()[0], f"{arch.cross_compile}gcc", "make", "cpio")

    home.mkdir(parents=True, exist_ok=True)
    Output(OwnName(home / MARK))
    report = Output(OwnName(home / "report.txt"))
    report.replace(b"")
    bisection = Bisection(home, runner, case["name"], case["needs"], options.config, arguments)
    bisection.clone(repository, good)
    bisection.check_end(good, 0, "does not pass on GOOD")
    bisection.check_end(bad, FAILED, "does not fail on BAD")
    culprit = bisection.search(good, bad)
    mail = bisection.draft(culprit, good)
    report.replace(mail.encode())
    print(mail, end="", flush=True)
    say(f"the first bad commit is {bisection.cite(culprit)}")
    say(f"the draft is {report.name}; attach {home}/kernel/.config")
