# SPDX-License-Identifier: GPL-2.0-only
"""Turns the command line, as usage.md describes it, into --help and roff."""

import json
import re
import textwrap
from typing import NamedTuple

HELP_COLUMN = 27
HELP_WIDTH = 79
LINK = re.compile(r"\[([^\]]*)\]\(([^)#]*)[^)]*\)")
# What follows these is operands, so getopt sees no value.
TAKE_OPERANDS = ("--compare", "--explain", "--merge")


class Entry(NamedTuple):
    term: str
    meaning: str


def section(page: str, title: str) -> str:
    return page.partition(f"\n## {title}\n")[2].partition("\n## ")[0]


def table(text: str) -> list[Entry]:
    rows = [line[2:-2].split(" | ", 1) for line in text.splitlines() if line.startswith("| ")]
    return [Entry(term.replace("`", ""), meaning) for term, meaning in rows[1:]]


def groups(page: str) -> dict[str, list[Entry]]:
    parts = section(page, "Commands and options").split("\n### ")[1:]
    return {part.partition("\n")[0]: table(part) for part in parts}


def synopsis(page: str) -> list[str]:
    return page.split("```")[1].strip().splitlines()


def getopt_problems(page: str, source: str) -> list[str]:
    """Compares the page with the tables of arguments.c, in getopt's notation."""
    colons = {"no": "", "required": ":", "optional": "::"}
    parsed, described = set(), set()
    for name, value, letter in re.findall(r'{ "([\w-]+)", (\w+)_argument,\s+NULL,\s+(?:\'(.)\')?', source):
        parsed.add(f"--{name}{colons[value]}")
        if letter:
            parsed.add(f"-{letter} for --{name}")
    letters = re.findall(r'short_options\[\] =\s+"(.*)"', source)[0]
    parsed.update(f"-{letter}" for letter in re.findall(r"\w:*", letters))

    for entries in groups(page).values():
        for entry in entries:
            match = re.fullmatch(r"(?:(-\w)\S*, )?(--[\w-]+)(.*)", entry.term)
            if not match:
                continue
            letter, name, rest = match.groups()
            value = "" if not rest or name in TAKE_OPERANDS else "::" if rest[0] == "[" else ":"
            described.add(name + value)
            if letter:
                described.update((letter + value, f"{letter} for {name}"))
    return ([f"usage.md lacks '{option}' of arguments.c" for option in sorted(parsed - described)] +
            [f"arguments.c lacks '{option}' of usage.md" for option in sorted(described - parsed)])


def c_strings(lines: list[str]) -> list[str]:
    return ["\t" + json.dumps(line + "\n") for line in lines]


def help_synopsis(page: str) -> list[str]:
    first, *others = synopsis(page)
    return c_strings([f"Usage: {first}"] + [f"       {line}" for line in others])


def help_entry(entry: Entry) -> list[str]:
    term = (" " * 6 if entry.term.startswith("--") else " " * 2) + entry.term
    summary = LINK.sub(r"\1", entry.meaning).replace("`", "").partition(". ")[0]
    lines = textwrap.wrap(summary[0].lower() + summary[1:], HELP_WIDTH - HELP_COLUMN,
                          break_on_hyphens=False)
    first = term if len(term) >= HELP_COLUMN else term.ljust(HELP_COLUMN) + lines.pop(0)
    return [first] + [" " * HELP_COLUMN + line for line in lines]


def help_options(page: str) -> list[str]:
    lines = []
    for title, entries in groups(page).items():
        lines += [title, *(line for entry in entries for line in help_entry(entry)), ""]
    return c_strings(lines)


def roff(text: str) -> str:
    return "\\&" + text.replace("\\", r"\e").replace("-", r"\-").replace("'", r"\(aq")


def roff_term(term: str) -> str:
    """Sets what is typed as it stands in bold, and the rest in italics."""
    def font(word: re.Match[str]) -> str:
        varies = word[0].isupper() or word[0] in ("options", "selector", "argument")
        return f"\\f{'I' if varies else 'B'}{word[0]}\\fR"

    return re.sub(r"(?:\\-|\w)+", font, roff(term))


def roff_entries(entries: list[Entry]) -> list[str]:
    lines = []
    for term, meaning in entries:
        pages = dict.fromkeys(page or "usage.md" for _, page in LINK.findall(meaning))
        text = LINK.sub(r"\1", meaning) + (f". See {' and '.join(pages)}." if pages else ".")
        lines += [".TP", roff_term(term), re.sub(r"`([^`]*)`", r"\\fB\1\\fR", roff(text))]
    return lines


def roff_synopsis(page: str) -> list[str]:
    return "\n.br\n".join(roff_term(f"perf-{line}") for line in synopsis(page)).splitlines()


def roff_options(page: str) -> list[str]:
    return [line for title, entries in groups(page).items()
            for line in (f".SS {title}", *roff_entries(entries))]


def roff_statuses(page: str) -> list[str]:
    return roff_entries(table(section(page, "Exit status")))
