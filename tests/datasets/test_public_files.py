"""Statistics offices' own files as datasets, checked against the cells that the shared cases give."""

import pytest

from taintcrawl.checking.read_dataset import read_release
from taintcrawl.directives.scan import parse_directive
from taintcrawl.documents.parse import parse_document
from tests.support.commands import cli_json
from tests.support.shared import SHARED_DATA

pytestmark = pytest.mark.shared_data


@pytest.mark.parametrize(
    ("file", "labels", "key", "number", "period"),
    [
        ("eurostat-tps00001.tsv", "key=geo|column=latest", "JAN,NO", "5328212", "2019"),
        ("ssb-folketall.csv", "key=region|row=Folkemengde|row=latest", "03 Oslo", "647676", "2015"),
        ("worldbank-population.csv", "key=Country Code|column=latest", "NOR", "5314336", "2018"),
        (
            "bls-cu-data.txt",
            "key=series_id|row=1997|row=M02|column=value",
            "CUSR0000SA0",
            "159.70",
            "1997 M02",
        ),
        ("bls-cpsaat11.xlsx", "key=Occupation|column=Total employed", "Chief executives", "1780", "2022"),
        ("rbi-state-liabilities.pdf", "key=States|column=Market Loans", "Kerala", "24.91", "1997"),
        ("scb-deaths.jsonstat1.json", "key=Alder|row=kvinnor|row=latest", "90+", "137", "1996"),
        ("ecb-rates.sdmx.json", "key=CURRENCY|row=latest", "RUB", "40.3", "2013-01-21"),
    ],
)
def test_a_real_file(file, labels, key, number, period):
    document = parse_document(
        (SHARED_DATA / "files" / file).read_bytes(), "", f"http://x/{file}", max_bytes=10**8
    )
    _, release = read_release(document, parse_directive("{{EXTRACT:http://x/|name=n|%s}}" % labels), 10**6)
    figure = release.rows[key].figure
    assert (figure.number, figure.period) == (number, period)


def test_real_releases_hold_few_figures_and_the_redefined_one(site, store):
    """Nobody accepts anything, so a hold counts again in each later release."""
    figures = holds = 0
    for path in sorted((SHARED_DATA / "releases").glob("*.csv")):
        url = site.serve("/pop.csv", path.read_bytes(), type="text/csv")
        store.put("Data", "{{EXTRACT:%s|name=pop|key=Country Code|row=latest|column=Value}}" % url)
        store.check(force=True)
        held = {each["key"]: each["hold"] for each in cli_json("dataset", "show", "pop")}
        figures, holds = figures + len(held), holds + sum(map(bool, held.values()))
    assert held["MEA"]
    assert not held["NOR"]
    assert holds <= 0.03 * figures
