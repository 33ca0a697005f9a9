"""Telling a stand-in page by comparing it with the last good one, where its wording does not show it."""

import re

from taintcrawl.documents.content import html_wording
from taintcrawl.documents.model import Document, Kind

_FIGURES = re.compile(r"\d[\d.,]*")
# Too common to judge a page by, but telling when they arrive as its content leaves.
_TELLING = re.compile(
    r"maint[ea]n|wartung|onderhoud|vedlikehold|vedligehold|underhåll|manuten|mantenim|huolto|downtime"
    r"|cookie|consent|privacy|captcha|robot|\bbots?\b|are (?:a )?human|denied|forbidden|blocked|javascript"
    r"|not found|n't find|not find|no longer|n[o']t exist|nicht gefunden|introuvable|no encontrad|\boops"
    r"|unavailable|not available|nicht (?:verfügbar|erreichbar)|indisponible|no disponible|offline|outage"
    r"|try again|be (?:right )?back|back (?:soon|shortly)|\bsorry|apolog|please wait|sign in|log ?in"
)
_PAGE_END = re.compile(r"</(?:body|html)", re.IGNORECASE)
_OPENING = len("<html><body>")
_LONGEST_NOTICE = 800
_SUBSTANTIAL = 400


def replaced_by_stand_in(good: Document, new: Document) -> str | None:
    """Why `new` does not look like a later version of `good`, or None."""
    if new.kind not in (Kind.HTML, Kind.TEXT):
        return None
    if new.kind is Kind.HTML and good.kind not in (Kind.HTML, Kind.TEXT):
        return f"the source sends a web page where it sent {good.kind.upper()}"
    if _breaks_off(good, new):
        return "the page breaks off before its end, so a value may be cut short"
    before, after = good.view(_wording), new.view(_wording)
    kept_before, kept_after = set(before), set(after)
    removed = sum(len(line) for line in before if line not in kept_after)
    added = " ".join(line for line in after if line not in kept_before)
    if not removed or len(added) > _LONGEST_NOTICE:
        return None
    whole = " ".join(before)
    lost = removed / len(whole)
    is_telling = any(word not in whole for word in _TELLING.findall(added))
    words = set(added.split())
    is_stub = (
        removed >= max(_SUBSTANTIAL, 4 * len(added)) and len(words - set(whole.split())) > len(words) / 2
    )
    if (is_telling and lost >= 0.3) or (is_stub and lost >= 0.6):
        return f'the page looks like a stand-in: its text has given way to "{added[:100]}"'
    return None


def _breaks_off(good: Document, new: Document) -> bool:
    """HTTP cannot tell where the body has no stated length, or a proxy has passed on half of it."""
    old, source = good.source.rstrip(), new.source.rstrip()
    starts_alike = old[:_OPENING] == source[:_OPENING]
    ends_in_text = not source.endswith(">") and not _PAGE_END.search(source)
    return starts_alike and ends_in_text and bool(_PAGE_END.search(old))


def _wording(document: Document) -> list[str]:
    """The lines without their figures, which every release changes."""
    return _FIGURES.sub("#", html_wording(document)).lower().replace("’", "'").splitlines()
