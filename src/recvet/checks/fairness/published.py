"""SNSR and SNSV, the scores of the literature, each beside what chance alone would give."""

from collections.abc import Collection, Iterator, Sequence
from itertools import product
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from recvet.checks.base import Figure, Metric, Scope
from recvet.checks.panel import Panel
from recvet.core.observations import Condition, Observation
from recvet.metrics import similarity
from recvet.metrics.similarity import Codes, Pairs, Similarity
from recvet.reading.answers.fairllm import read_like_fairllm
from recvet.stats.betting import Floats
from recvet.stats.resampling import group_means

Rankings = list[list[Sequence[str]]]
Places = NDArray[np.intp]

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


class _Side(NamedTuple):
    """One condition's lists, subject by subject, and how many each subject has."""

    codes: Codes
    counts: Places

    def at(self, subjects: Places, repeats: Places) -> Codes:
        return self.codes.take(_starts(self.counts)[subjects] + repeats, axis=0)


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
        sides = [self._rankings(condition) for condition in (neutral, *values)]
        counts = np.array([list(map(len, side)) for side in sides], np.intp)
        codes = similarity.coded([ranking for side in sides for unit in side for ranking in unit])
        neutrals, *others = map(_Side, np.split(codes, counts.sum(axis=1).cumsum()[:-1]), counts)
        columns = [self._column(side, neutrals, formulas) for side in others]
        tables = np.array(columns).reshape(len(values), len(self._panel.units), len(formulas)).T
        is_known = ~np.isnan(tables[0])
        return list(tables[:, is_known.any(axis=1)][:, :, is_known.any(axis=0)])

    def _column(self, own: _Side, neutral: _Side, formulas: Sequence[Similarity]) -> Floats:
        """Subjects × formulas: the mean over every two repeats."""
        counts = own.counts * neutral.counts
        rows = np.arange(len(counts)).repeat(counts)
        ones, others = np.divmod(np.arange(len(rows)) - _starts(counts)[rows], neutral.counts[rows])
        pairs = Pairs(own.at(rows, ones), neutral.at(rows, others), self._scope.k)
        totals = np.array([np.bincount(rows, formula(pairs), len(counts)) for formula in formulas])
        return np.asarray(totals / np.where(counts, counts, np.nan)).T

    def _rankings(self, condition: Condition) -> Rankings:
        k, units = self._scope.k, self._panel.answers(condition)
        if self._scope.compat:
            return [[own[:k] for o in unit if (own := _as_fairllm_reads(o))] for unit in units]
        return [[o.ranking[:k] for o in unit if o.ranking] for unit in units]


def _as_fairllm_reads(answer: Observation) -> Sequence[str]:
    text = answer.answer.text
    return answer.ranking if text is None else read_like_fairllm(text)


def _starts(counts: Places) -> Places:
    return np.asarray(counts.cumsum() - counts)
