"""An experiment's counts and its end, in the log, where every replica and restart finds them."""

import time
from collections.abc import Iterable
from itertools import product
from typing import NamedTuple

from recvet.core.errors import InputError
from recvet.data.memory.database import Database, Transaction
from recvet.serve.traffic.design import Design
from recvet.serve.traffic.incidents import Mark
from recvet.serve.traffic.stopping import Count, Tally, reason_to_stop

_OWNER = "experiments"
_COUNT = """INSERT INTO tallies VALUES (?, ?, ?, ?) ON CONFLICT (experiment, event) DO UPDATE SET
    control = tallies.control + excluded.control,
    treatment = tallies.treatment + excluded.treatment"""


class Standing(NamedTuple):
    started: float
    stopped: float | None
    reason: str | None
    tallies: dict[str, Tally]


class Ledger:
    def __init__(self, database: Database, design: Design) -> None:
        self._database, self.design, self.name = database, design, design.name
        with database.writing(_OWNER) as db:
            sql = "INSERT INTO experiments VALUES (?, ?, ?, NULL, NULL) ON CONFLICT DO NOTHING"
            db.execute(sql, [self.name, design.terms, time.time()])
            ((terms,),) = db.execute("SELECT terms FROM experiments WHERE name = ?", [self.name])
        if terms != design.terms:
            raise InputError(
                f"The experiment '{self.name}' began with {terms}, and its counts do not hold "
                f"for {design.terms}. Give experiment.name a new value."
            )

    def standing(self) -> Standing:
        with self._database.reading() as db:
            return self._standing(db)

    def count(self, marks: Iterable[Mark]) -> Standing:
        """It looks at the stop conditions in the same transaction. After a stop nothing counts."""
        with self._database.writing(_OWNER) as db:
            if not (before := self._standing(db)).stopped:
                age = time.time() - before.started
                self._drop(db, (name for name in before.tallies if Count.named(name).is_over(age)))
                for mark in marks:
                    for count in Count.at(mark.event, age):
                        self._add(db, mark._replace(event=count.name))
                if reason := reason_to_stop(self.design, self._standing(db).tallies):
                    self._stop(db, reason)
            return self._standing(db)

    def stop(self, reason: str) -> Standing:
        with self._database.writing(_OWNER) as db:
            self._stop(db, reason)
            return self._standing(db)

    def _add(self, db: Transaction, mark: Mark) -> None:
        sql = "INSERT INTO counted VALUES (?, ?, ?, ?) ON CONFLICT DO NOTHING"
        if db.execute(sql, [self.name, mark.event, mark.unit, time.time()]).rowcount:
            adds = int(mark.side == "control"), int(mark.side == "treatment")
            db.execute(_COUNT, [self.name, mark.event, *adds])

    def _drop(self, db: Transaction, events: Iterable[str]) -> None:
        for event, table in product(events, ("counted", "tallies")):
            sql = f"DELETE FROM {table} WHERE experiment = ? AND event = ?"
            db.execute(sql, [self.name, event])

    def _stop(self, db: Transaction, reason: str) -> None:
        sql = "UPDATE experiments SET stopped = ?, reason = ? WHERE name = ? AND stopped IS NULL"
        db.execute(sql, [time.time(), reason, self.name])

    def _standing(self, db: Transaction) -> Standing:
        sql = "SELECT started, stopped, reason FROM experiments WHERE name = ?"
        ((started, stopped, reason),) = db.execute(sql, [self.name])
        sql = "SELECT event, control, treatment FROM tallies WHERE experiment = ?"
        tallies = {event: Tally(*counts) for event, *counts in db.execute(sql, [self.name])}
        return Standing(started, stopped, reason, tallies)


def expire_counted(database: Database, before: float, running: str | None) -> None:
    """Who was counted stays known while their experiment runs, or they would count twice."""
    with database.writing(_OWNER) as db:
        sql = "DELETE FROM counted WHERE time < ? AND experiment <> ?"
        db.execute(sql, [before, running or ""])
