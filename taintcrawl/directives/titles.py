"""Page titles, by MediaWiki's rules."""

import re
import unicodedata

from taintcrawl.errors import TaintcrawlError

MAX_TITLE_BYTES = 255
ILLEGAL_IN_TITLE = re.compile(
    r"[#<>\[\]|{}\x00-\x1f\x7f\ud800-\udfff\ufffd]|%[0-9A-Fa-f]{2}|~~~|&\w+;|(?:^|/)\.\.?(?:/|$)"
)
_SUBJECTS = ("User", "Project", "File", "MediaWiki", "Template", "Help", "Category")
_NAMESPACES = {
    **{name.lower(): name for name in ("Talk", *_SUBJECTS, *(f"{subject} talk" for subject in _SUBJECTS))},
    "image": "File",
    "image talk": "File talk",
}
_DIRECTION_MARKS = re.compile("[\u200e\u200f\u202a-\u202e]")


def normalize_title(text: str) -> str:
    """The one spelling of a title: `_` is a space, and the first letter and the namespace ignore case."""
    title = unicodedata.normalize("NFC", _DIRECTION_MARKS.sub("", text))
    title = " ".join(title.replace("_", " ").split()).removeprefix(":").lstrip()
    namespace = namespace_of(title)
    name = title.partition(":")[2].lstrip() if namespace else title
    shown = repr(text if len(text) <= 60 else text[:60] + "…")
    if not name:
        raise TaintcrawlError(
            f"the title {shown} has only a namespace" if namespace else "the title is empty"
        )
    if illegal := ILLEGAL_IN_TITLE.search(name):
        raise TaintcrawlError(f"the title {shown} contains {illegal[0]!r}, which a title may not")
    if name.startswith(":"):
        raise TaintcrawlError(f"the title {shown} has a colon too many")
    if len(capital := name[0].upper()) == 1:  # ß stays ß
        name = unicodedata.normalize("NFC", capital + name[1:])
    if len(name.encode()) > MAX_TITLE_BYTES:
        raise TaintcrawlError(f"the title {shown} is longer than {MAX_TITLE_BYTES} bytes")
    return f"{namespace}:{name}" if namespace else name


def namespace_of(title: str) -> str:
    """The namespace's usual name, such as "Template", or "" for the main one."""
    prefix, colon, _ = title.partition(":")
    return _NAMESPACES.get(prefix.replace("_", " ").strip().lower(), "") if colon else ""
