# SPDX-License-Identifier: GPL-2.0-only
"""Exports the runner for the kernel tree TREE. "patches" writes a series for git am to DIR, and only reads the tree.
"install" puts the same files into the tree, but deletes none of its scripts. See Documentation/building.md."""

import re
import shutil
import textwrap
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from fnmatch import fnmatchcase
from pathlib import Path, PurePosixPath

from .closure import Closure
from .edits import Change, Sources, put, read_text
from .host import TOP, Error, Parser, output, say
from .mailbox import NO_AUTHOR, author_of, write_mailbox

GLUE = TOP / "tools/packaging/kselftest"
SELFTEST = "tools/testing/selftests/perf_runner/"
SCRIPTS = "tools/perf/tests/shell/"
# What "make reach-map" measures would go stale in the tree.
LEFT_OUT = ["tests/harness/*", "src/report/reach_measured.c", "*/.*", "*.mod.c"]
# Of a patch. The margin is for the lines that earlier files gain.
LINES_MAX = 1500 - 40
SUBJECT_MAX = 75
SUITE = re.compile(r'^SUITE\(\d+, (\w+),\s+"(.*?)"', re.MULTILINE)
# Where each option appears.
OPTION_LINES = {
    "src/run/cli/arguments.c": r'^\t\{ "%s",[^}]*\},\n',
    "src/run/cli/help.txt": r"^(?: {2,6}(?:-\S+ )?| {7}runner .*)--%s\b(?!-).*\n(?: {20,}.*\n)*",
}
EMPTY_SECTION = re.compile(r"(?<=\n\n)[A-Z][a-z ]+\n\n")


@dataclass
class Patch:
    step: Change
    files: list[str] = field(default_factory=list)


def matching(names: Iterable[str], globs: list[str]) -> list[str]:
    return sorted(name for name in names if any(fnmatchcase(name, glob) for glob in globs))


def shipped_files() -> Sources:
    """By their paths in the selftest's directory."""
    paths = {str(path.relative_to(TOP)).removeprefix("fixtures/"): path
             for top in ("src", "tests", "fixtures/test_pmu") for path in (TOP / top).rglob("*")
             if path.suffix in (".c", ".h", ".txt", ".in", ".inc") or path.name in ("Kbuild", "Makefile")}
    paths |= {name: GLUE / name for name in ("Makefile", "config", "settings", "perf_runner.in")}
    paths |= {".gitignore": GLUE / "gitignore", "hollow-skeleton.sh": TOP / "tools/make/hollow-skeleton"}
    files = {name: path.read_text("utf-8") for name, path in paths.items() if not matching([name], LEFT_OUT)}
    version = re.findall(r"VERSION := (.*)", (TOP / "Makefile").read_text("utf-8"))[0]
    files["Makefile"] = files["Makefile"].replace("@VERSION@", version)
    # The reproducers stay with the project.
    bugs = output(TOP / "tools/make/list-bugs", *sorted(TOP.glob("fixtures/bugs/*/record")), cwd=TOP)
    files["known-failures.txt"] = re.sub(r"\A.*|\n\treproducer: .*", lambda it: "" if it.start() else
                                         "# SPDX-License-Identifier: GPL-2.0-only\n# What --known excuses.",
                                         bugs) + "\n"
    return files


def read_steps() -> list[Change]:
    path, steps, offset = GLUE / "steps.txt", [], 0
    for text in read_text(path).split("\n===\n"):
        steps.append(Change(path, text, "files helpers options holds copy since", offset))
        offset += text.count("\n") + 2
    return steps[1:]


def pack(units: Iterable[list[list[str]]], sizes: dict[str, int]) -> list[list[str]]:
    """Fills patches in order. It splits a unit only if no patch could hold it, and never one of its groups."""
    def size(names: list[str]) -> int:
        return sum(sizes[name] for name in names)

    packed: list[list[str]] = [[]]
    for unit in units:
        whole = [name for group in unit for name in group]
        for names in unit if size(whole) > LINES_MAX else [whole]:
            if packed[-1] and size(packed[-1] + names) > LINES_MAX:
                packed.append([])
            packed[-1] += names
    return packed


def plan(steps: list[Change], files: Sources) -> list[Patch]:
    closure, placed, patches = Closure(files), set[str](), []
    for place, step in enumerate(steps):
        roots = matching(files, step.words("files"))
        if helpers := step.words("helpers"):
            served = next(it for it in steps[place + 1:] if it.words("files") and not it.words("helpers"))
            roots += matching(set[str]().union(*map(closure.of, matching(files, served.words("files")))), helpers)
        units = []
        # A helper comes with its first user, so start from the files that no other needs.
        for root in sorted(roots, key=lambda it: any(it in closure.of(other) and other not in closure.of(it)
                                                     for other in roots)):
            units.append(closure.in_order(set(closure.of(root) - placed)))
            placed |= closure.of(root)
        patches += [Patch(step, names) for names in pack(units, {it: files[it].count("\n") for it in files})]
    if unplaced := sorted(files.keys() - placed):
        raise Error(f"{GLUE}/steps.txt has no step for {', '.join(unplaced)}")
    return patches


def with_names(subject: str, names: list[str]) -> str:
    return textwrap.shorten(f"{subject}: {', '.join(names)}", SUBJECT_MAX, placeholder=" ...")


def bullets(heading: str, items: Iterable[str]) -> list[str]:
    rows = [textwrap.fill(item, 72, initial_indent="- ", subsequent_indent="  ") for item in items]
    return ["\n".join([heading, *rows])] if rows else []


def message(patch: Patch, is_split: bool, files: Sources) -> str:
    subject, _, body = patch.step.text.strip().partition("\n\n")
    suites = dict(suite for name in patch.files for suite in SUITE.findall(files[name]))
    # The comment that opens a file says what it is for.
    helpers = {PurePosixPath(name).stem: " ".join(it[1].replace("\n *", " ").split()) for name in sorted(patch.files)
               if not SUITE.search(files[name]) and (it := re.match(r"(?s)[^\n]*\n/\*(.*?\.)\s", files[name]))}
    if is_split:
        subject = with_names(subject if suites else subject.replace(": test ", ": add helpers for "),
                             [*suites] or [*helpers] or [PurePosixPath(it).stem for it in patch.files])
    return "\n\n".join([subject, body, *bullets("The suites:", map(": ".join, suites.items())),
                        *bullets("The modules:", map(": ".join, helpers.items()))])


def held_lines(step: Change, is_first: bool, is_last: bool) -> Iterator[tuple[str, str]]:
    """The file and the pattern of each passage that one patch of a step adds to an earlier file."""
    for hold in step.settings["holds"] if is_first else []:
        name, pattern = hold.split(" ", 1)
        yield name, pattern[1:-1]
    for option in step.words("options") if is_last else []:
        yield from ((name, pattern % option) for name, pattern in OPTION_LINES.items())


def without(files: Sources, held: Iterable[tuple[str, str]]) -> Sources:
    files = dict(files)
    for name, pattern in held:
        files[name], found = re.subn(pattern, "", files[name], flags=re.MULTILINE)
        if not found:
            raise Error(f"{GLUE}/steps.txt: /{pattern}/ matches nothing in {name}")
    return files | {"src/run/cli/help.txt": EMPTY_SECTION.sub("", files["src/run/cli/help.txt"])}


def release_of(tree: Path) -> tuple[int, ...]:
    return tuple(map(int, re.findall(r"(?m)^(?:VERSION|PATCHLEVEL) = (\d+)", (tree / "Makefile").read_text("utf-8"))))


def change_tree(step: Change, tree: Path, changed: Sources, author: str | None) -> Sources:
    """The files outside the selftest's directory, once a step has been applied to what others have changed."""
    for since in step.words("since"):
        if release_of(tree) < tuple(map(int, since.split("."))):
            raise Error(f"{tree} is older than Linux {since}")
    sources = {to: (GLUE / name).read_text("utf-8") for name, to in map(str.split, step.settings["copy"])}
    for edit in step.edits:
        if edit.file not in sources:
            sources[edit.file] = changed.get(edit.file) or (tree / edit.file).read_text("utf-8")
        if "@AUTHOR@" in "".join(edit.lines) and not author:
            raise Error(NO_AUTHOR)
        edit.lines = [line.replace("@AUTHOR@", author or "") for line in edit.lines]
        # An earlier install may have made it.
        if edit.lines[0] + ("" if edit.verb == "text" else "\n") not in sources[edit.file]:
            edit.apply(sources)
    return sources


def deletions(tree: Path, files: Sources) -> Iterator[tuple[str, Sources]]:
    rows = re.findall(r"(?m)^(\S+\.sh): .*((?:\n\t.*)+)", files["src/run/plan/replaced.txt"])
    cases = {SCRIPTS + name: ", ".join(text.split()) for name, text in rows}
    sizes = {it: (tree / it).read_text("utf-8").count("\n") for it in cases}
    for part, names in enumerate(pack(([[it]] for it in cases), sizes), 1):
        short = [it.removeprefix(SCRIPTS) for it in names]
        yield "\n\n".join([
            f"perf test: Remove scripts that cases replace, part {part}",
            "Each check of these scripts has a case that runs perf. By gcov, the\n"
            "cases run each line of perf that the scripts check, on a machine with no\n"
            "PMU. A script's description still names a test, which runs its cases.",
            *bullets("Their cases:", (f"{it}: {cases[SCRIPTS + it]}" for it in short))]), dict.fromkeys(names, "")


def write_patches(tree: Path, out: Path) -> None:
    if (tree / SELFTEST).exists():
        raise Error(f"{tree} has {SELFTEST} already")
    files, author = shipped_files(), author_of(tree)
    patches = plan(read_steps(), files)
    ends = [(not place or patches[place - 1].step is not it.step,
             it is patches[-1] or patches[place + 1].step is not it.step) for place, it in enumerate(patches)]
    held = [list(held_lines(it.step, *end)) for it, end in zip(patches, ends)]
    outside: Sources = {}
    commits, present = [], list[str]()
    for place, patch in enumerate(patches):
        present += patch.files
        now = without(files, sum(held[place + 1:], []))
        outside |= change_tree(patch.step, tree, outside, author) if ends[place][1] else {}
        commits.append((message(patch, not all(ends[place]), files),
                        outside | {SELFTEST + name: now[name] for name in present}))
    removals = list(deletions(tree, files))
    scripts = [name for _, names in removals for name in names]
    base = {name: (tree / name).read_text("utf-8") for name in [*outside, *scripts] if (tree / name).exists()}
    core = next(place for place, it in enumerate(patches) if "tests/kernel/sampling/record.c" in it.files)
    cover = read_text(GLUE / "cover.txt").partition("\n")[2].format(
        core=core + 1, scripts=len(scripts), removals=len(removals))
    write_mailbox(tree, out, base, commits + removals, [SELFTEST + "hollow-skeleton.sh", *scripts], cover)


def install(tree: Path) -> None:
    files, author = shipped_files(), author_of(tree)
    if not (tree / SELFTEST).with_name("lib.mk").exists():
        raise Error(f"there is no {(tree / SELFTEST).with_name('lib.mk')}")
    # A source file that has since been removed would still be built.
    for name in ("src", "tests", "fixtures", "tools", "Documentation"):
        shutil.rmtree(tree / SELFTEST / name, ignore_errors=True)
    if (tree / SELFTEST / "test_pmu").is_symlink():
        (tree / SELFTEST / "test_pmu").unlink()
    put(tree / SELFTEST, files, ["hollow-skeleton.sh"])
    for step in read_steps():
        try:
            put(tree, change_tree(step, tree, {}, author))
        except (Error, FileNotFoundError) as error:
            say(f"left out of '{step.text.splitlines()[0]}': {error}")
    print(f"Run it with: make -C {tree}/tools/testing/selftests TARGETS=perf_runner run_tests")


def main() -> None:
    parser = Parser("patches TREE DIR | install TREE", __doc__)
    _, words = parser.split()
    if (words[:1], len(words)) not in ((["patches"], 3), (["install"], 2)):
        parser.error("a command and its directories are needed")
    output(TOP / "tools/make/check-kernel-tree", words[1])
    if words[0] == "patches":
        write_patches(Path(words[1]), Path(words[2]))
    else:
        install(Path(words[1]))
