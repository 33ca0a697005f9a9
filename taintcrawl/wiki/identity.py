"""Whether a wiki is the one that the store follows. Most wikis keep the default id, so that proves little."""

from collections.abc import Sequence

from taintcrawl.errors import TaintcrawlError
from taintcrawl.wiki.client import Wiki, sha1
from taintcrawl.wiki.store import Cursor, Mirrored

REVISIONS_COMPARED = 50


def require_same_wiki(wiki: Wiki, cursor: Cursor, newest: Sequence[Mirrored]) -> None:
    """`newest` are the latest revisions that the store has pulled.

    At a new address the wiki must have them all, which a copy made earlier has not. At the old address one is
    enough, so that a wiki restored from a backup can go on.
    """
    if cursor.wiki == wiki.id:
        hashes = wiki.revision_hashes([page.revision for page in newest])
        # A hidden revision gives no hash.
        odd = [page for page in newest if hashes.get(page.revision, "") not in (None, sha1(page.text))]
        if cursor.api == wiki.api and len(odd) < len(newest):
            return
        if all(page.revision not in hashes and wiki.was_deleted(page.title) for page in odd):
            return
    what = "the wiki that was there" if cursor.api == wiki.api else cursor.api
    raise TaintcrawlError(
        f"this store is synced with {what}, and {wiki.api} is another wiki; use another store for it"
    )
