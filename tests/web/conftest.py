import threading

import httpx
import pytest

from taintcrawl.config import Config
from taintcrawl.store.database import Database
from taintcrawl.web.server import address_of, listen, make_server
from tests.support.chromium import chromium


@pytest.fixture
def store(any_store):
    return any_store


@pytest.fixture
def token():
    return ""


@pytest.fixture
def web(store, token):
    config = Config.load({"TAINTCRAWL_TOKEN": token})
    with listen("127.0.0.1", 0, config) as listener, Database.open(config.store) as database:
        server, url = make_server(database, config, "127.0.0.1"), address_of(listener)
        thread = threading.Thread(target=server.run, args=([listener],))
        thread.start()
        with httpx.Client(base_url=url, trust_env=False, timeout=60) as client:
            yield client
        server.should_exit = True
        thread.join()


@pytest.fixture
def tainted(store, site):
    """Two pages share one change; Oslo has a held value, and Bergen a repair."""
    for words, figure, name in (("six", "717 710", "total"), ("twelve", "71 771", "sum")):
        method = site.serve("/method", f"<p>Residents stay for at least {words} months.</p>")
        oslo = site.serve("/oslo", f"<b>{figure}</b>")
        bergen = site.serve("/bergen", f"<h1>Bergen</h1><p>Residents: <b id={name}>291 940</b></p>")
        store.put("Residence", f"{{{{TAINT:{method}}}}}")
        store.put("Census/2026", f"{{{{TAINT:{method}}}}}")
        store.put("Oslo", f"'''Oslo''' has {{{{EXTRACT:{oslo}|//b|max-change=10%}}}} people.")
        store.put("Bergen", f"Has {{{{EXTRACT:{bergen}|css:#total}}}} people.")
        store.check()
        if words == "six":
            store.clear("Residence")
            store.clear("Census/2026")
    return {title: store.page(title).taints[0].id for title in store.titles()}


@pytest.fixture
def page(web):
    with chromium() as browser:
        page = browser.new_page(base_url=str(web.base_url), viewport={"width": 1000, "height": 600})
        page.set_default_timeout(20_000)
        errors = []
        page.on("pageerror", lambda error: errors.append(error))
        yield page
    assert errors == []
