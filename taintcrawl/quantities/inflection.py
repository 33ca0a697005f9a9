"""Word endings that change with a number: 1 случай, 2 случая, 5 случаев."""

import re

# Only in Cyrillic. Elsewhere an ending may be all that names the figure: niños, niñas.
_ENDING = re.compile(
    r"(?<=[а-яёіїєґ]{3})(?:[аяыи]ми|[оеё]го|[ое]му|[оеёії]в|[аяоеыиі][мх]|[аяоеыиіуюйь]){1,3}$"
)
COMMON_WORD = re.compile(r"\b[а-яёіїєґ]{4,}\b")


def without_ending(word: str) -> str:
    """For a common word, with or without its accents. Of a name the ending counts: Пушкин, Пушкино."""
    return _ENDING.sub("", word)
