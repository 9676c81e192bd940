# SPDX-License-Identifier: GPL-2.0-only
"""Prints the results on each kernel, from the JSON that "make check-vm" saved."""

import argparse
from pathlib import Path

import guests
from results import Case, Run, read_run, table

KERNELS = ["host", *(guest.name for guest in guests.KERNELS)]
KNOWN, NEW = "fail (known)", "**FAIL**"


def outcome(case: Case) -> str:
    """The runner reports an excused failure as a skip, but it is a failure."""
    if case.known_failure:
        return KNOWN
    return {"Success": "pass", "Skipped": "skip", "Failed": NEW}[case.status]


def totals(heading: str, runs: dict[str, Run]) -> str:
    rows = []
    for name, run in runs.items():
        seen = [outcome(case) for case in run.cases]
        rows.append([name, run.kernel, seen.count("pass"), seen.count("skip"),
                     seen.count(KNOWN) + seen.count(NEW), seen.count(NEW)])
    return table([heading, "Kernel", "Pass", "Skip", "Fail", "Of those, for no known bug"], rows)


def explained(runs: dict[str, Run], wanted: set[str], names: set[str]) -> str:
    """One row for each case and reason, with the machines that gave it."""
    places: dict[tuple[str, str], list[str]] = {}
    for machine, run in runs.items():
        for case in run.cases:
            if case.name in names and outcome(case) in wanted:
                places.setdefault((case.name, case.known_bug or case.reason), []).append(machine)
    rows = [[f"`{name}`", ", ".join(where), why] for (name, why), where in sorted(places.items())]
    return table(["Case", "Where", "Reason"], rows) if rows else "None."


def page(kernels: dict[str, Run], settings: dict[str, Run]) -> list[str]:
    grid: dict[str, dict[str, str]] = {}
    for machine, run in kernels.items():
        for case in run.cases:
            grid.setdefault(case.name, {})[machine] = outcome(case)
    everywhere = kernels | settings
    ran = {c.name for run in everywhere.values() for c in run.cases if outcome(c) != "skip"}
    rows = ([f"`{name}`", *(seen.get(m, "") for m in kernels)] for name, seen in grid.items())
    return [
        "# Results on each kernel",
        "`make check-vm kernels-doc` runs the catalogue as root on the host and in the\n"
        "guests, and writes this page. The `tool_*` suites run on the host, and\n"
        "`tool_profile` against a stand-in. A known bug may be the kernel's, perf's or the emulator's.",
        totals("Machine", kernels),
        "## Cases that have run nowhere",
        "These are unproven.",
        explained(kernels, {"skip"}, set(grid) - ran),
        "## Failures",
        explained(everywhere, {KNOWN, NEW}, set(grid)),
        "## Other settings",
        totals("Guest", settings) if settings else "These guests were not run.",
        "## Every case",
        table(["Case", *kernels], rows),
    ]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("directory", type=Path)
    paths = {path.stem: path for path in sorted(parser.parse_args().directory.glob("*.json"))}
    missing = [name for name in KERNELS if name not in paths]
    if missing:
        raise SystemExit(f'no results for {" ".join(missing)}; run "make check-vm"')
    kernels = {name: read_run(paths.pop(name)) for name in KERNELS}
    settings = {name: read_run(path) for name, path in paths.items() if name != "config"}
    print("\n\n".join(page(kernels, settings)))


if __name__ == "__main__":
    main()
