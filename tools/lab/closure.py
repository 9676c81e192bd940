# SPDX-License-Identifier: GPL-2.0-only
"""Which files each source file cannot be built and linked without. It reads their text, and compiles nothing."""

import re
from functools import cache
from pathlib import PurePosixPath

from .edits import Sources

INCLUDE_PATH = ["src", "tests", "."]
DEFINITION = re.compile(r"(?m)^(?!static|extern)(?:\w[^\n=(;]*[ *])?([a-z]\w*)(?:\(|(?:\[\w*\])*(?: =|;))")
ATTRIBUTE = re.compile(r"__attribute__\(\(.*\)\) ")


class Closure:
    def __init__(self, files: Sources) -> None:
        self.files = files
        # These define what a header of another name declares.
        self.headerless = {name: set(DEFINITION.findall(ATTRIBUTE.sub("", text)))
                           for name, text in files.items()
                           if name.endswith(".c") and ".bpf." not in name and f"{name[:-1]}h" not in files}
        self.direct = cache(self.find_direct)
        self.of = cache(self.find_all)

    def included(self, name: str) -> set[str]:
        """Any string that is the path of a file counts, for EMBED_TEXT() and the assembler."""
        found = set()
        for word in re.findall(r'"([\w./-]+\.\w+)\\?"', self.files[name]):
            places = [str(PurePosixPath(name).parent), *INCLUDE_PATH]
            paths = [str(PurePosixPath(place, word)) for place in places]
            paths.append("src/bpf/" + word.replace(".skel.h", ".bpf.c"))
            found.update([path for path in paths if path in self.files and word[-2:] != ".c"][:1])
        return found

    def find_direct(self, name: str) -> set[str]:
        needed = self.included(name) if name.endswith((".c", ".h")) else set()
        if name.endswith(".h"):
            words = set(re.findall(r"\w+", re.sub(r"(?s)/\*.*?\*/", "", self.files[name])))
            needed |= {f"{name[:-1]}c"} & self.files.keys()
            needed |= {other for other, defined in self.headerless.items()
                       if defined & words and name in self.headers_of(other)}
        return needed

    def headers_of(self, name: str) -> set[str]:
        near = self.included(name)
        return near.union(*map(self.included, near))

    def find_all(self, name: str) -> frozenset[str]:
        seen, waiting = set(), [name]
        while waiting:
            if (file := waiting.pop()) not in seen:
                seen.add(file)
                waiting += self.direct(file)
        return frozenset(seen)

    def in_order(self, names: set[str]) -> list[list[str]]:
        """Groups of files that need each other, each after all that it needs."""
        groups: dict[frozenset[str], list[str]] = {}
        for name in sorted(names, key=lambda it: (len(self.of(it)), it)):
            groups.setdefault(self.of(name), []).append(name)
        return list(groups.values())
