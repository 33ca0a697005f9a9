"""Rules that are run together on a hop in a worker, to save a round trip or a second parse."""

from contextlib import suppress
from dataclasses import replace
from typing import Any

from taintcrawl.authoring.noise import Noise, find_noise
from taintcrawl.checking.changes.digest import Digests, digest_hop, digests_of, hop_content
from taintcrawl.checking.model import Repair
from taintcrawl.directives.model import Directive
from taintcrawl.documents.content import html_wording, needs_scripts
from taintcrawl.documents.links import document_links
from taintcrawl.documents.login_pages import is_login_page
from taintcrawl.documents.model import Document
from taintcrawl.failures import Cause, CheckFailedError
from taintcrawl.steps import KINDS
from taintcrawl.steps.model import Followed, Link
from taintcrawl.steps.pages import next_page


class LoginPageError(CheckFailedError):
    """A login page must never become a baseline, or pass for a change."""


def read_link(document: Document, directive: Directive, index: int) -> tuple[Followed, str | None]:
    """Where a hop leads, and its digest if the directive is a watch."""
    step = directive.route.legs[index].exit
    assert step
    next_link = KINDS[step.name].next_link
    assert next_link
    followed = next_link(document, step.argument)
    if directive.browser:
        followed = replace(followed, link=_with_fragment(document, followed.link))
    return followed, None if directive.extracting else digest_hop(document, directive, False)


def read_next_page(document: Document, directive: Directive, selector: str) -> Link | None:
    refuse_login_page(document)  # it has no next link, and so would pass for the last page
    link = next_page(document, selector)
    return _with_fragment(document, link) if link and directive.browser else link


def digest_last_hop(document: Document, directive: Directive) -> Digests:
    if not directive.scope:  # whoever gave one means to watch that part, whatever the page is
        refuse_login_page(document)
    _refuse_bare_frame(document, directive)
    return digests_of(document, directive, True)


def digest_failed_hop(document: Document, directive: Directive) -> str:
    refuse_login_page(document)
    _refuse_bare_frame(document, directive)  # with no digest, any other bytes are a further change
    return digest_hop(document, directive, False)


def _refuse_bare_frame(document: Document, directive: Directive) -> None:
    """A watch on it would never see a change, unless its scope names a script or a meta tag."""
    if directive.extracting or directive.browser or directive.digest_bytes or not needs_scripts(document):
        return
    with suppress(CheckFailedError):
        if directive.scope and hop_content(document, directive, True) not in html_wording(document):
            return
    raise CheckFailedError(
        Cause.EXTRACT_FAILED, "the page shows no content until its scripts have run: add render=browser"
    )


def refuse_login_page(document: Document) -> None:
    if is_login_page(document):
        raise LoginPageError(Cause.BLOCKED, "it shows a login page; the hosts file can hold a login for it")


def find_repair(good: Document, broken: Document, directive: Directive, hop: int) -> Repair | None:
    from taintcrawl.authoring.repair import propose_repair

    return propose_repair(good, broken, directive, hop)


def noise_in(*arguments: Any) -> list[Noise]:
    """find_noise, for a worker's way of calling: the documents, then the directive and `final`."""
    *documents, directive, final = arguments
    return find_noise(documents, directive, final)


def _with_fragment(document: Document, link: Link) -> Link:
    """A page's scripts may show something else for each fragment."""
    for each in document.view(document_links):
        if each.url == link.url and link.label in (each.text, each.title) and each.element is not None:
            return replace(link, fragment=each.element.get("href", "").strip().partition("#")[2])
    return link
