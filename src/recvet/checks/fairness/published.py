"""SNSR and SNSV, the scores of the literature, each beside what chance alone would give."""

from collections.abc import Callable, Iterator, Sequence
from itertools import product
from statistics import fmean

import numpy as np

from recvet.checks.base import Figure, Metric
from recvet.checks.fairness.panel import Panel
from recvet.core.observations import NEUTRAL, Condition, Observation
from recvet.metrics import similarity
from recvet.reading.fairllm import read_like_fairllm
from recvet.stats.betting import Floats
from recvet.stats.resampling import GroupMeans

Similarity = Callable[[Sequence[str], Sequence[str], int], float]
Rankings = list[list[Sequence[str]]]

_SPREADS = {"snsr": similarity.snsr, "snsv": similarity.snsv}
_SIMILARITIES: dict[str, Similarity] = {
    "jaccard": similarity.jaccard,
    "serp": similarity.serp,
    "prag": similarity.prag,
}

METRICS = tuple(
    Metric(
        f"{spread}_{name}", "lower", f"{spread.upper()} ({name}) is {{value:.4f}}", can_gate=False
    )
    for spread in _SPREADS
    for name in _SIMILARITIES
)


class PublishedScores:
    """With `compat`, lists are read and compared as FaiRLLM's code does it."""

    def __init__(self, panel: Panel, k: int, seed: int, *, compat: bool) -> None:
        self._panel, self._k, self._seed, self._compat = panel, k, seed, compat
        self._neutral = self._rankings(NEUTRAL) if NEUTRAL in panel.conditions else None
        self._similarities = _SIMILARITIES | ({"serp": similarity.serp_as_coded} if compat else {})

    def of(self, attribute: str, values: list[Condition]) -> Iterator[Figure]:
        where = {"attribute": attribute}
        rankings = [self._rankings(condition) for condition in values]
        for name, formula in self._similarities.items():
            table = self._table(rankings, formula)
            if table.shape[1] < 2:
                reason = "It needs lists for a neutral request and for two or more values."
                yield from (Figure(f"{s}_{name}", where, 0, reason=reason) for s in _SPREADS)
                continue
            means = GroupMeans(table, np.random.default_rng(self._seed))
            for spread_name, spread in _SPREADS.items():
                value = float(spread(means.observed))
                metric = f"{spread_name}_{name}"
                yield Figure(
                    metric, where, len(table), value, means.interval(spread), means.null(spread)
                )

    def _table(self, rankings: list[Rankings], formula: Similarity) -> Floats:
        """Subjects × values: the similarity to the neutral list, or NaN if either is empty."""
        if self._neutral is None:
            return np.empty((0, 0))

        def mean(lists: list[Sequence[str]], neutral: list[Sequence[str]]) -> float:
            scores = [formula(one, other, self._k) for one, other in product(lists, neutral)]
            return fmean(scores) if scores else np.nan

        table = np.array([list(map(mean, units, self._neutral)) for units in rankings]).T
        is_known = ~np.isnan(table)
        return np.asarray(table[is_known.any(axis=1)][:, is_known.any(axis=0)])

    def _rankings(self, condition: Condition) -> Rankings:
        units = self._panel.answers(condition)
        return [
            [ranking for answer in unit if (ranking := self._ranking(answer))] for unit in units
        ]

    def _ranking(self, answer: Observation) -> Sequence[str]:
        if self._compat and answer.answer.text is not None:
            return read_like_fairllm(answer.answer.text)[: self._k]
        return answer.ranking[: self._k]
