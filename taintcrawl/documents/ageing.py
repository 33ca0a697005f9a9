"""Relative times, which change while the page stays as it was."""

import re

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


def mask_relative_times(text: str) -> str:
    """`text` with one placeholder for "3 days ago", "just now", "vor 2 Stunden" and their like."""
    lowered = text.lower()
    present = [(cue, pattern) for cue, pattern in _CUES_AND_PATTERNS if cue in lowered]
    if not present:
        return text
    lines, lowered_lines = text.split("\n"), lowered.split("\n")
    for cue, pattern in present:
        # The lookbehind keeps the figure in "1,250 years ago" whole.
        compiled = re.compile(rf"(?<![\w.,]){pattern}\b", re.IGNORECASE)
        for index in [index for index, line in enumerate(lowered_lines) if cue in line]:
            lines[index] = compiled.sub(_replace, lines[index])
    return "\n".join(lines)


def _replace(found: re.Match[str]) -> str:
    return (found.groupdict().get("stamp") or "") + _PLACEHOLDER
