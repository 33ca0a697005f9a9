"""Files and folders as a destination."""

import os
import re
import shutil
import tempfile
from collections.abc import Iterator, Sequence
from pathlib import Path

from taintcrawl.destinations import PageText
from taintcrawl.directives.markup import BY_SUFFIX, markup_of
from taintcrawl.errors import LimitError, TaintcrawlError

# A folder that holds one of these is a Python environment, or a copy that a site generator has built.
_NOT_WRITTEN_BY_HAND = ("pyvenv.cfg", "sitemap.xml.gz", ".buildinfo")


class Folder:
    """A page's title is its path from the working folder."""

    def __init__(self, paths: Sequence[Path], max_bytes: int) -> None:
        self._paths = paths
        self._max_bytes = max_bytes

    def titles(self) -> list[str]:
        by_file: dict[str, str] = {}
        for path in self._paths:
            if not path.exists():
                raise TaintcrawlError(f"there is no file or folder {path}")
            if not (path.is_dir() or markup_of(path.name)):
                raise TaintcrawlError(f"{path}: its markup is told by its ending: {', '.join(BY_SUFFIX)}")
            for file in _walk(path) if path.is_dir() else [path]:
                by_file.setdefault(os.path.realpath(file), Path(os.path.relpath(file)).as_posix())
        return sorted(by_file.values())

    def covers(self, title: str) -> bool:
        """Whether such a file was asked for, by its name or its folder."""
        return any(Path(title).resolve().is_relative_to(path.resolve()) for path in self._paths)

    def pages_with(self, opening: re.Pattern[str]) -> Iterator[PageText]:
        """All that can be read. One that cannot is an error only if `opening` is found in it."""
        for title in self.titles():
            try:
                yield self.read(title)
            except TaintcrawlError:
                if opening.search(Path(title).read_bytes().replace(b"\0", b"").decode("latin-1")):
                    raise

    def read(self, title: str) -> PageText:
        markup = markup_of(title)
        assert markup
        if Path(title).stat().st_size > self._max_bytes:
            raise LimitError(f"{title} is over {self._max_bytes:,} bytes (TAINTCRAWL_MAX_PAGE_BYTES)")
        data = Path(title).read_bytes()
        try:
            if "\0" not in (text := data.decode()):
                return PageText(title, text, markup)
            position, fault = data.index(b"\0"), "holds a NUL character"
        except UnicodeDecodeError as error:
            position, fault = error.start, "is not UTF-8"
        line = data.count(b"\n", 0, position) + 1
        raise TaintcrawlError(f"{title}: line {line} {fault}: save the file as UTF-8 text")

    def obstacle(self, page: PageText) -> str | None:
        return None if Path(page.title).stat().st_mode & 0o222 else "it is read-only"

    def write(self, page: PageText, text: str, summary: str = "") -> str | None:
        try:
            if Path(page.title).read_bytes() != page.text.encode():
                return "it was edited meanwhile"
            if obstacle := self.obstacle(page):
                return obstacle
            replace_file(Path(page.title), text)
        except OSError as error:
            return f"it cannot be written: {error.strerror}"
        return None


def replace_file(path: Path, text: str) -> None:
    """Whole or not at all. The file keeps its permissions, and a link to it stays a link."""
    target = path.resolve()
    with tempfile.TemporaryDirectory(dir=target.parent, prefix=".taintcrawl-") as folder:
        with (draft := Path(folder, target.name)).open("wb") as file:
            file.write(text.encode())
            file.flush()
            os.fsync(file.fileno())
        if target.exists():
            shutil.copymode(target, draft)
        draft.replace(target)


def _walk(folder: Path) -> Iterator[Path]:
    """A link is not followed out of the folder, as a pull request could aim it at any file."""
    for parent, folders, names in os.walk(folder):
        folders[:] = [
            name
            for name in folders
            if not (name.startswith(".") or name == "node_modules")
            and not any(Path(parent, name, each).exists() for each in _NOT_WRITTEN_BY_HAND)
        ]
        for path in (Path(parent, name) for name in names if markup_of(name)):
            if path.is_file() and (not path.is_symlink() or path.resolve().is_relative_to(folder.resolve())):
                yield path
