"""The number that a figure's text stands for."""

import re
from collections.abc import Iterable
from decimal import Decimal

from taintcrawl.quantities.numbers import read_number

_PLAIN = re.compile(r"-?(?:0|[1-9][0-9]{0,30})(?:\.(?:[0-9]{1,2}|[0-9]{4,30}))?")
_MOST_DIGITS = 40
_SIGN_OF_UNIT = re.compile(
    r"US\$|[%‰$€£¥₹₽₩]|\b(?:EUR|USD|GBP|CHF|NOK|SEK|DKK|ISK|PLN|CZK|HUF|RON|JPY|CNY|INR|AUD|CAD|kr|pp)\b"
    r"|\bper ?cent"
)


def readings_of(text: str) -> dict[str, str]:
    """The number under each decimal mark that fits, with as many decimals as were published."""
    if _PLAIN.fullmatch(text):
        return {".": text} if "." in text else {".": text, ",": text}
    # Brackets mark a loss in accounts, but a year, a note or a weak estimate elsewhere.
    if text.lstrip().startswith("("):
        return {}
    return {
        mark: f"{number if re.search(rf'[{mark}][0-9]', text) else number.normalize():f}"
        for mark, number in read_number(text).items()
        if abs(number.adjusted()) < _MOST_DIGITS
    }


def shared_mark(readings: Iterable[dict[str, str]]) -> str:
    """The decimal mark that some of a column's numbers must have, unless others must have the other."""
    marks = {mark for each in readings if len(each) == 1 for mark in each}
    return marks.pop() if len(marks) == 1 else ""


def settled(readings: dict[str, str], mark: str | None) -> str:
    """Empty if there is no number, or two."""
    numbers = set(readings.values())
    return numbers.pop() if len(numbers) == 1 else readings.get(mark or "", "")


def unit_in_value(text: str) -> str:
    """The € of `€5 million`."""
    found = None if text.isdecimal() else _SIGN_OF_UNIT.search(text)
    return found[0] if found else ""


def relative_change(old: str, new: str) -> Decimal:
    before, after = Decimal(old), Decimal(new)
    if before == after:
        return Decimal(0)
    return (after - before) / abs(before) if before else Decimal("Infinity").copy_sign(after)
