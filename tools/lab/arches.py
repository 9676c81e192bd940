# SPDX-License-Identifier: GPL-2.0-only
"""The architectures of tools/arches.ini, which explains the fields."""

import configparser
import platform
from dataclasses import dataclass, fields

from .host import TOP, Error


@dataclass(frozen=True)
class Arch:
    name: str
    aliases: str
    debian: str
    triplet: str
    suite: str
    linkage: str
    kernels: str
    elf: str
    qemu: str
    emulation: str
    port: str
    append: str
    append_emulated: str

    @property
    def is_native(self) -> bool:
        return self.triplet.startswith(f"{platform.machine()}-")

    @property
    def cross_compile(self) -> str:
        return "" if self.is_native else f"{self.triplet}-"

    def kernel(self, name: str) -> list[str]:
        """The suite and package of that Debian kernel, or nothing."""
        rows = map(str.split, self.kernels.splitlines())
        return next((row[1:] for row in rows if row[:1] == [name]), [])


TABLE = configparser.ConfigParser(interpolation=configparser.ExtendedInterpolation())
TABLE.read(TOP / "tools/arches.ini", "utf-8-sig")
ARCHES = [Arch(name, *(TABLE[name].get(field.name, "") for field in fields(Arch)[1:])) for name in TABLE.sections()]
GUESTS = [arch for arch in ARCHES if arch.qemu]


def find_arch(name: str, among: list[Arch] = ARCHES) -> Arch:
    for arch in among:
        if name in (arch.name, *arch.aliases.split()):
            return arch
    raise Error(f"the architecture is one of {', '.join(it.name for it in among)}, not '{name}'")
