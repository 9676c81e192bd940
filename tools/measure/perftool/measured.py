# SPDX-License-Identifier: GPL-2.0-only
"""A perf with gcov's counters and with bugs behind switches, and what a run of it did."""

import json
import os
import re
import shutil
import subprocess
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

from common import put
from lab.fetch import Apt
from lab.host import Error, output, say
from mutate import Site, switched

HERE = Path(__file__).resolve().parent
PARSER = "lib/subcmd/parse-options.c"
# In place of these calls gcc puts its own, which dump and clear the counters.
PLAIN_CALLS = "fork execl execlp execle execv execvp execve".split()
CFLAGS = "-O0 --coverage -fprofile-update=atomic -fdata-sections"
SETTINGS = ("WERROR=0 DEBUG=1 BUILD_BPF_SKEL=1 LIBPERL=1 PYTHON=python3 NO_SLANG=1 NO_LIBLLVM=1 "
            "NO_CAPSTONE=1 NO_LIBDEBUGINFOD=1 NO_SHELLCHECK=1 NO_RUST=1").split()
FEATURES = "bpf_skeletons,libtraceevent,libelf,dwarf,zstd,libpython,libperl,babeltrace2-ctf-writer,libnuma,libpfm4"

Line = tuple[str, int]


def rows_of(path: Path) -> list[list[str]]:
    """The words of each entry. An indented line continues the one before."""
    text = re.sub(r"(?m)^\s*#.*", "", path.read_text("utf-8-sig"))
    return [words for entry in re.split(r"\n(?=\S)", text) if (words := entry.split())]


def is_counted(file: str) -> bool:
    """perf's own code, named from tools/perf, less its tests."""
    return not file.startswith(("/", "..")) and "tests/" not in file


def sources_in(tree: Path) -> dict[str, str]:
    tools = tree / "tools"
    return {str(path.relative_to(tools)): path.read_text("utf-8")
            for part in ("perf", "lib/perf", "lib/subcmd") for path in (tools / part).rglob("*.c")
            if "tests" not in path.relative_to(tools).parts}


@dataclass(frozen=True)
class Bug:
    name: str
    sites: list[tuple[str, Site]]


@dataclass(frozen=True)
class Counts:
    # Each executable line, with its function.
    functions: dict[Line, str]
    ran: set[Line]


@dataclass(frozen=True)
class Build:
    home: Path

    @property
    def source(self) -> Path:
        return self.home / "linux/tools/perf"

    @property
    def perf(self) -> Path:
        return self.home / "install/bin/perf"

    def make(self, tree: Path, bugs: list[Bug]) -> None:
        """Builds in a copy of the tree. The switch of a bug is its place in the list."""
        if not self.source.exists():
            self.home.mkdir(parents=True, exist_ok=True)
            # Debian 12 has the library that writes CTF, but leaves out its headers.
            Apt("trixie", output("dpkg", "--print-architecture"), self.home / "ctf").unpack("libbabeltrace2-dev")
            shutil.copytree(tree, self.home / "linux", symlinks=True)
        sources = sources_in(tree)
        sites: dict[str, list[tuple[int, Site]]] = {file: [] for file in sources}
        for number, bug in enumerate(bugs):
            if not bug.sites:
                raise Error(f"an edit matches nothing in {tree}: {bug.name}")
            for file, site in bug.sites:
                sites[file].append((number, site))
        for file, text in sources.items():
            text = "int MUTANT(int);\n#line 1\n" + switched(text, sites[file]) if sites[file] else text
            if file == PARSER:
                start = text.index("{", text.index(" get_value(")) + 1
                text = (f"{text[:start]} void log_option(const struct option *); log_option(opt);{text[start:]}"
                        + (HERE / "hooks.inc").read_text("utf-8"))
            put(self.home / "linux/tools" / file, text)
        # attr.sh expects the size of the kernel's attr, but perf's copy of that header is older.
        for path in (self.source / "tests/shell/attr").iterdir():
            put(path, path.read_text("utf-8").replace("\nsize=176\n", "\nsize=144\n"))
        # A guest's sh has a mktemp of its own, which refuses this script's template.
        path = self.source / "tests/shell/perf_sched_stats.sh"
        put(path, path.read_text("utf-8").replace("#!/bin/sh", "#!/bin/bash"))
        say(f"building in {self.home}")
        (self.home / "out").mkdir(exist_ok=True)
        with open(self.home / "build.log", "wb") as log:
            if subprocess.call(
                    ["make", "-C", self.source, "-f", "Makefile.perf", f"-j{len(os.sched_getaffinity(0))}",
                     f"O={self.home}/out", f"prefix={self.home}/install", *SETTINGS,
                     f"EXTRA_CFLAGS={' -fno-builtin-'.join([CFLAGS, *PLAIN_CALLS])}",
                     "LDFLAGS=--coverage -Wl,--sort-section=name", "install-tools"],
                    env={"PATH": f"{os.defpath}:/usr/sbin", "PYTHONDONTWRITEBYTECODE": "1",
                         "CPATH": f"{self.home}/ctf/usr/include"},
                    stdout=log, stderr=log):
                raise Error(f"the build failed; see {log.name}")
        if subprocess.call([self.perf, "check", "feature", "--quiet", FEATURES]):
            raise Error(f"perf was built without one of {FEATURES}; see {log.name}")

    @contextmanager
    def instance(self, bug: int = -1) -> Iterator[Path]:
        """A perf with counters and a switch of its own; see hooks.inc."""
        with tempfile.TemporaryDirectory(prefix="run-", dir=self.home) as directory:
            os.chmod(directory, 0o755)
            perf = Path(directory) / "perf"
            os.link(self.perf, perf)
            perf.with_name("python").symlink_to(self.home / "out/python")
            perf.with_name("libperf-jvmti.so").symlink_to(self.home / "out/libperf-jvmti.so")
            for suffix in (".counters", ".options", ".reached"):
                perf.with_suffix(suffix).touch()
                perf.with_suffix(suffix).chmod(0o666)
            perf.with_suffix(".on").write_text(str(bug))
            yield perf

    def counts(self, perf: Path) -> Counts:
        dump = perf.with_suffix(".dump")
        subprocess.run([perf], env={"GCOV_PREFIX": str(dump)}, check=True)
        files = list(dump.rglob("*.gcda"))
        for file in files:
            file.with_suffix(".gcno").symlink_to("/" / file.relative_to(dump).with_suffix(".gcno"))
        reports = subprocess.check_output(["gcov", "--json-format", "--stdout", *files], stderr=subprocess.DEVNULL)
        counts = Counts({}, set())
        for report in map(json.loads, reports.splitlines()):
            for source in report["files"]:
                path = os.path.normpath(os.path.join(report["current_working_directory"], source["file"]))
                if is_counted(name := path.removeprefix(f"{self.source}/")):
                    for line in source["lines"]:
                        counts.functions[name, line["line_number"]] = line.get("function_name", "")
                        if line["count"] > 0:
                            counts.ran.add((name, line["line_number"]))
        return counts
