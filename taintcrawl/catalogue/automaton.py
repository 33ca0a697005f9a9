"""Many paths matched in one pass over a tree, after YFilter (Diao, Altinel, Franklin, Zhang and Fischer).

Paths share the states of their common prefix. The moves from a set of states are worked out once for each
element name, and tests of equality are looked up by value, so the cost of an element hardly depends on how
many paths there are.
"""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field

from lxml import etree

from taintcrawl.catalogue.paths import Step, Test
from taintcrawl.documents.markup import local_name
from taintcrawl.documents.model import Element

_MOST_REMEMBERED = 2_000_000  # states and edges in the caches, which a hostile document could fill


@dataclass(eq=False, slots=True)
class _State:
    edges: dict[str, dict[tuple[Test, ...], "_State"]] = field(default_factory=dict)  # by name, then by tests
    below: "_State | None" = None  # where `//` leads
    stays: bool = False  # it is such a state, and so stays active all the way down
    paths: list[int] = field(default_factory=list)  # that end here


_Edge = tuple[tuple[Test, ...], _State]


@dataclass(eq=False, slots=True)
class _Move:
    """All that one name can lead to from one set of states."""

    always: list[_State] = field(default_factory=list)
    by_value: dict[str, dict[str, list[_Edge]]] = field(default_factory=dict)  # by subject, then by value
    tested: list[_Edge] = field(default_factory=list)
    outcomes: dict[tuple[_State, ...], tuple["_Active", list[_State]]] = field(default_factory=dict)


@dataclass(eq=False, slots=True)
class _Active:
    states: frozenset[_State]
    moves: dict[str, _Move] = field(default_factory=dict)


class Automaton:
    """For XML, names are compared without prefix or namespace. In HTML a colon is part of a name."""

    def __init__(self, paths: Mapping[int, Sequence[Step]], *, is_xml: bool) -> None:
        self._is_xml = is_xml
        self._start = _State()
        self._names: set[str] = set()
        self._active: dict[frozenset[_State], _Active] = {}
        self._remembered = 0
        for number, steps in paths.items():
            state = self._start
            for step in steps:
                if step.is_descendant:
                    state.below = state.below or _State(stays=True)
                    state = state.below
                name, tests = self._name(step.name), tuple(map(self._test, step.tests))
                self._names.add(name)
                state = state.edges.setdefault(name, {}).setdefault(tests, _State())
            state.paths.append(number)

    def _name(self, written: str) -> str:
        return written.rpartition(":")[2] if self._is_xml else written

    def _test(self, test: Test) -> Test:
        is_attribute = test.subject.startswith("@")
        return test._replace(subject="@" + self._name(test.subject[1:])) if is_attribute else test

    def match(self, root: Element) -> dict[int, list[Element]]:
        """The elements that each path selects, in document order. Paths that select none are left out."""
        found: defaultdict[_State, list[Element]] = defaultdict(list)
        stack: list[tuple[Iterator[Element], _Active]] = [(iter([root]), self._activate([self._start]))]
        while stack:
            siblings, active = stack[-1]
            for element in siblings:
                tag = element.tag
                if not isinstance(tag, str):
                    continue
                name = tag.rpartition("}")[2] if self._is_xml else tag
                move = active.moves.get(name) or self._move(active, name)
                passed = self._passed(move, element) if move.by_value or move.tested else ()
                following, ended = move.outcomes.get(passed) or self._outcome(move, passed)
                for state in ended:
                    found[state].append(element)
                if following.states and len(element):
                    stack.append((iter(element), following))
                    break
            else:
                stack.pop()
        return {number: elements for state, elements in found.items() for number in state.paths}

    def _activate(self, reached: Sequence[_State]) -> _Active:
        going_on = [state for state in reached if state.edges]
        states = frozenset(going_on + [state.below for state in reached if state.below])
        if self._remembered > _MOST_REMEMBERED:
            for active in self._active.values():
                active.moves.clear()
            self._active.clear()
            self._remembered = 0
        if states not in self._active:
            self._active[states] = _Active(states)
            self._remembered += len(states)
        return self._active[states]

    def _move(self, active: _Active, name: str) -> _Move:
        if name not in self._names:
            name = "*"
            if name in active.moves:
                return active.moves[name]
        move = active.moves[name] = _Move([state for state in active.states if state.stays])
        for state in active.states:
            for label in {name, "*"} & state.edges.keys():
                self._remembered += len(state.edges[label])
                for tests, target in state.edges[label].items():
                    if not tests:
                        move.always.append(target)
                    elif key := next((test for test in tests if test.operator == "="), None):
                        edges = move.by_value.setdefault(key.subject, {}).setdefault(key.value, [])
                        edges.append((tuple(test for test in tests if test is not key), target))
                    else:
                        move.tested.append((tests, target))
        self._remembered += len(move.always)
        return move

    def _outcome(self, move: _Move, passed: tuple[_State, ...]) -> tuple[_Active, list[_State]]:
        reached = [*move.always, *passed]
        outcome = move.outcomes[passed] = self._activate(reached), [state for state in reached if state.paths]
        self._remembered += len(passed) + len(outcome[1]) + 1
        return outcome

    def _passed(self, move: _Move, element: Element) -> tuple[_State, ...]:
        values = _Values(element, self._is_xml)
        candidates = list(move.tested)
        for subject, edges in move.by_value.items():
            for value in dict.fromkeys(values[subject]):
                candidates += edges.get(value, ())
        return tuple(
            target for tests, target in candidates if all(_holds(t, values[t.subject]) for t in tests)
        )


class _Values(dict[str, list[str]]):
    """The strings of the nodes that `@name`, `text()` or `.` selects from one element."""

    def __init__(self, element: Element, is_xml: bool) -> None:
        self._element = element
        for name, value in element.items():
            self.setdefault("@" + (local_name(name) if is_xml else name), []).append(value)

    def __missing__(self, subject: str) -> list[str]:
        element = self._element
        if subject == "text()":
            self[subject] = [text for text in (element.text, *(child.tail for child in element)) if text]
        elif subject == ".":
            self[subject] = [etree.tostring(element, method="text", encoding="unicode", with_tail=False)]
        return self.get(subject, [])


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
