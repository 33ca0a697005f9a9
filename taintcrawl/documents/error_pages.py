"""Error pages that answer 200, told by their wording or by comparison with the last good page."""

import re
from itertools import islice

from taintcrawl.documents.content import html_wording
from taintcrawl.documents.login_pages import is_login_page
from taintcrawl.documents.model import Document
from taintcrawl.documents.text import document_text, visible_text
from taintcrawl.quantities.words import KNOWN, phrases

NOT_FOUND, PARKED = "a not-found page", "a parked domain"
_NAMES: list[str] = list(KNOWN["error_headings"])
_HEADING = re.compile("|".join(f"({phrases(name, 'error_headings')})" for name in _NAMES))
_SENTENCE = re.compile("|".join(f"({phrases(name, 'error_sentences')})" for name in _NAMES), re.MULTILINE)
_HEADING_PARTS = re.compile(r" [-–—|·] |[:!,.?…] ?")
_WEAK_HEADINGS = KNOWN["weak_error_headings"]
_TRY_LATER = re.compile(phrases("try_later"))
_FIGURE = re.compile(r"\d")
_SHORT_PAGE_CHARACTERS = 600
_HEADED_PAGE_CHARACTERS = 4000
_SHORT_PAGE_ELEMENTS = 200
_FIGURES = re.compile(r"\d[\d.,]*")
_TELLING = re.compile(phrases("trouble"))
_LONGEST_NOTICE = 800
_SUBSTANTIAL = 400


def recognise_error_page(document: Document) -> str | None:
    """What the page is instead of the content, such as "a maintenance notice"."""
    if not document.is_page:
        return None
    if is_login_page(document):
        return "a login page"
    tree = document.tree
    # Of two main headings, one may well belong to a banner.
    main_headings = list(islice(tree.iter("h1"), 2))
    titles = [*islice(tree.iter("title"), 1), *(main_headings if len(main_headings) == 1 else ())]
    headings = [_plain(visible_text(title)[:200]) for title in titles]
    parts = [part.strip() for heading in headings for part in _HEADING_PARTS.split(heading)]
    headed = next(filter(None, map(_HEADING.fullmatch, parts)), None)
    if not headed and next(islice(tree.iter(), _SHORT_PAGE_ELEMENTS, None), None) is not None:
        return None
    if sum(bool(_FIGURE.search(cell.text or "")) for cell in islice(tree.iter("td"), 200)) > 1:
        return None
    text = _plain(html_wording(document))
    if headed and len(text) <= _HEADED_PAGE_CHARACTERS:
        return _name_of(headed)
    if len(text) > _SHORT_PAGE_CHARACTERS:
        return None
    if said := _SENTENCE.search(text):
        return _name_of(said)
    if not text:
        return "a consent wall" if "cookies" in document.view(document_text).lower() else None

    if _FIGURE.search(text) and not _TRY_LATER.search(text):
        return None
    return next((_WEAK_HEADINGS[heading] for heading in headings if heading in _WEAK_HEADINGS), None)


def _plain(text: str) -> str:
    return text.lower().replace("’", "'")


def _name_of(found: re.Match[str]) -> str:
    return _NAMES[(found.lastindex or 1) - 1]


def replaced_by_error_page(good: Document, new: Document) -> str | None:
    """Why `new` does not look like a later version of `good`, or None."""
    if not new.is_page:
        return None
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
        return f'the page looks like an error page: its text has given way to "{added[:100]}"'
    return None


def _wording(document: Document) -> list[str]:
    """The lines without their figures, which every release changes."""
    return _FIGURES.sub("#", html_wording(document)).lower().replace("’", "'").splitlines()
