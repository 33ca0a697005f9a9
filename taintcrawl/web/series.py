"""The numeric values of a page over time, ready to be charted."""

from collections.abc import Iterator, Sequence
from decimal import Decimal
from itertools import islice, pairwise

from taintcrawl.quantities.labels import stems_of
from taintcrawl.quantities.numbers import read_number
from taintcrawl.records import iso_time
from taintcrawl.store.readings import Reading
from taintcrawl.ui.web.charts import Point

_MOST_SERIES = 6
_MOST_ITEMS_TRIED = 50


def numeric_series(oldest_first: Sequence[Reading]) -> list[tuple[str, list[Point]]]:
    return list(islice(_all_series(oldest_first), _MOST_SERIES))


def _all_series(oldest_first: Sequence[Reading]) -> Iterator[tuple[str, list[Point]]]:
    by_directive: dict[int, list[Reading]] = {}
    for reading in oldest_first:
        earlier = by_directive.setdefault(reading.directive, [])
        if earlier and not _is_same_figure(earlier[-1], reading):
            earlier.clear()
        earlier.append(reading)
    for readings in by_directive.values():
        latest = readings[-1]
        count = len(latest.extraction.items)
        # In a list of another length, the same place may hold some other figure.
        alike = [each for each in readings if len(each.extraction.items) == count]
        for index in range(min(count, _MOST_ITEMS_TRIED) if len(alike) > 1 else 0):
            texts = [each.extraction.items[index] for each in alike]
            points = [
                Point(
                    each.read_at,
                    float(number),
                    f"{text}, read {iso_time(each.read_at)}",
                    f"/readings/{each.id}",
                )
                for each, text, number in zip(alike, texts, read_alike(texts), strict=True)
                if number is not None and abs(number) < 1e100
            ]
            if len(points) > 1:
                group = latest.extraction.names[index] if latest.extraction.names else None
                item = group or (f"item {index + 1}" if count > 1 else None)
                yield f"{', '.join(filter(None, (latest.name, item))) or 'Value'}: {texts[-1]}", points


def _is_same_figure(old: Reading, new: Reading) -> bool:
    """After an edit or a repair, only if it has the same labels in the same source."""
    if old.spec is None or new.spec is None or old.spec.reading() == new.spec.reading():
        return True
    was, now = ([stems_of(each.labels) for each in side.extraction.figures] for side in (old, new))
    return old.spec.src == new.spec.src and was == now and all(was)


def read_alike(texts: Sequence[str]) -> list[Decimal | None]:
    """`1,234` is read with its neighbours' decimal mark, or else the one that makes the steadier series."""
    options = [read_number(text) for text in texts]
    shown = {mark for option in options if len(option) == 1 for mark in option}

    def series(mark: str) -> list[Decimal | None]:
        return [each.get(mark, next(iter(each.values()), None)) for each in options]

    return series(shown.pop()) if len(shown) == 1 else min(map(series, ".,"), key=_unsteadiness)


def _unsteadiness(series: Sequence[Decimal | None]) -> float:
    sizes = [abs(number).log10() for number in series if number]
    return round(float(sum(abs(later - earlier) for earlier, later in pairwise(sizes))), 6)
