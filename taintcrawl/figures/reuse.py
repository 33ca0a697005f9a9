"""Keys that have passed to another row, as codes do after a reform."""

from collections import Counter
from collections.abc import Mapping

from taintcrawl.directives.wikitext import quote
from taintcrawl.figures.releases import Entry, Row
from taintcrawl.quantities.marks import label_words

_LEAST_LIKENESS = 70  # of 100, between two spellings of a name


def reused_keys(old: Mapping[str, Entry], rows: Mapping[str, Row]) -> dict[str, str]:
    """The keys that now stand beside another name, each with the reason to hold it."""
    named = [key for key, row in rows.items() if row.label and key in old and old[key].label]
    renamed = [key for key in named if old[key].label != rows[key].label]
    if not renamed:
        return {}
    before = Counter(entry.label for entry in old.values())
    after = Counter(row.label for row in rows.values())
    # If most names change, the table was translated, or the column does not name its rows at all.
    are_names_steady = 2 * len(renamed) < len(named)
    reasons = {}
    for key in renamed:
        was, now = old[key].label, rows[key].label
        if not old[key].figure or before[was] > 1 or after[now] > 1:
            continue
        if was in after or now in before or (are_names_steady and not _is_respelt(was, now)):
            reasons[key] = f"its row was named {quote(was)} and is now named {quote(now)}"
    return reasons


def _is_respelt(old: str, new: str) -> bool:
    from rapidfuzz import fuzz

    return fuzz.token_set_ratio(*(" ".join(label_words(name)) for name in (old, new))) >= _LEAST_LIKENESS
