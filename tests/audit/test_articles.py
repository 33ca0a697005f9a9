"""Which numbers of an article are figures, and which citations are theirs."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from taintcrawl.audit.claims import read_claims
from taintcrawl.destinations import PageText
from taintcrawl.directives.markup import HTML, MARKDOWN, WIKITEXT
from taintcrawl.quantities.quotes import quotes_in
from tests.support.shared import SHARED_DATA


def cited(text, markup):
    _, claims = read_claims(PageText("Page", text, markup))
    assert all(text[slice(*each.digits)] in each.figure.text for each in claims)
    return {each.figure.text: "".join(link.url[-1:] for link in each.citations) for each in claims}


@pytest.mark.parametrize(
    ("sentence", "figures"),
    [
        ("It made $15.1 billion, up 8.7%, and fell 0.4 per cent.", ["$15.1 billion", "8.7%", "0.4 per cent"]),
        ("Es waren 5,2 Millionen und 1.234.567 Gäste.", ["5,2 Millionen", "1.234.567"]),
        ("人口は5,572,279人です。", ["5,572,279"]),
        ("In 1960, on 3 May 2021 at 10:30, and in 2014/15 or 1469–72.", []),
        ("See page 12, pp. 3-4, Table 7 and version 3.6 or 1.2.3.", []),
        ("COVID-19 hit the A30 and Route 66 in the 21st century.", []),
        ("Of those aged 25 to 34, 12% agreed.", ["12%"]),
    ],
)
def test_what_is_a_figure(sentence, figures):
    assert [sentence[each.start : each.end] for each in quotes_in(sentence)] == figures


def test_markdown():
    text = """---
title: Oslo
size: 90
---
It has [11 parks](http://x/a). It has 12 lakes.[^n] It has 13 hills.

It has `14` and 15 bridges ([source][r]), see <http://x/d>.

```
16 http://x/z
```

| Town | Cats |
|---|--:|
| Alta | 17 [^n] |
| Bodø | 18 |

[^n]: Report, page 19, http://x/b.

[r]: http://x/c
"""
    assert cited(text, MARKDOWN) == {"11": "a", "12": "b", "13": "ba", "15": "cd", "17": "b", "18": ""}


def test_wikitext():
    text = """{{Infobox town
| image_size = 250
| population_total = {{formatnum:717710}}
| population_as_of = 2024
| population_footnotes = <ref name="p">{{cite web |url=http://x/a |title=Top 20}}</ref>
| area_km2 = 454<ref>[http://x/b Areas]</ref>
| elevation = 23
}}
{{As of|2024}}, it has 11 parks.<ref name=p />
Its [[Hill|hill]] is {{convert|631|m|ft|0}} high.<ref name="late"/>
It had 12 gates.<ref>A book, p. 5.</ref>

{| class="wikitable"
|+ Cats<ref>http://x/d</ref>
! Town !! Cats
|-
| Alta || 17<ref>http://x/e</ref>
|-
| Bodø || 18
|}
<code>19</code><!-- 20 -->
{{reflist|refs=<ref name="late">{{cite news|url=http://x/c}}</ref>}}
"""
    expected = {"717710": "a", "454": "b", "23": "", "11": "a", "631": "c", "12": "", "17": "e", "18": "d"}
    assert cited(text, WIKITEXT) == expected


def test_html():
    text = """<nav><a href="http://x/z">9</a></nav><p>It has 11 parks<sup><a href="#n1">1</a></sup>.
It has <a href="http://x/?q=1&amp;b">12 lakes</a>.<p>It has <code>13</code> or 14.
<table><caption><a href="http://x/c">Cats</a></caption><tr><th>Town<th>Cats<tr><td>Alta<td>17</table>
<ol><li id="n1">Report 15, <a href="http://x/a">online</a></ol><script>16</script>"""
    assert cited(text, HTML) == {"11": "a", "12": "b", "14": "", "17": "c"}


PIECES = [
    "{{",
    "}}",
    "[[",
    "]]",
    "[",
    "]",
    "(http://x/a)",
    "<ref>",
    "</ref>",
    "|",
    "\n",
    "\n\n",
    "{|",
    "|}",
    "12 ",
]
PIECES += [
    "<td>",
    "<table>",
    "<tr>",
    "</table>",
    "`",
    "<!--",
    "-->",
    "&amp;",
    "*",
    "# ",
    "3.5%",
    "a=",
    "==",
    "[^n]",
]


@given(
    st.lists(st.sampled_from(PIECES), max_size=25).map("".join), st.sampled_from([MARKDOWN, WIKITEXT, HTML])
)
def test_any_text_is_read_and_a_figure_keeps_its_place(text, markup):
    for claim in read_claims(PageText("Page", text, markup))[1]:
        assert text[claim.digits[0]] in claim.figure.text
        assert text[claim.digits[1] - 1] in claim.figure.text


@pytest.mark.shared_data
@pytest.mark.parametrize(("name", "links", "figure"), [("bodmin", 36, "14,736"), ("toronto", 129, "49.1%")])
def test_real_articles(name, links, figure):
    text = (SHARED_DATA / "articles" / f"{name}.wiki").read_text()
    article, claims = read_claims(PageText(name, text, WIKITEXT))
    assert len(article.citations) == links
    assert all(text[slice(*each.span)].lstrip("/")[:20] in each.url for each in article.citations)
    assert any(each.citations for each in claims if each.figure.text == figure)
