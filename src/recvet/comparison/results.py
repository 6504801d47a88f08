"""What a comparison concludes. These models are the schema of comparison.json."""

from collections.abc import Iterable
from typing import Any, Literal

from pydantic import BaseModel, ConfigDict

from recvet.core.findings import Better, Plot, Verdict

Outcome = Literal["regression", "inconclusive", "improvement", "no regression", "info"]

WORST_FIRST: tuple[Outcome, ...] = (
    "regression",
    "inconclusive",
    "improvement",
    "no regression",
    "info",
)
FORMAT = 1


class _Model(BaseModel):
    model_config = ConfigDict(allow_inf_nan=False)


class Change(_Model):
    """One metric on one slice, in the baseline and in another run.

    `harm` is positive where the run is worse, and `low` and `high` are its interval.
    """

    check: str
    metric: str
    slice: dict[str, str]
    id: str
    better: Better
    outcome: Outcome
    tolerance: float | None
    before: float | None = None
    after: float | None = None
    harm: float | None = None
    low: float | None = None
    high: float | None = None
    n: int = 0
    paired: bool = False
    verdict_before: Verdict
    verdict_after: Verdict
    reason: str | None = None


class About(_Model):
    folder: str
    target: dict[str, Any]
    created: str
    stopped: str | None


class Compared(About):
    """A run against the baseline. `warnings` say why it is not clean, whatever its changes are."""

    warnings: list[str]
    notices: list[str]
    changes: list[Change]

    def having(self, outcome: Outcome) -> list[Change]:
        return [change for change in self.changes if change.outcome == outcome]


class Comparison(_Model):
    format: int = FORMAT
    recvet: str
    created: str
    baseline: About
    runs: list[Compared]
    maps: list[Plot] = []

    def exit_code(self, *, strict: bool = False) -> int:
        """1 on a regression; with `strict`, also on a warning or an inconclusive change."""
        has_regressed = any(run.having("regression") for run in self.runs)
        is_in_doubt = any(run.warnings or run.having("inconclusive") for run in self.runs)
        return int(has_regressed or (strict and is_in_doubt))


def worst_first(changes: Iterable[Change]) -> list[Change]:
    """By outcome, then by the size of the change."""

    def rank(change: Change) -> tuple[int, float]:
        harm = change.harm or 0.0
        size = abs(harm) if change.outcome in ("improvement", "info") else harm
        return WORST_FIRST.index(change.outcome), -size

    return sorted(changes, key=rank)
