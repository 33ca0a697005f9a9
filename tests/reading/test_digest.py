import pytest

from taintcrawl.checking.changes.digest import hop_content
from taintcrawl.checking.model import Cause, CheckFailedError
from taintcrawl.directives.model import Directive
from tests.reading.pages import URL, digest, page, values

XML = '<?xml version="1.0"?>'


def pair(template, one="1", other="2"):
    return page(template.replace("§", one)), page(template.replace("§", other))


@pytest.mark.parametrize(
    "documents",
    [
        pair("<p class=c§>5<script>§</script><style>§</style><!-- § --><input type=hidden value=§>"),
        pair("<p>5</p><nav>§</nav><div role=navigation>§</div><p hidden>§"),
        pair('<a href="/r?id=1&utm_source=§#§">5</a>'),
        pair("<p>Updated §", "3 days ago", "about an hour ago"),
        pair("<p>Updated §", "yesterday", "2 days ago"),
        pair("<p>Stand: §", "vor 3 Tagen", "vor einer Woche"),
        pair("<p>5</p>§", "", '<div id="cookie-notice">We use cookies. <a href="/ok">Accept</a></div>'),
        pair('<p>5</p><div class="ad-slot"><a href="/§">Offer §</a></div>'),
        pair(
            '<a href="/cdn-cgi/l/email-protection#§"><span data-cfemail="§">[email]</span></a>',
            "016041",
            "026342",
        ),
        pair("§", "<p>a <b>b</b></p>", "<div>a\n  b</div>"),
        pair("§", '{"a":1,"b":2.50}', '{"b":2.5, "a":1}'),
        pair(XML + "§", '<r a="1" b="2"><v>5</v></r>', '<r b="2" a="1">\n <!-- c --><v>5</v></r>'),
    ],
)
def test_noise_keeps_the_digest(documents):
    assert digest(documents[0]) == digest(documents[1])


@pytest.mark.parametrize(
    "documents",
    [
        pair("<p>§", "1 2", "12"),
        pair("<p>§", "may", "May"),
        pair('<a href="/r?id=§">5</a>'),
        pair("<table><tr>§", "<td>5<td>", "<td><td>5"),
        pair("<table><tr>§", "<td>5 550<td>203", "<td>5<td>550 203"),
        pair("<nav><main>§"),
        pair("<div hidden role=tabpanel>§</div>"),
        pair('<div class="consent">Building consents: §</div>'),
        pair('<div class="cookie-sales">Cookies sold: §</div>'),
        pair('<div class="ads"><table><td>§</table></div>'),
        pair("<p>It erupted 1,§00 years ago"),
        pair('<span data-cfemail="§">[email]</span>', "016041", "016141"),
        pair(XML + '<o period="2024" value="§"/>'),
        pair(XML + "<r>§</r>", "<a><b/></a>", "<a/><b/>"),
        pair('{"a": [§]}', "1, 2", "2, 1"),
        pair('{"a": §}', "1", '"1"'),
        (page(b"\0\1", ""), page(b"\0\2", "")),
    ],
)
def test_a_change_alters_the_digest_and_the_words(documents):
    assert digest(documents[0]) != digest(documents[1])
    one, other = (hop_content(document, Directive(URL), True).split() for document in documents)
    assert one != other


@pytest.mark.parametrize(
    ("template", "options"),
    [
        ("<p id=x>¤</p><p>§", {"scope": "css:#x"}),
        ("<p>Total ¤<p>§", {"scope": r"Total \d"}),
        ("<nav>¤</nav><p>§", {"scope": "//nav"}),
        ("<p data-v=¤>§", {"scope": "//p/@data-v"}),
        ("<p>¤ <b>§</b> after", {"ignores": ("css:b",)}),
        ("<p>§<b>¤</b>", {"ignores": ("//p/text()",)}),
        ('<a href="/§">¤</a>', {"ignores": ("//a/@href",)}),
        ("<table><tr><td>Views<td>§<tr><td>¤", {"ignores": (r"Views \d+",)}),
        ("<table><tr><td>§<tr><td>¤", {"ignores": ("//tbody/tr[1]",)}),
        ("<p>§<p>¤", {"ignores": ("//p[1]",), "scope": "//p[2]"}),
        ("<p>Total <b>§</b>¤", {"ignores": ("//b",), "scope": r"Total \d+"}),
        ('{"at": §, "v": ¤, "w": 1}', {"ignores": ("json:at",)}),
        ('{"r": [{"k": "a", "v": §}, {"k": "b", "v": ¤}]}', {"ignores": ("json:r[?k=='a'].v",)}),
        ('{"at": §, "v": ¤}', {"scope": "json:v"}),
        ('{"at": §, "v": ¤}', {"ignores": ("//at",)}),
        (XML + '<r xmlns="urn:d" at="§"><t>§</t><v>¤</v></r>', {"ignores": ("/r/@at", "//t")}),
    ],
)
def test_scope_and_ignore_hide_only_their_part(template, options):
    first, noisy = pair(template.replace("¤", "5"))
    changed, _ = pair(template.replace("¤", "6"))
    assert digest(first, **options) == digest(noisy, **options) != digest(changed, **options)


def test_a_scope_applies_to_the_final_hop_only():
    shell = page("<p>Loading")
    assert digest(shell, final=False, scope="css:#x") == digest(shell)
    with pytest.raises(CheckFailedError) as failure:
        digest(shell, scope="css:#x")
    assert failure.value.cause is Cause.EXTRACT_FAILED


def test_digest_of_the_bytes():
    one, other = pair("<p>5<!-- § -->")
    assert digest(one, digest_bytes=True) != digest(other, digest_bytes=True)


def test_content_is_readable():
    document = page('<h1>Prices</h1><p>See <a href="r">the report</a>.<table><tr><td>Oslo<td>5')
    assert (
        hop_content(document, Directive(URL), True)
        == "Prices\nSee the report. <http://stats.test/a/r>\nOslo | 5"
    )


RSS = "<rss><channel><lastBuildDate>%s</lastBuildDate><item><pubDate>%s</pubDate></item></channel></rss>"
ATOM = (
    '<feed xmlns="http://www.w3.org/2005/Atom">'
    "<updated>%s</updated><entry><updated>%s</updated></entry></feed>"
)


@pytest.mark.parametrize("feed", [RSS, ATOM])
def test_a_regenerated_feed_is_unchanged_until_an_entry_changes(feed):
    first, rebuilt, edited = (digest(page(feed % times, "text/xml")) for times in [(1, 1), (2, 1), (2, 2)])
    assert first == rebuilt != edited


def test_read_only_fields_count_and_the_order_of_parameters_does_not():
    assert digest(page("<input readonly value=1>")) != digest(page("<input readonly value=2>"))
    assert digest(page('<a href="?a=1&b=2">x</a>')) == digest(page('<a href="?b=2&a=1">x</a>'))


def test_struck_out_text_is_not_read():
    assert values(page("<b><del>100</del><ins>120</ins></b>"), "//b") == ["120"]
    assert digest(page("<p><s>5</s> 6")) != digest(page("<p>5 <s>6</s>"))
