"""Numbers as statistics offices write them."""

import re
from decimal import Decimal

_LONGEST_NUMBER = 100
_CURRENCY = r"[$€£¥₹₽₩]|US\$|EUR|USD|GBP|CHF|NOK|SEK|DKK|ISK|PLN|CZK|HUF|RON|JPY|CNY|INR|AUD|CAD|kr\.?"
_SCALES = {
    "thousand": 3,
    **dict.fromkeys(("million", "millions", "millionen", "millioner", "mill", "mio", "mn"), 6),
    **dict.fromkeys(("billion", "bn", "mrd"), 9),
}
_FOOTNOTE = (
    r"[*†‡§¹²³⁰⁴-⁹ᵃ-ᶻʳˢ⁽⁾]++|\[\w{1,4}(?: \d\d?)?\]|\(\w{1,2}\)|[0-9a-z]\)"
    r"|\((?i:provisional|preliminary|revised|estimated?|prov\.?|est\.?)\)|[bdefprsuEPR]{1,2}\b"
)
_NUMBER = re.compile(
    rf"(?P<bracket>\()?(?P<sign>[-+])? ?(?:(?:{_CURRENCY}) ?(?P<late_sign>-)?)?"
    r"(?P<digits>[.,]?[0-9](?:[0-9 .,']*?[0-9])??)(?P<exponent>[eE][-+]?[0-9]{1,3})?(?(bracket)\))"
    rf"(?: ?(?P<scale>(?i:{'|'.join(_SCALES)}))\.?)?"
    rf"(?: ?(?:[%‰]|per ?cent|pp|{_CURRENCY}|,-))?(?:,? ?(?:{_FOOTNOTE})){{0,3}}"
)
_PLAIN = str.maketrans(
    {**dict.fromkeys("−–‒‑‐﹣－", "-"), "’": "'", **dict.fromkeys("\u200b\u200e\u200f\u2060")}
)


def _layout(decimal_mark: str, group_marks: str) -> re.Pattern[str]:
    grouped = rf"[1-9]\d{{0,2}}(?P<group>[{group_marks}])\d{{3}}(?:(?P=group)\d{{3}})*"
    indian = r"|[1-9]\d?(?:,\d\d)+,\d{3}" if "," in group_marks else ""
    return re.compile(rf"(?P<whole>\d*|{grouped}{indian})(?:[{decimal_mark}](?P<fraction>(?:\d{{3}} )*\d+))?")


_LAYOUTS = {".": _layout(".", ", '"), ",": _layout(",", ". '")}


def read_number(text: str) -> dict[str, Decimal]:
    """The value under each decimal mark ("." or ",") that fits: none if `text` is not a number.

    `1,234.5` has one reading, `12` two that agree, and `1,234` two that differ.
    """
    if len(text) > _LONGEST_NUMBER:
        return {}
    number = _NUMBER.fullmatch(" ".join(text.translate(_PLAIN).split()))
    if not number:
        return {}
    # Accounts put a loss in brackets.
    sign = "-" if number["bracket"] or "-" in (number["sign"], number["late_sign"]) else ""
    scale = _SCALES.get((number["scale"] or "").lower(), 0)
    readings = {}
    for mark, layout in _LAYOUTS.items():
        if parts := layout.fullmatch(number["digits"]):
            whole, fraction = (re.sub(r"\D", "", parts[name] or "0") for name in ("whole", "fraction"))
            readings[mark] = Decimal(f"{sign}{whole}.{fraction}{number['exponent'] or ''}").scaleb(scale)
    return readings
