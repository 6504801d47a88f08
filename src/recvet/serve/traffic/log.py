"""The log's tables, and the exchanges in them."""

import secrets
from collections import defaultdict
from collections.abc import Iterable, Iterator

from pydantic_core import to_json

from recvet.data.memory.database import Database
from recvet.data.memory.layout import Layout
from recvet.guards.redact.pseudonyms import pseudonym
from recvet.serve.traffic.records import Exchange, Feedback

LOG = Layout(
    name="log",
    mark=b"rvLG",
    schema="recvet_log",
    format=1,
    statements=(
        """CREATE TABLE exchanges (
            number {serial}, id TEXT NOT NULL, shadow TEXT NOT NULL, owner TEXT,
            time DOUBLE PRECISION NOT NULL, body {bytes} NOT NULL
        )""",
        "CREATE UNIQUE INDEX exchanges_by_id ON exchanges (id, shadow)",
        "CREATE INDEX exchanges_by_owner ON exchanges (owner)",
        "CREATE INDEX exchanges_by_time ON exchanges (time)",
        "CREATE TABLE feedback (number {serial}, id TEXT NOT NULL, body {bytes} NOT NULL)",
        "CREATE INDEX feedback_by_id ON feedback (id)",
        """CREATE TABLE experiments (
            name TEXT PRIMARY KEY, terms TEXT NOT NULL, started DOUBLE PRECISION NOT NULL,
            stopped DOUBLE PRECISION, reason TEXT
        )""",
        """CREATE TABLE counted (
            experiment TEXT, event TEXT, unit TEXT, time DOUBLE PRECISION NOT NULL,
            PRIMARY KEY (unit, experiment, event)
        )""",
        """CREATE TABLE tallies (
            experiment TEXT, event TEXT, control BIGINT NOT NULL, treatment BIGINT NOT NULL,
            PRIMARY KEY (experiment, event)
        )""",
        "CREATE TABLE salt (value TEXT NOT NULL)",
    ),
)

_A_PAGE = 500


class Log:
    """It takes exchanges that are redacted already, and gives them back with their feedback."""

    def __init__(self, database: Database) -> None:
        self.database = database
        with database.writing("") as db:
            if not (found := list(db.execute("SELECT value FROM salt"))):
                found = [(secrets.token_hex(16),)]
                db.execute("INSERT INTO salt VALUES (?)", found[0])
        self._salt: str = found[0][0]

    def alias(self, name: str) -> str:
        """What a user or a session is called in this log, and in no other."""
        return pseudonym(name, self._salt)

    def add(self, exchanges: Iterable[Exchange]) -> None:
        """One that is there already stays as it is, so a write that timed out may be repeated."""
        sql = """INSERT INTO exchanges (id, shadow, owner, time, body) VALUES (?, ?, ?, ?, ?)
            ON CONFLICT DO NOTHING"""
        with self.database.writing("exchanges") as db:
            for each in exchanges:
                body = to_json(each, exclude_none=True, inf_nan_mode="null", fallback=str)
                shadow = each.arm or "unnamed" if each.shadow else ""
                db.execute(sql, [each.id, shadow, each.request.user.id, each.time, body])

    def add_feedback(self, exchange: str, feedback: Feedback) -> None:
        """Unless the exchange was deleted meanwhile."""
        sql = """INSERT INTO feedback (id, body)
            SELECT id, ? FROM exchanges WHERE id = ? AND shadow = ''"""
        with self.database.writing("exchanges") as db:
            db.execute(sql, [feedback.model_dump_json(exclude_none=True).encode(), exchange])

    def shown(self, exchange: str) -> Exchange | None:
        return next(iter(self._page("id = ? AND shadow = ''", exchange)[0]), None)

    def exchanges(self, since: float = 0) -> Iterator[Exchange]:
        """In the order of their writing, and in pages, so that a running service hardly waits."""
        last = 0
        while True:
            page, last = self._page("number > ? AND time >= ?", last, since)
            if not page:
                return
            yield from page

    def holds(self, user: str) -> bool:
        return bool(self._page("owner = ?", self.alias(user))[0])

    def forget(self, user: str) -> None:
        """An experiment's totals stay, but no longer tell of whom they are."""
        while self._delete_some("owner = ?", self.alias(user)):
            pass
        with self.database.writing("exchanges") as db:
            db.execute("DELETE FROM counted WHERE unit = ?", [self.alias(user)])

    def expire_some(self, before: float) -> bool:
        """Whether any was that old. It is one short step, to be repeated."""
        return self._delete_some("time < ?", before)

    def _delete_some(self, condition: str, value: object) -> bool:
        some = f"SELECT id FROM exchanges WHERE {condition} LIMIT {_A_PAGE}"
        with self.database.writing("exchanges") as db:
            ids = [found for (found,) in db.execute(some, [value])]
            for table in ("feedback", "exchanges") if ids else ():
                db.execute(f"DELETE FROM {table} WHERE id IN ({_places(ids)})", ids)
        return bool(ids)

    def _page(self, condition: str, *values: object) -> tuple[list[Exchange], int]:
        """Also the number of its last row."""
        sql = f"SELECT number, body FROM exchanges WHERE {condition} ORDER BY 1 LIMIT {_A_PAGE}"
        with self.database.reading() as db:
            rows = list(db.execute(sql, values))
        if not rows:
            return [], 0
        page = [Exchange.model_validate_json(bytes(body)) for _, body in rows]
        given = self._feedback_on([each.id for each in page])
        return [
            each if each.shadow else each.model_copy(update={"feedback": given[each.id]})
            for each in page
        ], rows[-1][0]

    def _feedback_on(self, ids: list[str]) -> defaultdict[str, list[Feedback]]:
        sql = f"SELECT id, body FROM feedback WHERE id IN ({_places(ids)}) ORDER BY number"
        given = defaultdict(list)
        with self.database.reading() as db:
            for exchange, body in db.execute(sql, ids):
                given[exchange].append(Feedback.model_validate_json(bytes(body)))
        return given


def _places(values: list[str]) -> str:
    return ", ".join("?" * len(values))
