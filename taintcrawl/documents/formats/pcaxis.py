"""PC-Axis. Paths and regexes read it as plain text."""

import re
from dataclasses import replace
from functools import partial

from taintcrawl.documents.formats.text import TEXT, text_tree
from taintcrawl.documents.model import Document
from taintcrawl.documents.sniff import Body
from taintcrawl.documents.tables import pcaxis

_CODEPAGE = re.compile(rb'^CODEPAGE\s*=\s*"([\w-]+)"', re.MULTILINE)


def _read(body: Body) -> Document | None:
    if not body.text_kinds or not pcaxis.is_pcaxis(body.source):
        return None
    # Files that were saved again as UTF-8 often keep the keyword.
    if (declared := _CODEPAGE.search(body.data, 0, 10_000)) and body.is_charset_guessed:
        body = replace(body, content_type=f"text/plain; charset={declared[1].decode()}")
    return body.document(PCAXIS, partial(text_tree, body.source))


PCAXIS = replace(TEXT, kind="pc-axis", read=_read, grids=lambda document: [pcaxis.grid(document.source)])
