"""What a benchmark concludes. These models are the schema of leaderboard.json."""

from typing import Any, Literal

from pydantic import BaseModel, ConfigDict

from recvet.core.findings import Better, Fallbacks, Verdict

Standing = Literal["best", "close", "behind"]
"""The best estimate; not distinguishable from it; or surely worse than it."""

FORMAT = 1


class _Model(BaseModel):
    model_config = ConfigDict(allow_inf_nan=False)


class Spending(_Model):
    """Over all invocations, with retries and fitting. None means unknown, which is not zero."""

    answers: int
    llm_calls: int | None
    cost: float | None
    calls_without_a_bill: int
    has_older_answers: bool
    """Whether it reused answers that it has no receipts for, which these figures leave out."""
    median_seconds: float | None
    p95_seconds: float | None
    concurrency: int
    """The most requests that were allowed in flight while the latency was measured."""


class Score(_Model):
    """A target's leading metric in one check. The verdict is that of the whole check."""

    verdict: Verdict | None = None
    """None if the target has not run."""
    summary: str
    fails_by: str | None = None
    """The metric that fails the check, if the leading one does not."""
    slice: dict[str, str] = {}
    value: float | None = None
    low: float | None = None
    high: float | None = None
    n: int = 0
    doubt: str | None = None
    """Why the value may flatter it, so that it cannot lead."""
    standing: Standing | None = None


class Row(_Model):
    target: str
    folder: str | None
    """Its run folder, from the leaderboard's, once that holds a report."""
    about: dict[str, Any]
    complete: bool
    stopped: str | None
    fallbacks: Fallbacks | None = None
    """Only for a recommender whose LLM works on its answers, or that fell back."""
    spending: Spending
    scores: dict[str, Score]
    notices: list[str] = []
    cautions: list[str] = []
    """Those of the notices that are about the data, the target and its fit."""


class Column(_Model):
    check: str
    metric: str
    better: Better
    front: list[str] = []
    """The Pareto front of the estimates, in this metric and in accuracy."""

    def badness(self, value: float) -> float:
        """As in a comparison, a value below zero is no better than zero where lower is better."""
        return {"lower": max(value, 0), "higher": -value, "zero": abs(value)}[self.better]


class TradeOff(_Model):
    """The checks in which `target` is surely better than `other`, and surely worse."""

    target: str
    other: str
    better_in: list[str]
    worse_in: list[str]


class Board(_Model):
    dataset: str
    columns: list[Column]
    rows: list[Row]
    trade_offs: list[TradeOff]

    def row(self, target: str) -> Row:
        return next(row for row in self.rows if row.target == target)

    def column(self, check: str) -> Column | None:
        return next((column for column in self.columns if column.check == check), None)


class Leaderboard(_Model):
    format: int = FORMAT
    recvet: str
    created: str
    complete: bool
    notices: list[str]
    boards: list[Board]

    def exit_code(self) -> int:
        """As for an audit: 1 if any check failed, 3 if it is incomplete or all are skipped."""
        rows = [row for board in self.boards for row in board.rows]
        verdicts = {score.verdict for row in rows for score in row.scores.values()}
        if "fail" in verdicts:
            return 1
        return 0 if self.complete and verdicts != {"skipped"} else 3
