import json
import zlib

import pytest
from pyoxigraph import RdfFormat, parse

from taintcrawl.catalogue.describe import describe
from taintcrawl.catalogue.export import statements_of
from taintcrawl.catalogue.schemas import BUILT_IN
from taintcrawl.documents.parse import parse_document
from tests.catalogue.pages import add_and_crawl, crawl, meta, page, paths
from tests.support.commands import cli, cli_json
from tests.support.shared import SHARED_DATA

DC = 'xmlns:dc="http://purl.org/dc/elements/1.1/"'
RDF = f'<rdf:RDF xmlns:rdf="http://www.w3.org/1999/02/22-rdf-syntax-ns#" {DC}>%s</rdf:RDF>'
PROFILE = """
[schemas.AGLS]
namespace = "http://www.agls.gov.au/agls/terms/"
elements = ["serviceType"]
refines = { serviceType = "DC.subject" }

[properties."DC.creator"]
required = true
max = 1

[properties."DC.date"]
pattern = '\\d{4}-\\d\\d-\\d\\d'
scheme = "W3CDTF"

[properties."AGLS.serviceType"]
required = true
values = ["permits", "grants"]
"""


def described(body, content_type=""):
    data = body.encode() if isinstance(body, str) else body
    description = describe(parse_document(data, content_type, "https://example.org/a|b/doc"), BUILT_IN)
    list(parse(description.triples, RdfFormat.N_TRIPLES))  # strictly
    return description


def pairs(body):
    return {statement[1:] for statement in statements_of(described(body).triples)}


def json_ld(data):
    return f'<script type="application/ld+json">{json.dumps(data)}</script>'


@pytest.mark.parametrize(
    ("head", "expected"),
    [
        (meta("dc.TITLE", " A\n b "), [("dc:title", "A b")]),
        (meta("DCTERMS.isPARTof", "x"), [("dcterms:isPartOf", "x"), ("dc:relation", "x")]),
        (meta("DC.Date.Issued", "2020"), [("dcterms:issued", "2020"), ("dc:date", "2020")]),
        (meta("dcterms:creator", "x"), [("dcterms:creator", "x"), ("dc:creator", "x")]),
        (meta("eGMS.subject.category", "x"), [("egms:subject.category", "x"), ("dc:subject", "x")]),
        (
            '<link rel="schema.X" href="http://purl.org/dc/terms">' + meta("x.Abstract", "y"),
            [("dcterms:abstract", "y")],
        ),
        (
            '<link rel="schema.M" href="http://m.example/ns#">' + meta("M.size", "9"),
            [("http://m.example/ns#size", "9")],
        ),
        (
            '<link rel="DC.relation" href="/other page">',
            [("dc:relation", "https://example.org/other%20page")],
        ),
        ('<meta property="og:title" content="T">', [("og:title", "T")]),
        (
            json_ld({"@context": "https://schema.org", "@type": "Report", "author": {"name": "Ada"}}),
            [("schema:name", "Ada"), ("rdf:type", "http://schema.org/Report")],
        ),
        ('<script type="application/ld+json">{broken</script>' + meta("DC.title", "T"), [("dc:title", "T")]),
        (
            '</head><div itemscope itemtype="https://schema.org/Book"><b itemprop="name">Blå</b></div>',
            [("schema:name", "Blå")],
        ),
    ],
)
def test_html(head, expected):
    assert pairs(page("Page", head=head)) >= set(expected)


def test_languages_and_schemes():
    head = meta("DC.title", "Hei", 'xml:lang="nb"') + meta("DC.date", "2020", 'scheme="DCTERMS.W3CDTF"')
    triples = described(page("P", head=head + meta("DC.type", "x", 'lang="not a tag"'))).triples
    assert all(text in triples for text in ('"Hei"@nb', '"2020"^^<http://purl.org/dc/terms/W3CDTF>', '"x" .'))


def test_no_context_is_fetched(site):
    context = site.serve(
        "/context", '{"@context": {"name": "http://x.example/name"}}', type="application/ld+json"
    )
    local = {"@import": context, "t": {"@id": "http://x.example/t", "@context": context}}
    assert ("http://x.example/t", "kept") in pairs(
        page("P", head=json_ld({"@context": [context, local], "t": "kept"}))
    )
    assert site.asked == []


@pytest.mark.parametrize(
    "body",
    [
        RDF
        % '<rdf:Description about=""><dc:title>T</dc:title><dc:creator>Ada</dc:creator></rdf:Description>',
        f"<rss {DC}><channel><title>T</title><item><dc:creator>Ada</dc:creator></item></channel></rss>",
        '<feed xmlns="http://www.w3.org/2005/Atom"><title>T</title><author><name>Ada</name></author></feed>',
        f"<record {DC}><dc:title>T</dc:title><dc:creator>Ada</dc:creator></record>",
    ],
)
def test_xml(body):
    description = described(body, "text/xml")
    assert (description.title, description.facets["creator"]) == ("T", ["Ada"])


def test_pdf_information_and_compressed_xmp():
    subjects = "<dc:subject><rdf:Bag><rdf:li>fish</rdf:li><rdf:li>salt</rdf:li></rdf:Bag></dc:subject>"
    packet = zlib.compress(
        (RDF % f'<rdf:Description rdf:about="uuid:1">{subjects}</rdf:Description>').encode()
    )
    objects = [
        b"<</Type/Catalog/Pages 2 0 R/Metadata 5 0 R>>",
        b"<</Type/Pages/Kids[3 0 R]/Count 1>>",
        b"<</Type/Page/Parent 2 0 R/MediaBox[0 0 9 9]>>",
        b"<</Title(Catch)/Author(Ada)/CreationDate(D:20190304120000Z)>>",
        b"<</Filter/FlateDecode/Length %d>>\nstream\n%s\nendstream" % (len(packet), packet),
    ]
    data, table = b"%PDF-1.4\n", b"xref\n0 6\n0000000000 65535 f \n"
    for number, text in enumerate(objects, 1):
        table += b"%010d 00000 n \n" % len(data)
        data += b"%d 0 obj\n%s\nendobj\n" % (number, text)
    data += table + b"trailer\n<</Size 6/Root 1 0 R/Info 4 0 R>>\nstartxref\n%d\n%%%%EOF" % len(data)
    description = described(data)
    assert description.title == "Catch"
    assert [description.facets[name] for name in ("creator", "subject", "year")] == [
        ["Ada"],
        ["fish", "salt"],
        ["2019"],
    ]


@pytest.mark.shared_data
@pytest.mark.parametrize(
    ("name", "expected"),
    [
        ("atom-usgs-earthquakes.xml", ("dc:creator", "U.S. Geological Survey")),
        ("dc-nrscotland-migration.html", ("dcterms:spatial", "Scotland")),
        ("egms-stratford-council.html", ("egms:subject.category", "Local government")),
        ("rdf-dcat-sweden.rdf", ("dcterms:title", "Linked Nobel prizes")),
        ("rss1-debian-news.xml", ("rss:title", "Updated Debian 11: 11.6 released")),
        ("rss1-iso8859.xml", ("rss:title", "Golem.de")),
        ("rss2-bbc.xml", ("dc:title", "In Our Time")),
        ("rss2-nasa.xml", ("dc:language", "en-us")),
    ],
)
def test_real_files(name, expected):
    data = (SHARED_DATA / "metadata" / name).read_bytes()
    assert expected in pairs(data)
    assert described(data).title
    assert "\ufffd" not in described(data).triples


def test_a_profile_adds_a_schema_and_finds_breaches(site, tmp_path):
    good = meta("DC.creator", "Ada") + meta("DC.date", "2020-01-01", 'scheme="W3CDTF"')
    site.serve("/", page("Good", "/bad", head=good + meta("agls.SERVICETYPE", "grants")), etag='"1"')
    site.serve("/bad", page("Bad", head=meta("DC.date", "soon") + meta("AGLS.serviceType", "tea")))
    add_and_crawl(site)
    file = tmp_path / "council.toml"
    file.write_bytes(PROFILE.replace("\n", "\r\n").encode("utf-8-sig"))
    (breach,) = cli_json("site", "validate", "--profile", file)
    assert breach["url"] == site.url("/bad")
    assert [each.split()[0] for each in breach["problems"]] == [
        "DC.creator",
        "DC.date",
        "DC.date",
        "AGLS.serviceType",
    ]
    cli("site", "profile", file)
    crawl()
    assert cli_json("site", "validate", "main") == [breach]
    assert paths(site, "search", "servicetype:grants subject:grants") == ["/"]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("[properties.DC.title]\nrequired = true", "in quotes"),
        ('[properties."X.title"]', "no known prefix"),
        ('[properties."DC.title"]\nrequierd = true', "requierd"),
        ('[properties."DC.title"]\npattern = "("', "does not compile"),
        ("= 1", "line 1"),
        ("", "neither"),
    ],
)
def test_a_bad_profile(tmp_path, text, message):
    (tmp_path / "p.toml").write_text(text)
    assert message in cli("site", "profile", tmp_path / "p.toml", status=2).stderr
