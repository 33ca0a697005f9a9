import gc
import os
import signal
import uuid

import pytest
from hypothesis import settings

import taintcrawl
from tests.support.postgresql import postgresql_server
from tests.support.server import Site

settings.register_profile("seeded", derandomize=True, deadline=None, database=None, max_examples=100)
settings.load_profile("seeded")
# A shell starts a background job with Ctrl-C ignored, and some tests press it.
signal.signal(signal.SIGINT, signal.default_int_handler)


def pytest_collection_finish():
    gc.freeze()  # every full collection would otherwise walk all the modules and tests


@pytest.fixture(autouse=True)
def environment(monkeypatch, tmp_path):
    """Every test has its own store, may reach loopback, and need not be polite."""
    for name in [name for name in os.environ if name.startswith("TAINTCRAWL_")]:
        monkeypatch.delenv(name)
    monkeypatch.setenv("TAINTCRAWL_STORE", str(tmp_path / "store.db"))
    monkeypatch.setenv("TAINTCRAWL_DELAY", "0")
    monkeypatch.setenv("TAINTCRAWL_ALLOW_NETWORKS", "127.0.0.0/8")


@pytest.fixture
def hosts_file(environment, tmp_path, monkeypatch):
    """Writes the hosts file. A store reads its settings when it opens, so ask for this first."""
    monkeypatch.setenv("TAINTCRAWL_HOSTS_FILE", str(tmp_path / "hosts.toml"))
    (tmp_path / "hosts.toml").touch()
    return (tmp_path / "hosts.toml").write_text


@pytest.fixture
def new_site():
    sites = []

    def start(*arguments, **options):
        sites.append(Site(*arguments, **options))
        return sites[-1]

    yield start
    for each in sites:
        each.close()


@pytest.fixture
def site(new_site):
    return new_site()


@pytest.fixture
def store(environment):
    """The SQLite store that the command line uses too."""
    with taintcrawl.open_store() as opened:
        yield opened


@pytest.fixture(scope="session")
def postgresql():
    with postgresql_server() as url:
        yield url


@pytest.fixture
def postgresql_url(postgresql):
    import psycopg

    name = f"store_{uuid.uuid4().hex}"
    with psycopg.connect(f"{postgresql}/postgres", autocommit=True) as connection:
        connection.execute(f"CREATE DATABASE {name}")
    return f"{postgresql}/{name}"


@pytest.fixture(params=["sqlite", pytest.param("postgresql", marks=pytest.mark.services)])
def any_store(request, environment, monkeypatch):
    """Like `store`, once on each kind of database."""
    if request.param == "postgresql":
        monkeypatch.setenv("TAINTCRAWL_STORE", request.getfixturevalue("postgresql_url"))
    with taintcrawl.open_store() as opened:
        yield opened
