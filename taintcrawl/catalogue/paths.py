"""The XPaths that the automaton takes: `/`, `//`, names, `*`, and tests of attributes and text."""

import re
from typing import NamedTuple

_NAME = r"[A-Za-z_][A-Za-z0-9_.-]*+(?::[A-Za-z_][A-Za-z0-9_.-]*+)?"
_SUBJECT = rf"@{_NAME}|text\(\)|\."
_LITERAL = r""""[^"]*"|'[^']*'"""
_STEP = re.compile(rf"\s*(//?)\s*({_NAME}|\*)\s*")
_COMPARISON = re.compile(rf"\s*({_SUBJECT})\s*(?:(!?=)\s*({_LITERAL})\s*)?")
_CALL = re.compile(rf"\s*(contains|starts-with)\(\s*({_SUBJECT})\s*,\s*({_LITERAL})\s*\)\s*")
_AND = re.compile(r"and(?=[\s@])")


class Test(NamedTuple):
    operator: str  # =, !=, contains, starts-with or exists
    subject: str  # @name, text() or .
    value: str = ""


class Step(NamedTuple):
    is_descendant: bool
    name: str
    tests: tuple[Test, ...]


def parse_path(xpath: str) -> list[Step] | None:
    """None for any other XPath."""
    steps, at = [], 0
    while step := _STEP.match(xpath, at):
        tests, at = set(), step.end()
        while xpath.startswith("[", at):
            at += 1
            while True:
                if found := _CALL.match(xpath, at):
                    tests.add(Test(found[1], found[2], found[3][1:-1]))
                elif found := _COMPARISON.match(xpath, at):
                    tests.add(Test(found[2] or "exists", found[1], (found[3] or "")[1:-1]))
                else:
                    return None
                at = found.end()
                if not _AND.match(xpath, at):
                    break
                at += len("and")
            if not xpath.startswith("]", at):
                return None
            at += 1
        steps.append(Step(step[1] == "//", step[2], tuple(sorted(tests))))
    return steps if steps and not xpath[at:].strip() else None
