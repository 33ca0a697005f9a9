"""Numbers as statistics offices write them."""

import re
from collections.abc import Iterable
from decimal import Decimal

from taintcrawl.quantities.units import CURRENCY_CODES, CURRENCY_SIGNS, power_of, unit_beside
from taintcrawl.quantities.words import KNOWN

# A written number under each decimal mark, "." or ",", that fits it. `1,234.5` has one reading, `12` two
# that agree, and `1,234` two that differ. A text that is no number has none.
Number = dict[str, Decimal]

# In running text, with its separators, so that one that gains a thousands group or a sign is found whole.
NUMBER = r"[-−+]?\d+(?:[.,'’]\d+| \d{3}\b)*"

_LONGEST_NUMBER = 100
_MOST_DIGITS = 40
_CURRENCY = rf"[{CURRENCY_SIGNS}]|US\$|{'|'.join(sorted(CURRENCY_CODES)).upper()}|kr\.?"
_MULTIPLIER = rf"(?![\d'])(?:{'|'.join(KNOWN['multipliers'].values())})"
_FOOTNOTE = (
    r"[*†‡§¹²³⁰⁴-⁹ᵃ-ᶻʳˢ⁽⁾]++|\[\w{1,4}(?: \d\d?)?\]|\(\w{1,2}\)|[0-9a-z]\)"
    r"|\((?i:provisional|preliminary|revised|estimated?|prov\.?|est\.?)\)|[bdefprsuEPR]{1,2}\b"
)
_NUMBER = re.compile(
    rf"(?P<bracket>\()?(?P<sign>[-+])? ?(?:(?:{_CURRENCY}) ?(?P<late_sign>-)?)?"
    r"(?P<digits>[.,]?[0-9](?:[0-9 .,']*?[0-9])??)(?P<exponent>[eE][-+]?[0-9]{1,3})?(?(bracket)\))"
    rf"(?: ?(?P<scale>(?i:{_MULTIPLIER}))\.?)?"
    rf"(?: ?(?:[%‰]|per ?cent|pp|{_CURRENCY}|,-))?(?:,? ?(?:{_FOOTNOTE})){{0,3}}"
)
_PLAIN_NUMBER = re.compile(r"-?(?:0|[1-9][0-9]{0,30})(?:\.(?:[0-9]{1,2}|[0-9]{4,30}))?")
_FRAMED = re.compile(r"(?P<before>\D*?)(?P<number>[-−+]?\d(?:[\d\s.,'’]*\d)?)(?P<after>\D*[23]?)")
_PLAIN = str.maketrans(
    {**dict.fromkeys("−–‒‑‐﹣－", "-"), "’": "'", **dict.fromkeys("\u200b\u200e\u200f\u2060")}
)


def _layout(decimal_mark: str, group_marks: str) -> re.Pattern[str]:
    grouped = rf"[1-9]\d{{0,2}}(?P<group>[{group_marks}])\d{{3}}(?:(?P=group)\d{{3}})*"
    indian = r"|[1-9]\d?(?:,\d\d)+,\d{3}" if "," in group_marks else ""
    return re.compile(rf"(?P<whole>\d*|{grouped}{indian})(?:[{decimal_mark}](?P<fraction>(?:\d{{3}} )*\d+))?")


_LAYOUTS = {".": _layout(".", ", '"), ",": _layout(",", ". '")}


def read_number(text: str) -> Number:
    """Each reading keeps the precision that was written: `5.5 million` is exact to a hundred thousand."""
    if _PLAIN_NUMBER.fullmatch(text):
        return dict.fromkeys("." if "." in text else ".,", Decimal(text))
    if len(text) > _LONGEST_NUMBER:
        return {}
    number = _NUMBER.fullmatch(" ".join(text.translate(_PLAIN).split()))
    if not number:
        return {}
    # Accounts put a loss in brackets.
    sign = "-" if number["bracket"] or "-" in (number["sign"], number["late_sign"]) else ""
    power = int((number["exponent"] or "e0")[1:]) + power_of(unit_beside(number["scale"] or ""))
    readings = {}
    for mark, layout in _LAYOUTS.items():
        if parts := layout.fullmatch(number["digits"]):
            whole, fraction = (re.sub(r"\D", "", parts[name] or "") for name in ("whole", "fraction"))
            readings[mark] = Decimal(f"{sign}{whole or 0}.{fraction}e{power}")
    return readings


def sure_number(text: str) -> Number:
    """For a number that is published. Brackets mark a loss in accounts, but a year or a note elsewhere."""
    if text.lstrip().startswith("("):
        return {}
    return {mark: each for mark, each in read_number(text).items() if abs(each.adjusted()) < _MOST_DIGITS}


def framed_number(text: str) -> tuple[str, Number, str]:
    """The one number of a text such as "about 12 kg", between the words before and after it."""
    if number := read_number(text):
        return "", number, ""
    found = _FRAMED.fullmatch(text) if len(text) < 2 * _LONGEST_NUMBER else None
    return (found["before"], read_number(found["number"]), found["after"]) if found else ("", {}, "")


def shared_mark(numbers: Iterable[Number]) -> str:
    """The decimal mark that some of a column's numbers must have, unless others must have the other."""
    marks = {mark for each in numbers if len(each) == 1 for mark in each}
    return marks.pop() if len(marks) == 1 else ""


def is_ambiguous(number: Number) -> bool:
    return len(set(number.values())) > 1


def settled(number: Number, mark: str | None) -> str:
    """As plain digits, such as -1250.50. Empty if there is no number, or two."""
    value = number.get(mark or "") if is_ambiguous(number) else next(iter(number.values()), None)
    return "" if value is None else f"{value:f}"


def last_digit(value: Decimal) -> Decimal:
    """What one in its last written place is worth."""
    return Decimal(1).scaleb(int(value.as_tuple().exponent))


def relative_change(old: Decimal | str, new: Decimal | str) -> Decimal:
    before, after = Decimal(old), Decimal(new)
    if before == after:
        return Decimal(0)
    return (after - before) / abs(before) if before else Decimal("Infinity").copy_sign(after)
