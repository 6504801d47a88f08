"""The SQLite file behind a store: versioned, private, and rid of what is deleted."""

import sqlite3
import threading
from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager
from pathlib import Path

from recvet.data.memory.database import StorageError, Transaction
from recvet.data.memory.layout import MEMORY, Layout

_OWNER_ONLY = 0o600
# A write-ahead log would keep old pages beside the file, and VACUUM's copy would lie in /tmp.
_PRAGMAS = "secure_delete = ON", "journal_mode = DELETE", "temp_store = MEMORY"
_DIALECT = {"serial": "INTEGER PRIMARY KEY AUTOINCREMENT", "bytes": "BLOB", "bytewise": ""}


class SqliteDatabase:
    """Without a path it lives in RAM. Any thread may use it, and any process its file."""

    def __init__(self, path: Path | None, layout: Layout = MEMORY) -> None:
        self._path, self._layout, self._lock = path, layout, threading.RLock()
        self._changes_at_scrub: int | None = None
        with self._explaining():
            if path and not path.exists():
                path.parent.mkdir(parents=True, exist_ok=True)
                path.touch(_OWNER_ONLY)
            self._connection = sqlite3.connect(
                path.absolute() if path else ":memory:",
                isolation_level=None,
                check_same_thread=False,
            )
        try:
            self._prepare()
        except StorageError:
            self.close()
            raise

    @contextmanager
    def reading(self) -> Iterator[Transaction]:
        with self._lock, self._explaining():
            yield self._connection

    def writing(self, owner: str) -> AbstractContextManager[Transaction]:
        return self._transaction()

    def scrub(self) -> None:
        """Rewrite the file: SQLite zeroes a deleted row, but not copies left by moving it."""
        with self._lock, self._explaining():
            if self._path and self._connection.total_changes != self._changes_at_scrub:
                self._connection.execute("VACUUM")
                self._changes_at_scrub = self._connection.total_changes

    def close(self) -> None:
        with self._lock:
            self._connection.close()

    @contextmanager
    def _transaction(self) -> Iterator[sqlite3.Connection]:
        with self._lock, self._explaining(), self._connection:
            self._connection.execute("BEGIN IMMEDIATE")
            yield self._connection

    def _prepare(self) -> None:
        layout, mark = self._layout, int.from_bytes(self._layout.mark)
        with self._transaction() as db:
            if not db.execute("SELECT 1 FROM sqlite_master").fetchone():
                for statement in layout.statements:
                    db.execute(statement.format_map(_DIALECT))
                db.execute(f"PRAGMA application_id = {mark}")
                db.execute(f"PRAGMA user_version = {layout.format}")
            if db.execute("PRAGMA application_id").fetchone() != (mark,):
                raise StorageError(
                    f"{self._path} is no {layout.name} of recvet's. Name another file."
                )
            if db.execute("PRAGMA user_version").fetchone()[0] > layout.format:
                raise StorageError(f"{self._path} was written by a newer recvet. Upgrade this one.")
        with self._explaining():
            for pragma in _PRAGMAS:
                self._connection.execute(f"PRAGMA {pragma}")

    @contextmanager
    def _explaining(self) -> Iterator[None]:
        try:
            yield
        except (sqlite3.Error, OSError) as error:
            cause = getattr(error, "strerror", None) or error
            where = f" in {self._path}" if self._path else ""
            raise StorageError(f"The {self._layout.name}{where} cannot be used: {cause}.") from None
