"""The guards' state in a database, where it outlasts the process and is shared by replicas."""

import time
from functools import partial

from recvet.core.hashing import digest
from recvet.data.memory.database import Aside, Database

_SWEPT_AT_ONCE = 100
_SWEEP = f"""DELETE FROM state WHERE expires <= ? AND (owner, key) IN (
    SELECT owner, key FROM state WHERE expires <= ? LIMIT {_SWEPT_AT_ONCE}
)"""
_PUT = """INSERT INTO state VALUES (?, ?, ?, ?)
    ON CONFLICT (owner, key) DO UPDATE SET value = excluded.value, expires = excluded.expires"""


class StoredState:
    """A value expires `lifetime` seconds after it was last written."""

    def __init__(self, database: Database, aside: Aside, lifetime: float) -> None:
        self._database, self._aside, self._lifetime = database, aside, lifetime

    async def get(self, owner: str, key: str) -> str | None:
        return await self._aside(partial(self._get, owner, key))

    async def put(self, owner: str, key: str, value: str) -> None:
        await self._aside(partial(self._put, owner, key, value))

    async def forget(self, owner: str) -> None:
        await self._aside(partial(self._forget, owner))

    async def sweep(self) -> None:
        """Delete what has expired, in steps that keep no request waiting."""
        while await self._aside(self._sweep_some) == _SWEPT_AT_ONCE:
            pass

    def _get(self, owner: str, key: str) -> str | None:
        sql = "SELECT value FROM state WHERE owner = ? AND key = ? AND expires > ?"
        with self._database.reading() as db:
            found = list(db.execute(sql, [owner, digest(key), time.time()]))
        return bytes(found[0][0]).decode(errors="surrogatepass") if found else None

    def _put(self, owner: str, key: str, value: str) -> None:
        # PostgreSQL indexes no long key, and its text can hold no NUL.
        row = owner, digest(key), value.encode(errors="surrogatepass"), time.time() + self._lifetime
        with self._database.writing(owner) as db:
            db.execute(_PUT, row)

    def _forget(self, owner: str) -> None:
        with self._database.writing(owner) as db:
            db.execute("DELETE FROM state WHERE owner = ?", [owner])
        self._database.scrub()

    def _sweep_some(self) -> int:
        with self._database.writing("") as db:
            return db.execute(_SWEEP, [time.time()] * 2).rowcount
