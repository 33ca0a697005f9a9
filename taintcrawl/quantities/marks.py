"""A label without its footnote marks, and without what is only spelling."""

import re
import unicodedata
from functools import lru_cache

_RAISED = "¹²³⁰⁴-⁹⁽⁾ʰ-ʸˡ-ˣᵃ-ᶿⁱⁿ"
_NOTE = r"\[(?:(?:foot)?notes? ?\d[\d, ]*|\d\d?|[a-z]{1,2})\]|\((?:foot)?notes? ?\d[\d, ]*\)"
_FOOTNOTE = re.compile(rf"[{_RAISED}]+(?:[,/][{_RAISED}]+)*/?|[*†‡§]+|{_NOTE}(?:, ?(?=\[))?")
_LEADERS = re.compile(r"(?: ?[.·…_]){2,}\s*$|\s*[.:…]$")
STATUS = r"provisional|preliminary|revised|estimated?|prov\.?|prel\.?|est\.?|final|flash"
# These may also be what tells two labels apart, as in "Group (a)" and "Zone1".
_LIKELY_FOOTNOTE = re.compile(
    rf"(?<=.) ?\((?:\d\d?(?:, ?\d\d?)*|[a-z]|{STATUS})\)"
    r"|(?<=[^\W\d]{3})\d(?:,\d)*$| \d\d?/$",
    re.IGNORECASE,
)
_BRACKET_MARK = re.compile(r"(?: (?:\d\d?|[a-z])|(?<=\w)\d)\)$", re.IGNORECASE)
_PLAIN = str.maketrans(
    {
        **dict.fromkeys("‐‑‒–—−", "-"),
        **dict.fromkeys("’‘`´", "'"),
        **dict.fromkeys("“”", '"'),
        "\xad": None,
        "\u200b": None,
    }
)
_NEEDLESS_SPACE = re.compile(r" (?:(?<!\d )|(?!\d))")  # all but one between two digits
_WORD = re.compile(
    r"\d+(?:[.,]\d+)*|[\u2e80-\u9fff\uac00-\ud7af]|[^\W\d_\u2e80-\u9fff\uac00-\ud7af]+|[%<>≤≥$€£]"
)


def unmarked(label: str) -> str:
    return " ".join(_FOOTNOTE.sub("", label).split())


@lru_cache(maxsize=4096)
def bare(label: str) -> str:
    """Without anything that may be a footnote mark or a note on its status."""
    text = unmarked(label)
    # "20221)" ends in a mark, and "(May 2022)" in a bracket.
    if text.count(")") > text.count("("):
        text = _BRACKET_MARK.sub("", text)
    return _LIKELY_FOOTNOTE.sub("", text).strip()


def label_key(label: str) -> str:
    """Equal for labels that differ only in case, white space, dot leaders, ligatures and footnote marks."""
    if label.isascii() and label.isalnum():
        return label.lower()
    is_plain = label.isascii() and label.replace(" ", "").isalnum()
    return _NEEDLESS_SPACE.sub("", " ".join(label.lower().split()) if is_plain else _plain(label))


def label_words(label: str) -> list[str]:
    return _WORD.findall(_plain(label))


def _plain(label: str) -> str:
    text = unicodedata.normalize("NFKC", (unmarked(label) or label).translate(_PLAIN)).casefold()
    return text[:-300] + _LEADERS.sub("", text[-300:]) or text
