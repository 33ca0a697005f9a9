"""A value as a spreadsheet's number format shows it (ECMA-376, part 1, 18.8.31), in English."""

import datetime
import operator
import re
from decimal import ROUND_HALF_UP, Context, Decimal
from fractions import Fraction
from functools import lru_cache
from math import isfinite
from typing import NamedTuple

# 14 and 22 follow the reader's own settings, so they are shown in the ISO form. So does the currency
# of 5 to 8, 42 and 44, which is left out.
BUILT_IN = {
    0: "General",
    1: "0",
    2: "0.00",
    3: "#,##0",
    4: "#,##0.00",
    5: "#,##0;(#,##0)",
    6: "#,##0;(#,##0)",
    7: "#,##0.00;(#,##0.00)",
    8: "#,##0.00;(#,##0.00)",
    9: "0%",
    10: "0.00%",
    11: "0.00E+00",
    12: "# ?/?",
    13: "# ??/??",
    14: "yyyy-mm-dd",
    15: "d-mmm-yy",
    16: "d-mmm",
    17: "mmm-yy",
    18: "h:mm AM/PM",
    19: "h:mm:ss AM/PM",
    20: "h:mm",
    21: "h:mm:ss",
    22: "yyyy-mm-dd h:mm",
    37: "#,##0;(#,##0)",
    38: "#,##0;(#,##0)",
    39: "#,##0.00;(#,##0.00)",
    40: "#,##0.00;(#,##0.00)",
    41: '#,##0;(#,##0);"-"',
    42: '#,##0;(#,##0);"-"',
    43: '#,##0.00;(#,##0.00);"-"',
    44: '#,##0.00;(#,##0.00);"-"',
    45: "mm:ss",
    46: "[h]:mm:ss",
    47: "mm:ss.0",
    48: "##0.0E+0",
    49: "@",
    # East Asian dates, and Thai numbers.
    **dict.fromkeys((*range(27, 32), 36, *range(50, 55), 57, 58), "yyyy-mm-dd"),
    59: "0",
    60: "0.00",
    61: "#,##0",
    62: "#,##0.00",
    67: "0%",
    68: "0.00%",
}
_TOKEN = re.compile(
    r'"[^"]*"|[\\_*].|\[[^]]*\]|general|am/pm|e[-+]|y+|m+|d+|h+|s+|.', re.IGNORECASE | re.DOTALL
)
_CONDITION = re.compile(r"\[(<=|>=|<>|<|>|=)\s*(-?\d+(?:\.\d+)?)\]")
_TIME_PART = re.compile(r"y+|m+|d+|h+|s+|\[(?:h+|m+|s+)\]|am/pm")
_COMPARE = {
    "<": operator.lt,
    "<=": operator.le,
    ">": operator.gt,
    ">=": operator.ge,
    "=": operator.eq,
    "<>": operator.ne,
}
_SIGNED = re.compile(r"^[^0#?]*[-−–(△▲▼][^0#?]*[0#?]|[0#?]\s*[-−–]\s*$")
_DIGITS = ("0", "#", "?")
_WIDE = Context(prec=700, rounding=ROUND_HALF_UP)
_LONGEST_CODE = 255


class Shown(NamedTuple):
    text: str
    number: Decimal | None = None  # that the text stands for


def show_value(value: object, code: str, *, from_1904: bool = False) -> Shown | None:
    """None if the format cannot show this value."""
    epoch = datetime.datetime.fromisoformat("1904-01-01" if from_1904 else "1899-12-30")
    days = _as_days(value, epoch)
    if days is None or not isfinite(days):
        return None
    number = Decimal(f"{days:.15g}")
    tokens, writes_sign = _section(_sections(code[:_LONGEST_CODE]), number)
    if any(_TIME_PART.fullmatch(token.lower()) for token in tokens):
        try:
            return Shown(" ".join(_time(tokens, days, epoch).split()))
        except OverflowError:
            return None
    if not isinstance(value, int | float):
        return None
    written, size = _number(tokens, abs(number))
    text = " ".join(written.split())
    if not re.search(r"\d", text) or not any(
        token in _DIGITS or token.lower() == "general" for token in tokens
    ):
        return Shown(text, None if number else number)
    if number >= 0 or not size:
        return Shown(text, size)
    return Shown(text if writes_sign else f"-{text}", -size)


@lru_cache(maxsize=256)
def scale_of(code: str) -> int:
    """6 for `#,##0,,`, which shows millions."""
    shown = show_value(1e15, code)
    return max(15 - shown.number.adjusted(), 0) if shown and shown.number else 0


def may_mask(code: str) -> bool:
    """Whether it can show a mark, or nothing, for a number other than zero."""
    sections = _sections(code[:_LONGEST_CODE])
    numeric = [any(token in _DIGITS or token[0].lower() in "gymdhs" for token in each) for each in sections]
    return not all(numeric if _CONDITION.search(code) else numeric[:2])


def _as_days(value: object, epoch: datetime.datetime) -> float | None:
    if isinstance(value, datetime.time):
        value = datetime.datetime.combine(epoch, value)
    elif isinstance(value, datetime.date) and not isinstance(value, datetime.datetime):
        value = datetime.datetime.combine(value, datetime.time())
    if isinstance(value, datetime.datetime):
        value -= epoch
    if isinstance(value, datetime.timedelta):
        return value / datetime.timedelta(days=1)
    return value if isinstance(value, int | float) else None


@lru_cache(maxsize=256)
def _sections(code: str) -> list[list[str]]:
    sections: list[list[str]] = [[]]
    for token in _TOKEN.findall(code):
        if token == ";":
            sections.append([])
        else:
            sections[-1].append(token)
    return [section for section in sections[:3] if "@" not in section] or [["General"]]


def _section(sections: list[list[str]], number: Decimal) -> tuple[list[str], bool]:
    """The section that applies, and whether it writes a sign of its own."""
    conditions = [next(filter(None, map(_CONDITION.fullmatch, section)), None) for section in sections]
    if any(conditions):
        applies = [not each or _COMPARE[each[1]](number, Decimal(each[2])) for each in conditions]
        section = sections[applies.index(True) if any(applies) else -1]
    elif number < 0 and len(sections) > 1:
        section = sections[1]
    else:
        return sections[2 if number == 0 and len(sections) > 2 else 0], False
    # Where only the colour tells that a number is negative, its text must keep the sign.
    shape = "".join("0" if token.lower() == "general" else _literal(token) for token in section)
    return section, bool(_SIGNED.search(shape))


def _literal(token: str) -> str:
    if token.startswith("[$"):
        return token[2:-1].partition("-")[0]
    if len(token) > 1 and token[0] in '"\\':
        return token[1:].removesuffix('"') if token[0] == '"' else token[1]
    return "" if len(token) > 1 and token[0] in "[_*" else token


def _number(tokens: list[str], number: Decimal) -> tuple[str, Decimal]:
    """The text, and the number as it is rounded and scaled there."""
    number = number.scaleb(2 * tokens.count("%"))
    lowered = [token.lower() for token in tokens]
    places = [index for index, token in enumerate(tokens) if token in _DIGITS]
    if "general" in lowered or not places:
        plain = f"{number.normalize(_WIDE):f}"
        return "".join(plain if token.lower() == "general" else _literal(token) for token in tokens), Decimal(
            plain
        )
    if "/" in tokens[places[0] :] and "?" in tokens:
        return _fraction("".join(tokens), number), number
    if marks := [index for index, token in enumerate(lowered) if token in ("e+", "e-")]:
        mantissa, mark = tokens[: marks[0]], tokens[marks[0]]
        step = max(sum(token in _DIGITS for token in mantissa[: [*mantissa, "."].index(".")]), 1)
        decimals = sum(token in _DIGITS for token in mantissa) - step
        power = (
            Decimal(f"{number:.{max(decimals, 0) + step - 1}e}").adjusted() // step * step if number else 0
        )
        sign = "-" if power < 0 else mark[1].strip("-")
        exponent = _number(tokens[marks[0] + 1 :], Decimal(abs(power)))[0]
        digits, size = _number(mantissa, number.scaleb(-power))
        return digits + mark[0] + sign + exponent, size.scaleb(power)
    point = tokens.index(".") if "." in tokens else places[-1] + 1
    whole_places = [index for index in places if index < point]
    fraction_places = [index for index in places if index > point]
    commas = [index for index, token in enumerate(tokens) if token == "," and index > places[0]]
    is_grouped = any(index < max(whole_places, default=0) for index in commas)
    thousands = sum(max(whole_places, default=0) < index < point or index > places[-1] for index in commas)
    rounded = number.scaleb(-3 * thousands).quantize(Decimal(1).scaleb(-len(fraction_places)), context=_WIDE)
    whole, _, fraction = f"{rounded:f}".partition(".")
    whole = whole.lstrip("0").zfill(sum(tokens[index] == "0" for index in whole_places))
    shown = [
        "" if index in commas or index in places else _literal(token) for index, token in enumerate(tokens)
    ]
    for position, index in enumerate(fraction_places):
        if tokens[index] == "0" or fraction[position:].strip("0"):
            shown[index] = fraction[position]
    if is_grouped:
        whole, whole_places = re.sub(r"(?<=\d)(?=(?:\d{3})+$)", ",", whole), whole_places[-1:]
    for index in reversed(whole_places[1:]):
        whole, shown[index] = whole[:-1], whole[-1:]
    first = whole_places[0] if whole_places else point
    shown[first] = whole + shown[first]
    decimals = sum(bool(shown[index]) for index in fraction_places)
    return "".join(shown), rounded.quantize(Decimal(1).scaleb(-decimals), context=_WIDE)


def _fraction(code: str, number: Decimal) -> str:
    before, _, after = code.partition("/")
    whole = int(number) if re.search(r"[0#?]\\? +[0#?]", before) else 0
    if fixed := re.match(r"[1-9]\d{0,8}", after):
        top, bottom = round((number - whole) * int(fixed[0])), int(fixed[0])
    else:
        top, bottom = (
            Fraction(number - whole).limit_denominator(max(10 ** after.count("?") - 1, 1)).as_integer_ratio()
        )
    return f"{whole or ''} {top}/{bottom}" if top % bottom else str(whole + top // bottom)


def _time(tokens: list[str], days: float, epoch: datetime.datetime) -> str:
    lowered = [token.lower() for token in tokens]
    decimals = min(lowered.count("0"), 3)
    seconds = round(abs(days) * 86400, decimals)
    moment = epoch + datetime.timedelta(seconds=seconds)
    parts = [index for index, token in enumerate(lowered) if _TIME_PART.fullmatch(token)]
    letters = ["", *(lowered[index].strip("[]")[0] for index in parts), ""]
    shown = [_literal(token) for token in tokens]
    for position, index in enumerate(parts, 1):
        token, letter = lowered[index], letters[position]
        size = len(token.strip("[]"))
        if token == "am/pm":
            shown[index] = "AM" if moment.hour < 12 else "PM"
        elif token[0] == "[":
            shown[index] = str(int(seconds) // {"h": 3600, "m": 60, "s": 1}[letter]).zfill(size)
        elif letter == "y":
            shown[index] = str(moment.year)[-2 if size < 3 else 0 :]
        elif size > 2 and letter in "md":
            shown[index] = moment.strftime({"m": "%b %B", "d": "%a %A"}[letter].split()[size > 3])
        else:
            is_minute = letters[position - 1] == "h" or letters[position + 1] == "s"
            hour = (moment.hour - 1) % 12 + 1 if "am/pm" in lowered else moment.hour
            month_or_minute = moment.minute if is_minute else moment.month
            amount = {"d": moment.day, "h": hour, "s": moment.second, "m": month_or_minute}[letter]
            shown[index] = str(amount).zfill(min(size, 2))
    zeros = (index for index, token in enumerate(tokens) if token == "0")
    for index, digit in zip(zeros, f"{moment.microsecond:06}", strict=False):
        shown[index] = digit
    return ("-" if days < 0 else "") + "".join(shown)
