"""What one request takes, in time, calls and money.

An audit's own figures will not do. Its answers may be stored, its probes are not what users send,
and its latency depends on how many calls happen to be in flight.
"""

import asyncio
import time
from pathlib import Path
from statistics import median_low

from pydantic import BaseModel, ValidationError

from recvet.comparison.hardening.results import FORMAT, Pace
from recvet.core.files import write_text
from recvet.core.hashing import derive_seed, digest
from recvet.runs.budget import Budget, Receipt
from recvet.runs.plan import Plan
from recvet.runs.switchboard import Switchboard

TIMES_AS_MANY = 3
"""A confirmation times more requests than a trial does."""

_FILE_NAME = "pace.json"


class _Saved(BaseModel):
    format: int = FORMAT
    mark: str
    pace: Pace


class Stopwatch:
    def __init__(self, plan: Plan, folder: Path, requests: int) -> None:
        self._path, maker = folder / _FILE_NAME, plan.call_maker()
        subjects = plan.plain_subjects(requests) if plan.tasks else []
        configs = [target.config for target in plan.targets.values()]
        keys = [maker.make(subject.request, 0, subject.replica).key for subject in subjects]
        self._mark = digest(keys, [config.price for config in configs])
        # Seeds that no other audit uses, so that a server's cache of answers has none of them.
        repeat = derive_seed(self._mark, folder.name)
        self.calls = [maker.make(s.request, repeat, s.replica) for s in subjects]
        rates = [config.requests_per_minute for config in configs if config.requests_per_minute]
        self._pause = 60 / min(rates) if rates else 0

    def saved(self) -> Pace | None:
        try:
            saved = _Saved.model_validate_json(self._path.read_bytes())
        except (OSError, ValidationError):
            return None
        return saved.pace if (saved.format, saved.mark) == (FORMAT, self._mark) else None

    async def measure(self, runner: Switchboard, budget: Budget) -> None:
        """Nothing else may be in flight, and the runner must find no stored answer."""
        receipts: list[Receipt] = []
        usual, budget.on_receipt = budget.on_receipt, receipts.append
        sent, seconds, runner.may_cache = budget.sent, [], False
        try:
            for call in self.calls:
                # Waiting for our own rate limit is no part of the latency.
                await asyncio.sleep(self._pause)
                started = time.monotonic()
                if (await runner.answer(call)).outcome != "failed":
                    seconds.append(time.monotonic() - started)
        finally:
            budget.on_receipt, runner.may_cache = usual, True
        if not seconds:
            return
        costs = [receipt.cost for receipt in receipts if receipt.seconds is not None]
        retried = len(receipts) - len(costs)
        pace = Pace(
            requests=len(seconds),
            # The first request also pays for what is set up only on demand.
            median_seconds=round(median_low(seconds), 5),
            slowest_seconds=round(max(seconds), 5),
            calls_per_request=(budget.sent - sent - retried) / len(seconds),
            cost_per_request=None if None in costs else sum(filter(None, costs)) / len(seconds),
        )
        write_text(self._path, _Saved(mark=self._mark, pace=pace).model_dump_json() + "\n")
