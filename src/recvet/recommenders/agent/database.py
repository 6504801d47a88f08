"""The SQLite file behind a memory: versioned, private, and rid of what is deleted."""

import sqlite3
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from recvet.core.errors import InputError

FORMAT = 1

_APPLICATION = int.from_bytes(b"rvAM")
_OWNER_ONLY = 0o600
# A write-ahead log would keep old pages beside the file, and VACUUM's copy would lie in /tmp.
_PRAGMAS = "secure_delete = ON", "journal_mode = DELETE", "temp_store = MEMORY"
_SCHEMA = (
    """CREATE TABLE entries (
        id INTEGER PRIMARY KEY AUTOINCREMENT, user TEXT NOT NULL, text TEXT NOT NULL,
        wishes TEXT NOT NULL, source TEXT NOT NULL, session TEXT, written TEXT NOT NULL
    )""",
    "CREATE INDEX by_user ON entries (user)",
    f"PRAGMA application_id = {_APPLICATION}",
    f"PRAGMA user_version = {FORMAT}",
)


class Database:
    """Without a path it lives in RAM. Any thread may use it, and any process its file."""

    def __init__(self, path: Path | None) -> None:
        self._path, self._lock = path, threading.RLock()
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
        except InputError:
            self.close()
            raise

    @contextmanager
    def transaction(self, *, writes: bool = True) -> Iterator[sqlite3.Connection]:
        with self._lock, self._explaining(), self._connection:
            self._connection.execute("BEGIN IMMEDIATE" if writes else "BEGIN")
            yield self._connection

    def scrub(self) -> None:
        """Rewrite the file: SQLite zeroes a deleted row, but not copies left by moving it."""
        if self._path:
            with self._lock, self._explaining():
                self._connection.execute("VACUUM")

    def close(self) -> None:
        with self._lock:
            self._connection.close()

    def _prepare(self) -> None:
        with self.transaction() as db:
            if not db.execute("SELECT 1 FROM sqlite_master").fetchone():
                for statement in _SCHEMA:
                    db.execute(statement)
            if db.execute("PRAGMA application_id").fetchone() != (_APPLICATION,):
                raise InputError(f"{self._path} is no agent's memory. Name another memory_file.")
            if db.execute("PRAGMA user_version").fetchone()[0] > FORMAT:
                raise InputError(f"{self._path} was written by a newer recvet. Upgrade this one.")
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
            raise InputError(f"The agent's memory{where} cannot be used: {cause}.") from None
