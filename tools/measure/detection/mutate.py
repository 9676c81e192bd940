# SPDX-License-Identifier: GPL-2.0-only
"""Finds one-line mutants in C of the kernel's style, and puts each behind a switch."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from enum import Enum
from pathlib import Path

# Comments, literals and directives, none of which hold code to mutate.
INERT = re.compile(r'/\*.*?\*/|//[^\n]*|"(?:\\.|[^"\\])*"|\'(?:\\.|[^\'\\])*\'|^[ \t]*#(?:\\\n|[^\n])*',
                   re.DOTALL | re.MULTILINE)
BODY = re.compile(r"^\{\n.*?^\}", re.DOTALL | re.MULTILINE)
NAME = re.compile(r"(?:SYSCALL_DEFINE|BPF_CALL_)\d\((\w+)|\b(?!__(?:acq|rel|must))(\w+)\(")
CONDITION = re.compile(r"\bif \(")
# A call, an assignment or a step, at the start of a line.
STATEMENT = re.compile(
    r"^\t+(?=(?!(?:return(?:_ptr)?|goto|if|else|for|while|do|switch|case|sizeof|typeof|asm)\b)"
    r"[*(]*\w+(?:\(|[\w.\[\]>)-]*(?: (?:[-+*/|&^]|<<|>>)?=\s|\+\+;|--;)))", re.MULTILINE)
# The other places that compute: a result, a loop's head, and a variable's first value.
VALUE = re.compile(r"\breturn |\b(?:while|for) \(|^\t+(?!static|else)\w[\w ]* \**\w+ = (?!\{)", re.MULTILINE)
# The kernel's style has spaces around a binary operator. These are in the order in which they bind.
RANKS = ["+ -", "<< >>", "< <= > >=", "== !=", "&", "^", "|", "&&", "||", "? :"]
BINARY = re.compile(r"(?<=\s)([-+|]|[<>]=?|&&|\|\|)\s+")


class Operator(Enum):
    DROP = "drop"
    NEVER = "never"
    SWAP = "swap"
    ABOVE = "add 1 to"
    BELOW = "take 1 from"
    REVERSE = "reverse"
    ZERO = "drop the term"
    ALWAYS = "drop the condition"


# What becomes of the right operand. Each bound moves so that its equal case changes sides.
WRONG = {"<": Operator.ABOVE, ">=": Operator.ABOVE, ">": Operator.BELOW, "<=": Operator.BELOW, "+": Operator.ZERO,
         "-": Operator.ZERO, "|": Operator.ZERO, "&&": Operator.ALWAYS, "||": Operator.NEVER}
WRAPPINGS = {Operator.DROP: ("do { if (MUTANT(#)) { @; } else { ", "; } } while (0)"),
             Operator.NEVER: ("((", ") && !MUTANT(#))"), Operator.ALWAYS: ("((", ") || MUTANT(#))"),
             Operator.SWAP: ("(MUTANT(#) ? (@) : (", "))"), Operator.ZERO: ("(MUTANT(#) ? 0 : (", "))"),
             Operator.ABOVE: ("((", ") + MUTANT(#))"), Operator.BELOW: ("((", ") - MUTANT(#))"),
             Operator.REVERSE: ("", " ^ MUTANT(#)")}


@dataclass(frozen=True)
class Site:
    function: str
    line: int
    operator: Operator
    start: int
    end: int
    code: str
    instead: str


@dataclass(frozen=True)
class LeftOut:
    functions: list[str]
    code: list[str]

    @staticmethod
    def read(path: Path) -> "LeftOut":
        rows = [line.split(None, 1) for line in path.read_text("utf-8").splitlines()
                if line.strip() and not line.startswith("#")]
        return LeftOut([rule for kind, rule in rows if kind == "function"],
                       [rule for kind, rule in rows if kind == "code"])

    def covers(self, site: Site) -> bool:
        return (any(re.fullmatch(rule, site.function) for rule in self.functions)
                or any(re.search(rule, site.code) for rule in self.code))


def blanked(source: str) -> str:
    return INERT.sub(lambda inert: re.sub(r"[^\n]", " ", inert[0]), source)


def end_of(text: str, start: int, stops: str) -> int:
    """The first of stops that is outside all parentheses opened from start on."""
    depth = 0
    for at in range(start, len(text)):
        if not depth and text[at] in stops:
            return at
        depth += (text[at] == "(") - (text[at] == ")")
    return len(text) - 1


def spans(text: str, start: int, end: int) -> Iterator[tuple[Operator, int, int]]:
    for match in CONDITION.finditer(text, start, end):
        yield Operator.NEVER, match.end(), end_of(text, match.end(), ")")
    for match in STATEMENT.finditer(text, start, end):
        first, last = match.end(), end_of(text, match.end(), ";{")
        before, code = text[start:first].rstrip(), text[first:last]
        continued = before.count("(") > before.count(")") or re.search(r"= \([\w *]+\)$", before[-80:])
        begins = before.endswith((";", "{", "}", ")", ":", "else")) and not continued
        # A loop that a macro makes looks like a call.
        if begins and text[last] == ";" and not re.match(r"\w*(for_each|scoped_)", code):
            yield Operator.DROP, first, last


def operand_end(text: str, start: int, operator: str) -> int:
    looser = " ".join(RANKS[next(rank for rank, it in enumerate(RANKS) if operator in it.split()):]).split()
    depth = 0
    for token in re.compile(r"[][(){},;]|(?<=\s)[-+<>=!&^|?:]+(?=\s)").finditer(text, start):
        if not depth and token[0] in (*looser, *")]},;"):
            return token.start()
        depth += (token[0] in ("(", "[", "{")) - (token[0] in (")", "]", "}"))
    return len(text)


def functions(text: str) -> Iterator[tuple[str, int, int]]:
    for body in BODY.finditer(text):
        heading = re.split(r"[;}]|\n\s*\n", text[max(body.start() - 1000, 0):body.start()])[-1]
        name = NAME.search(heading)
        if name and not re.search(r"\b(__init|noinstr)\b", heading):
            yield name[1] or name[2], body.start(), body.end()


def site_at(source: str, function: str, operator: Operator, start: int, end: int, instead: str = "") -> Site:
    code = " ".join(source[start:end].split())
    return Site(function, source.count("\n", 0, start) + 1, operator, start, end, code,
                instead.replace("@", code))


def find_sites(source: str, left_out: LeftOut) -> list[Site]:
    text = blanked(source)
    sites = [site_at(source, name, *span) for name, start, end in functions(text)
             for span in spans(text, start, end)]
    # A directive inside one would leave its parentheses unbalanced.
    return sorted((site for site in sites if not left_out.covers(site) and "#" not in site.code),
                  key=lambda site: site.start)


def find_wrong_values(source: str, left_out: LeftOut) -> list[Site]:
    """Bounds that are off by one, comparisons that are reversed, and terms that are dropped."""
    text = blanked(source)
    sites = []
    for name, start, end in functions(text):
        hosts = [span[1:] for span in spans(text, start, end)]
        hosts += [(it.end(), end_of(text, it.end(), ")" if it[0].endswith("(") else ";"))
                  for it in VALUE.finditer(text, start, end)]
        for first, last in hosts:
            host = site_at(source, name, Operator.SWAP, first, last)
            if left_out.covers(host) or "#" in host.code:
                continue
            for it in BINARY.finditer(text, first, last):
                # Blanks in the text may stand for a literal, so the source tells where the operand is.
                stop = operand_end(text, it.end(), it[1])
                right = stop - len(source[it.end(1):stop].lstrip()), len(source[:stop].rstrip())
                sites.append(site_at(source, name, WRONG[it[1]], *right))
                if it[1][0] in "<>":
                    sites.append(site_at(source, name, Operator.REVERSE, it.start(), right[1]))
    return list(dict.fromkeys(sites))


def switched(source: str, sites: list[tuple[int, Site]]) -> str:
    """Sites may nest. Every line keeps its number."""
    insertions = []
    for depth, (number, site) in enumerate(sorted(sites, key=lambda it: (it[1].start, -it[1].end)), 1):
        before, after = (it.replace("#", str(number)).replace("@", site.instead) for it in WRAPPINGS[site.operator])
        insertions += [(site.start, depth, before), (site.end, -depth, after)]
    for at, _, text in sorted(insertions, reverse=True):
        source = source[:at] + text + source[at:]
    return source
