"""Telling a login page from a page that only has a login box."""

import re
from itertools import islice

from taintcrawl.documents.content import html_wording
from taintcrawl.documents.model import Document, TreeType
from taintcrawl.documents.text import visible_text
from taintcrawl.quantities.words import phrases

_ASKS_TO_LOG_IN = re.compile(rf"\b(?:{phrases('log_in')})|{phrases('log_in_unspaced')}", re.IGNORECASE)
_LONGEST = 1500  # characters, of a page whose heading asks for a login
_LONGEST_BESIDE_THE_FORM = 100  # of one whose heading does not


def is_login_page(document: Document) -> bool:
    if document.tree_type is not TreeType.PAGE:
        return False
    tree = document.tree
    fields = [each for each in tree.iter("input") if each.get("type", "").lower() == "password"]
    if len(fields) != 1:  # a form with two sets a password
        return False
    text = html_wording(document)
    headings = (visible_text(each) for each in islice(tree.iter("title", "h1"), 3))
    if any(map(_ASKS_TO_LOG_IN.search, headings)):
        return len(text) <= _LONGEST
    in_form = set(visible_text(next(fields[0].iterancestors("form"), fields[0])).split())
    beside = " ".join(word for word in text.split() if word not in in_form)
    return len(beside) <= _LONGEST_BESIDE_THE_FORM and not any(map(str.isdecimal, beside))
