"""Finding a figure in a document by what it is, and not by where it stood."""

from collections.abc import Iterator

from taintcrawl.documents.model import Document
from taintcrawl.documents.text import visible_text
from taintcrawl.figures.candidates import figures_like
from taintcrawl.figures.from_text import is_sentence, own_label
from taintcrawl.figures.model import Figure, Rules, Setting, quoted
from taintcrawl.figures.moves import step_of, times
from taintcrawl.figures.order import is_later, is_same_time
from taintcrawl.figures.outcomes import Ambiguous, Found, Missing, Outcome
from taintcrawl.figures.places import Located, Places
from taintcrawl.figures.quoted import locate_quote
from taintcrawl.figures.wording import SAME_SENTENCE, context_of, other_unit, sentence_likeness
from taintcrawl.quantities.labels import (
    CONTRASTS,
    PERIOD,
    TOTALS,
    all_stems,
    is_same_label,
    is_turned_round,
    likeness,
    overlap,
    stems_of,
)
from taintcrawl.quantities.shapes import Shape, is_distinctive, shape_of

ALIKE = 0.5  # of the words of two labels, below which they name different things
CLEAR_LEAD = 0.12  # over the next best label
NEAR, FAR = 1.17, 1.5  # times: among figures with equal labels, a move that is its own, and one that is not


def locate(wanted: Figure, document: Document, *, latest: bool = False) -> Outcome:
    """With `latest`, the newest period of its series takes the place of its own."""
    if wanted.setting is Setting.QUOTE:
        return locate_quote(wanted, document)
    places = document.view(Places)
    if entry := _by_own_label(wanted, places) or _by_sentence(wanted, places):
        return Found(entry)
    found = _by_labels(wanted, places, latest=latest)
    named = [each for each in _by_name(wanted, places) if shape_of(each.figure.text) is shape_of(wanted.text)]
    if len(named) == 1 and isinstance(found, Found) and found.located.figure.text != named[0].figure.text:
        return Ambiguous([found.located, *named])
    if len(named) == 1 and not isinstance(found, Found):
        found = Found(named[0])
    if isinstance(found, Found) and (hold := other_unit(wanted, found.located.figure, Rules())):
        return Missing(f"the nearest figure {hold.detail}")
    return found


def counterpart(old: Located, before: Document, after: Document, *, latest: bool) -> Located | None:
    """What `old` has become in a later version. Each of the two must be the other's best match."""
    found = locate(old.figure, after, latest=latest)
    if isinstance(found, Ambiguous):
        found = _told_apart(old, found.candidates)
    if isinstance(found, Missing):
        found = _by_value(old.figure, before, after)
    if not isinstance(found, Found):
        return None
    if old.figure.setting is Setting.TEXT and is_sentence(old.figure.text):
        return found.located
    return None if _was_another(old, found.located.figure, before.view(Places)) else found.located


def _resemblance(old: Figure, new: Figure) -> tuple[float, float]:
    """Of their labels, and then of their titles and sentences."""
    if old.setting is new.setting is not Setting.TEXT:
        # A table may gain or lose its headings.
        is_headed = (old.columns and new.columns) or not (old.rows and new.rows)
        labels = likeness(old.rows, new.rows)
        labels = (labels * likeness(old.columns, new.columns)) ** 0.5 if is_headed else labels
    else:
        labels = likeness(old.labels, new.labels)
    context = overlap(*(frozenset(context_of(each).split()) for each in (old, new)))
    asides = all_stems(old.labels) == all_stems(new.labels)
    return round(labels, 2), round(context + asides + (old.units == new.units) / 2, 2)


def _by_labels(wanted: Figure, places: Places, *, latest: bool) -> Found | Ambiguous | Missing:
    def is_timely(each: Figure) -> bool:
        may_move_on = wanted.setting is Setting.TEXT or (latest and context_of(each) == context_of(wanted))
        return is_same_time(wanted, each) or (may_move_on and is_later(each, wanted))

    timely = [each for each in figures_like(wanted, places) if is_timely(each.figure)]
    marks = [_resemblance(wanted, each.figure) for each in timely]
    if not marks or max(marks)[0] < ALIKE:
        return Missing(f"nothing has labels like {quoted(*wanted.labels)}")
    best = [each for each, mark in zip(timely, marks, strict=True) if mark == max(marks)]
    if latest:
        newest = [each for each in best if not any(is_later(other.figure, each.figure) for other in best)]
        best = newest or best  # months without a year follow each other in a ring
    else:
        best = [each for each in best if is_same_time(wanted, each.figure)] or best
    first = best[0].figure
    if _means_something_else(wanted, first):
        return Missing(f"the nearest labels are {quoted(*first.labels)}")
    if stems_of(first.labels) != stems_of(wanted.labels):
        # A figure that has been split into parts resembles each of them.
        close = (
            each for each, mark in zip(timely, marks, strict=True) if mark[0] > max(marks)[0] - CLEAR_LEAD
        )
        best += [
            each for each in close if is_same_time(each.figure, first) and each.figure.rows != first.rows
        ]
    # A table that has been put between a title and its own table takes that title over.
    best += [
        each
        for each, mark in zip(timely, marks, strict=True)
        if each.cell
        and (mark[0], each.figure.period) == (max(marks)[0], first.period)
        and {*each.figure.titles} < {*first.titles}
    ]
    return Found(best[0]) if len({each.figure.text for each in best}) == 1 else Ambiguous(best)


def _means_something_else(old: Figure, new: Figure) -> bool:
    is_one_word = len(stems_of(old.around)) == len(stems_of(old.labels)) == 1
    if old.setting is new.setting is Setting.TEXT and is_one_word and len(stems_of(new.around)) > 4:
        return True  # it was all that its line said, and now stands somewhere in a long sentence
    if old.setting is not new.setting or old.setting is Setting.TEXT:
        return _changes_meaning(old.labels, new.labels)
    pairs: list[tuple[tuple[str, ...], tuple[str, ...]]] = []
    for was, now in ((old.rows, new.rows), (old.columns, new.columns)):
        # Each label of a cell counts by itself.
        pairs += zip(zip(was), zip(now), strict=True) if len(was) == len(now) else [(was, now)]
    is_regrouped = all_stems(old.labels) == all_stems(new.labels) and not _is_turned(old.labels, new.labels)
    return not is_regrouped and any(_changes_meaning(was, now) for was, now in pairs if was)


def _is_turned(old: tuple[str, ...], new: tuple[str, ...]) -> bool:
    return any(is_turned_round(one, other) for one in old for other in new)


def _changes_meaning(old: tuple[str, ...], new: tuple[str, ...]) -> bool:
    """A label may gain or lose words. But "male" is not "female", nor "Active cases" "Cases"."""
    was, now = stems_of(old) - {PERIOD}, stems_of(new) - {PERIOD}
    lost, added = all_stems(old) - all_stems(new), all_stems(new) - all_stems(old)
    is_replaced = bool(was - now and now - was) and len(was & now) < 2
    is_narrowed = len(was) == 1 and len(old) == len(new) and was < now - TOTALS
    is_renumbered = all(any(not each.isalpha() for each in side) for side in (lost, added))
    return (
        is_replaced
        or is_narrowed
        or is_renumbered
        or bool((lost | added) & CONTRASTS)
        or _is_turned(old, new)
    )


def _by_own_label(wanted: Figure, places: Places) -> Located | None:
    """For a value such as "Norway: 5.5". In "45 minutes" under a caption, the word is only a unit."""
    label = own_label(wanted.text) if wanted.setting is Setting.TEXT else ""
    if not label or (wanted.labels and shape_of(wanted.text) is not Shape.TEXT):
        return None
    lines = zip(places.text.line_starts, places.text.lines, strict=False)
    entries = [places.at(*each) for each in lines if is_same_label(label, own_label(each[1]))]
    is_only = len(entries) == 1 and stems_of(entries[0].figure.titles[:1]) == stems_of(wanted.titles[:1])
    return entries[0] if is_only else None


def _by_sentence(wanted: Figure, places: Places) -> Located | None:
    if wanted.setting is not Setting.TEXT or not is_sentence(wanted.text):
        return None
    lines = zip(places.text.line_starts, places.text.lines, strict=False)
    alike = [
        (start, line)
        for start, line in lines
        if is_sentence(line) and sentence_likeness(wanted.text, line) >= SAME_SENTENCE
    ]
    return places.at(*alike[0]) if len(alike) == 1 else None


def _by_name(wanted: Figure, places: Places) -> Iterator[Located]:
    attribute, _, name = wanted.name.partition("=")
    for element in places.document.tree.iter("*") if name else ():
        if element.get(attribute) == name:
            yield places.in_whole_page(places.of_element(element, visible_text(element)))


def _by_value(old: Figure, before: Document, after: Document) -> Found | Missing:
    """A value that is long enough, stood once and stands once, under labels that are not quite unlike."""
    was, now = (list(each.view(Places).showing(old.text))[:2] for each in (before, after))
    if is_distinctive(old.text) and len(was) <= 1 == len(now):
        new = now[0].figure
        is_unlike = old.labels and new.labels and _resemblance(old, new)[0] < ALIKE / 4
        if is_same_time(old, new) and not is_unlike and not other_unit(old, new, Rules()):
            return Found(now[0])
    return Missing("its value is not there")


def _move(old: Figure, new: Figure) -> float:
    step = step_of(old, new)
    return float(times(*step)) if step else 1


def _told_apart(old: Located, candidates: list[Located]) -> Found | Ambiguous:
    """Among figures with the same labels, the one that has moved little, if the others are far off."""
    near = [each for each in candidates if _move(old.figure, each.figure) <= FAR]
    is_plain = len({stems_of(each.figure.labels) for each in candidates}) == 1
    if is_plain and len(near) == 1 and _move(old.figure, near[0].figure) < NEAR:
        return Found(near[0])
    return Ambiguous(candidates)


def _was_another(old: Located, new: Figure, before: Places) -> bool:
    """Whether some other figure of the old version resembles `new` as much."""
    own, move = _resemblance(new, old.figure), _move(old.figure, new)
    is_shortened = new.setting is Setting.TEXT and stems_of(new.labels) < stems_of(old.figure.labels)
    for each in figures_like(new, before.holding(old.element)):
        other = each.figure
        if each.is_at(old) or other.text == old.figure.text or not is_same_time(other, old.figure):
            continue
        mark, is_far = _resemblance(new, other), _move(other, new) > FAR
        if mark > own or (mark == own and not (move < NEAR and is_far)):
            if not (mark[0] < own[0] + CLEAR_LEAD and not each.cell and move < NEAR and is_far):
                return True
        elif (
            is_shortened and stems_of(new.labels) <= stems_of(other.labels) and FAR < move > _move(other, new)
        ):
            return True
    return False
