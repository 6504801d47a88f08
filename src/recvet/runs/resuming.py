"""Whether a run folder already holds all that a plan would ask."""

from pathlib import Path

from recvet.runs.plan import Plan
from recvet.runs.record import Record
from recvet.runs.store import Store


def last_run(folder: Path) -> Record | None:
    if not Store.exists_in(folder):
        return None
    with Store(folder) as store:
        return store.record()


def is_finished(plan: Plan, last: Record | None) -> bool:
    if last is None or last.stopped or last.calls.failed:
        return False
    return last.design == plan.record().design
