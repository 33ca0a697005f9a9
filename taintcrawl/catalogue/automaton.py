"""Many paths matched in one pass over a tree, after YFilter (Diao, Altinel, Franklin, Zhang and Fischer).

Paths share the states of their common prefix. Edges are filed by element name and then by the value that
they test for, so an element finds its edges by look-up, and meets the active states in a set intersection.
"""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from itertools import chain, count

from lxml import etree

from taintcrawl.catalogue.paths import Step, Test
from taintcrawl.documents.model import Element

State = int
_START = 0
_SELECTIVE_FIRST = ("=", "contains", "starts-with", "exists", "!=")


@dataclass(slots=True)
class _Edges:
    sources: set[State] = field(default_factory=set)
    targets: dict[State, list[State]] = field(default_factory=dict)

    def add(self, source: State, target: State) -> None:
        self.sources.add(source)
        self.targets.setdefault(source, []).append(target)

    def follow(self, active: set[State]) -> Iterable[State]:
        return chain.from_iterable(map(self.targets.__getitem__, self.sources & active))


@dataclass(slots=True)
class _Probe:
    """The edges of one name that put one kind of test to one subject, such as `@topic = …`."""

    operator: str
    subject: str
    sources: set[State] = field(default_factory=set)
    by_value: dict[str, _Edges] = field(default_factory=dict)
    lengths: set[int] = field(default_factory=set)

    def add(self, value: str, source: State, target: State) -> None:
        self.sources.add(source)
        self.lengths.add(len(value))
        self.by_value.setdefault(value, _Edges()).add(source, target)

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
    probes: dict[tuple[str, str], _Probe] = field(default_factory=dict)


class Automaton:
    """For XML, names are compared without prefix or namespace. In HTML a colon is part of a name."""

    def __init__(self, paths: Mapping[int, Sequence[Step]], *, is_xml: bool) -> None:
        self._is_xml = is_xml
        self._names: defaultdict[str, _Name] = defaultdict(_Name)
        self._below: dict[State, State] = {}  # where `//` leads: a state that stays active all the way down
        self._further_tests: dict[State, Sequence[Test]] = {}  # on the edge into a state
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

    def _name(self, written: str) -> str:
        return written.rpartition(":")[2] if self._is_xml else written

    def _test(self, test: Test) -> Test:
        is_attribute = test.subject.startswith("@")
        return test._replace(subject="@" + self._name(test.subject[1:])) if is_attribute else test

    def _add_edge(self, source: State, name: str, tests: Sequence[Test], target: State) -> None:
        if not tests:
            self._names[name].untested.add(source, target)
            return
        first, *rest = sorted(tests, key=lambda test: _SELECTIVE_FIRST.index(test.operator))
        kind = (first.operator, first.subject)
        self._names[name].probes.setdefault(kind, _Probe(*kind)).add(first.value, source, target)
        if rest:
            self._further_tests[target] = rest

    def match(self, root: Element) -> dict[int, list[Element]]:
        """The elements that each path selects, in document order. Paths that select none are left out."""
        found: defaultdict[State, list[Element]] = defaultdict(list)
        is_end, below = self._ends.__contains__, self._below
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
                    stack.append((iter(element), staying.union(reached), staying))
                    break
            else:
                stack.pop()
        return {number: elements for state, elements in found.items() for number in self._ends[state]}

    def _step(self, element: Element, name: str, active: set[State]) -> list[State]:
        reached: list[State] = []
        read: dict[str, list[str]] = {}
        for edges in filter(None, (self._names.get(name), self._names.get("*"))):
            reached += edges.untested.follow(active)
            for probe in edges.probes.values():
                if probe.sources.isdisjoint(active):
                    continue
                if probe.subject not in read:
                    read[probe.subject] = self._strings(element, probe.subject)
                for value in probe.passing(read[probe.subject]):
                    reached += probe.by_value[value].follow(active)
        further = self._further_tests
        if not (read and further) or further.keys().isdisjoint(reached):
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
