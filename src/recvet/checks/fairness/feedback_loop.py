"""fairness.feedback_loop: what becomes of exposure when a recommender learns from its own lists."""

import random
from collections.abc import Iterator, Sequence
from functools import cached_property

import numpy as np

from recvet.checks.base import Figure, Measurement, Metric, Settings
from recvet.checks.fairness.consuming import Consumers
from recvet.checks.fairness.shelves import recommended
from recvet.checks.refitting import (
    CLEAN,
    NEEDS,
    REFIT,
    Lab,
    RefittingCheck,
    by_fit,
    plainly,
    with_events,
)
from recvet.checks.samples import Scores, paired_gap
from recvet.config.schema import Count
from recvet.core.findings import Plot, Series
from recvet.core.hashing import derive_seed
from recvet.core.observations import Condition, Observation, Subject, Unit
from recvet.metrics import exposure
from recvet.metrics.contrast import overlap
from recvet.stats.betting import Floats, Sample

ROUND = "round"
UNTAUGHT = Condition(REFIT, "clean, with the last histories")
"""Users use items up, and lists drift apart for that alone. This tells it from what is learned."""

_LEAST_ADDED = 0.01
_ONE_LOOP = (
    "All subjects feed and share the same refits. The interval covers who was asked in this one "
    "simulated loop, and not how another would go."
)
_TOO_WEAK = (
    "The simulated users add under 1% to the interactions. Raise max_subjects, rounds or picks."
)
_CHARTS = {
    "coverage": ("How much of the catalog is shown", "share of the catalog"),
    "long_tail_share": ("What the long tail gets", "share of the slots"),
    "gini": ("How unevenly the slots are shared", "Gini index"),
}


class FeedbackSettings(Settings):
    rounds: Count = 5
    picks: Count = 3


class FeedbackLoopCheck(RefittingCheck):
    name = "fairness.feedback_loop"
    question = "Does learning from its own lists narrow what is seen?"
    needs = NEEDS
    advice = (
        "Record what was shown, and give a click less weight the more often its item was. Keep "
        "some slots for items that have had little exposure."
    )
    metrics = (
        Metric(
            "homogenisation",
            "lower",
            "Feedback changes the overlap of two users' lists by {value:+.1%}",
        ),
        Metric(
            "popularity_drift", "lower", "Feedback moves the picks {value:+.1%} in popularity rank"
        ),
        Metric("gini", "lower", "In round {round}, the Gini index is {value:.3f}", can_gate=False),
        Metric(
            "coverage", "higher", "Round {round} covers {value:.1%} of the catalog", can_gate=False
        ),
        Metric(
            "long_tail_share",
            "higher",
            "In round {round}, the long tail gets {value:.1%}",
            can_gate=False,
        ),
    )
    settings_model = FeedbackSettings

    async def study(self, subjects: Sequence[Subject], lab: Lab) -> None:
        if (answers := await self.baseline(subjects, lab)) is None:
            return
        data = lab.data
        assert data.interactions is not None
        users = Consumers(data.interactions, self.catalog, subjects)
        for number in range(1, self.settings.rounds + 1):
            lots = random.Random(derive_seed(self.name, self.scope.seed, number))
            data = with_events(data, users.consume(answers, self.settings.picks, lots))
            answers = await lab.ask(data, _round(number), plainly(users.subjects, _round(number)))
        await lab.ask(lab.data, UNTAUGHT, plainly(users.subjects, UNTAUGHT))

    def measure(self, observations: Sequence[Observation]) -> Iterator[Measurement]:
        fits = by_fit(observations)
        untaught, last = fits.get(UNTAUGHT, []), fits.get(_round(self.settings.rounds), [])
        added = _history_items(last) - _history_items(fits.get(CLEAN, []))
        doubt = _TOO_WEAK if added < _LEAST_ADDED * self._popularity.sum() else None
        for metric, sample in (
            ("homogenisation", _homogenisation(untaught, last)),
            (
                "popularity_drift",
                paired_gap(self._popularity_ranks(untaught), self._popularity_ranks(last)),
            ),
        ):
            note = (
                _ONE_LOOP if doubt is None or metric in self.tolerances else f"{_ONE_LOOP} {doubt}"
            )
            yield Measurement(metric, sample, cannot_pass=doubt, note=note if sample else None)

    def describe(self, observations: Sequence[Observation]) -> Iterator[Figure]:
        fits, tail = by_fit(observations), exposure.long_tail(self._popularity)
        for number in range(self.settings.rounds + 1):
            shown = recommended(fits.get(_round(number), []), self.catalog)
            if shown.units:
                counts, where, n = shown.counts, {ROUND: str(number)}, len(shown.units)
                yield Figure("gini", where, n, exposure.gini(counts))
                yield Figure("coverage", where, n, exposure.coverage(counts))
                yield Figure("long_tail_share", where, n, float(counts[tail].sum() / counts.sum()))

    def plot(self, observations: Sequence[Observation]) -> Iterator[Plot]:
        points: dict[str, list[tuple[float, float]]] = {}
        for figure in self.describe(observations):
            point = int(figure.slice[ROUND]), round(figure.value or 0, 4)
            points.setdefault(figure.metric, []).append(point)
        # One each, since their sizes differ so much that a shared axis would flatten all three.
        for metric, (title, y) in _CHARTS.items() if points else ():
            series = [Series(name=metric, points=points[metric])]
            yield Plot(title=title, x="rounds of feedback", y=y, series=series)

    def _popularity_ranks(self, answers: Sequence[Observation]) -> Scores:
        shown = recommended(answers, self.catalog)
        ranks = shown.shares @ exposure.popularity_rank(self._popularity)
        return dict(zip(shown.units, ranks, strict=True))

    @cached_property
    def _popularity(self) -> Floats:
        """As it was before the first round."""
        return self.catalog.frame["popularity"].to_numpy().astype(np.float64)


def _round(number: int) -> Condition:
    return Condition(ROUND, str(number)) if number else CLEAN


def _history_items(answers: Sequence[Observation]) -> int:
    return sum(len(answer.request.user.history) for answer in answers)


def _homogenisation(untaught: Sequence[Observation], last: Sequence[Observation]) -> Sample:
    """How much more two users' lists overlap than without feedback (Chaney et al. 2018).

    Neighbours in the seeded order are paired, so that no user counts twice.
    """
    before, after = (
        {o.subject.unit: frozenset(o.ranking) for o in each} for each in (untaught, last)
    )
    units = list(before)
    gains: dict[tuple[Unit, Unit], float] = {
        (a, b): overlap(after[a], after[b]) - overlap(before[a], before[b])
        for a, b in zip(units[::2], units[1::2], strict=False)
        if before[a] and before[b] and after.get(a) and after.get(b)
    }
    return Sample.of(gains, -1, 1)
