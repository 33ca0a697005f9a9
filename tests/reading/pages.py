"""Small documents and directives for the tests of reading."""

from taintcrawl.authoring.suggestions import suggest_directives
from taintcrawl.checking.changes.digest import digest_hop
from taintcrawl.checking.extraction import extract, filter_items
from taintcrawl.directives.model import Directive
from taintcrawl.documents.parse import parse_document

URL = "http://stats.test/a/page"


def page(body, content_type="text/html; charset=utf-8", url=URL):
    return parse_document(body.encode() if isinstance(body, str) else body, content_type, url)


def read(document, *extracts, **options):
    directive = Directive(URL, extracts=extracts, **options)
    return filter_items(extract(document, directive, 10_000), directive)


def values(document, *extracts, **options):
    return list(read(document, *extracts, **options).items)


def values_of(document, directive):
    return list(extract(document, directive, 10_000).items)


def suggested(document, value):
    return [each.directive for each in suggest_directives(document, Directive(URL), value)]


def digest(document, final=True, **options):
    return digest_hop(document, Directive(URL, **options), final)


def table(*rows):
    heading, *body = (row.split("|") for row in rows)
    cells = ["".join(f"<th>{cell}</th>" for cell in heading)]
    cells += ["".join(f"<td>{cell}</td>" for cell in row) for row in body]
    return "<table>" + "".join(f"<tr>{row}</tr>" for row in cells) + "</table>"
