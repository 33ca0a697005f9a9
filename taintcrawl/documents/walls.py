"""Pages that stand in for the real one while answering 200."""

import re
from itertools import islice

from taintcrawl.documents.content import html_content
from taintcrawl.documents.model import Document, Kind
from taintcrawl.documents.text import document_text, visible_text

_SUBJECT = r"(?:(?:this|the|our) )?(?:web ?site|site|service|page|server|system|portal)"
# For each wall: what a whole heading says, and what a sentence of a short page says.
_WALLS = {
    "a not-found page": (
        r"error 404|404 error|404 (?:page |file )?not found|(?:page|file|content|document) not found|not found"
        r"|(?:this |the )?page (?:does not|doesn't|no longer) exists?|seite nicht gefunden|page (?:introuvable|non trouvée)"
        r"|página no encontrada|pagina (?:niet gevonden|non trovata)|(?:fant|finner) ikke siden|siden finnes ikke",
        r"(?:page|url|file|document|resource)(?: that)?(?: you(?:'re| are| were| have)? (?:requested|looking for))?"
        r" (?:(?:could|can) ?(?:not|n't|'t) be found|(?:was )?not found|(?:does not|doesn't|no longer) exists?)"
        r"|(?:could|can) ?(?:not|n't|'t) find (?:the|that|this) page|\berror 404\b|\b404 not found",
    ),
    "a maintenance notice": (
        rf"(?:{_SUBJECT} (?:is )?)?(?:(?:currently|temporarily) )?"
        r"(?:(?:down|closed|offline) for|under|undergoing) (?:scheduled |planned )?maintenance"
        r"|(?:site|website|scheduled|planned|system) maintenance|maintenance (?:mode|in progress)"
        rf"|(?:50[0234] )?(?:{_SUBJECT} (?:is )?(?:(?:currently|temporarily) )?unavailable|internal server error"
        r"|bad gateway|gateway time-?out)|temporarily unavailable|we(?:'ll| will) be (?:right )?back(?: soon| shortly)?"
        r"|(?:be )?back (?:soon|shortly)|something went wrong|wartungsarbeiten|site en maintenance",
        r"(?:\b(?:is|are|we're)|^) ?(?:(?:currently|temporarily) )?(?:(?:down|closed|offline|unavailable) for|under"
        r"|undergoing|performing|carrying out|doing) (?:some )?(?:(?:scheduled|planned|routine|essential) )?maintenance"
        rf"|{_SUBJECT} (?:is )?(?:currently|temporarily) (?:unavailable|offline|down)|\bservice unavailable"
        r"|we(?:'ll| will) be (?:right back|back (?:soon|shortly))|error establishing a database connection",
    ),
    "a consent wall": (
        r"before you continue(?: to .{1,40})?|we (?:value|care about|respect) your privacy|your privacy choices"
        r"|(?:cookie )?consent required|cookie consent|we use cookies|(?:please )?accept (?:our )?cookies(?: to continue)?"
        r"|bevor sie fortfahren|avant de continuer",
        r"(?:accept|agree to|consent to|enable|allow) [^.\n]{0,40}cookies[^.\n]{0,20} to (?:continue|proceed|access|view)"
        r"|(?:to continue|before you continue|before continuing)[^.\n]{0,40} (?:accept|agree|consent)",
    ),
    "a bot challenge": (
        r"just a moment|one more step|attention required|access denied|(?:403 )?forbidden|security check|captcha"
        r"|request (?:rejected|blocked)|are you (?:a )?(?:robot|human)|(?:human|bot) verification|too many requests"
        r"|checking your browser.{0,60}|pardon our interruption|(?:please )?verify (?:that )?you are (?:a )?human"
        r"|you have been blocked|making sure you're not a bot",
        r"(?:verify|verifying|confirm|prove) (?:that )?you(?: are|'re) (?:a human|human|not a (?:ro)?bot)"
        r"|checking (?:your browser|if the site connection is secure)|enable javascript and cookies to continue"
        r"|unusual traffic from your|the requested url was rejected|request unsuccessful\. incapsula"
        r"|complete the (?:captcha|security check)",
    ),
}
_HEADING = re.compile("|".join(f"({heading})" for heading, _ in _WALLS.values()))
_SENTENCE = re.compile("|".join(f"({sentence})" for _, sentence in _WALLS.values()), re.MULTILINE)
_HEADING_PARTS = re.compile(r" [-–—|·] |[:!,.?…] ?")
# Words that head a real page as readily as a wall.
_WEAK_HEADINGS = {
    "maintenance": "a maintenance notice",
    "error": "an error page",
    "busy": "a maintenance notice",
}
_FIGURE = re.compile(r"\d")
_SHORT_PAGE_CHARACTERS = 600
_HEADED_PAGE_CHARACTERS = 4000
_SHORT_PAGE_ELEMENTS = 200


def recognise_wall(document: Document) -> str | None:
    """What the page is instead of the content, such as "a maintenance notice"."""
    if document.kind not in (Kind.HTML, Kind.TEXT):
        return None
    tree = document.tree
    headings = [_plain(visible_text(heading)[:200]) for heading in islice(tree.iter("title", "h1"), 3)]
    parts = [part.strip() for heading in headings for part in _HEADING_PARTS.split(heading)]
    headed = next(filter(None, map(_HEADING.fullmatch, parts)), None)
    if not headed and next(islice(tree.iter(), _SHORT_PAGE_ELEMENTS, None), None) is not None:
        return None
    if sum(bool(_FIGURE.search(cell.text or "")) for cell in islice(tree.iter("td"), 200)) > 1:
        return None
    text = _plain(re.sub(r" <[a-z]+:[^<>\n]*>", "", html_content(document, tree)))
    if headed and len(text) <= _HEADED_PAGE_CHARACTERS:
        return _wall_name(headed)
    if len(text) > _SHORT_PAGE_CHARACTERS:
        return None
    if said := _SENTENCE.search(text):
        return _wall_name(said)
    if not text:
        return "a consent wall" if "cookies" in document.view(document_text).lower() else None
    if _FIGURE.search(text):
        return None
    return next((_WEAK_HEADINGS[heading] for heading in headings if heading in _WEAK_HEADINGS), None)


def _plain(text: str) -> str:
    return text.lower().replace("’", "'")


def _wall_name(found: re.Match[str]) -> str:
    return list(_WALLS)[(found.lastindex or 1) - 1]
