"""Relative times, which change while the page stays as it was."""

import re

from taintcrawl.quantities.words import fold, listed

_ENGLISH_AMOUNT = (
    r"(?:\d{1,4}|an?|one|two|three|four|five|six|seven|eight|nine|ten|eleven|twelve"
    r"|a few|a couple of|several)"
)
_ENGLISH_UNIT = r"(?:(?:second|sec|minute|min|hour|hr|day|week|wk|month|mo|year|yr|moment)s?|[smhdwy])"
_ENGLISH_SPAN = rf"{_ENGLISH_AMOUNT} ?{_ENGLISH_UNIT}"
_STAMP = r"(?:updated|posted|published|modified|edited|checked|reviewed|changed|added|refreshed):? "
_AMOUNT = r"(?:\d{1,4}|ein\w{0,2}|une?|una|uno|uma?|en|ett?|één|een|quelques|wenigen)"
_NORDIC_UNIT = r"(?:sekund|minut|tim|dag|døgn|uke|uge|veck|måned|månad|år)\w{0,4}"
_ROMANCE_UNIT = (
    r"(?:se[cg][ou]nd|minut|heure|hora|or[ae]|jour|d[ií]a|giorn|sem[ae]i?n|settiman|mois|m[eê]s|a[nñ])\w{0,2}"
)

# Each pattern runs only on lines that hold its cue, which is much cheaper to find.
_CUES_AND_PATTERNS = (
    (
        " ago",
        rf"(?:(?:about|over|almost|nearly|less than) )?"
        rf"(?:(?:{_ENGLISH_SPAN},? (?:and )?){{1,3}}|(?:moments|seconds) )ago",
    ),
    ("just now", r"just now"),
    ("yesterday", rf"(?:(?P<stamp>{_STAMP})|^)yesterday(?: at \d\d?:\d\d(?: ?[ap]m)?)?(?(stamp)|$)"),
    ("today", rf"(?:(?P<stamp>{_STAMP})|^)today(?(stamp)|$)"),
    ("last ", rf"(?P<stamp>{_STAMP})last (?:week|month|year)"),
    ("vor ", rf"vor {_AMOUNT} (?:sekunde|minute|stunde|tag|woche|monat|jahr)e?n?"),
    (" siden", rf"(?:for )?{_AMOUNT} {_NORDIC_UNIT} siden"),
    (" sedan", rf"(?:för )?{_AMOUNT} {_NORDIC_UNIT} sedan"),
    (" geleden", rf"{_AMOUNT} (?:second|minu|uur|uren|dag|we+k|maand|ja+r)\w{{0,3}} geleden"),
    ("il y a ", rf"il y a {_AMOUNT} {_ROMANCE_UNIT}"),
    ("hace ", rf"hace {_AMOUNT} {_ROMANCE_UNIT}"),
    ("há ", rf"há {_AMOUNT} {_ROMANCE_UNIT}"),
    (" fa", rf"{_AMOUNT} {_ROMANCE_UNIT} fa"),
)
_PLACEHOLDER = "[some time ago]"
_BYLINES = listed("pages", "bylines")
_BREAK = re.compile(r"[.!?](?: |$)|[\t|·•()–—]| - |<\S+>")
_LONGEST_LABEL, _LONGEST_BYLINE = 2, 6  # words


def words_around(found: re.Match[str]) -> tuple[list[str], list[str]]:
    """The words before and after a match, within its sentence or cell."""
    before = _BREAK.split(found.string[max(found.start() - 200, 0) : found.start()])[-1]
    after = _BREAK.split(found.string[found.end() : found.end() + 200])[0]
    return re.findall(r"[^\W\d_]+", fold(before)), re.findall(r"[^\W\d_]+", fold(after))


def mask_relative_times(text: str, left_out: list[str]) -> str:
    """`text` with one placeholder for a stamp such as "Posted 3 days ago", which is added to `left_out`.

    In a sentence, such as "no later than 30 days ago", the time is part of what is said.
    """

    def masked(found: re.Match[str]) -> str:
        stamp = found.groupdict().get("stamp") or ""
        before, after = words_around(found)
        words = [*before, *fold(stamp).strip(": ").split(), *after]
        is_byline = len(words) <= _LONGEST_BYLINE and not _BYLINES.isdisjoint(words)
        if len(words) > _LONGEST_LABEL and not is_byline:
            return found[0]
        left_out.append(found[0])
        return stamp + _PLACEHOLDER

    lowered = text.lower()
    present = [(cue, pattern) for cue, pattern in _CUES_AND_PATTERNS if cue in lowered]
    if not present:
        return text
    lines, lowered_lines = text.split("\n"), lowered.split("\n")
    for cue, pattern in present:
        # The lookbehind keeps the figure in "1,250 years ago" whole.
        compiled = re.compile(rf"(?<![\w.,]){pattern}\b", re.IGNORECASE)
        for index in [index for index, line in enumerate(lowered_lines) if cue in line]:
            lines[index] = compiled.sub(masked, lines[index])
    return "\n".join(lines)
