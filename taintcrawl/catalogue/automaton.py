"""Many paths matched in one pass over a tree, after YFilter (Diao, Altinel, Franklin, Zhang and Fischer).

Paths share the states of their common prefix. Edges are filed by element name and then by the value that
they test for, so an element finds its edges by look-up, and meets the active states in a set intersection.
"""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from itertools import count

from lxml import etree

from taintcrawl.catalogue.paths import Step, Test
from taintcrawl.documents.model import Element

State = int
_Edge = tuple[State, Test | None, State]
_START = 0
_MOST_COPIES = 300_000
_SELECTIVE_FIRST = ("=", "contains", "starts-with", "exists", "!=")


@dataclass(slots=True)
class _Edges:
    sources: set[State] = field(default_factory=set)
    targets: dict[State, list[State]] = field(default_factory=dict)

    def add(self, source: State, target: State) -> None:
        self.sources.add(source)
        self.targets.setdefault(source, []).append(target)


@dataclass(slots=True)
class _Probe:
    """The edges of one name that put one kind of test to one subject, such as `contains(., …)`."""

    operator: str
    subject: str
    sources: set[State] = field(default_factory=set)
    by_value: dict[str, _Edges] = field(default_factory=dict)
    lengths: set[int] = field(default_factory=set)

    def add(self, value: str, source: State, target: State) -> None:
        self.sources.add(source)
        self.lengths.add(len(value))
        if value not in self.by_value:
            self.by_value[value] = _Edges()
        self.by_value[value].add(source, target)

    def passing(self, strings: list[str]) -> Iterable[str]:
        """The values for which the test holds."""
        if self.operator == "=":
            return self.by_value.keys() & strings
        text = strings[0] if strings else ""
        if self.operator == "starts-with":
            return self.by_value.keys() & [text[:length] for length in self.lengths]
        if self.operator != "contains":
            return [each for each in self.by_value if _holds(Test(self.operator, "", each), strings)]
        if len(text) * len(self.lengths) > len(self.by_value):
            return filter(text.__contains__, self.by_value)
        parts = [text[at : at + length] for length in self.lengths for at in range(len(text) - length + 1)]
        return self.by_value.keys() & parts


@dataclass(slots=True)
class _Name:
    untested: _Edges = field(default_factory=_Edges)
    # The commonest test goes straight from an attribute's name and value to its edges.
    by_attribute: defaultdict[tuple[str, str], _Edges] = field(default_factory=lambda: defaultdict(_Edges))
    probes: dict[tuple[str, str], _Probe] = field(default_factory=dict)

    def add(self, source: State, test: Test | None, target: State) -> None:
        if test is None:
            self.untested.add(source, target)
            return
        if test.operator == "=" and test.subject.startswith("@"):
            self.by_attribute[test.subject[1:], test.value].add(source, target)
            return
        kind = (test.operator, test.subject)
        if kind not in self.probes:
            self.probes[kind] = _Probe(*kind)
        self.probes[kind].add(test.value, source, target)


class Automaton:
    """For XML, names are compared without prefix or namespace. In HTML a colon is part of a name."""

    def __init__(self, paths: Mapping[int, Sequence[Step]], *, is_xml: bool) -> None:
        self._is_xml = is_xml
        self._edges: defaultdict[str, list[_Edge]] = defaultdict(list)
        self._filed: dict[str, list[_Name]] = {}
        self._below: dict[State, State] = {}  # where `//` leads: a state that stays active all the way down
        self._further_tests: dict[State, Sequence[Test]] = {}  # on the edge into a state
        self._sources: set[State] = set()  # of any edge
        self._ends: dict[State, list[int]] = {}
        states: defaultdict[object, State] = defaultdict(count(_START + 1).__next__)
        for number, steps in paths.items():
            state = _START
            for step in steps:
                if step.is_descendant:
                    state = self._below.setdefault(state, states[state, "//"])
                edge = (state, self._name(step.name), tuple(map(self._test, step.tests)))
                if edge not in states:
                    self._add_edge(*edge, states[edge])
                state = states[edge]
            self._ends.setdefault(state, []).append(number)
        wildcard = self._file("*")
        self._filed["*"] = [wildcard]
        # A copy of the edges of `*` under each name halves the look-ups, while the copies stay small.
        is_small = len(self._edges) * len(self._edges["*"]) <= _MOST_COPIES
        for name in self._edges.keys() - {"*"}:
            self._filed[name] = [self._file(name, "*")] if is_small else [self._file(name), wildcard]

    def _name(self, written: str) -> str:
        return written.rpartition(":")[2] if self._is_xml else written

    def _test(self, test: Test) -> Test:
        is_attribute = test.subject.startswith("@")
        return test._replace(subject="@" + self._name(test.subject[1:])) if is_attribute else test

    def _add_edge(self, source: State, name: str, tests: Sequence[Test], target: State) -> None:
        ordered = sorted(tests, key=lambda test: _SELECTIVE_FIRST.index(test.operator))
        self._sources.add(source)
        self._edges[name].append((source, ordered[0] if ordered else None, target))
        if ordered[1:]:
            self._further_tests[target] = ordered[1:]

    def _file(self, *names: str) -> _Name:
        filed = _Name()
        for name in names:
            for edge in self._edges[name]:
                filed.add(*edge)
        return filed

    def match(self, root: Element) -> dict[int, list[Element]]:
        """The elements that each path selects, in document order. Paths that select none are left out."""
        found: defaultdict[State, list[Element]] = defaultdict(list)
        is_end, goes_on, below = self._ends.__contains__, self._sources.__contains__, self._below
        staying = {below[_START]} if _START in below else set()
        # Documents nest deeper than Python may recurse.
        stack: list[tuple[Iterator[Element], set[State], set[State]]]
        stack = [(iter([root]), staying | {_START}, staying)]
        while stack:
            siblings, active, staying = stack[-1]
            for element in siblings:
                if not isinstance(tag := element.tag, str):
                    continue
                reached = self._step(element, tag.rpartition("}")[2] if self._is_xml else tag, active)
                for state in filter(is_end, reached):
                    found[state].append(element)
                if (reached or staying) and len(element):
                    staying = staying.union(filter(None, map(below.get, reached)))
                    stack.append((iter(element), staying.union(filter(goes_on, reached)), staying))
                    break
            else:
                stack.pop()
        return {number: elements for state, elements in found.items() for number in self._ends[state]}

    def _step(self, element: Element, name: str, active: set[State]) -> list[State]:
        reached: list[State] = []
        attributes = element.items()
        for written, _ in attributes:
            if written[:1] == "{":
                attributes = list({(each.rpartition("}")[2], value) for each, value in attributes})
                break
        for filed in self._filed.get(name) or self._filed["*"]:
            usable = [filed.untested, *filter(None, map(filed.by_attribute.get, attributes))]
            for probe in filed.probes.values():
                if not probe.sources.isdisjoint(active):
                    for value in probe.passing(self._strings(element, probe.subject)):
                        usable.append(probe.by_value[value])
            for edges in usable:
                targets = edges.targets
                for source in edges.sources & active:
                    reached += targets[source]
        further = self._further_tests
        if not further or further.keys().isdisjoint(reached):
            return reached
        return [
            state
            for state in reached
            if all(_holds(test, self._strings(element, test.subject)) for test in further.get(state, ()))
        ]

    def _strings(self, element: Element, subject: str) -> list[str]:
        """Of the nodes that `@name`, `text()` or `.` selects."""
        if subject[0] == "@":
            return [value for name, value in element.items() if name.rpartition("}")[2] == subject[1:]]
        if not len(element):
            return [element.text or ""] if element.text or subject == "." else []
        if subject == ".":
            return [etree.tostring(element, method="text", encoding="unicode", with_tail=False)]
        return [text for text in (element.text, *(child.tail for child in element)) if text]


def _holds(test: Test, values: list[str]) -> bool:
    """A comparison needs any one node; a function reads only the first (XPath 1.0, 3.4, 4.2)."""
    if test.operator == "=":
        return test.value in values
    if test.operator == "!=":
        return any(value != test.value for value in values)
    if test.operator == "exists":
        return bool(values)
    first = values[0] if values else ""
    return test.value in first if test.operator == "contains" else first.startswith(test.value)
