"""What reading an import yields."""

from dataclasses import dataclass


@dataclass(frozen=True, slots=True)
class ImportedPage:
    title: str  # normalised
    text: str


@dataclass(frozen=True, slots=True)
class Remark:
    """A setting that could not be carried over, or an entry that was skipped and why."""

    where: str
    text: str


Entry = ImportedPage | Remark
