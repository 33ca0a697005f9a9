import time

from tests.support.commands import cli

CASES = [
    ("5 550 203", "", "5550203"),
    ("−0,3", "", "-0.3"),
    ("1.5 million", "", "1500000"),
    ("0301", "", '"0301"'),
    ("Oslo", "", '"Oslo"'),
    ("1 May 2026", "|expect=date", "+2026-05-01T00:00:00Z/11"),
    ("2026-05-01", "|expect=date", "+2026-05-01T00:00:00Z/11"),
    ("May 2026", "|expect=date", "+2026-05-01T00:00:00Z/10"),
    ("1,234", "", None),
    ('a"||Q1|P1|"b', "", None),
    ("1</b><b>2", "", None),
    ("n/a", "|expect=number", None),
]


def test_values_are_typed_and_referenced_or_left_out(site, store):
    for number, (text, option, _) in enumerate(CASES, 1):
        url = site.serve(f"/{number}", f"<b>{text}</b>")
        store.put(f"P{number}", "{{EXTRACT:%s|//b|item=Q%d|property=P1082%s}}" % (url, number, option))
    store.put("Plain", "{{EXTRACT:%s|//b}}" % site.url("/1"))
    store.check()
    result, today = cli("wiki", "quickstatements"), time.strftime("%Y-%m-%d", time.gmtime())
    assert result.stdout.splitlines() == [
        f'Q{number}\tP1082\t{value}\tS854\t"{site.url(f"/{number}")}"\tS813\t+{today}T00:00:00Z/11'
        for number, (_, _, value) in enumerate(CASES, 1)
        if value
    ]
    assert result.stderr.count("left out") == 4
    assert "could be 1.234 or 1234" in result.stderr
