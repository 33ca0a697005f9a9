"""10,000 subscriptions in the automaton, against running each compiled XPath in turn with lxml.

python benchmarks/subscriptions.py

Paths and documents are generated over one schema. The two sides take turns for five rounds, each is
given its best, and both must select the same elements.
"""

import random
import time

from lxml import etree

from taintcrawl.catalogue.automaton import Automaton
from taintcrawl.catalogue.paths import parse_path

SUBSCRIPTIONS, DOCUMENTS = 10_000, 40
LEVELS = [
    ["politics", "sport", "business", "science"],
    [f"region{number}" for number in range(12)],
    [f"desk{number}" for number in range(10)],
    ["head", "body", "aside"],
    ["p", "quote", "link", "figure"],
]
chance = random.Random(1)


def new_element(level=0):
    element = etree.Element(chance.choice(LEVELS[level]), topic=f"t{chance.randrange(50)}")
    if level + 1 < len(LEVELS):
        element.extend(new_element(level + 1) for _ in range(chance.randint(2, 5)))
    else:
        element.text = f"word{chance.randrange(500)}"
    return element


def new_path(share_from_anywhere):
    path, skipped = "", False
    for level, names in enumerate(LEVELS[: chance.randint(3, 5)]):
        if level < 4 and chance.random() < (0.2 if level else share_from_anywhere):
            skipped = True
            continue
        path += ("//" if skipped else "/") + ("*" if chance.random() < 0.15 else chance.choice(names))
        skipped = False
        if chance.random() < 0.25:
            path += f'[@topic="t{chance.randrange(50)}"]'
        elif level == 4 and chance.random() < 0.5:
            path += chance.choice(['[text()="word%d"]', '[contains(., "word%d")]']) % chance.randrange(500)
    return path or new_path(share_from_anywhere)


def one_by_one(compiled, root):
    return {number: found for number, xpath in enumerate(compiled) if (found := xpath(root))}


def timed(work):
    started = time.process_time()
    return work(), time.process_time() - started


def compare(share_from_anywhere):
    chance.seed(1)
    print(f"{share_from_anywhere:.0%} of the paths are drawn to start with //")
    paths = {}
    while len(paths) < SUBSCRIPTIONS:
        paths[new_path(share_from_anywhere)] = None
    roots = [new_element() for _ in range(DOCUMENTS)]
    compiled = [etree.XPath(path) for path in paths]
    automaton, building = timed(lambda: Automaton(dict(enumerate(map(parse_path, paths))), is_xml=True))
    our_time = their_time = float("inf")
    for _ in range(5):
        ours, seconds = timed(lambda: [automaton.match(root) for root in roots])
        our_time = min(our_time, seconds)
        theirs, seconds = timed(lambda: [one_by_one(compiled, root) for root in roots])
        their_time = min(their_time, seconds)
        assert ours == theirs
    elements = sum(len(list(root.iter())) for root in roots) / DOCUMENTS
    print(f"{elements:.0f} elements and {sum(map(len, ours)) / DOCUMENTS:.0f} matches a document")
    print(f"automaton {our_time / DOCUMENTS * 1000:.1f} ms each, after {building * 1000:.0f} ms to build")
    print(f"lxml      {their_time / DOCUMENTS * 1000:.1f} ms a document: {their_time / our_time:.1f} ×")


if __name__ == "__main__":
    # lxml gives up on most rooted paths at the first step, but searches the whole tree for the others.
    compare(0.2)
    compare(1)
