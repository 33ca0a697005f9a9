"""The guards, run over the keys of a dataset. Each key's neighbours are a sample of the others."""

from collections.abc import Mapping

from msgspec.structs import replace

from taintcrawl.figures.guards import judge_figure
from taintcrawl.figures.model import Figure, Hold, Rules, Setting, Witness
from taintcrawl.figures.releases import Entry, Release
from taintcrawl.quantities.marks import label_key
from taintcrawl.quantities.units import read_unit

_SAMPLED = 7


def judge_keys(
    old: Mapping[str, Entry], release: Release, rules: Rules, *, is_same_selection: bool
) -> dict[str, Hold]:
    """The keys whose figure in `release` may not take the place of the one that pages show."""
    new = {key: row.figure for key, row in release.rows.items() if row.figure}
    shown = {key: figure for key in new if key in old and (figure := old[key].figure)}
    sample = list(shown or new)[:: max(len(shown or new) // _SAMPLED, 1)][:_SAMPLED]
    before, after = (
        tuple(Witness(key, side[key].text) for key in sample if key in side) for side in (shown, new)
    )
    holds = {}
    for key, figure in new.items():
        was = shown.get(key)
        if was and is_as_stored(was, figure):
            continue
        if was and (was.setting is Setting.NONE or not is_same_selection):
            was = _under_labels_of(figure, was)
        if was:
            was = replace(was, neighbours=_without(key, before) if key in sample else before)
        figure = replace(figure, neighbours=_without(key, after) if key in sample else after)
        if hold := judge_figure(was, figure, rules):
            holds[key] = hold
    return holds


def is_as_stored(stored: Figure, new: Figure) -> bool:
    return stored == replace(new, place=stored.place, release=stored.release)


def _without(key: str, sample: tuple[Witness, ...]) -> tuple[Witness, ...]:
    return tuple(each for each in sample if each.label != key)


def _under_labels_of(new: Figure, old: Figure) -> Figure:
    """Where the old labels are not known, or the directive has named others, the unit and the move remain."""
    is_same_unit = has_same_unit(old, new)
    return replace(
        old.shown(),
        setting=new.setting,
        rows=new.rows,
        columns=new.columns,
        titles=new.titles,
        beyond=new.beyond,
        later=new.later,
        unit=new.unit if is_same_unit else old.unit,
        units=new.units if is_same_unit else tuple(read_unit(old.unit)),
    )


def has_same_unit(one: Figure, other: Figure) -> bool:
    return one.unit == other.unit or _plain_unit(one) == _plain_unit(other)


def _plain_unit(figure: Figure) -> object:
    """A heading such as "2026, thousands" names the figure's own period beside its unit."""
    plain = figure.unit.replace(figure.period, "").replace(figure.period_end[:4], "")
    return read_unit(plain) or label_key(plain)
