"""The guards that need no words: they compare numbers with what was read before, and with their own series.

The thresholds come from real page histories and five releases of one dataset: see docs/accuracy.md.
"""

import re
from collections.abc import Sequence
from datetime import date
from decimal import Decimal
from functools import lru_cache
from itertools import pairwise, product
from statistics import median

from taintcrawl.figures.model import Figure, Hold, Reason, Rules, Witness, quoted
from taintcrawl.figures.order import is_same_time
from taintcrawl.quantities.numbers import Number, framed_number, is_ambiguous, last_digit, relative_change
from taintcrawl.quantities.shapes import Shape, is_distinctive, shape_of
from taintcrawl.quantities.succession import moved_on

ORDINARY_REVISION = Decimal("0.02")  # history that has moved no further vouches for a reworded title
COMMON_FACTOR = Decimal("1.03")  # beyond this, history that has moved by one factor has been converted
FAR_REVISION = Decimal("1.2")  # 13 of 1,054 real figures were revised further
STEADY_STEP = Decimal("1.25")  # the largest step of a series that counts as steady
TENFOLD_SLACK = Decimal("1.08")  # a day's sales fall to about a tenth at the weekend, but not to a tenth
STEADY_LEAP = 5  # times, for a steady series
TENFOLD = Decimal("9.5")  # for one that has been steady for only a step or two
RISE = 95  # times: a hundredfold, less what an ordinary step may take back
FALL = 30  # times. Real totals grow by leaps, but seldom fall by them.
SMALL_COUNT = 100  # real figures below this went to and from zero
NOISE = 10  # units of the last digit, within which a ratio means nothing
FAR_AHEAD = 3  # times the longest step between earlier periods

Pair = tuple[Decimal, Decimal]
_CODE = re.compile(r"-?([1-9])\1{2,}0*")


@lru_cache(maxsize=65_536)
def _framed(text: str) -> tuple[str, Number, str]:
    return ("", {}, "") if shape_of(text) is Shape.DATE else framed_number(text)


def _number(figure: Figure) -> Number:
    found = _framed(figure.text)[1]
    if not figure.number:
        return found
    sure = Decimal(figure.number)
    return {mark: each for mark, each in found.items() if each == sure} or dict.fromkeys(".,", sure)


def _pairs(was: Number, now: Number, marks: str) -> list[Pair]:
    """Both under the same decimal mark, where one fits both."""
    shared = [mark for mark in was if mark in now]
    pairs = [(was[mark], now[mark]) for mark in [each for each in shared if each in marks] or shared]
    return list(dict.fromkeys(pairs or product(was.values(), now.values())))


def _likeliest(pairs: list[Pair]) -> Pair | None:
    """A source keeps its number of decimals, so 999 is followed by 1,002 and 52,300 is not by 52."""
    if len(pairs) < 2:
        return next(iter(pairs), None)
    return min(pairs, key=lambda pair: (last_digit(pair[0]) != last_digit(pair[1]), -abs(pair[0])))


def _text_pair(old: str, new: str) -> Pair | None:
    return _likeliest(_pairs(_framed(old)[1], _framed(new)[1], ".,"))


def step_of(old: Figure, new: Figure, marks: str = ".,") -> Pair | None:
    """None unless both are numbers, with the same words round them."""
    return _likeliest(_steps(old, new, marks))


def _steps(old: Figure, new: Figure, marks: str) -> list[Pair]:
    if old.number and new.number:
        return [(Decimal(old.number), Decimal(new.number))]
    was, now = _framed(old.text), _framed(new.text)
    if was[::2] != now[::2] or (any(was[::2]) and moved_on(old.text, new.text)):
        return []
    return _pairs(_number(old), _number(new), marks)


def _noise(*numbers: Decimal) -> Decimal:
    return NOISE * min(Decimal(1), *map(last_digit, numbers))


def times(old: Decimal, new: Decimal) -> Decimal:
    """How many times the one is the other. Small counts and rates move by a large share of themselves."""
    small, large = sorted((abs(old), abs(new)))
    return large / max(small, _noise(old, new))


@lru_cache(maxsize=256)
def _shared(old: tuple[Witness, ...], new: tuple[Witness, ...]) -> list[Pair]:
    before = dict(old)
    return [pair for label, text in new if label in before and (pair := _text_pair(before[label], text))]


def _history(old: Figure, new: Figure) -> list[Pair]:
    """The earlier periods that both documents have. The old figure may have become one of them."""
    return (
        _shared((*old.witnesses, Witness(old.period_end, old.text)), new.witnesses) if new.witnesses else []
    )


def _common_factor(pairs: Sequence[Pair]) -> Decimal | None:
    """The factor by which all have been multiplied, to within their rounding."""
    if len(pairs) < 2 or any(times(was, 0 * was) < 3 or was * now <= 0 for was, now in pairs):
        return None
    factor = median(now / was for was, now in pairs)
    if 1 / COMMON_FACTOR <= factor <= COMMON_FACTOR:
        return None
    rounding = (last_digit(now) + factor * last_digit(was) for was, now in pairs)
    is_exact = all(
        abs(now - factor * was) <= min(most, abs(now - was) / 3)
        for (was, now), most in zip(pairs, rounding, strict=True)
    )
    return factor if is_exact else None


def other_scale(old: Figure, new: Figure, rules: Rules) -> Hold | None:
    """A release repeats earlier periods. If those have moved, its unit, base or definition has changed."""
    pairs = _history(old, new)
    if all(was == now for was, now in pairs):
        return None
    # A series that swings from one period to the next is also revised by as much.
    swing = median([abs(after[0] - before[0]) for before, after in pairwise(pairs)] or [Decimal(0)])
    far = [
        now / was if was else Decimal("Infinity")
        for was, now in pairs
        if times(was, now) > FAR_REVISION
        and (abs(now - was) > max(swing, _noise(was)) or times(was, now) > STEADY_LEAP)
    ]
    factor = median(far) if 2 * len(far) > len(pairs) else _common_factor(pairs)
    if factor is None:
        return None
    size = f"are now {float(factor):.3g} times what they were" if factor.is_finite() else "are no longer zero"
    return Hold(
        Reason.RESCALED, f"may have another unit or definition: its figures for earlier periods {size}"
    )


def history_vouches(old: Figure, new: Figure, *, exactly: bool = False) -> bool:
    """Whether the numbers show that it is the same series. Like rows are near, so a label needs `exactly`."""
    if old.text == new.text and is_distinctive(new.text) and is_same_time(old, new):
        return True
    pairs = [pair for pair in _history(old, new) if any(pair)]
    if exactly:
        return _are_unchanged(pairs, least=1) and all(was == now for was, now in pairs[:-1])
    steady = [was for was, now in pairs if abs(relative_change(was, now)) <= ORDINARY_REVISION]
    return 2 * len(steady) > len(pairs) and _digits(steady) >= 3


def neighbours_vouch(old: Figure, new: Figure) -> bool:
    """Whether the table is the same, as the other figures of the period are as they were."""
    pairs = [pair for pair in _shared(old.neighbours, new.neighbours) if any(pair)]
    # Small counts stay the same by chance.
    large = [(was, now) for was, now in pairs if _digits([was]) > 2]
    return is_same_time(old, new) and _are_unchanged(pairs, least=2) and _are_unchanged(large, least=1)


def _are_unchanged(pairs: list[Pair], least: int) -> bool:
    same = [was for was, now in pairs if was == now]
    return len(same) >= least and 2 * len(same) > len(pairs) and _digits(same) >= 4


def _digits(numbers: list[Decimal]) -> int:
    return sum(len(each.as_tuple().digits) for each in numbers)


def _series(figure: Figure) -> list[Decimal]:
    pairs = (_text_pair(text, figure.text) for _, text in figure.witnesses)
    return [pair[0] for pair in pairs if pair]


def _is_steady(series: list[Decimal]) -> bool:
    steps = list(pairwise(series[-4:]))
    return bool(steps) and all(
        was * now > 0 and times(was, 0 * was) >= 3 and times(was, now) <= STEADY_STEP for was, now in steps
    )


def _is_leap(was: Decimal, now: Decimal, series: list[Decimal]) -> bool:
    """`series` is what has been seen so far, which may show that such moves are usual."""
    size, is_large = times(was, now), max(abs(was), abs(now)) >= SMALL_COUNT
    if any(times(each, now) <= 2 and each * now >= 0 for each in series[:-1]):
        return False
    if not (was and now):
        is_precise = _digits([was]) > 3 or (_is_steady(series) and len(series) > 2 and last_digit(was) < 1)
        return is_large or (not now and is_precise)
    most = STEADY_LEAP if len(series) > 3 else TENFOLD
    if _is_steady(series) and (size >= most or (was * now < 0 and abs(was) >= SMALL_COUNT)):
        return True
    return size >= (RISE if abs(now) > abs(was) else FALL)


def leap(old: Figure, new: Figure, rules: Rules) -> Hold | None:
    """`max-change` takes the place of this guard."""
    if rules.max_change is not None or old.text == new.text or not (step := step_of(old, new, rules.marks)):
        return None
    own = [*_series(old), step[0]]
    series = _series(new) if len(new.witnesses) >= len(own) else own
    # After a long gap between checks, the new document shows how the figure came this far.
    is_explained = bool(new.witnesses) and new.witnesses[-1].label > old.period_end > ""
    if is_explained and series is not own:
        return leap_in_series(new, rules)
    if not _is_leap(*step, series):
        return None
    return Hold(Reason.MOVE, f"went from {quoted(old.text)} to {quoted(new.text)}, which is too far to trust")


def leap_in_series(new: Figure, rules: Rules) -> Hold | None:
    """For a figure with nothing before it but the earlier periods of its own document."""
    if new.later or not new.witnesses or not (step := _text_pair(new.witnesses[-1].text, new.text)):
        return None
    # A placeholder may stand for several periods that are to come.
    series = _series(new)
    while series and series[-1] == step[1]:
        series.pop()
    if not (_is_steady(series) and _is_leap(series[-1], step[1], series)):
        return None
    return Hold(Reason.MOVE, f"is {quoted(new.text)}, far from the {series[-1]:f} of an earlier period")


def placeholder(old: Figure | None, new: Figure) -> Hold | None:
    """Such as -99.99 or 999999, far from all the figures round it."""
    readings = list(_number(new).values()) if len(new.text) > 2 else []
    if not readings or not _CODE.fullmatch(digits := re.sub(r"[^-\d]", "", f"{readings[0]:f}")):
        return None
    pairs = (_text_pair(text, new.text) for _, text in (new.witnesses or new.neighbours))
    others = [(other, own) for other, own in filter(None, pairs) if other != own]
    if digits.startswith("-"):
        is_code = all(other >= 0 or times(other, own) > STEADY_LEAP for other, own in others)
        is_code = is_code and (len(digits) > 5 or (digits[1] == "9" and bool(others or len(digits) > 4)))
    else:
        is_far = bool(others) and all(own > 2 * STEADY_LEAP * abs(other) for other, own in others)
        is_code = is_far and digits[0] == "9" and (len(digits) > 4 or bool(new.witnesses))
        # A price may be 9999, but a figure does not jump there.
        step = step_of(old, new) if old and re.fullmatch("9{4,}", digits) else None
        most = STEADY_STEP if _is_steady(_series(new)) else STEADY_LEAP
        is_code = is_code or bool(step and times(*step) > most)
    return (
        Hold(Reason.PLACEHOLDER, f"is {quoted(new.text)}, which looks like a code for no value")
        if is_code
        else None
    )


def moved_together(old: Figure, new: Figure, rules: Rules) -> Hold | None:
    """One figure may fall to zero or grow tenfold, but all of a table's figures do not at once."""
    if old.text == new.text or not new.neighbours or not (step := step_of(old, new, rules.marks)):
        return None
    went = f"went from {quoted(old.text)} to {quoted(new.text)}, and all beside it"
    if step[1] and _are_levelled(_shared(old.neighbours, new.neighbours), step[1]):
        return Hold(Reason.PLACEHOLDER, f"{went} are now the same number")
    factor = _factor_of_all(old.neighbours, new.neighbours)
    if factor is None or not step[0] or not (times(step[0] * factor, step[1]) <= _slack(factor)):
        return None
    how = f"are {float(factor):.3g} times what they were" if factor else "have fallen to zero"
    return Hold(Reason.RESCALED, f"{went} {how}")


def _are_levelled(pairs: list[Pair], level: Decimal) -> bool:
    """Shares may all reach 100, but figures that were far apart do not meet."""
    return (
        len(pairs) > 1 and all(now == level for _, now in pairs) and times(min(pairs)[0], max(pairs)[0]) > 2
    )


def _slack(factor: Decimal) -> Decimal:
    return TENFOLD_SLACK if factor in (10, Decimal("0.1")) else STEADY_STEP


@lru_cache(maxsize=64)
def _factor_of_all(old: tuple[Witness, ...], new: tuple[Witness, ...]) -> Decimal | None:
    pairs = [(was, now) for was, now in _shared(old, new) if was]
    if not pairs or _digits([was for was, _ in pairs]) < 3:
        return None
    if not any(now for _, now in pairs):
        return Decimal(0)
    factor = median(now / was for was, now in pairs)
    power = Decimal(10) ** round(factor.log10()) if factor > 0 else Decimal(1)
    if power != 1 and all(now * was >= 0 and times(was * power, now) <= _slack(power) for was, now in pairs):
        return power
    # Prices are raised by one rate, but by less than this.
    exact = _common_factor(pairs) if _digits([was for was, _ in pairs]) >= 6 else None
    return exact if exact and not 1 / STEADY_STEP <= exact <= STEADY_STEP else None


def past_max_change(old: Figure, new: Figure, rules: Rules) -> Hold | None:
    limit = rules.max_change
    if limit is None or old.text == new.text or not _number(old):
        return None
    guard, went = rules.written_limit, f"went from {quoted(old.text)} to {quoted(new.text)}"
    changes = [abs(relative_change(*pair)) for pair in _steps(old, new, rules.marks)]
    if not changes:
        is_number = not any(_framed(old.text)[::2])
        detail = f"{went}, which is not a number that {guard} can be checked against"
        return Hold(Reason.MOVE, detail) if is_number else None
    # From 1.234 to 1,234 the source may have changed its notation and not its figure.
    is_respelt = (
        is_ambiguous(_number(old)) and is_ambiguous(_number(new)) and ("," in old.text) != ("," in new.text)
    )
    if max(changes) <= limit:
        return None
    if min(changes) <= limit or is_respelt:
        return Hold(
            Reason.MOVE, f"{went}, which is ambiguous: {guard} depends on whether . or , is the decimal mark"
        )
    size = f"a change of {min(changes):.1%}" if min(changes).is_finite() else "a change from zero"
    return Hold(Reason.MOVE, f"{went}, {size}, past {guard}")


def far_ahead(new: Figure, rules: Rules) -> Hold | None:
    """A mistyped 2062 would be the latest period for good."""
    if new.later or not new.witnesses or new.period_start <= rules.today.isoformat():
        return None
    first, last = date.fromisoformat(new.period_start), date.fromisoformat(new.period_end)
    ends = [date.fromisoformat(label) for label, _ in new.witnesses[-4:]]
    usual = max((last - first).days + 1, *((after - before).days for before, after in pairwise(ends)), 1)
    if (last - ends[-1]).days <= FAR_AHEAD * usual:
        return None
    return Hold(
        Reason.PERIOD, f"has the period {quoted(new.period)}, far ahead of today and of the one before"
    )
