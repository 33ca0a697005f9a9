"""Pages that stand in for the real one while answering 200."""

import re
from itertools import islice

from taintcrawl.documents.content import html_wording
from taintcrawl.documents.model import Document, Kind
from taintcrawl.documents.text import document_text, visible_text

_SUBJECT = r"(?:(?:this|the|our) )?(?:web ?site|site|service|page|server|system|portal|database)s?"
_NOW = r"(?:(?:currently|temporarily) )?"
_UPKEEP = r"(?:some )?(?:(?:scheduled|planned|routine|essential) )?maintenance"
_CANNOT = r"(?:could|can) ?(?:not|n't|'t)"
_GONE = r"(?:does not|doesn't|no longer) exists?"

# What a whole heading says.
_HEADINGS = {
    "a not-found page": (
        r"error 404|404 error|(?:404 )?(?:(?:page|file|content|document) )?not found",
        rf"(?:this |the )?page {_GONE}",
        r"seite nicht gefunden|page (?:introuvable|non trouvée)|página no encontrada",
        r"pagina (?:niet gevonden|non trovata)|(?:fant|finner) ikke siden|siden finnes ikke",
    ),
    "a maintenance notice": (
        rf"(?:{_SUBJECT} (?:is )?)?{_NOW}(?:(?:down|closed|offline) for|under|undergoing) {_UPKEEP}",
        r"(?:site|website|scheduled|planned|system) maintenance|maintenance (?:mode|in progress)",
        rf"(?:50[0234] )?(?:{_SUBJECT} (?:is )?{_NOW}unavailable|internal server error|bad gateway)",
        r"gateway time-?out|temporarily unavailable|something went wrong",
        r"we(?:'ll| will) be (?:right )?back(?: soon| shortly)?|(?:be )?back (?:soon|shortly)",
        r"wartungsarbeiten|site en maintenance",
    ),
    "a consent wall": (
        r"before you continue(?: to .{1,40})?|bevor sie fortfahren|avant de continuer",
        r"we (?:value|care about|respect) your privacy|your privacy choices|we use cookies",
        r"(?:cookie )?consent required|cookie consent|(?:please )?accept (?:our )?cookies(?: to continue)?",
    ),
    "a bot challenge": (
        r"just a moment|one more step|attention required|security check|captcha|pardon our interruption",
        r"access denied|(?:403 )?forbidden|request (?:rejected|blocked)|you have been blocked",
        r"are you (?:a )?(?:robot|human)|(?:human|bot) verification|too many requests",
        r"checking your browser.{0,60}|(?:please )?verify (?:that )?you are (?:a )?human",
        r"making sure you're not a bot",
    ),
}
# What a short page says anywhere. Only the present tense: a notice of next week's downtime is no wall.
_SENTENCES = {
    "a not-found page": (
        r"(?:page|url|file|document|resource)(?: that)?"
        r"(?: you(?:'re| are| were| have)? (?:requested|looking for))?"
        rf" (?:{_CANNOT} be found|(?:was )?not found|{_GONE})",
        rf"{_CANNOT} find (?:the|that|this) page|\berror 404\b|\b404 not found",
    ),
    "a maintenance notice": (
        rf"(?:{_SUBJECT} (?:is |are )?|we are |we're |^){_NOW}"
        rf"(?:(?:down|closed|offline|unavailable) for|under|undergoing|performing|carrying out|doing)"
        rf" {_UPKEEP}",
        rf"{_SUBJECT} (?:is )?(?:currently|temporarily) (?:unavailable|offline|down)|\bservice unavailable",
        r"we(?:'ll| will) be (?:right back|back (?:soon|shortly))|error establishing a database connection",
    ),
    "a consent wall": (
        r"(?:accept|agree to|consent to|enable|allow) [^.\n]{0,40}cookies[^.\n]{0,20}"
        r" to (?:continue|proceed|access|view)",
        r"(?:to continue|before you continue|before continuing)[^.\n]{0,40} (?:accept|agree|consent)",
    ),
    "a bot challenge": (
        r"(?:verify|verifying|confirm|prove) (?:that )?you(?: are|'re) (?:a human|human|not a (?:ro)?bot)",
        r"checking (?:your browser|if the site connection is secure)|complete the (?:captcha|security check)",
        r"unusual traffic from your|the requested url was rejected|request unsuccessful\. incapsula",
        r"enable javascript and cookies to continue",
    ),
}
_HEADING = re.compile("|".join(f"({'|'.join(phrases)})" for phrases in _HEADINGS.values()))
_SENTENCE = re.compile("|".join(f"({'|'.join(phrases)})" for phrases in _SENTENCES.values()), re.MULTILINE)
_HEADING_PARTS = re.compile(r" [-–—|·] |[:!,.?…] ?")
# Words that head a real page as readily as a wall.
_WEAK_HEADINGS = {
    "oops": "an error page",
    "maintenance": "a maintenance notice",
    "error": "an error page",
    "busy": "a maintenance notice",
}
_TRY_LATER = re.compile(r"try again|(?:be|come|check) back|back (?:in|at|by|soon)|sorry|apologi[sz]e")
_FIGURE = re.compile(r"\d")
_SHORT_PAGE_CHARACTERS = 600
_HEADED_PAGE_CHARACTERS = 4000
_SHORT_PAGE_ELEMENTS = 200


def recognise_wall(document: Document) -> str | None:
    """What the page is instead of the content, such as "a maintenance notice"."""
    if document.kind not in (Kind.HTML, Kind.TEXT):
        return None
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
        return _wall_name(headed)
    if len(text) > _SHORT_PAGE_CHARACTERS:
        return None
    if said := _SENTENCE.search(text):
        return _wall_name(said)
    if not text:
        return "a consent wall" if "cookies" in document.view(document_text).lower() else None

    if _FIGURE.search(text) and not _TRY_LATER.search(text):
        return None
    return next((_WEAK_HEADINGS[heading] for heading in headings if heading in _WEAK_HEADINGS), None)


def _plain(text: str) -> str:
    return text.lower().replace("’", "'")


def _wall_name(found: re.Match[str]) -> str:
    return list(_HEADINGS)[(found.lastindex or 1) - 1]
