"""Labels that are given once for a group of rows."""

from taintcrawl.quantities.marks import bare
from taintcrawl.quantities.periods import read_part, read_period

_MAX_GROUP_DEPTH = 8


class Groups:
    """The labels that rows stand under: a row that has only a label, and a row that is indented less."""

    def __init__(self) -> None:
        self._open: list[tuple[str, float, bool]] = []  # label, indent, whether it has no values
        self._lone_rows = 0  # in a row, just now
        self._labels: tuple[str, ...] = ()

    def open(self, label: str, indent: float) -> tuple[str, ...]:
        if read_part(bare(label)) and any(read_period(bare(text)) for text in self._labels[-1:]):
            return self._labels  # a month that has no figures yet
        if not self._lone_rows or len(self._open) >= _MAX_GROUP_DEPTH:
            while self._open and (
                self._open[-1][1] > indent or (self._open[-1][1] == indent and not self._open[-1][2])
            ):
                self._open.pop()
            if self._open and self._open[-1][1] == indent:
                self._open.pop()
        elif len(self._open) > self._lone_rows and self._open[-self._lone_rows - 1][1] == indent:
            del self._open[-self._lone_rows - 1]  # two headings in a row replace the two before them
        outer = tuple(text for text, _, _ in self._open)
        self._open = [*self._open[-_MAX_GROUP_DEPTH:], (label, indent, True)]
        self._labels = (*outer, label)
        self._lone_rows = min(self._lone_rows + 1, len(self._open))
        return outer

    def around(self, label: str, indent: float) -> tuple[str, ...]:
        groups = self._open
        if self._lone_rows:
            # A heading that is centred, or indented past its rows, still heads them.
            groups[-1] = (groups[-1][0], min(groups[-1][1], indent), True)
        self._lone_rows = 0
        while groups and (groups[-1][1] > indent or (groups[-1][1] == indent and not groups[-1][2])):
            groups.pop()
        if len(groups) != len(self._labels) or (groups and groups[-1][0] != self._labels[-1]):
            self._labels = tuple(text for text, _, _ in groups)
        if label and len(groups) < _MAX_GROUP_DEPTH:
            groups.append((label, indent, False))
        return self._labels
