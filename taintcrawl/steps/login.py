"""The operator's login for a host: which requests it covers, and its form as a request."""

import os
import posixpath
import re
from dataclasses import dataclass, field
from html import unescape
from urllib.parse import parse_qsl, unquote

from taintcrawl.documents.forms import FormError, forms_of
from taintcrawl.documents.login_pages import is_login_page
from taintcrawl.documents.model import Document
from taintcrawl.documents.urls import origin_of
from taintcrawl.failures import Cause, CheckFailedError
from taintcrawl.steps.model import Link
from taintcrawl.steps.submit import Fields, fill_form

_VARIABLE = re.compile(r"\$(?:([A-Za-z_]\w*)|\{([A-Za-z_]\w*)\})")


@dataclass(frozen=True, slots=True, eq=False)
class Login:
    url: str
    expect: str  # a text that pages show to whoever is logged in
    written: dict[str, str] = field(repr=False)  # the form's fields, as the hosts file has them
    paths: tuple[str, ...] = ()
    written_at: float = 0  # when the hosts file was last saved

    def fields(self) -> Fields:
        """A value that is all `$NAME` comes from the environment."""
        return [(name, self._value(value)) for name, value in self.written.items()]

    def covers(self, url: str) -> bool:
        return not self.paths or is_within(url, self.paths)

    def is_at(self, url: str) -> bool:
        """Whether a URL is the login page's, with any further parameters, such as where to return to."""
        page, _, query = url.partition("?")
        own_page, _, own_query = self.url.partition("?")
        return page == own_page and set(parse_qsl(own_query)) <= set(parse_qsl(query))

    def is_shown_in(self, source: str) -> bool:
        return _plain(self.expect) in _plain(unescape(source))

    def failure(self, reason: str) -> CheckFailedError:
        return CheckFailedError(Cause.BLOCKED, f"the login at {self.url} failed: {reason}")

    def _value(self, written: str) -> str:
        if not (variable := _VARIABLE.fullmatch(written)):
            return written
        name = variable[1] or variable[2]
        if not os.environ.get(name):
            raise self.failure(f"the environment has no {name}")
        return os.environ[name]


def is_within(url: str, paths: tuple[str, ...]) -> bool:
    path = url.removeprefix(origin_of(url)).partition("?")[0]
    # Some servers read `..%2f`, `..;` or a backslash as a way up.
    as_served = posixpath.normpath(re.sub(r";[^/]*", "", unquote(path).replace("\\", "/"))) + "/"
    return unquote(path).startswith(paths) and as_served.startswith(paths)


def password_names(page: Document) -> set[str]:
    """The fields that a page does not show as they are typed."""
    fields = page.tree.iter("input")
    return {each.get("name", "") for each in fields if each.get("type", "").lower() in ("password", "hidden")}


def login_request(page: Document, login: Login, fields: Fields) -> Link:
    try:
        link = fill_form(page, fields)
    except FormError as error:
        reason = str(error)
        for _, value in fields:
            reason = reason.replace(repr(value), "the value given")
        raise login.failure(reason) from None
    if link.body is None:
        raise login.failure("its form is a GET, which would put the password into a URL")
    if origin_of(link.url) != origin_of(login.url):
        raise login.failure(f"its form is sent to {origin_of(link.url)}; give a login url on that host")
    return link


def asks_to_log_in(page: Document, login: Login) -> bool:
    return is_login_page(page) or any(form.has(login.written) for form in page.view(forms_of))


def _plain(text: str) -> str:
    return " ".join(text.casefold().split())
