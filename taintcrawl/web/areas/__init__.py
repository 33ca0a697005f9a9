"""One module for each area of the site. A new area adds its module, and a line here."""

from taintcrawl.web.areas import (
    api_catalogue,
    api_pages,
    api_sources,
    api_taints,
    catalogue,
    editor,
    feed,
    inbox,
    monitoring,
    pages,
    snapshots,
    sources,
    subscriptions,
    taints,
    watch,
)
from taintcrawl.web.views import Area, Nav

AREAS = [
    Area(inbox.router, Nav("Inbox", "/", "i")),
    Area(pages.router, Nav("Pages", "/pages", "p")),
    Area(sources.router, Nav("Sources", "/sources", "s")),
    Area(catalogue.router, Nav("Catalogue", "/catalogue", "d")),
    Area(subscriptions.router, Nav("Subscriptions", "/subscriptions", "u")),
    Area(watch.router, Nav("Add a watch", "/watch", "a")),
    Area(taints.router),
    Area(editor.router),
    Area(snapshots.router),
    Area(feed.router),
    Area(monitoring.router),
    Area(api_taints.router),
    Area(api_pages.router),
    Area(api_sources.router),
    Area(api_catalogue.router),
]
