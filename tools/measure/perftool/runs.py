# SPDX-License-Identifier: GPL-2.0-only
"""Runs cases and upstream's scripts with the measured perf, on the host or in a guest."""

import json
import os
import re
import shutil
import subprocess
import sys
from dataclasses import dataclass
from pathlib import Path

from common import put
from lab.host import TOP, Error, say
from measured import Build, Line

SERIES = "7.3"
SCRIPT_SECONDS = 600
PASSED, FAILED, SKIPPED, KNOWN = "Success", "Failed", "Skipped", "known failure"
# These add kernel probes, use ftrace or KVM, write a sysctl, or hide system calls from other tracers;
# or want 4 CPUs, or /proc/schedstat.
IN_GUEST = re.compile(r"attr|ftrace|kvm|trace_.*|(?!test_uprobe).*probe.*|lock_contention|perf_sched_stats")
# What those need beyond busybox.
GUEST_PROGRAMS = "bash python3 perl awk grep sed head tail tac mktemp sleep ls cat mv echo nm ping timeout".split()


@dataclass(frozen=True)
class Result:
    status: str
    reason: str


Results = dict[str, Result]


def results_in(perf: Path) -> Results:
    path = perf.with_suffix(".json")
    rows = map(json.loads, path.read_bytes().splitlines() if path.exists() else [])
    results = {row["name"]: Result(KNOWN if row.get("known_failure") else row["status"], row.get("reason") or "")
               for row in rows if "status" in row}
    if not results:
        raise Error(f"the runner gave no result:\n{perf.with_suffix('.log').read_text('utf-8', 'replace')}")
    return results


@dataclass(frozen=True)
class Bench:
    build: Build
    runner: Path

    @property
    def shell(self) -> Path:
        return self.build.source / "tests/shell"

    def listed(self, *arguments: str | Path) -> list[dict[str, str]]:
        rows = subprocess.check_output([self.runner, "list", "--json", "-", *arguments])
        return [json.loads(row) for row in rows.splitlines()]

    def cases(self) -> list[str]:
        return [row["name"] for row in self.listed() if row["tool"] == "perf"]

    def scripts(self) -> dict[str, Path]:
        return {row["name"].removeprefix("script."): Path(row["script"])
                for row in self.listed("--scripts", self.shell, "script.*")}

    def call(self, perf: Path, command: list[str | Path], **variables: str) -> Results:
        work = perf.with_suffix(".work")
        work.mkdir(exist_ok=True)
        with open(perf.with_suffix(".log"), "ab") as log:
            subprocess.call(command, cwd=work, env=os.environ | {"DEBUGINFOD_URLS": "", **variables},
                            stdin=subprocess.DEVNULL, stdout=log, stderr=log)
        return results_in(perf)

    def on_host(self, perf: Path, *arguments: str | Path, **variables: str) -> Results:
        mount = 'mount -t bpf none /sys/fs/bpf; exec "$@"'
        return self.call(perf, [TOP / "tools/measure/isolate", "sh", "-c", mount, "sh", self.runner,
                                "--perf", perf, "--json", perf.with_suffix(".json"), "--known", *arguments],
                         HOME=str(perf.with_suffix(".work")), PYTHONPATH=f"{self.build.home}/out/python",
                         PYTHONDONTWRITEBYTECODE="1", **variables)

    def setting(self, script: str) -> dict[str, str]:
        """The environment without which a script skips or fails on a machine with no PMU."""
        sysfs = self.build.home / "sys"
        for name, text in {"type": "1", "format/event": "config:0-7", "events/slips": "event=2,period=777"}.items():
            put(sysfs / "bus/event_source/devices/box" / name, f"{text}\n")
        if not (sysfs / "devices").exists():
            (sysfs / "devices").symlink_to("/sys/devices")
        # A model that perf has no tables for leaves the metrics that all CPUs share.
        common = {"PERF_CPUID": "Unknown-0-0-0"}
        return {"jitdump-python": {"PYTHON": shutil.which("python3.13") or ""},
                "record_weak_term": {"SYSFS_PATH": str(sysfs)},
                "stat_all_metricgroups": common, "stat_all_metrics": common}.get(script, {})

    def in_guest(self, perf: Path, *arguments: str) -> Results:
        """The guest goes on from the host's counts."""
        kept = [perf.with_suffix(suffix) for suffix in (".counters", ".options")]
        files = [f"{path}:/perf/{path.name}" for path in (perf, *kept)] + [f"{self.shell}:/shell"]
        files += [f"{shutil.which(name, path=os.defpath)}:/bin/{name}" for name in GUEST_PROGRAMS]
        files += [f"{it}:{it}" for glob in ("python3.*", "*/perl-base") for it in Path("/usr/lib").glob(glob)]
        results = self.call(perf, [
            sys.executable, TOP / "tools/vm", "--runner", self.runner, "--timeout", str(2 * SCRIPT_SECONDS),
            *(f"--file={file}" for file in files), "--memory", "2048",
            "--cpus", "4" if "script.lock_contention" in arguments else "2", "--shell",
            "mount -t debugfs none /sys/kernel/debug; mount -t tracefs none /sys/kernel/tracing; "
            "(cd /tmp; runner --jobs 2 --json /dev/json --disposable --perf /perf/perf --scripts /shell "
            f'-t {SCRIPT_SECONDS} "$@"); cp /perf/perf.* .',
            SERIES, "--json", perf.with_suffix(".json"), "--artifacts", ".", "-vv", "--known", *arguments])
        for path in kept:
            (perf.with_suffix(".work") / path.name).replace(path)
        return results

    def script(self, name: str) -> tuple[Result, set[Line]]:
        """Its result and the lines that it runs. It runs only once for a build."""
        saved = self.build.home / "scripts" / f"{name}.json"
        if not saved.exists():
            say(f"running {name}.sh")
            saved.parent.mkdir(exist_ok=True)
            with self.build.instance() as perf:
                case = f"script.{name}"
                results = (self.in_guest(perf, case) if IN_GUEST.fullmatch(name) else
                           self.on_host(perf, "-vv", "--scripts", self.shell, "-t", str(SCRIPT_SECONDS), case,
                                        **self.setting(name)))
                shutil.copy(perf.with_suffix(".log"), saved.with_suffix(".log"))
                saved.write_text(json.dumps([vars(results[case]), sorted(self.build.counts(perf).ran)]))
        result, lines = json.loads(saved.read_bytes())
        return Result(**result), {(file, line) for file, line in lines}
