"""A ZIP file, whose members are documents of their own."""

import io
import re
import zipfile
import zlib
from fnmatch import fnmatchcase
from functools import cache, partial

from taintcrawl.documents.markup import add_element, empty_page
from taintcrawl.documents.model import (
    Document,
    Element,
    Format,
    Kind,
    TreeType,
    UnreadableDocumentError,
    too_large,
)
from taintcrawl.documents.sniff import ZIP_MAGIC, Body
from taintcrawl.errors import LimitError

ZIP_ERRORS = (zipfile.BadZipFile, zlib.error, EOFError, NotImplementedError, ValueError, OSError)
_MAX_MEMBERS = 10_000
_PACKAGE_MARKS = ("[Content_Types].xml", "mimetype")  # of one document, such as DOCX or EPUB
_TYPES = {"csv": "text/csv", "tsv": "text/csv", "htm": "text/html", "html": "text/html"}


def _read(body: Body) -> Document | None:
    if not body.data.startswith(ZIP_MAGIC) or body.is_member:
        return None
    try:
        archive = zipfile.ZipFile(io.BytesIO(body.data))
    except ZIP_ERRORS as error:
        raise UnreadableDocumentError(f"corrupt ZIP file: {error}") from None
    if any(name in _PACKAGE_MARKS for name in archive.namelist()):
        return None
    files = {
        info.filename: info
        for info in archive.infolist()
        if not info.is_dir()
        and not info.filename.startswith("__MACOSX/")
        and ".DS_Store" not in info.filename
    }
    if len(files) > _MAX_MEMBERS:
        raise LimitError(f"the ZIP file has more than {_MAX_MEMBERS:,} members")
    unpacked: list[int] = []
    members = {name: cache(partial(_member, body, archive, files[name], unpacked)) for name in sorted(files)}
    return Document(ZIP, body.url, body.data, partial(_listing, list(members)), members=members)


def _member(body: Body, archive: zipfile.ZipFile, info: zipfile.ZipInfo, unpacked: list[int]) -> Document:
    from taintcrawl.documents.parse import parse_body

    # The members that are read share one limit.
    room = body.max_bytes - sum(unpacked)
    if info.file_size > room:
        raise too_large("the ZIP file", body.max_bytes)
    try:
        with archive.open(info) as stream:
            data = stream.read(info.file_size + 1)
        content_type = _TYPES.get(info.filename.rpartition(".")[2].lower(), "")
        document = parse_body(Body(data, content_type, body.url, room, is_member=True))
    except (*ZIP_ERRORS, UnreadableDocumentError) as error:
        raise UnreadableDocumentError(f"{info.filename} in the ZIP file cannot be read: {error}") from None
    unpacked.append(len(document.data))
    return document


def _listing(names: list[str]) -> Element:
    root, body = empty_page()
    for name in names:
        add_element(body, "p", name)
    return root


def member_names(document: Document, glob: str | None) -> list[str]:
    """The members that a glob matches, by their path or by their name alone, in any letter case."""
    pattern = (glob or "*").lower()
    return [
        name
        for name in document.members or ()
        if name == glob or any(fnmatchcase(form.lower(), pattern) for form in (name, name.rpartition("/")[2]))
    ]


def readable_members(document: Document) -> list[tuple[str | None, Document]]:
    """What can be read in a document, each with the glob that picks it if it needs one."""
    if document.members is None:
        return [(None, document)]
    readable = [
        (name, member) for name, read in document.members.items() if (member := read()).kind != Kind.BYTES
    ]
    return [
        (_lasting_glob(document, name) if len(readable) > 1 else None, member) for name, member in readable
    ]


def _lasting_glob(document: Document, name: str) -> str:
    """Dates and serial numbers in a name change with each release."""
    exact = name.replace("[", "[[]")
    loose = re.sub(r"\d{4,}", "*", exact)
    return loose if member_names(document, loose) == [name] else exact


def pick_member(document: Document, glob: str | None) -> Document:
    """The member that `file=` names, or the only readable one. Any other document is returned as it is."""
    if document.members is None:
        if glob:
            raise UnreadableDocumentError(
                f"file={glob} needs a ZIP file, but the document is {document.kind}"
            )
        return document
    names = member_names(document, glob)
    if not glob and len(names) > 1:
        readable = (name for name in names if document.members[name]().kind != Kind.BYTES)
        first, second = next(readable, None), next(readable, None)
        names = [first] if first and not second else names
    if len(names) == 1:
        return document.members[names[0]]()
    listed = ", ".join((names or list(document.members))[:10])
    if not glob:
        raise UnreadableDocumentError(
            f"the ZIP file has {len(names)} members: choose with file= among {listed}"
        )
    if names:
        raise UnreadableDocumentError(f"file={glob} matches {len(names)} members of the ZIP file: {listed}")
    raise UnreadableDocumentError(f"file={glob} matches no member of the ZIP file, which holds {listed}")


ZIP = Format(kind="zip", read=_read, tree_type=TreeType.LINES)
