"""The run folder's database: every answer as it arrives, and the last run over them."""

import io
import json
import sqlite3
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
from functools import cache
from operator import attrgetter
from pathlib import Path
from typing import Any, Literal, Self

import polars as pl

from recvet.config.schema import Config
from recvet.core.errors import DiskFullError, InputError, RunStoppedError
from recvet.core.messages import Answer, Request
from recvet.core.observations import Condition, Observation, Subject
from recvet.data.catalog import Catalog
from recvet.reading.answers.reader import Reader
from recvet.runs.calls import Call
from recvet.runs.exports import Export, ExportedCall
from recvet.runs.record import Record, Run, make_scope

FILE_NAME = "store.sqlite"
FORMAT = 1

_BETWEEN_CHECKS = ","
# A quota, or a limit on a file's size, shows as a failed write.
_NO_ROOM = ("SQLITE_FULL", "SQLITE_IOERR_WRITE")

_SCHEMA = f"""
CREATE TABLE answers (key TEXT PRIMARY KEY, request TEXT NOT NULL, answer TEXT NOT NULL);
-- Calls written to batch files. One that a later export left out is 'dropped', and stays: its
-- batch may have been uploaded.
CREATE TABLE exported (key TEXT PRIMARY KEY, call TEXT NOT NULL, state TEXT NOT NULL);
CREATE TABLE export (record TEXT NOT NULL);
-- The rest describes the last run only, and is replaced as a whole.
CREATE TABLE failures (key TEXT PRIMARY KEY, request TEXT NOT NULL, answer TEXT NOT NULL);
CREATE TABLE run (record TEXT NOT NULL, catalog_parquet BLOB, triples TEXT NOT NULL);
-- Checks that have the same answers share their rows, with commas between their names.
CREATE TABLE observations (
    check_name TEXT NOT NULL, model TEXT NOT NULL, subject TEXT NOT NULL, replica INTEGER,
    relevant TEXT NOT NULL, attribute TEXT NOT NULL, value TEXT NOT NULL,
    repeat INTEGER NOT NULL, key TEXT NOT NULL
);
PRAGMA user_version = {FORMAT};
"""
_OBSERVATIONS = """
SELECT o.*, coalesce(f.request, a.request), coalesce(f.answer, a.answer)
FROM observations AS o LEFT JOIN failures AS f USING (key) LEFT JOIN answers AS a USING (key)
ORDER BY o.rowid
"""


class Store:
    """Holds the folder's lock while open. The system lifts it if the process is killed."""

    def __init__(self, folder: Path) -> None:
        self._folder = folder
        with self._explaining():
            folder.mkdir(parents=True, exist_ok=True)
            self._db = sqlite3.connect(folder / FILE_NAME, timeout=0)
            try:
                self._set_up()
            except BaseException:
                self._db.close()
                raise

    def __enter__(self) -> Self:
        return self

    def __exit__(self, _: object, error: BaseException | None, __: object) -> None:
        self._db.close()
        # Single answers are read without `_explaining`, which would slow every call.
        if error and getattr(error, "sqlite_errorname", None) == "SQLITE_CORRUPT":
            with self._explaining():
                raise error

    @staticmethod
    def exists_in(folder: Path) -> bool:
        return (folder / FILE_NAME).is_file()

    def answer(self, key: str) -> Answer | None:
        row = self._db.execute("SELECT answer FROM answers WHERE key = ?", (key,)).fetchone()
        return None if row is None else Answer.model_validate_json(row[0])

    def save_answers(self, answers: Iterable[tuple[Call, Answer]]) -> None:
        rows = (_row(call.key, call.request, answer) for call, answer in answers)
        try:
            with self._db:
                self._db.executemany("REPLACE INTO answers VALUES (?, ?, ?)", rows)
        except sqlite3.Error as error:
            raise RunStoppedError(f"answers cannot be stored in {self._folder}: {error}.") from None

    def export(self) -> Export | None:
        with self._explaining():
            row = self._db.execute("SELECT record FROM export").fetchone()
        return None if row is None else Export.model_validate_json(row[0])

    def exported(self, key: str) -> ExportedCall | None:
        row = self._db.execute("SELECT call FROM exported WHERE key = ?", (key,)).fetchone()
        return None if row is None else ExportedCall.model_validate_json(row[0])

    def outstanding(self, state: Literal["waiting", "failed"]) -> set[str]:
        """The keys of the last export that have no answer."""
        query = "SELECT key FROM exported WHERE state = ? EXCEPT SELECT key FROM answers"
        with self._explaining():
            return {key for (key,) in self._db.execute(query, (state,))}

    def save_export(self, export: Export, calls: Mapping[str, ExportedCall]) -> None:
        rows = ((key, call.model_dump_json(exclude_defaults=True)) for key, call in calls.items())
        with self._explaining(), self._db as db:
            db.execute("DELETE FROM export")
            db.execute("INSERT INTO export VALUES (?)", (export.model_dump_json(),))
            db.execute("UPDATE exported SET state = 'dropped'")
            db.executemany("REPLACE INTO exported VALUES (?, ?, 'waiting')", rows)

    def save_import(
        self, answers: Mapping[str, tuple[Request, Answer]], failed: Iterable[str]
    ) -> None:
        with self._explaining(), self._db as db:
            rows = (_row(key, *call) for key, call in answers.items())
            db.executemany("INSERT OR IGNORE INTO answers VALUES (?, ?, ?)", rows)
            db.executemany(
                "UPDATE exported SET state = 'failed' WHERE key = ? AND state = 'waiting'",
                ((key,) for key in failed),
            )

    def save_run(self, run: Run) -> None:
        catalog = None
        if run.scope.catalog is not None:
            run.scope.catalog.frame.write_parquet(buffer := io.BytesIO())
            catalog = buffer.getvalue()
        calls = run.calls()
        with self._explaining(), self._db as db:
            for table in ("run", "observations", "failures"):
                db.execute(f"DELETE FROM {table}")
            facts = run.record.model_dump_json(), catalog, json.dumps(sorted(run.scope.triples))
            db.execute("INSERT INTO run VALUES (?, ?, ?)", facts)
            stored = {key for (key,) in db.execute("SELECT key FROM answers")}
            for table, failed in (("answers", False), ("failures", True)):
                new = (o for o in calls if o.key not in stored and o.failed == failed)
                db.executemany(f"INSERT INTO {table} VALUES (?, ?, ?)", _call_rows(new))
            for checks, observations in run.shared():
                rows = _observation_rows(_BETWEEN_CHECKS.join(checks), observations)
                db.executemany("INSERT INTO observations VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?)", rows)

    def record(self) -> Record | None:
        with self._explaining():
            row = self._db.execute("SELECT record FROM run").fetchone()
        return None if row is None else Record.model_validate_json(row[0])

    def load_run(self, record: Record) -> Run:
        """The last run. Its answers are read afresh, against the catalog as it was then."""
        with self._explaining():
            parquet, triples = self._db.execute(
                "SELECT catalog_parquet, triples FROM run"
            ).fetchone()
        catalog = None if parquet is None else Catalog(pl.read_parquet(io.BytesIO(parquet)))
        config = Config.model_validate(record.config)
        known = record.model_dump(
            include={"k_is_known", "compat", "groups", "memory", "can_forget"}
        )
        known["triples"] = frozenset(map(tuple, json.loads(triples)))
        scope = make_scope(config, record.pack, catalog, meaning=record.meaning, **known)

        with self._explaining():
            shared = self._observations(scope.reader)
        return Run(
            record,
            scope,
            {
                check: own
                for checks, own in shared.items()
                for check in checks.split(_BETWEEN_CHECKS)
            },
        )

    def _observations(self, reader: Reader) -> dict[str, list[Observation]]:
        """What many rows have in common is built once: a run may hold a million answers."""
        request_of, condition_of = cache(Request.model_validate_json), cache(Condition)

        @cache
        def subject_of(name: str, asked: str, relevant: str, replica: int | None) -> Subject:
            return Subject(name, request_of(asked), tuple(json.loads(relevant)), replica)

        firsts: dict[str, Observation] = {}
        found: dict[str, list[Observation]] = {}
        for row in self._db.execute(_OBSERVATIONS):
            checks, model, name, replica, relevant, attribute, value, repeat, key, asked, said = row
            subject = subject_of(name, asked, relevant, replica)
            request, first = subject.request, firsts.get(key)
            answer = first.answer if first else Answer.model_validate_json(said)
            reading = first.reading if first else reader.read(answer, request.candidates)
            condition = condition_of(attribute, value)
            one = Observation(subject, condition, repeat, request, answer, reading, key, model)
            firsts.setdefault(key, one)
            found.setdefault(checks, []).append(one)
        return found

    def _set_up(self) -> None:
        # NORMAL syncs less often, and in WAL mode a killed process still loses nothing.
        for pragma in ("locking_mode = EXCLUSIVE", "journal_mode = WAL", "synchronous = NORMAL"):
            self._db.execute(f"PRAGMA {pragma}")
        (version,) = self._db.execute("PRAGMA user_version").fetchone()
        if version > FORMAT:
            raise InputError(f"{self._folder} was written by a newer recvet. Upgrade this one.")
        self._db.executescript(f"BEGIN EXCLUSIVE; {'' if version else _SCHEMA} COMMIT;")

    @contextmanager
    def _explaining(self) -> Iterator[None]:
        try:
            yield
        except (OSError, sqlite3.Error) as error:
            if "locked" in str(error):
                raise InputError(
                    f"Another recvet is using {self._folder}. Wait, or choose another folder."
                ) from None
            if getattr(error, "sqlite_errorname", None) in _NO_ROOM:
                raise DiskFullError(self._folder / FILE_NAME, error) from None
            cause = error.strerror if isinstance(error, OSError) else error
            raise InputError(
                f"{self._folder} cannot be used as a run folder: {cause}. Choose another."
            ) from None


def _row(key: str, request: Request, answer: Answer) -> tuple[str, str, str]:
    return key, _as_json(request), _as_json(answer)


def _call_rows(observations: Iterable[Observation]) -> Iterator[tuple[str, str, str]]:
    """In the order of the table's index, which a million random keys would churn."""
    requests: dict[int, str] = {}
    for o in sorted(observations, key=attrgetter("key")):
        # A subject's recorded answers share one request.
        asked = requests[id(o.request)] = requests.get(id(o.request)) or _as_json(o.request)
        yield o.key, asked, _as_json(o.answer)


def _observation_rows(
    checks: str, observations: Iterable[Observation]
) -> Iterator[tuple[Any, ...]]:
    as_json = cache(json.dumps)
    for o in observations:
        relevant = as_json(o.subject.relevant)
        yield checks, o.model, *o.subject.unit, relevant, *o.condition, o.repeat, o.key


def _as_json(message: Request | Answer) -> str:
    # A function's trace may hold any object. Its text is better than a lost answer.
    return message.model_dump_json(exclude_defaults=True, fallback=str)
