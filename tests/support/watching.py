"""Shorthand for tests that follow one page through several checks."""


def check(store, **options):
    """The outcome of the only directive, as "updated" or "tainted: cause"."""
    (result,) = store.check(**options)
    return ": ".join(filter(None, (result.outcome, result.cause)))


def extract(store, url, *arguments):
    store.put("Page", "{{EXTRACT:" + "|".join((url, *arguments)) + "}}")
    return check(store)


def watch(store, url, *arguments):
    """A TAINT whose first taint has been cleared."""
    store.put("Page", "{{TAINT:" + "|".join((url, *arguments)) + "}}")
    assert check(store) == "tainted: new"
    store.clear("Page")


def values(store, title="Page"):
    return store.page(title).values


def causes(store, title="Page"):
    return [taint.cause for taint in store.page(title).taints]


def detail(store, **options):
    (result,) = store.check(**options)
    return f"{result.outcome}: {result.cause}: {result.detail}"


TOTAL = r"Total (\d+)"
