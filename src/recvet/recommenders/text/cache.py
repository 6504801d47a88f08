"""Work on item text that is kept on disk, so that a refit does not pay for it again."""

import os
import sqlite3
from collections.abc import Iterable, Iterator, Mapping
from contextlib import closing, contextmanager, suppress
from pathlib import Path

from recvet.core.hashing import digest

_SECONDS_TO_WAIT = 30


class Cache:
    """Values by text, for one model. A cache that cannot be read or written is done without."""

    def __init__(self, kind: str, model: object) -> None:
        home = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache")
        self._path = home / "recvet" / kind / f"{digest(model)}.sqlite"

    def get(self, texts: Iterable[str]) -> dict[str, bytes]:
        found: dict[str, bytes] = {}
        with suppress(OSError, sqlite3.Error), self._open() as database:
            for text in texts:
                rows = database.execute("SELECT value FROM kept WHERE key = ?", [digest(text)])
                found.update((text, value) for (value,) in rows)
        return found

    def put(self, values: Mapping[str, bytes]) -> None:
        rows = [(digest(text), value) for text, value in values.items()]
        with suppress(OSError, sqlite3.Error), self._open() as database:
            database.executemany("INSERT OR REPLACE INTO kept VALUES (?, ?)", rows)

    @contextmanager
    def _open(self) -> Iterator[sqlite3.Connection]:
        self._path.parent.mkdir(parents=True, exist_ok=True)
        with closing(sqlite3.connect(self._path, _SECONDS_TO_WAIT)) as database, database:
            database.execute("CREATE TABLE IF NOT EXISTS kept (key TEXT PRIMARY KEY, value BLOB)")
            yield database
