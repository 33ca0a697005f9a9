"""The Action API: login, continuation, and waiting when the wiki asks."""

import hashlib
import logging
import re
import time
from collections.abc import Iterator
from dataclasses import dataclass
from email.utils import mktime_tz, parsedate_tz
from typing import Any
from urllib.parse import quote, urlsplit

from taintcrawl import __version__
from taintcrawl.config import Config
from taintcrawl.errors import MissingExtraError, TaintcrawlError
from taintcrawl.store.sql import batches

try:
    import mwclient
    import mwparserfromhell  # noqa: F401 - a sync needs it later, and should be refused before it starts
    import requests
except ImportError:
    raise MissingExtraError("taintcrawl wiki", "wiki") from None

MAX_LAG_SECONDS = 5
_TITLES_PER_REQUEST = 50
_FIRST_PAUSE = 2.0
_PARSER_LIMITS = {
    "limitreport-ppvisitednodes": "the number of nodes",
    "limitreport-postexpandincludesize": "the size of templates",
    "limitreport-templateargumentsize": "the size of arguments",
}
_WITH_TEXT = {"prop": "info|revisions", "rvprop": "ids|user|content", "rvslots": "main"}

logging.getLogger("mwclient").setLevel(logging.ERROR)  # it would print whole error pages


class RefusedError(TaintcrawlError):
    """The wiki answered a request with an error."""

    def __init__(self, code: str, info: str, *, is_partial_block: bool = False) -> None:
        super().__init__(f"the wiki refused: {info} ({code})")
        self.code = code
        self.is_partial_block = is_partial_block


@dataclass(frozen=True, slots=True)
class WikiPage:
    title: str  # with the namespace's canonical name, whatever the wiki's language
    namespace: int
    page_id: int | None  # None if it does not exist
    revision: int = 0
    author: str = ""
    text: str = ""
    is_wikitext: bool = True
    is_redirect: bool = False
    is_protected: bool = False


def user_agent(config: Config) -> str:
    """Wikimedia's policy asks for a way to reach the operator, and takes a user page for one."""
    account = quote(config.wiki_user.partition("@")[0].replace(" ", "_"))
    user_page = f"{config.wiki_api.removesuffix('api.php')}index.php?title=User:{account}" if account else ""
    contacts = "; ".join(filter(None, (config.contact, user_page)))
    return f"taintcrawl/{__version__}" + (f" ({contacts})" if contacts else "")


class Wiki:
    def __init__(self, config: Config) -> None:
        address = urlsplit(config.wiki_api)
        if address.scheme not in ("http", "https") or not address.path.endswith("/api.php"):
            raise TaintcrawlError(
                "give --api or TAINTCRAWL_WIKI_API, such as https://wiki.example.org/w/api.php"
            )
        self.api = config.wiki_api
        self._config = config
        self._asked_at = float("-inf")
        self._edit_token = ""
        if not re.fullmatch(r"[\w.~+/=-]*", token := config.wiki_token.strip(), re.ASCII):
            raise TaintcrawlError("TAINTCRAWL_WIKI_TOKEN is no access token: give the token alone")
        self._site = mwclient.Site(
            address.netloc,
            address.path.removesuffix("api.php"),
            scheme=address.scheme,
            do_init=False,
            force_login=False,
            max_retries=5,
            retry_timeout=1,
            custom_headers={"Authorization": f"Bearer {token}"} if token else None,
            clients_useragent=user_agent(config),
            connection_options={
                "timeout": config.request_timeout,
                "hooks": {"response": self._refuse_long_wait},
            },
        )
        if config.wiki_user and not token:
            self._log_in()
        answer = self.call(
            "query",
            meta="siteinfo|userinfo",
            uiprop="rights",
            siprop="general|namespaces|namespacealiases|statistics",
            curtimestamp=1,
        )
        self.opened_at: str = answer["curtimestamp"]
        self.id: str = answer["query"]["general"]["wikiid"]
        self.user: str = answer["query"]["userinfo"]["name"]
        if token and answer["query"]["userinfo"].get("anon"):
            raise TaintcrawlError("the wiki ignores TAINTCRAWL_WIKI_TOKEN: has it the OAuth extension?")
        self.size: int = answer["query"]["statistics"]["pages"]
        self.has_bot_flag = "bot" in answer["query"]["userinfo"]["rights"]
        spaces = answer["query"]["namespaces"].values()
        self._canonical: dict[int, str] = {space["id"]: space.get("canonical", "") for space in spaces}
        self._numbers = {"main": 0} | {
            str(name).lower(): space["id"]
            for space in (*spaces, *answer["query"]["namespacealiases"])
            for name in map(space.get, ("id", "name", "canonical", "alias"))
            if name is not None
        }

    def _refuse_long_wait(self, response: requests.Response, **_: Any) -> None:
        """Before mwclient, which would sleep for as long as a lagging wiki asks."""
        if (seconds := _wait_asked(response)) > self._config.max_wait:
            raise TaintcrawlError(
                f"the wiki asks for a wait of {seconds:,.0f} s, more than TAINTCRAWL_MAX_WAIT; try later"
            )

    def namespace_number(self, name: str) -> int:
        number: int | None = self._numbers.get(name.strip().replace("_", " ").lower())
        if number is None:
            known = ", ".join(name or "Main" for number, name in self._canonical.items() if number >= 0)
            raise TaintcrawlError(f"the wiki has no namespace {name!r}; it has {known}")
        return number

    def call(self, action: str, **parameters: Any) -> Any:
        """mwclient itself waits out replication lag, once asked to watch for it."""
        pause = _FIRST_PAUSE
        while True:
            if (wait := self._asked_at + self._config.delay - time.monotonic()) > 0:
                time.sleep(wait)
            try:
                # Not Site.api(), which adds to each query what a private wiki refuses before the login.
                answer = self._site.raw_api(action, formatversion=2, maxlag=MAX_LAG_SECONDS, **parameters)
                if not (fault := answer.get("error")):
                    return answer
                if fault["code"] != "ratelimited" or pause > self._config.max_wait:
                    is_partial = bool(fault.get("blockinfo", {}).get("blockpartial"))
                    raise RefusedError(fault["code"], fault["info"], is_partial_block=is_partial)
            except requests.HTTPError as error:
                assert error.response is not None
                if error.response.status_code != 429 or pause > self._config.max_wait:
                    raise TaintcrawlError(f"{self.api} answers HTTP {error.response.status_code}") from None
                pause = max(pause, _wait_asked(error.response))
            except requests.RequestException as error:
                raise TaintcrawlError(f"{self.api} does not answer ({type(error).__name__})") from None
            except mwclient.errors.MaximumRetriesExceeded:
                raise TaintcrawlError("the wiki's database is lagging or failing; try again later") from None
            except mwclient.errors.MwClientError:
                raise TaintcrawlError(f"{self.api} does not answer like MediaWiki's API") from None
            finally:
                self._asked_at = time.monotonic()
            time.sleep(pause)
            pause *= 2

    def query(self, **parameters: Any) -> Iterator[Any]:
        """Each part of an answer, through all its continuations."""
        onward: dict[str, Any] | None = {}
        while onward is not None:
            answer = self.call("query", **parameters, **onward)
            yield answer.get("query", {})
            onward = answer.get("continue")

    def all_pages(self) -> Iterator[WikiPage]:
        """Templates come first, as one that shows a figure makes its callers of interest."""
        numbers = (number for number in self._canonical if number >= 0)
        for namespace in sorted(numbers, key=lambda number: self._canonical[number] != "Template"):
            yield from self._pages(generator="allpages", gapnamespace=namespace, gaplimit=_TITLES_PER_REQUEST)

    def pages_by_title(self, titles: set[str]) -> Iterator[WikiPage]:
        for batch in batches(sorted(titles), _TITLES_PER_REQUEST):
            yield from self._pages(titles="|".join(batch))

    def pages_by_id(self, page_ids: set[int]) -> Iterator[WikiPage]:
        """Those that still exist."""
        for batch in batches(sorted(page_ids), _TITLES_PER_REQUEST):
            yield from self._pages(pageids="|".join(map(str, batch)))

    def page_for_editing(self, title: str) -> WikiPage | None:
        """With its protection. None if the title cannot be a page here, such as one on another wiki."""
        return next(self._pages(titles=title, inprop="protection"), None)

    def pages_for_editing(self, titles: set[str]) -> Iterator[WikiPage]:
        for batch in batches(sorted(titles), _TITLES_PER_REQUEST):
            yield from self._pages(titles="|".join(batch), inprop="protection")

    def callers_of(self, template: str) -> set[int]:
        """The ids of the pages that transclude it."""
        parts = self.query(list="embeddedin", eititle=template, eilimit="max")
        return {page["pageid"] for part in parts for page in part["embeddedin"]}

    def members_of(self, category: str) -> set[str]:
        title = (
            category
            if category.partition(":")[0].lower() in self._numbers and ":" in category
            else f"Category:{category}"
        )
        parts = self.query(list="categorymembers", cmtitle=title, cmtype="page", cmlimit="max")
        return {page["title"] for part in parts for page in part["categorymembers"]}

    def search(self, words: str) -> set[str]:
        options = {"srnamespace": "*", "srwhat": "text", "srprop": "", "srinfo": "", "srlimit": "max"}
        parts = self.query(list="search", srsearch=words, **options)
        return {page["title"] for part in parts for page in part["search"]}

    def latest_revisions(self, titles: set[str]) -> Iterator[tuple[str, int | None, int]]:
        """The title, id and revision of each, without its text."""
        for batch in batches(sorted(titles), _TITLES_PER_REQUEST):
            for part in self.query(titles="|".join(batch), prop="info"):
                pages = (self._page(each) for each in part.get("pages", ()) if each.get("ns", -1) >= 0)
                yield from ((page.title, page.page_id, page.revision) for page in pages)

    def exceeded_limit(self, page_id: int) -> str | None:
        """The limit of the wiki's parser that the page has passed, so that a part of it does not show."""
        report = self.call("parse", pageid=page_id, prop="limitreportdata")["parse"]["limitreportdata"]
        used = {each["name"]: (each["0"], each["1"]) for each in report if each["name"] in _PARSER_LIMITS}
        return next((_PARSER_LIMITS[name] for name, (size, most) in used.items() if size >= most), None)

    def has_had(self, page_id: int, text: str) -> bool:
        """Whether one of the page's recent revisions has that very text."""
        answer = self.call("query", pageids=page_id, prop="revisions", rvprop="sha1", rvlimit=50)
        return any(each.get("sha1") == sha1(text) for each in answer["query"]["pages"][0]["revisions"])

    def creator_of(self, page_id: int) -> str | None:
        answer = self.call(
            "query", pageids=page_id, prop="revisions", rvprop="user", rvdir="newer", rvlimit=1
        )
        creator: str | None = answer["query"]["pages"][0].get("revisions", [{}])[0].get("user")
        return creator

    def revision_hashes(self, revisions: list[int]) -> dict[int, str | None]:
        """The SHA-1 of each that the wiki has."""
        ids = "|".join(map(str, revisions))
        return {
            each["revid"]: each.get("sha1")
            for part in (self.query(revids=ids, prop="revisions", rvprop="ids|sha1") if ids else ())
            for page in part.get("pages", ())
            for each in page.get("revisions", ())
        }

    def changed_titles(self, since: str) -> set[str]:
        changes = self.query(
            list="recentchanges",
            rcdir="newer",
            rcstart=since,
            rclimit="max",
            rctype="edit|new|log",
            rcprop="title|loginfo",
        )
        return {
            title
            for part in changes
            for change in part["recentchanges"]
            for title in (change.get("title"), change.get("logparams", {}).get("target_title"))
            if title
        }

    def revisions_after(self, page_id: int, revision: int) -> Iterator[tuple[str, str]]:
        """The author and text of each, oldest first."""
        options = {"rvdir": "newer", "rvstartid": revision, "rvlimit": 10}
        for part in self.query(pageids=page_id, **_WITH_TEXT, **options):
            for each in part["pages"][0].get("revisions", ()):
                if each["revid"] > revision and "content" in each["slots"]["main"]:
                    yield each.get("user", "(hidden)"), each["slots"]["main"]["content"]

    def was_deleted(self, title: str) -> bool:
        return bool(
            self.call("query", list="logevents", letype="delete", letitle=title)["query"]["logevents"]
        )

    def edit(self, page: WikiPage, text: str, summary: str) -> None:
        """Fails, or is merged, if anybody has changed, made or deleted the page since it was read."""
        guard = {"createonly": 1} if page.page_id is None else {"nocreate": 1, "baserevid": page.revision}
        self._edit_token = (
            self._edit_token or self.call("query", meta="tokens")["query"]["tokens"]["csrftoken"]
        )
        options = {"bot": 1, "assert": "user", "watchlist": "nochange", "token": self._edit_token, **guard}
        result = self.call("edit", title=page.title, text=text, summary=summary, **options)["edit"]
        if result["result"] != "Success":
            raise RefusedError("failure", "a filter or captcha stopped the edit")

    def _log_in(self) -> None:
        token = self.call("query", meta="tokens", type="login")["query"]["tokens"]["logintoken"]
        user, password = self._config.wiki_user, self._config.wiki_password
        login = self.call("login", lgname=user, lgpassword=password, lgtoken=token)["login"]
        if login["result"] != "Success":
            raise TaintcrawlError(
                f"cannot log in as {user} with TAINTCRAWL_WIKI_PASSWORD: {login.get('reason')}"
            )

    def _pages(self, **which: Any) -> Iterator[WikiPage]:
        for part in self.query(**_WITH_TEXT, **which):
            for page in part.get("pages", ()):
                # When an answer grows too large, the rest of the texts follow in its continuation.
                if page.get("ns", -1) >= 0 and (page.get("missing") or page.get("revisions")):
                    yield self._page(page)

    def _page(self, page: Any) -> WikiPage:
        namespace = page["ns"]
        title = (
            f"{self._canonical[namespace]}:{page['title'].partition(':')[2]}" if namespace else page["title"]
        )
        latest = page.get("revisions", [{}])[0]
        return WikiPage(
            title=title,
            namespace=namespace,
            page_id=None if page.get("missing") else page["pageid"],
            revision=latest.get("revid", page.get("lastrevid", 0)),
            author=latest.get("user", "(hidden)"),
            text=latest.get("slots", {}).get("main", {}).get("content", ""),
            is_wikitext=page.get("contentmodel") == "wikitext",
            is_redirect=bool(page.get("redirect")),
            is_protected=any(each["type"] in ("edit", "create") for each in page.get("protection", ())),
        )


def sha1(text: str) -> str:
    return hashlib.sha1(text.encode(), usedforsecurity=False).hexdigest()


def _wait_asked(response: requests.Response) -> float:
    """Retry-After, which is seconds or a date (RFC 9110, 10.2.3)."""
    asked = response.headers.get("Retry-After", "").strip()
    if asked.isdecimal():
        return int(asked[:9])
    moment = parsedate_tz(asked)
    return mktime_tz(moment) - time.time() if moment else 0
