"""What the rules for noise leave out of the main content is recorded, and a watch must see something."""

import pytest

from tests.support.commands import cli
from tests.support.watching import causes, check, detail, watch

PAGE = "<nav>%s</nav><main><h1>Fees</h1><p>The fee is 40.</p>%s</main>"
SHELL = '<header><a href="/">Bank</a></header><div id=root>%s</div><script>rate = %s</script>'


@pytest.mark.parametrize(
    ("part", "old", "new"),
    [
        ("<p>Posted by Ann %s ago</p>", "3 days", "4 days"),
        ("<p hidden>%s</p>", "Open", "Shut"),
        ("<nav><a href=/a>%s</a></nav>", "Annex", "Appendix"),
        ("<div class=ad-slot>%s</div>", "Shoes", "Hats"),
        ("<a href=/a?utm_source=%s>Annex</a>", "spring", "autumn"),
    ],
)
def test_it_is_recorded_as_minor(store, site, part, old, new):
    watch(store, site.serve("/", PAGE % ("Home", part % old)))
    site.serve("/", PAGE % ("Home", part % new))
    outcome = detail(store)
    assert outcome.startswith("unchanged: None: minor: only hidden text, a relative time or the like changed")
    assert causes(store) == []
    assert new.split()[0] in cli("diff", "Page").stdout
    assert detail(store) == "unchanged: None: None"


def test_a_menu_outside_the_main_content_is_not_recorded(store, site):
    watch(store, site.serve("/", PAGE % ("Home", "")))
    site.serve("/", PAGE % ("Start", ""))
    assert detail(store) == "unchanged: None: None"


@pytest.mark.parametrize("shown", ["", "Loading…", "<p>Please enable JavaScript to go on.</p>"])
@pytest.mark.parametrize("scope", ["", "|scope=css:#root"])
def test_a_watch_that_sees_no_content_names_the_browser(store, site, shown, scope):
    store.put("Page", "{{TAINT:%s%s}}" % (site.serve("/", SHELL % (shown, 4.1)), scope))
    assert detail(store).endswith("add render=browser")
    assert check(store) == "tainted: extract-failed"
    assert causes(store) == ["extract-failed"]


@pytest.mark.parametrize(("shown", "arguments"), [("Open", ()), ("", ("scope=css:script",))])
def test_a_word_or_a_named_script_is_content(store, site, shown, arguments):
    watch(store, site.serve("/", SHELL % (shown, 4.1)), *arguments)
    site.serve("/", SHELL % (shown and "Shut", 4.3))
    assert check(store) == "tainted: changed"
