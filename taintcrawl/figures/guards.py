"""The one list of guards. They need two figures and nothing else, for a value as for a dataset's key."""

import re
from math import log10

from taintcrawl.directives.options import REGEX_PREFIX
from taintcrawl.figures import moves, wording
from taintcrawl.figures.continuation import series_goes_on
from taintcrawl.figures.model import MANY_LATER, Figure, Guard, Hold, Reason, Rules, Setting, quoted
from taintcrawl.figures.order import is_earlier, is_later, is_same_time
from taintcrawl.quantities.dates import is_date
from taintcrawl.quantities.numbers import read_number
from taintcrawl.quantities.shapes import DIGITS, RANGE, Shape, lost_shape, shape_of, widened
from taintcrawl.selectors.clock import selector_clock
from taintcrawl.selectors.syntax import compile_regex


def unexpected(text: str, expect: str | None) -> Hold | None:
    """`expect` may be a stranger's regex, so this runs in a worker."""
    if expect is None:
        return None
    if expect in ("number", "date"):
        fits = bool(read_number(text)) if expect == "number" else is_date(text)
        complaint = f"is not a {expect}"
    else:
        pattern = REGEX_PREFIX.sub("", expect)
        regex = compile_regex(pattern)
        is_anchored = re.search(r"^(?:\(\?\w+\))?\^|(?<!\\)\$$", pattern)
        with selector_clock():
            fits = bool((regex.search if is_anchored else regex.fullmatch)(text))
        complaint = f"does not match expect={expect}"
    return None if fits else Hold(Reason.UNEXPECTED, f"is {quoted(text)}, which {complaint}")


def other_shape(old: Figure, new: Figure, rules: Rules) -> Hold | None:
    """Whoever gave expect= has said which values are fine."""
    if old.text == new.text:
        if old.number and new.number and float(old.number) != float(new.number):
            detail = f"is {quoted(new.text)}, which was read as {old.number} and is now {new.number}"
            return Hold(Reason.SHAPE, f"{detail}: check the decimal mark")
        return None
    loss = None if rules.expect or (old.number and new.number) else lost_shape(old.text, new.text)
    return Hold(Reason.SHAPE, f"{loss} {quoted(old.text)} and is now {quoted(new.text)}") if loss else None


def cut_short(old: Figure, new: Figure, rules: Rules) -> Hold | None:
    """The `1` of `1,002`, the `15` of a new `10-15`, or the `697` of a mistyped `14, 697`."""
    if new.cut_from and not old.cut_from:
        # A space also parts two cells, so there the whole has to be about as long as the old value.
        growth = sum(map(str.isdecimal, new.cut_from)) - sum(map(str.isdecimal, old.text))
        is_one = new.cut_from.count(" ") == new.text.count(" ") or growth in (0, 1)
        if is_one or shape_of(new.cut_from) is Shape.DATE:
            return Hold(Reason.CUT, f"is {quoted(new.text)}, which is only a part of {quoted(new.cut_from)}")
    for pattern in (RANGE, DIGITS) if any(new.around) else ():
        was, now = (widened(pattern, each.text, *each.around) for each in (old, new))
        is_likelier = pattern is RANGE or _digit_gap(old.text, now) < _digit_gap(old.text, new.text)
        if was == old.text and now != new.text and is_likelier:
            return Hold(Reason.CUT, f"is {quoted(new.text)}, which may be only a part of {quoted(now)}")
    return None


def _digit_gap(one: str, other: str) -> float:
    """By how many powers of ten their digits differ, whichever separator is the decimal mark."""
    first, second = (log10(int("0" + re.sub(r"\D", "", each[:100])) + 1) for each in (one, other))
    return abs(first - second)


def other_period(old: Figure, new: Figure, rules: Rules) -> Hold | None:
    is_sure = old.setting is not Setting.TEXT
    if old.period_end and not new.period and is_sure and old.text != new.text:
        return Hold(Reason.PERIOD, f"was for {quoted(old.period)}, and now has no period")
    if is_same_time(old, new) or not (is_sure or wording.is_labelled(old)):
        return None
    change = f"from {quoted(old.period)} to {quoted(new.period)}"
    if is_earlier(new, old):
        return Hold(Reason.PERIOD, f"has gone back {change}")
    if not is_later(new, old):
        return Hold(Reason.PERIOD, f"has moved {change}, a period of another length") if is_sure else None
    if new.later != old.later or new.later >= MANY_LATER or "" < new.newest <= old.newest:
        return Hold(Reason.PERIOD, f"has moved {change}, though the periods have not moved on")
    return None


# In the order in which their reasons help a reviewer.
GUARDS: tuple[Guard, ...] = (
    other_shape,
    cut_short,
    wording.other_unit,
    wording.other_label,
    wording.other_clause,
    wording.other_own_label,
    wording.other_sentence,
    other_period,
    wording.other_title,
    wording.other_twin,
    moves.past_max_change,
    moves.other_scale,
    moves.moved_together,
    moves.leap,
)


def judge_figure(old: Figure | None, new: Figure, rules: Rules) -> Hold | None:
    """Why `new` may not take the place of `old`, which is None on a first check."""
    if old is not None:
        for guard in GUARDS:
            if hold := guard(old, new, rules):
                return hold
    if old is None or not old.is_same(new):  # else it has passed before, or a person has accepted it
        hold = moves.placeholder(old, new) or moves.far_ahead(new, rules)
        if hold := hold or (moves.leap_in_series(new, rules) if old is None else None):
            return hold
    return series_goes_on(old, new, rules) if new.beyond else None
