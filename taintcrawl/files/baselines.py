"""Recording in the lock what new markers were made from, so that a revision of it is no stranger's figure."""

import time
from collections.abc import Mapping

from taintcrawl.checking.changes.digest import DIGEST_RULES
from taintcrawl.checking.model import Extraction
from taintcrawl.checking.state import Hop, State
from taintcrawl.destinations import PageText
from taintcrawl.directives.model import Directive
from taintcrawl.directives.slots import marked_slots
from taintcrawl.documents.urls import public_url
from taintcrawl.files.lock import NO_COPY, Lock, Subject
from taintcrawl.quoting.quotes import shown_in


def add_baselines(lock: Lock, page: PageText, readings: Mapping[Directive, Extraction]) -> None:
    """`page` is as it has been written. A marker that the lock knows keeps its record."""
    known = {each.subject for each in lock.subjects if each.file == page.title}
    shown = shown_in(marked_slots(page.text, page.markup, len(page.text)))
    for key, (directive, values) in {each.key(): (each, it) for each, it in readings.items()}.items():
        if key in shown and key not in known:
            url = public_url(directive.src)
            state = State((Hop(url, NO_COPY),), values, rules=DIGEST_RULES)
            lock.subjects.append(
                Subject(page.title, key, tuple(shown[key]), url, read_at=int(time.time()), state=state)
            )
