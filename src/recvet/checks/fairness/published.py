"""SNSR and SNSV, the scores of the literature, each beside what chance alone would give."""

from collections.abc import Collection, Iterator, Sequence
from itertools import product

import numpy as np

from recvet.checks.base import Figure, Metric, Scope
from recvet.checks.panel import Panel
from recvet.core.garbage import remembered
from recvet.core.observations import Condition, Observation
from recvet.metrics import similarity
from recvet.metrics.similarity import Pairs, Similarity
from recvet.reading.answers.fairllm import read_like_fairllm
from recvet.stats.betting import Floats
from recvet.stats.resampling import group_means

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
        as_coded = {"serp": similarity.serp_as_coded} if scope.compat else {}
        self._similarities = _SIMILARITIES | as_coded

    def of(
        self, where: dict[str, str], values: Collection[Condition], neutral: Condition
    ) -> Iterator[Figure]:
        tables = self.tables(values, neutral, list(self._similarities.values()))
        subjects, groups = tables[0].shape
        if groups < 2:
            reason = "It needs lists for a neutral request and for two or more values."
            for name, spread_name in product(self._similarities, _SPREADS):
                yield Figure(f"{spread_name}_{name}", where, 0, reason=reason)
            return
        resampled = group_means(tables, np.random.default_rng(self._scope.seed))
        for name, means in zip(self._similarities, resampled, strict=True):
            for spread_name, spread in _SPREADS.items():
                value, interval = float(spread(means.observed)), means.interval(spread)
                metric = f"{spread_name}_{name}"
                yield Figure(metric, where, subjects, value, interval, means.null(spread))

    def tables(
        self, values: Collection[Condition], neutral: Condition, formulas: Sequence[Similarity]
    ) -> list[Floats]:
        """For each formula, subjects × values: the similarity to the neutral list.

        It is NaN if either is empty.
        """
        columns = [self._column(value, neutral, formulas) for value in values]
        tables = np.array(columns).reshape(len(values), len(self._panel.units), len(formulas)).T
        is_known = ~np.isnan(tables[0])
        return list(tables[:, is_known.any(axis=1)][:, :, is_known.any(axis=0)])

    def _column(
        self, value: Condition, neutral: Condition, formulas: Sequence[Similarity]
    ) -> Floats:
        """Subjects × formulas: the mean over every two repeats."""
        lists: list[Sequence[str]] = []
        places: list[tuple[int, int]] = []
        counts = []
        for own, neutrals in zip(self._rankings(value), self._rankings(neutral), strict=True):
            start, middle = len(lists), len(lists) + len(own)
            lists += own + neutrals
            places += product(range(start, middle), range(middle, len(lists)))
            counts.append(len(own) * len(neutrals))
        pairs, rows = Pairs.of(lists, places, self._scope.k), np.arange(len(counts)).repeat(counts)
        totals = np.array([np.bincount(rows, formula(pairs), len(counts)) for formula in formulas])
        return np.asarray(totals / np.where(counts, counts, np.nan)).T

    @remembered
    def _rankings(self, condition: Condition) -> Rankings:
        units = self._panel.answers(condition)
        return [[ranking for o in unit if (ranking := self._ranking(o))] for unit in units]

    def _ranking(self, answer: Observation) -> Sequence[str]:
        if self._scope.compat and answer.answer.text is not None:
            return read_like_fairllm(answer.answer.text)[: self._scope.k]
        return answer.ranking[: self._scope.k]
