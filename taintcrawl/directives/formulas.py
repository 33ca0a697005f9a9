"""The arithmetic of a CALC, such as `income[NO] / pop[NO, 2024]`. It is read into steps, and never run."""

import operator
import re
from collections.abc import Mapping
from decimal import Decimal
from typing import NamedTuple

from taintcrawl.directives.views import is_period
from taintcrawl.directives.wikitext import quote
from taintcrawl.errors import TaintcrawlError

_NAME = r"\w++(?:(?: |-(?=\w))\w++)*+"
_TOKEN = re.compile(
    r"\s*+(?:(?P<number>[0-9]{1,30}(?:\.[0-9]{1,30})?)(?![\w\[.])|(?P<sum>sum\s*+\(\s*+)?"
    rf"(?P<name>{_NAME})\s*+(?:\[(?P<inside>(?:\"[^\"]*+\"|[^\[\]\"])*+)\])?(?(sum)\s*+\))|(?P<sign>[-−+*×/÷()]))"
)
_SIGNS = str.maketrans("−×÷", "-*/")
NEGATE = "negate"
_STRENGTH = {"(": 0, "+": 1, "-": 1, "*": 2, "/": 2, NEGATE: 3}
_OPERATIONS = {"+": operator.add, "-": operator.sub, "*": operator.mul, "/": operator.truediv}
_MOST_STEPS = 200


class Input(NamedTuple):
    name: str
    key: str | None = ""  # empty for a directive without key=, and None for the sum of all keys
    period: str = ""

    def __str__(self) -> str:
        inside = ", ".join(filter(None, (self.key, self.period)))
        written = f"{self.name}[{inside}]" if inside else self.name
        return written if self.key is not None else f"sum({written})"


Formula = tuple[Decimal | Input | str, ...]  # each operator after its operands


def read_formula(text: str) -> Formula:
    steps: list[Decimal | Input | str] = []
    waiting: list[str] = []
    position, wants_operand = 0, True
    while position < len(text := text.rstrip()):
        token = _TOKEN.match(text, position)
        sign = (token["sign"] or "").translate(_SIGNS) if token else ""
        if not token or not (sign in ("", "(", "-") if wants_operand else sign not in ("", "(")):
            wanted = "a number, a figure such as pop[NO], or sum(pop)" if wants_operand else "+, -, * or /"
            raise TaintcrawlError(f"expected {wanted} at {quote(text[position:].strip())}")
        position = token.end()
        if not sign:
            steps.append(Decimal(token["number"]) if token["number"] else _input(token))
            wants_operand = False
        elif wants_operand:
            waiting.append(NEGATE if sign == "-" else sign)
        else:
            while waiting and _STRENGTH[waiting[-1]] >= _STRENGTH.get(sign, 1):
                steps.append(waiting.pop())
            if sign != ")":
                waiting.append(sign)
                wants_operand = True
            elif not waiting or waiting.pop() != "(":
                raise TaintcrawlError("a ) has no (")
    if wants_operand or "(" in waiting:
        raise TaintcrawlError("the formula ends too early")
    if len(steps) > _MOST_STEPS:
        raise TaintcrawlError(f"the formula has more than {_MOST_STEPS} parts")
    if not any(isinstance(step, Input) for step in steps):
        raise TaintcrawlError("the formula names no figure")
    return (*steps, *reversed(waiting))


def evaluate(formula: Formula, values: Mapping[Input, Decimal]) -> Decimal:
    """Raises DecimalException on a division by zero."""
    stack: list[Decimal] = []
    for step in formula:
        if not isinstance(step, str):
            stack.append(values[step] if isinstance(step, Input) else step)
        elif step == NEGATE:
            stack[-1] = -stack[-1]
        else:
            stack[-2:] = [_OPERATIONS[step](*stack[-2:])]
    return stack[0]


def _input(token: re.Match[str]) -> Input:
    """`pop[Korea, Rep.]` is a key, and `pop[NO, 2024]` a key and a period. Quotes keep a key whole."""
    inside = (token["inside"] or "").strip()
    key, comma, period = inside.rpartition(",")
    if not ((comma or token["sum"]) and '"' not in period and is_period(period.strip())):
        key, period = inside, ""
    if token["sum"] and key:
        raise TaintcrawlError(f"sum takes a dataset's name, and perhaps a period: sum({token['name']}[2024])")
    return Input(token["name"], None if token["sum"] else key.strip().strip('"'), period.strip())
