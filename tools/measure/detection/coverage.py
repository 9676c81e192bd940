# SPDX-License-Identifier: GPL-2.0-only
"""Measures which lines run of the code that perf events reach, and which cases run each function."""

import gzip
import json
import subprocess
import tempfile
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from functools import cache
from itertools import groupby
from pathlib import Path
from typing import NamedTuple

from common import HERE, SCOPE, Setup, is_current, new_parser, put, setup_of, share
from lab.host import say, start
from mutate import blanked, functions

BOOT = "boot"
GCOV = "/sys/kernel/debug/gcov"
OBJECTS = [name.removesuffix(".c") for name in SCOPE if name.endswith(".c")]
# One file for each case, as a process is dear in an emulator. Unpacked, they would fill the guest.
SAVE = 'cat $files | gzip -1 >"$name.gz"'
FIRST = (f"mount -t debugfs none /sys/kernel/debug; all=$(find {GCOV} -name '*.gcda'); "
         f"files=$(for it in {' '.join(OBJECTS)}; do echo \"$all\" | grep \"/$it.gcda\"; done); name={BOOT}; {SAVE}")


class Line(NamedTuple):
    file: str
    number: int
    function: str


@cache
def owners(source: Path) -> dict[int, str]:
    """The function of each line. gcov would name the caller of one that is always inlined."""
    text = blanked(source.read_text("utf-8"))
    return {line: name for name, first, last in functions(text)
            for line in range(text.count("\n", 0, first), text.count("\n", 0, last) + 2)}


def read_counts(setup: Setup, name: str, data: bytes) -> Counter[Line]:
    with tempfile.TemporaryDirectory() as work:
        Path(work, "it.gcda").write_bytes(data)
        Path(work, "it.gcno").symlink_to(setup.output / f"{name}.gcno")
        report = json.loads(subprocess.check_output(["gcov", "--json-format", "--stdout", "it.gcda"], cwd=work))
    counts: Counter[Line] = Counter()
    for file in report["files"]:
        for source in (it for it in SCOPE if f"/{file['file']}".endswith(f"/{it}")):
            owner = owners(setup.tree / source)
            for line in file["lines"]:
                number = line["line_number"]
                function = owner.get(number) or owner.get(number + 1) or line.get("function_name", "a macro")
                counts[Line(source, number, function)] += line["count"]
    return counts


def by_function(total: Counter[Line]) -> dict[tuple[str, str], list[Line]]:
    lines: dict[tuple[str, str], list[Line]] = {}
    for line in sorted(total):
        lines.setdefault((line.file, line.function), []).append(line)
    return lines


def tracefile(tree: Path, total: Counter[Line]) -> str:
    return "".join(f"SF:{tree / file}\n" + "".join(f"DA:{it.number},{total[it]}\n" for it in lines) + "end_of_record\n"
                   for file, lines in groupby(sorted(total), lambda it: it.file))


def summary(total: Counter[Line]) -> str:
    rows = ["| File or part | Lines that ran | Functions that ran |", "|---|---|---|"]
    for name in (*SCOPE, *dict.fromkeys(it.part for it in SCOPE.values())):
        ran = [[total[line] > 0 for line in lines] for (file, _), lines in by_function(total).items()
               if name in (file, SCOPE[file].part)]
        rows.append(f"| {name} | {share(sum(ran, []))} | {share(list(map(any, ran)))} |")
    return "\n".join(rows) + "\n"


def never_ran(total: Counter[Line]) -> str:
    return "".join(f"{file}: {function}: {len(missed)} of {len(lines)}: {' '.join(missed)}\n"
                   for (file, function), lines in by_function(total).items()
                   if (missed := [str(line.number) for line in lines if not total[line]]))


def build(setup: Setup) -> None:
    setup.build(setup.sources(), "".join(f"{name}.o: GCOV_PROFILE := y\n" for name in OBJECTS))
    for name in OBJECTS:
        (setup.output / name).parent.mkdir(parents=True, exist_ok=True)
        (setup.output / f"{name}.gcno").write_bytes((setup.objects / f"{name}.gcno").read_bytes())


def measure(setup: Setup) -> None:
    home = setup.output / "cases"
    setup.run_each_case(home, FIRST, f"echo >{GCOV}/reset", SAVE)

    say("reading the counts")
    # Most cases leave most files alone, so the same counts are read only once.
    cases: dict[tuple[str, bytes], list[str]] = {}
    for path in home.glob("*/*.gz"):
        data = gzip.decompress(path.read_bytes())
        magic = data[:8]
        for name, rest in zip(OBJECTS, data.split(magic)[1:], strict=True):
            cases.setdefault((name, magic + rest), []).append(path.stem)
    total: Counter[Line] = Counter()
    reach: dict[str, dict[str, set[str]]] = {file: {} for file in SCOPE}
    with ThreadPoolExecutor(setup.jobs) as pool:
        for names, counts in zip(cases.values(), pool.map(lambda it: read_counts(setup, *it), cases)):
            total.update({line: count * len(names) for line, count in counts.items()})
            for file, function, ran in {(line.file, line.function, count > 0) for line, count in counts.items()}:
                reach[file].setdefault(function, set()).update(set(names) - {BOOT} if ran else ())
    total = Counter({line: count for line, count in total.items() if SCOPE[line.file].has(line.function)})

    put(setup.output / "lcov.info", tracefile(setup.tree, total))
    subprocess.run(["genhtml", "--quiet", "--no-function-coverage", "--prefix", setup.tree, "--output-directory",
                    setup.output / "html", setup.output / "lcov.info"], check=True)
    put(setup.output / "never-ran.txt", never_ran(total))
    put(setup.output / "summary.md", summary(total))
    (setup.output / "reach.json").write_text(json.dumps(reach, default=sorted), "utf-8")


def main() -> int:
    args = new_parser(__doc__).parse_args()
    setup = setup_of(args)
    image = setup.output / "bzImage"
    if not is_current(image, setup, HERE / "scope.txt"):
        build(setup)
    if not is_current(setup.output / "reach.json", setup, image, setup.runner):
        measure(setup)
    if not args.function:
        print((setup.output / "summary.md").read_text("utf-8"))
        print(f"See html/index.html, never-ran.txt and reach.json in {args.output}")
        return 0
    reach = json.loads((setup.output / "reach.json").read_text("utf-8"))
    found = [file[args.function] for file in reach.values() if args.function in file]
    if not found:
        raise SystemExit(f"the files of {HERE / 'scope.txt'} have no function {args.function}")
    print("\n".join(sorted(set().union(*found))) or f"No case reaches {args.function}.")
    return 0


if __name__ == "__main__":
    start(main)
