# SPDX-License-Identifier: GPL-2.0-only
"""Measures which lines of the perf core run, and which cases reach each function."""

import json
import shutil
import subprocess
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field
from pathlib import Path

from common import HERE, PERF_CORE, Setup, is_current, setup_of, new_parser
from lab.host import say, start

FILES = [*PERF_CORE, "kernel/events/uprobes.c", "kernel/events/internal.h"]
BOOT = "boot"
GCOV = "/sys/kernel/debug/gcov"
# The files of debugfs claim to be empty, so only cat copies them whole.
SAVE = 'mkdir "$name"; for file in $files; do cat "$file" >"$name/${file##*/}"; done'
FIRST = (f"mount -t debugfs none /sys/kernel/debug; files=$(find {GCOV} -name '*.gcda'); "
         f"name={BOOT}; {SAVE}")


@dataclass
class Counts:
    lines: Counter[tuple[str, int]] = field(default_factory=Counter)
    functions: Counter[tuple[str, int, str]] = field(default_factory=Counter)


def read_counts(notes: list[Path], snapshot: Path) -> Counts:
    for note in notes:
        (snapshot / note.name).symlink_to(note)
    reports = subprocess.check_output(["gcov", "--json-format", "--stdout", *snapshot.glob("*.gcda")],
                                      stderr=subprocess.DEVNULL)
    counts = Counts()
    for report in reports.splitlines():
        for file in json.loads(report)["files"]:
            for name in (name for name in FILES if file["file"].endswith(name)):
                counts.lines.update({(name, line["line_number"]): line["count"] for line in file["lines"]})
                counts.functions.update({(name, it["start_line"], it["name"]): it["execution_count"]
                                         for it in file["functions"]})
    return counts


def tracefile(tree: Path, total: Counts) -> str:
    text = []
    for name in FILES:
        functions = [(key, count) for key, count in sorted(total.functions.items()) if key[0] == name]
        text += [f"SF:{tree / name}"]
        text += [f"FN:{line},{function}" for (_, line, function), _ in functions]
        text += [f"FNDA:{count},{function}" for (_, _, function), count in functions]
        text += [f"DA:{line},{count}" for (file, line), count in sorted(total.lines.items()) if file == name]
        text += ["end_of_record\n"]
    return "\n".join(text)


def share(counts: list[int]) -> str:
    ran = sum(map(bool, counts))
    return f"{ran} of {len(counts)} ({100 * ran / max(len(counts), 1):.1f}%)"


def summary(total: Counts) -> str:
    rows = ["| File | Lines that ran | Functions that ran |", "|---|---|---|"]
    for name in (*FILES, ""):
        lines = [count for key, count in total.lines.items() if key[0].startswith(name)]
        functions = [count for key, count in total.functions.items() if key[0].startswith(name)]
        rows.append(f"| {name or 'All'} | {share(lines)} | {share(functions)} |")
    return "\n".join(rows) + "\n"


def measure(setup: Setup) -> None:
    setup.build({}, HERE / "gcov.mk")
    notes = [Path(shutil.copy(note, setup.output)) for name in FILES
             if (note := (setup.objects / name).with_suffix(".gcno")).exists()]
    home = setup.output / "cases"
    setup.run_each_case(home, FIRST, f"echo >{GCOV}/reset", SAVE)

    say("reading the counts")
    snapshots = sorted(path for path in home.glob("*/*") if path.is_dir())
    total = Counts()
    reach: dict[str, list[str]] = {}
    with ThreadPoolExecutor(setup.jobs) as pool:
        for snapshot, counts in zip(snapshots, pool.map(lambda it: read_counts(notes, it), snapshots)):
            total.lines.update(counts.lines)
            total.functions.update(counts.functions)
            for (_, _, function), count in counts.functions.items():
                reach.setdefault(function, []).extend([snapshot.name] if count else [])
            shutil.rmtree(snapshot)

    (setup.output / "lcov.info").write_text(tracefile(setup.tree, total), "utf-8")
    subprocess.run(["genhtml", "--quiet", "--prefix", setup.tree, "--output-directory",
                    setup.output / "html", setup.output / "lcov.info"], check=True)
    never = sorted(key for key, count in total.functions.items() if not count)
    (setup.output / "never-ran.txt").write_text(
        "".join(f"{file}:{line}: {function}\n" for file, line, function in never), "utf-8")
    (setup.output / "summary.md").write_text(summary(total), "utf-8")
    (setup.output / "reach.json").write_text(json.dumps(reach), "utf-8")


def main() -> int:
    args = new_parser(__doc__).parse_args()
    setup = setup_of(args)
    if not is_current(setup.output / "reach.json", setup, setup.runner, HERE / "gcov.mk"):
        measure(setup)
    if not args.function:
        print((setup.output / "summary.md").read_text("utf-8"))
        print(f"See html/index.html and never-ran.txt in {args.output}")
        return 0
    reach = json.loads((setup.output / "reach.json").read_text("utf-8"))
    if args.function not in reach:
        raise SystemExit(f"this kernel has no function {args.function} in the perf core")
    cases = sorted(set(reach[args.function]) - {BOOT})
    print("\n".join(cases) or f"No case reaches {args.function}.")
    return 0


if __name__ == "__main__":
    start(main)
