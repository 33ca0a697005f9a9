"""Two lines that differ only in a clock, in today's date, or in how an e-mail address is encoded."""

import re
from contextlib import suppress
from datetime import UTC, datetime, timedelta
from html import unescape
from urllib.parse import unquote_plus

from taintcrawl.quantities.ageing import words_around
from taintcrawl.quantities.dates import parse_date
from taintcrawl.quantities.words import CAPITALISED_NAMES, fold, listed, phrases

_NAME = rf"(?i:{'|'.join(sorted(CAPITALISED_NAMES, key=len, reverse=True))})\.?"
_WEEKDAY = (
    r"(?i:(?:mon|tues?|wed(?:nes)?|thu(?:rs?)?|fri|sat(?:ur)?|sun)(?:day)?|[a-zäöåø]{2,7}(?:tag|dag|di)"
    r"|mittwoch|dimanche)\.?"
)
_DAY = r"\d\d?(?:st|nd|rd|th|er|\.)?"
_DATE = (
    rf"(?:{_WEEKDAY},? )?(?:\d{{4}}[-/.]\d\d?[-/.]\d\d?|\d\d?[-/.]\d\d?[-/.]\d{{2,4}}"
    rf"|{_DAY}[ -]{_NAME}(?:,?[ -]\d{{4}})?|{_NAME} {_DAY}(?:,? \d{{4}})?"
    rf"|{_DAY} (?:de )?[^\W\d]{{3,12}}\.? (?:de )?20\d\d)"  # a month in any language
)
_TIME = (
    r"(?:\d\d?[:h]\d\d|(?:(?<=kl )|(?<=kl\. ))\d\d?\.\d\d|\d\d?\.\d\d(?= Uhr))"
    r"(?P<seconds>:\d\d(?:[.,]\d+)?)?(?: ?(?i:[ap]\.?m\b\.?|uhr))?(?: ?(?:Z\b"
    r"|[A-Z]{1,3}T\b|UTC)?(?:[+-]\d\d?:?\d\d)?)"
)
_JOINT = r"(?:T|,? (?:- |at |à |um |om |alle |a las |às |kl\.? )?)"
_STAMP = re.compile(rf"(?<![\w:])(?:{_DATE}{_JOINT})?(?P<time>{_TIME})(?:,? (?:on )?{_DATE})?(?![\d:])")
_ANY_DATE = re.compile(rf"(?<!\w){_DATE}(?!\d)")
_GAP = r"""(?:[\s:|"(,=_-]|(?<![a-z])(?:on|at|is|now|time|le|am|um|el|il|op|kl\.?)(?![a-z]))*$"""
_CUE = re.compile(
    rf"(?<!next )(?<!next_)(?<!be )(?<!is )(?<!are )(?<![a-z])(?:{phrases('clocks')}){_GAP}", re.IGNORECASE
)
_WEAK_CUE = re.compile(f"(?:{phrases('weak_clocks')}){_GAP}", re.IGNORECASE)
_TODAY_CUE = re.compile(rf"(?:^|{phrases('today')})[\s:,]*$", re.IGNORECASE)
_RENDER_TIME = re.compile(
    r"(?:^|\bpage (?:was )?)(?:generated|rendered|loaded|served) in "
    r"\d+(?:[.,]\d+)? ?(?:ms|s|secs?|(?:milli)?seconds)\b",
    re.IGNORECASE,
)
_TARGET = re.compile(r"<(https?://[^<>\s]*)>")
_FILE = re.compile(r"\.(?!html?$|php$|aspx?$)[a-z]{3,4}$")
_IN_LINK = re.compile(rf"(?<![0-9])(?:{_DATE}|20\d{{6}}(?:\d\d)?)(?:[ T]\d\d:\d\d[\d:.]*)?(?![0-9])")
_AT, _DOT = (re.compile(rf" ?[\[({{](?:{word})[\])}}] ?", re.IGNORECASE) for word in ("at|@", r"dot|\."))
_MAILTO = re.compile(r"<mailto:[^<>]*>")
_SUBJECTS = listed("pages", "subjects")
_LONGEST_ASIDE = 1  # words on either side of a clock, such as its time zone
_LONGEST_LINE = 3000
_NEAR = timedelta(hours=38)  # from midnight UTC of a day to its end in the last time zone


def same_but_for(old: str, new: str, before: str, now: float, *, is_alone: bool) -> str | None:
    """What alone the lines differ in, if it is one of these.

    `before` is the line above. `is_alone` says that the page has no list of times.
    """
    if max(len(old), len(new)) > _LONGEST_LINE:
        return None
    if _plain_addresses(old) == _plain_addresses(new):
        return "the encoding of an e-mail address"
    if _TARGET.sub("<>", old) == _TARGET.sub("<>", new):
        links = zip(_TARGET.findall(old), _TARGET.findall(new), strict=False)
        return "today's date in a link" if all(_is_same_link(*pair, now) for pair in links) else None
    if _differing(_RENDER_TIME, old, new):
        return "the time that the page took to make"
    if pairs := _differing(_STAMP, old, new):
        is_bare = is_alone and bool(_STAMP.fullmatch(new))
        return "a clock" if all(_is_clock(*pair, before, now, is_bare=is_bare) for pair in pairs) else None
    pairs = _differing(_ANY_DATE, old, new)
    is_today = all(
        _is_today(date[0], now)
        and _TODAY_CUE.search(new[: date.start()])
        and (date.start() or (is_alone and date[0] == new and re.match(_WEEKDAY, new)))
        for _, date in pairs
    )
    return "today's date" if pairs and is_today else None


def is_bare_time(line: str) -> bool:
    return len(line) < 60 and bool(_STAMP.fullmatch(line) or _ANY_DATE.fullmatch(line))


def _differing(pattern: re.Pattern[str], old: str, new: str) -> list[tuple[re.Match[str], re.Match[str]]]:
    """The matches that differ, if nothing else does."""
    if pattern.sub("\0", old) != pattern.sub("\0", new):
        return []
    return [
        (a, b) for a, b in zip(pattern.finditer(old), pattern.finditer(new), strict=False) if a[0] != b[0]
    ]


def _is_clock(old: re.Match[str], new: re.Match[str], before: str, now: float, *, is_bare: bool) -> bool:
    """An opening hour or a deadline is a time too, so a clock must say that it is one, or show seconds."""
    if old["time"] == new["time"]:
        return _is_today(new[0], now) and bool(_CUE.search(new.string[: new.start()][-80:]))
    if _is_in_a_sentence(new):
        return False
    lead = new.string[: new.start()] or before
    if _CUE.search(lead[-80:]):
        return True
    is_unlabelled = is_bare and not lead.endswith(":")
    return bool(
        (is_unlabelled or _WEAK_CUE.search(lead[-80:])) and (new["seconds"] or _is_today(new[0], now))
    )


def _is_in_a_sentence(time: re.Match[str]) -> bool:
    """ "The gate was checked at 9:00 and is shut" says more than when the page was made."""
    before, after = words_around(time)
    lead = time.string[: time.start()][-80:]
    cue = _CUE.search(lead) or _WEAK_CUE.search(lead)
    subject = set(before).difference(_SUBJECTS, re.findall(r"\w+", fold(cue[0]) if cue else ""))
    return max(len(subject), len(after)) > _LONGEST_ASIDE


def _is_same_link(old: str, new: str, now: float) -> bool:
    """A date in the path of a file is a release, even if it is today's."""
    (old_path, _, old_query), (new_path, _, new_query) = old.partition("?"), new.partition("?")
    if old_path != new_path:
        dates = _differing(_IN_LINK, old_path, new_path)
        if _FILE.search(new_path) or not dates or not all(_is_today(date[0], now) for _, date in dates):
            return False
    if old_query == new_query:
        return True
    dates = _differing(_IN_LINK, unquote_plus(old_query), unquote_plus(new_query))
    return bool(dates) and all(_moves_like_today(a[0], b[0], now) for a, b in dates)


def _moves_like_today(old: str, new: str, now: float) -> bool:
    if re.match(_WEEKDAY, new) or ":" in new or _is_today(new, now):
        return True
    return any(later - earlier == timedelta(days=1) for earlier in _days(old) for later in _days(new))


def _is_today(text: str, now: float) -> bool:
    moment = datetime.fromtimestamp(now, UTC)
    return any(timedelta(days=1) - _NEAR <= moment - day <= _NEAR for day in _days(text))


def _days(text: str) -> list[datetime]:
    """Each day that the text may name."""
    spellings = [text]
    if packed := re.fullmatch(r"(\d{4})(\d\d)(\d\d)", text):
        spellings = ["-".join(packed.groups())]
    elif parted := re.search(r"(?<!\d)(\d\d?)[-/.](\d\d?)[-/.](?:20)?(\d\d)(?!\d)", text):
        first, second, year = map(int, parted.groups())
        spellings = [f"20{year:02}-{month:02}-{day:02}" for day, month in ((first, second), (second, first))]
    days = []
    for spelling in spellings:
        with suppress(ValueError):
            days.append(parse_date(spelling).replace(hour=0, minute=0, second=0, microsecond=0))
    return days


def _plain_addresses(line: str) -> str:
    line = _DOT.sub(".", _AT.sub("@", line))
    line = _MAILTO.sub(lambda target: unescape(target[0]).lower(), line)
    # A link to the address that the line spells out says nothing more.
    return re.sub(
        r" <mailto:([^<>]*)>", lambda link: "" if link[1] in line[: link.start()] else link[0], line
    )
