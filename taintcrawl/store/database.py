"""Opening a store, and its transactions. Database faults become StoreError here."""

import os
import sqlite3
import tempfile
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path
from typing import Any, Self

from sqlalchemy import URL, Connection, Engine, StaticPool, create_engine, event, make_url
from sqlalchemy.exc import ArgumentError, DBAPIError, IntegrityError, ProgrammingError

from taintcrawl.errors import MissingExtraError, StoreBusyError, StoreError
from taintcrawl.store import migrations, read_only
from taintcrawl.store.drafts import draft_folder

LOCK_WAIT_SECONDS = 120
LEAST_SQLITE = (3, 26)
_SMALLEST_SQLITE_PAGE = 4096
_WRITER_LOCK = 0x7461696E74  # any number that other programs are unlikely to use
_HINTS = {
    "database disk image is malformed": ". It is damaged; restore it from a backup",
    "disk I/O error": ". Is the disk full?",
}


class Database:
    """A SQLite file or a PostgreSQL database. On both, writers take turns and readers see one moment."""

    def __init__(self, engine: Engine, label: str, path: Path | None = None) -> None:
        self.engine = engine
        self.label = label
        self.path = path
        self.is_sqlite = engine.dialect.name == "sqlite"
        self.is_read_only = False
        self.outage: str | None = None  # why this process's checks wait for the store, if they do
        self._cleanup = ExitStack()

    @classmethod
    def open(cls, location: str) -> Self:
        """Open a store, creating or upgrading it if need be."""
        path = sqlite_path(location)
        if path is None:
            engine = _postgresql_engine(location)
            database = cls(engine, engine.url.set(drivername="postgresql", query={}).render_as_string())
        else:
            if not path.exists():
                _create_file(path)
            _refuse_if_cut_short(path)
            if read_only.is_read_only(path):
                return cls._open_read_only(path)
            database = cls(_sqlite_engine(path), str(path), path)
        try:
            database._bring_up_to_date()
        except BaseException:
            database.close()
            raise
        return database

    @classmethod
    def _open_read_only(cls, path: Path) -> Self:
        """A store that would have to be written before it can be read is read from a temporary copy."""
        database = cls(read_only.read_only_engine(path), str(path), path)
        if read_only.lacks_log_index(path) or not database._is_up_to_date():
            with ExitStack() as cleanup:
                try:
                    copy = cleanup.enter_context(draft_folder(Path(tempfile.gettempdir()))) / "store"
                    read_only.copy_files(path, copy)
                except OSError as error:
                    raise StoreError(
                        f"the store {path} is read-only and needs an upgraded copy, "
                        f"which cannot be made: {error.strerror}. Set TMPDIR to a folder with room for it"
                    ) from error
                database = cls(_sqlite_engine(copy), str(path), copy)
                cleanup.callback(database.engine.dispose)
                database._bring_up_to_date()
                database._cleanup = cleanup.pop_all()
        database.is_read_only = True
        return database

    @classmethod
    def scratch(cls) -> Self:
        """An empty store in memory."""
        engine = create_engine(
            "sqlite://",
            poolclass=StaticPool,
            connect_args={"isolation_level": None, "check_same_thread": False},
        )
        database = cls(engine, "in memory")
        database._bring_up_to_date()
        return database

    @classmethod
    def open_or_scratch(cls, location: str) -> Self:
        """For work that only reads: a store that does not exist is empty, and is not created."""
        return cls.open(location) if exists(location) else cls.scratch()

    @contextmanager
    def read(self) -> Iterator[Connection]:
        with self.connect() as connection:
            connection.exec_driver_sql(
                "BEGIN" if self.is_sqlite else "SET TRANSACTION ISOLATION LEVEL REPEATABLE READ READ ONLY"
            )
            yield connection
            connection.commit()

    @contextmanager
    def write(self, wait: float | None = None) -> Iterator[Connection]:
        """Raises StoreBusyError if another writer is still at work after `wait` seconds.

        The default is LOCK_WAIT_SECONDS on SQLite, and no limit on PostgreSQL.
        """
        if self.is_read_only:
            raise StoreError(
                f"the store {self.label} is read-only; `taintcrawl backup FILE` makes a copy that is not"
            )
        with self.connect() as connection:
            (_begin_sqlite_write if self.is_sqlite else _begin_postgresql_write)(connection, wait)
            yield connection
            connection.commit()

    def close(self) -> None:
        self.engine.dispose()
        self._cleanup.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    @contextmanager
    def connect(self) -> Iterator[Connection]:
        """A connection with no transaction begun."""
        try:
            with self.engine.connect() as connection:
                yield connection
        except DBAPIError as error:
            refused = getattr(error.orig, "sqlstate", None) == "42501"  # PostgreSQL: not permitted
            if isinstance(error, IntegrityError | ProgrammingError) and not refused:
                raise
            reason = str(error.orig).strip().splitlines()[0]
            reason += _HINTS.get(reason, "")
            kind = StoreBusyError if _is_busy(error.orig) else StoreError
            raise kind(f"cannot use the store {self.label}: {reason}") from error

    def _is_up_to_date(self) -> bool:
        with self.read() as connection:
            return migrations.stored_format(connection, self.label) == migrations.current_format()

    def _bring_up_to_date(self) -> None:
        if not self._is_up_to_date():
            with self.write() as connection:
                migrations.upgrade(connection, self.label)


def _begin_sqlite_write(connection: Connection, wait: float | None) -> None:
    if wait is not None:
        connection.exec_driver_sql(f"PRAGMA busy_timeout = {round(wait * 1000)}")
    try:
        connection.exec_driver_sql("BEGIN IMMEDIATE")
    finally:
        if wait is not None:  # the connection goes back to a pool
            connection.exec_driver_sql(f"PRAGMA busy_timeout = {round(LOCK_WAIT_SECONDS * 1000)}")


def _begin_postgresql_write(connection: Connection, wait: float | None) -> None:
    if wait is not None:  # a timeout of 0 would mean none
        connection.exec_driver_sql(f"SET LOCAL lock_timeout = {max(round(wait * 1000), 1)}")
    connection.exec_driver_sql(f"SELECT pg_advisory_xact_lock({_WRITER_LOCK})")
    if wait is not None:
        connection.exec_driver_sql("SET LOCAL lock_timeout TO DEFAULT")


def _is_busy(fault: BaseException | None) -> bool:
    if isinstance(fault, sqlite3.Error):
        return getattr(fault, "sqlite_errorcode", 0) & 0xFF == sqlite3.SQLITE_BUSY
    return getattr(fault, "sqlstate", None) == "55P03"  # PostgreSQL: lock not available


def sqlite_path(location: str) -> Path | None:
    if "://" in location and not location.startswith("sqlite:///"):
        return None
    return Path(location.removeprefix("sqlite:///")).expanduser()


def exists(location: str) -> bool:
    path = sqlite_path(location)
    return path is None or path.exists()


def _sqlite_engine(path: Path) -> Engine:
    if sqlite3.sqlite_version_info < LEAST_SQLITE:
        least = ".".join(map(str, LEAST_SQLITE))
        raise StoreError(
            f"taintcrawl needs SQLite {least} or later; this Python has {sqlite3.sqlite_version}"
        )
    engine = create_engine(
        URL.create("sqlite", database=str(path.absolute())),
        connect_args={"isolation_level": None, "timeout": LOCK_WAIT_SECONDS},
    )

    @event.listens_for(engine, "connect")
    def configure(connection: Any, _: object) -> None:
        # In WAL mode a power cut can then undo the last transactions, whole; the next check redoes them.
        connection.execute("PRAGMA synchronous = NORMAL")

    return engine


def _postgresql_engine(location: str) -> Engine:
    try:
        url = make_url(location)
    except (ArgumentError, ValueError):
        raise StoreError(
            "the store's URL is malformed; the form is postgresql://user@host/database"
        ) from None
    if url.get_backend_name() not in ("postgresql", "postgres"):
        raise StoreError(f"a store is a file path or a postgresql:// URL, not {url.drivername}://")
    try:
        return create_engine(url.set(drivername="postgresql+psycopg"), pool_pre_ping=True)
    except ImportError:
        raise MissingExtraError("A PostgreSQL store", "postgresql") from None


def _create_file(path: Path) -> None:
    """Build the store aside and link it into place, so that nobody meets a half-made one."""
    try:
        with draft_folder(path.parent) as folder:
            draft = Path(folder, "store")
            with Database(_sqlite_engine(draft), str(path)) as database:
                with database.connect() as connection:
                    connection.exec_driver_sql("PRAGMA auto_vacuum = INCREMENTAL")  # so that prune frees disk
                    connection.exec_driver_sql("PRAGMA journal_mode = WAL")
                database._bring_up_to_date()
            with suppress(FileExistsError):
                os.link(draft, path)
    except OSError as error:
        raise StoreError(f"cannot create the store {path}: {error.strerror}") from error


def _refuse_if_cut_short(path: Path) -> None:
    if path.is_dir():
        raise StoreError(f"the store {path} is a folder; name a file, such as {path / 'taintcrawl.db'}")
    # SQLite itself notices missing pages, but takes an empty file for a new database and pads a partial page.
    size = path.stat().st_size
    log = path.with_name(path.name + "-wal")
    if size == 0 or (size % _SMALLEST_SQLITE_PAGE and not log.exists()):
        raise StoreError(
            f"the store {path} is damaged or is no store: the file is {'cut short' if size else 'empty'}. "
            "Restore it from a backup, or remove it to start afresh"
        )
