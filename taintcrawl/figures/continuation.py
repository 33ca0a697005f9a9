"""Whether a row or a column after the latest period is one more period, which could not be read."""

import re
from decimal import Decimal

from taintcrawl.figures.model import Figure, Hold, Reason, Rules, Witness, quoted
from taintcrawl.figures.moves import step_of, times
from taintcrawl.figures.order import is_same_time
from taintcrawl.quantities.labels import all_stems, names_period, without_status
from taintcrawl.quantities.numbers import last_digit
from taintcrawl.quantities.periods import read_period
from taintcrawl.quantities.units import read_unit, unit_in_value
from taintcrawl.quantities.words import KNOWN, fold

LIKE_THE_SERIES = 3  # times the latest figure
_EXPLAINED = re.compile(rf"\b(?:{KNOWN['labels']['derived']}|{KNOWN['labels']['summaries']})s?\b")


def series_goes_on(old: Figure | None, new: Figure, rules: Rules) -> Hold | None:
    """A first check cannot know what is new, so there only a label that is written like a period counts."""
    known = {_key(label) for label, _ in old.beyond} if old else set()
    for entry in new.beyond:
        label = entry.label
        is_written_like_one = bool(re.search(r"\d", label)) and len(re.findall(r"[^\W\d]", label)) < 3
        if _key(label) in known or _EXPLAINED.search(fold(label)):
            continue
        # An earlier period may be there for comparison, and then it moves on with the latest.
        is_earlier = read_period(without_status(label)) is not None
        if is_earlier and not (old and is_same_time(old, new) and len(new.beyond) > len(old.beyond)):
            continue
        if is_written_like_one or (old and _fits_series(entry, new)):
            return Hold(
                Reason.SERIES_GOES_ON,
                f"is for {quoted(new.period)}, but the series goes on with {quoted(label)}, "
                f"which shows {quoted(entry.text)} and cannot be read as a later period",
            )
    return None


def _key(label: str) -> object:
    """ "Change on May" is followed by "Change on June"."""
    return all_stems([label]) if names_period(label) and all_stems([label]) else label


def _fits_series(entry: Witness, figure: Figure) -> bool:
    step = step_of(Figure(figure.text), Figure(entry.text))
    if not step or read_unit(entry.label) - set(figure.units):
        return False
    if unit_in_value(entry.text) != unit_in_value(figure.text) or _is_worked_out(step[1], step[0], figure):
        return False
    return bool(re.search(r"\d", entry.label)) or times(*step) <= LIKE_THE_SERIES


def _is_worked_out(value: Decimal, latest: Decimal, figure: Figure) -> bool:
    """As a difference, a percentage, a sum or a mean of the series."""
    steps = (step_of(Figure(text), Figure(figure.text)) for _, text in figure.witnesses)
    earlier = [step[0] for step in steps if step]
    total = sum(earlier, latest)
    results = [total, *(latest - each for each in earlier)]
    rounded = [total / (len(earlier) + 1), *(100 * (latest / each - 1) for each in earlier if each)]
    return value in results or any(abs(value - each) <= last_digit(value) / 2 for each in rounded if earlier)
