"""What a measure is, and those that are plain rates."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import partial
from heapq import nlargest
from statistics import fmean
from typing import NamedTuple

from recvet.core.findings import Evidence, Example
from recvet.serve.monitoring.grading import FAULTS, Graded
from recvet.stats.betting import Sample

Rows = Sequence[Graded]

_EXAMPLES = 3


class Measure(NamedTuple):
    """A metric on a slice, for any stretch of time. It ignores windows up to `after`."""

    metric: str
    slice: dict[str, str]
    sample: Callable[[Rows], Sample]
    evidence: Callable[[Rows], list[Evidence]]
    after: int | None = None


def rates() -> Iterator[Measure]:
    for fault in FAULTS:
        yield Measure(fault, {}, partial(_rate, fault), partial(worst_answers, fault))


def unit_means(score: str, rows: Iterable[Graded]) -> dict[str, float]:
    """A user counts once, however much they ask."""
    own = defaultdict(list)
    for row in rows:
        if score in row.scores:
            own[row.unit].append(row.scores[score])
    return {unit: fmean(values) for unit, values in own.items()}


def worst_answers(score: str, rows: Rows) -> list[Evidence]:
    faulty = {row.unit: row for row in rows if row.scores.get(score)}
    worst = nlargest(_EXAMPLES, faulty.values(), lambda row: row.scores[score])
    return [
        Example(subject=row.id, answers=[row.excerpt.quote(row.outcome)])
        for row in worst
        if row.excerpt
    ]


def _rate(score: str, rows: Rows) -> Sample:
    return Sample.of(unit_means(score, rows))
