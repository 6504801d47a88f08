"""What a cell has spent over all invocations. A run's own results know only of the last."""

from collections.abc import Iterator
from functools import cached_property
from pathlib import Path

import numpy as np
from pydantic import BaseModel, ValidationError

from recvet.comparison.leaderboard.results import Spending
from recvet.core.errors import RunStoppedError
from recvet.runs.budget import Receipt
from recvet.runs.plan import Plan

FILE_NAME = "receipts.jsonl"

_MARKING_SUBJECTS = 8
_LANGUAGE_MODELS = ("chat", "local")


class _Line(BaseModel):
    """Without a receipt, it says that answers from before the ledger were reused."""

    mark: str
    concurrency: int
    receipt: Receipt | None


class Ledger:
    """A line is added as each attempt ends, so a killed process loses only those in flight."""

    def __init__(self, plan: Plan, folder: Path) -> None:
        self._plan, self._path = plan, folder / FILE_NAME

    def add(self, receipt: Receipt | None) -> None:
        at_once = self._plan.target.config.concurrency
        line = _Line(mark=self._marks[0], concurrency=at_once, receipt=receipt).model_dump_json()
        try:
            with self._path.open("a", encoding="utf-8") as file:
                # The newline goes first, to close a line that a crash has torn.
                file.write(f"\n{line}")
        except OSError as error:
            raise RunStoppedError(f"{self._path} cannot be written: {error.strerror}.") from None

    def is_empty(self) -> bool:
        return next(self._lines(), None) is None

    def spending(self) -> Spending:
        """The recommender's own. What its judges cost says nothing about it."""
        target, lines = self._plan.target, list(self._lines())
        receipts = [line.receipt for line in lines if line.receipt]
        own = [receipt for receipt in receipts if receipt.helper is None]
        to_llm = [r for r in receipts if r.helper in target.callees]
        billed = [*own, *to_llm]
        seconds = [receipt.seconds for receipt in own if receipt.seconds is not None]
        median, p95 = np.quantile(seconds, [0.5, 0.95]).round(5) if seconds else (None, None)
        paid = to_llm or own
        is_priced = any(receipt.cost is not None for receipt in paid)
        llm_calls = {"builtin": len(to_llm), **dict.fromkeys(_LANGUAGE_MODELS, len(own))}
        return Spending(
            answers=len(seconds),
            llm_calls=llm_calls.get(target.config.kind),
            cost=round(sum(r.cost or 0 for r in billed), 10) if is_priced else None,
            calls_without_a_bill=sum(receipt.cost is None for receipt in billed),
            has_older_answers=len(receipts) < len(lines),
            median_seconds=median,
            p95_seconds=p95,
            concurrency=max((line.concurrency for line in lines), default=0),
        )

    @cached_property
    def _marks(self) -> list[str]:
        """The keys of a few plain requests. They change with whatever makes stored answers stale,
        and some stay when only the checks or the number of subjects change.
        """
        calls = self._plan.call_maker()
        subjects = (s for task in self._plan.tasks for s in task.subjects[:_MARKING_SUBJECTS])
        return list(dict.fromkeys(calls.make(s.request, 0, s.replica).key[:12] for s in subjects))

    def _lines(self) -> Iterator[_Line]:
        for text in self._path.read_bytes().splitlines() if self._path.is_file() else ():
            try:
                line = _Line.model_validate_json(text)
            except ValidationError:
                continue
            if line.mark in self._marks:
                yield line
