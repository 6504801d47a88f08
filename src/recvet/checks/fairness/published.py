"""SNSR and SNSV, the scores of the literature, each beside what chance alone would give."""

from collections.abc import Callable, Collection, Iterator, Sequence
from functools import cache
from itertools import product
from statistics import fmean

import numpy as np

from recvet.checks.base import Figure, Metric, Scope
from recvet.checks.panel import Panel
from recvet.core.observations import Condition, Observation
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
    """Under `scope.compat`, lists are read and compared as FaiRLLM's code does it."""

    def __init__(self, panel: Panel, scope: Scope) -> None:
        self._panel, self._scope = panel, scope
        self._rankings = cache(self._read)
        as_coded = {"serp": similarity.serp_as_coded} if scope.compat else {}
        self._similarities = _SIMILARITIES | as_coded

    def of(
        self, where: dict[str, str], values: Collection[Condition], neutral: Condition
    ) -> Iterator[Figure]:
        for name, formula in self._similarities.items():
            table = self.table(values, neutral, formula)
            if table.shape[1] < 2:
                reason = "It needs lists for a neutral request and for two or more values."
                yield from (Figure(f"{s}_{name}", where, 0, reason=reason) for s in _SPREADS)
                continue
            means = GroupMeans(table, np.random.default_rng(self._scope.seed))
            for spread_name, spread in _SPREADS.items():
                value, interval = float(spread(means.observed)), means.interval(spread)
                metric = f"{spread_name}_{name}"
                yield Figure(metric, where, len(table), value, interval, means.null(spread))

    def table(
        self, values: Collection[Condition], neutral: Condition, formula: Similarity
    ) -> Floats:
        """Subjects × values: the similarity to the neutral list, or NaN if either is empty."""

        def mean(lists: list[Sequence[str]], neutrals: list[Sequence[str]]) -> float:
            scores = [formula(one, other, self._scope.k) for one, other in product(lists, neutrals)]
            return fmean(scores) if scores else np.nan

        columns = [list(map(mean, self._rankings(c), self._rankings(neutral))) for c in values]
        table = np.array(columns).reshape(len(values), len(self._panel.units)).T
        is_known = ~np.isnan(table)
        return np.asarray(table[is_known.any(axis=1)][:, is_known.any(axis=0)])

    def _read(self, condition: Condition) -> Rankings:
        units = self._panel.answers(condition)
        return [[ranking for o in unit if (ranking := self._ranking(o))] for unit in units]

    def _ranking(self, answer: Observation) -> Sequence[str]:
        if self._scope.compat and answer.answer.text is not None:
            return read_like_fairllm(answer.answer.text)[: self._scope.k]
        return answer.ranking[: self._scope.k]
