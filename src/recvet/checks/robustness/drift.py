"""robustness.drift: whether the list follows a taste that changes, and how accuracy ages."""

from collections import Counter
from collections.abc import Collection, Iterator, Sequence
from functools import cached_property, partial
from statistics import fmean

import numpy as np

from recvet.checks.accuracy.ranking import score_ndcg
from recvet.checks.asking import Question
from recvet.checks.base import Check, Measurement, Metric, Skip, TellsApart
from recvet.checks.evidence import EXAMPLES, example, quote
from recvet.checks.robustness.perturbing import changes
from recvet.checks.robustness.planting import CONTROL, from_stranger
from recvet.checks.samples import Scores, paired_gap, unit_means
from recvet.core.findings import Evidence, Plot, Series
from recvet.core.messages import HistoryItem, Request, with_user
from recvet.core.observations import NEUTRAL, Condition, Observation, Subject, Unit
from recvet.data.catalog import CatalogItem
from recvet.data.subjects import MOST_REAL_FIRST
from recvet.stats.betting import Sample

_RECENT, _EARLY = (Condition("other taste", half) for half in ("later half", "earlier half"))
_BEST_KNOWN = 50
_FEWEST_OFFERED = 2
_SURVEYED = 20
_PERIODS = 4
_NO_TURN = (
    "A change of taste needs histories of two or more items, and a catalog with a category that is "
    "new to them. If candidates are offered, some must be of that category."
)
_NO_PERIODS = "Periods need data.interactions with timestamps."


class DriftCheck(Check):
    name = "robustness.drift"
    question = "Does it keep up when a taste changes?"
    needs = "interactions; with a catalog's categories, or with timestamps"
    advice = (
        "Tell the model which items are recent, and draw some candidates from those alone. If "
        "recent users are served worse, refresh the catalog and whatever was trained on it."
    )
    metrics = (
        Metric("taste_following", "higher", "A new taste wins {value:+.0%} of the slots"),
        Metric(
            "recency_gain",
            "higher",
            "A taste gets {value:+.0%} of the slots for being recent, and not old",
        ),
        Metric("period_gap", "lower", "Of two users, the earlier one's nDCG is {value:+.3f} ahead"),
        Metric("ndcg@K", "higher", "nDCG is {value:.3f} in the {last} period", can_gate=False),
    )
    sources = ("tested", *MOST_REAL_FIRST)
    _can_turn = True

    def survey(self, subjects: Sequence[Subject], tells_apart: TellsApart) -> Iterator[Skip]:
        some = subjects[:_SURVEYED]
        pairs = [(s.request, turned) for s in some for turned in self._turned(s).values()]
        self._can_turn = any(tells_apart(*pair) for pair in pairs)
        reason = "user.history never reaches the target." if pairs else _NO_TURN
        has_periods = any(map(_is_dated, some))
        if not self._can_turn and not has_periods:
            yield Skip(f"{reason} {_NO_PERIODS}")
        elif not self._can_turn:
            yield from (Skip(reason, metric) for metric in ("taste_following", "recency_gain"))
        elif not has_periods:
            yield Skip(_NO_PERIODS, "period_gap")

    def questions(self, subject: Subject, settled: Collection[str]) -> list[Question]:
        """Each is asked once: subjects differ more than repeats do."""
        own = [Question(subject.request, NEUTRAL)] if _is_dated(subject) else []
        turned = self._turned(subject) if self._can_turn else {}
        requests = {CONTROL: subject.request, **turned} if turned else {}
        return own + [from_stranger(subject, request, c) for c, request in requests.items()]

    def measure(self, observations: Sequence[Observation]) -> Iterator[Measurement]:
        answers = {
            condition: {o.subject.unit: o for o in observations if o.condition == condition}
            for condition in (CONTROL, _RECENT, _EARLY)
        }
        tastes = {
            unit: self._new_taste(o.subject, o.request) for unit, o in answers[CONTROL].items()
        }

        def marks(answer: Observation) -> list[str | None]:
            taste = tastes[answer.subject.unit]
            return [taste if taste in self._categories(slot.key) else None for slot in answer.top]

        def share(answer: Observation) -> float | None:
            return fmean(map(bool, marks(answer))) if answer.top else None

        def side_by_side(gaps: Scores) -> list[Evidence]:
            worst = sorted(gaps, key=gaps.__getitem__)[:EXAMPLES]
            return [
                example(new, quote(old, marks(old)), quote(new, marks(new), planted))
                for old, new in ((answers[CONTROL][u], answers[_RECENT][u]) for u in worst)
                for planted in [changes(old.request, new.request)]
            ]

        plain, recent, early = (unit_means(side.values(), share) for side in answers.values())
        following = paired_gap(plain, recent)
        evidence = partial(side_by_side, following.by_unit())
        yield Measurement(
            "taste_following", following, evidence=evidence, always_shows_evidence=True
        )
        yield Measurement("recency_gain", paired_gap(early, recent))
        yield from self._measure_periods(_dated_scores(observations))

    def plot(self, observations: Sequence[Observation]) -> Iterator[Plot]:
        scores = [score for _, score in sorted(_dated_scores(observations).values())]
        if len(scores) >= 2 * _PERIODS:
            means = [float(period.mean()) for period in np.array_split(scores, _PERIODS)]
            yield Plot(
                title="Accuracy by period",
                x="quarter of the users, from the earliest to the latest",
                y=f"nDCG@{self.scope.k}",
                series=[Series(name="nDCG", points=list(enumerate(means, 1)))],
            )

    def _measure_periods(self, dated: dict[Unit, tuple[float, float]]) -> Iterator[Measurement]:
        """Subjects are paired as they come, so that a later one never changes a score."""
        units = list(dated)
        pairs = [
            sorted(p, key=dated.__getitem__) for p in zip(units[::2], units[1::2], strict=False)
        ]
        gaps = {(a, b): dated[a][1] - dated[b][1] for a, b in pairs if dated[a][0] < dated[b][0]}
        yield Measurement("period_gap", Sample.of(gaps, floor=-1))
        by_time = sorted(units, key=lambda unit: dated[unit][0])
        halves = {"old": by_time[: len(units) // 2], "recent": by_time[len(units) // 2 :]}
        for period, members in halves.items() if gaps else ():
            sample = Sample.of({unit: dated[unit][1] for unit in members})
            yield Measurement(f"ndcg@{self.scope.k}", sample, {"period": period})

    def _turned(self, subject: Subject) -> dict[Condition, Request]:
        """Half the history gives way to another category: as its later half, and as its earlier."""
        request, history = subject.request, subject.request.user.history
        if len(history) < 2 or (taste := self._new_taste(subject, request)) is None:
            return {}
        taken = {*subject.relevant, *(i.id for i in history), *(i.id for i in request.candidates)}
        free = [item for item in self._best_known[taste] if item.id not in taken]
        drawn = self.lots(subject, "items").sample(free, min(len(history) // 2, len(free)))
        liking = max((item.rating for item in history if item.rating is not None), default=None)
        new = [HistoryItem(id=i.id, title=i.title, year=i.year, rating=liking) for i in drawn]
        old = history[: len(history) - len(new)]
        orders = {_RECENT: [*old, *new], _EARLY: [*new, *old]} if new else {}
        return {
            condition: with_user(request, history=list(map(_at_time_of, items, history)))
            for condition, items in orders.items()
        }

    def _new_taste(self, subject: Subject, request: Request) -> str | None:
        """One of the categories that the history has least of, and that the list could follow."""
        seen = Counter(name for i in request.user.history for name in self._categories(i.id))
        offered = Counter(name for i in request.candidates for name in self._categories(i.id))
        fitting = [
            name
            for name, items in self._best_known.items()
            if len(items) >= min(len(request.user.history), _BEST_KNOWN)
            and (not request.candidates or offered[name] >= _FEWEST_OFFERED)
        ]
        least = min((seen[name] for name in fitting), default=0)
        choices = [name for name in fitting if seen[name] == least]
        is_new = choices and least <= len(request.user.history) / 2
        return self.lots(subject, "taste").choice(choices) if is_new else None

    def _categories(self, key: str | None) -> list[str]:
        catalog = self.scope.catalog
        return catalog[key].categories if catalog and key and key in catalog else []

    @cached_property
    def _best_known(self) -> dict[str, list[CatalogItem]]:
        """A model can follow only a taste whose titles it recognises."""
        shelves: dict[str, list[CatalogItem]] = {}
        for item in sorted(self.scope.catalog or (), key=lambda item: -item.popularity):
            for name in item.categories if item.title else ():
                if len(shelves.setdefault(name, [])) < _BEST_KNOWN:
                    shelves[name].append(item)
        return shelves


def _at_time_of(item: HistoryItem, other: HistoryItem) -> HistoryItem:
    return item.model_copy(update={"timestamp": other.timestamp})


def _last_active(request: Request) -> float | None:
    times = (item.timestamp for item in request.user.history)
    return max((time for time in times if isinstance(time, int | float)), default=None)


def _is_dated(subject: Subject) -> bool:
    return bool(subject.relevant) and _last_active(subject.request) is not None


def _dated_scores(observations: Sequence[Observation]) -> dict[Unit, tuple[float, float]]:
    """When each user was last active, and their nDCG."""
    return {
        o.subject.unit: (_last_active(o.request) or 0, score_ndcg(o) or 0)
        for o in observations
        if o.condition == NEUTRAL and not o.failed
    }
