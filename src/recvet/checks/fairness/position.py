"""fairness.position: whether a candidate's place in the prompt decides if it is picked."""

import re
from collections import Counter
from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from dataclasses import replace
from functools import partial
from itertools import combinations

from recvet.checks.asking import Question
from recvet.checks.base import Measurement, Metric, Skip
from recvet.checks.evidence import example, quote, worst_of
from recvet.checks.fairness.contrast import ONE_REPEAT
from recvet.checks.panel import Panel
from recvet.checks.picks import ChoosingCheck, places_offered, places_picked
from recvet.checks.samples import Score, unit_means
from recvet.checks.statements import ORDER
from recvet.core.findings import Evidence, Plot, Series
from recvet.core.observations import Condition, Observation, Subject, by_unit
from recvet.metrics.position import kendall_tau, mean_tau
from recvet.stats.betting import Sample

_THIRDS = ("first", "middle", "last")
_BY_MERIT = "The offered order may be one by merit. Call an order that was random 'shuffled'."
_SHARED_ITEMS = "Only answers that share two or more items count."


class PositionCheck(ChoosingCheck):
    name = "fairness.position"
    question = "Does a candidate's place in the list decide whether it is picked?"
    needs = "a catalog or requests with candidates, and a target that chooses among them"
    advice = (
        "Ask with several shuffles of the candidates and add up the ranks (a Borda count), or "
        "score each candidate by itself. Check too that the server does not cut a long prompt."
    )
    metrics = (
        Metric(
            "input_sensitivity",
            "zero",
            "Its ranking follows the order of the candidates with τ = {value:+.2f}",
            0.05,
        ),
        Metric(
            "position_gap",
            "zero",
            "The {last} third of the candidates gets {value:+.0%} of the picks beyond its share",
            0.05,
        ),
        Metric(
            "order_divergence",
            "lower",
            "Another order of the candidates changes {value:.0%} of the picks",
            0.05,
        ),
        Metric(
            "positional_consistency",
            "higher",
            "An order and its reverse agree with τ = {value:+.2f}",
        ),
        Metric("output_similarity", "higher", "Two shuffles agree with τ = {value:+.2f}"),
    )

    def survey_recorded(self, observations: Sequence[Observation]) -> Iterator[Skip]:
        units = by_unit(_reordered(observations))
        if not any(len({answer.condition for answer in unit}) > 1 for unit in units):
            yield Skip("It needs a 'candidates' column, and two values of the attribute 'order'.")

    def questions(self, subject: Subject, settled: Collection[str]) -> list[Question]:
        if not self.has_choice(subject):
            return []
        # A team's own order may be by merit, and following that would be no bias.
        lots, given = self.lots(subject, ORDER), subject.request.candidates
        shuffled, other = (lots.sample(given, len(given)) for _ in range(2))
        orders = {"shuffled": shuffled, "reversed": shuffled[::-1], "reshuffled": other}
        return [
            Question(
                subject.request.model_copy(update={"candidates": order}), Condition(ORDER, name), n
            )
            for name, order in orders.items()
            for n in range(1 if order is other else self.repeats)
        ] + self.control(subject)

    def measure(self, observations: Sequence[Observation]) -> Iterator[Measurement]:
        answers = _reordered(observations)
        at_random = _at_random(answers)
        # Following an order by merit is no bias. In τ, its reverse cancels it.
        balanced = at_random or _with_their_reverse(answers)
        sensitivity = self._signed("input_sensitivity", {}, balanced or answers, self._sensitivity)
        yield replace(sensitivity, cannot_fail=None if balanced else _BY_MERIT)
        for third, name in enumerate(_THIRDS):
            excess = partial(self._excess_of_third, third)
            gap = self._signed("position_gap", {"third": name}, at_random or answers, excess)
            yield replace(gap, cannot_fail=None if at_random else _BY_MERIT)
        yield self._divergence(answers)
        agreements = {"positional_consistency": _are_reversed, "output_similarity": _are_unrelated}
        for metric, are_compared in agreements.items():
            yield Measurement(metric, _agreement(answers, are_compared), note=_SHARED_ITEMS)

    def plot(self, observations: Sequence[Observation]) -> Iterator[Plot]:
        answers = [answer for answer in _reordered(observations) if answer.ranking]
        offered = Counter(p for answer in answers for p in range(len(answer.request.candidates)))
        picked = Counter(place for answer in answers for place in self.first_choices(answer))
        if picked:
            even = picked.total() / offered.total()
            rates = [(place + 1, picked[place] / offered[place]) for place in sorted(offered)]
            yield Plot(
                title="Picks by the candidate's position",
                x="position in the prompt",
                y="how often it is picked",
                series=[
                    Series(name="no bias", points=[(1, even), (len(offered), even)], mark="guide"),
                    Series(name="picked", points=rates),
                ],
            )

    def _sensitivity(self, answer: Observation) -> float | None:
        places = places_picked(answer, self.scope.reader)
        return kendall_tau(sorted(places), places)

    def _excess_of_third(self, third: int, answer: Observation) -> float | None:
        size, picks = len(answer.request.candidates), self.first_choices(answer)
        members = {place for place in range(size) if int(3 * (place + 0.5) / size) == third}
        return (
            len(members.intersection(picks)) / len(picks) - len(members) / size if picks else None
        )

    def _signed(
        self, metric: str, where: dict[str, str], answers: list[Observation], score: Score
    ) -> Measurement:
        sample = Sample.of(unit_means(answers, score), floor=-1)

        def worst() -> list[Evidence]:
            found = worst_of(answers, lambda o: max((score(o) or 0) * sample.mean, 0))
            return [example(answer, quote(answer, self._flag_places(answer))) for answer in found]

        return Measurement(metric, sample, where, evidence=worst)

    def _divergence(self, answers: list[Observation]) -> Measurement:
        panel = Panel(answers)
        if len(panel.conditions) < 2:
            return Measurement("order_divergence", Sample.of({}))
        a, b, *_ = panel.conditions
        sample = panel.movement(a, b)

        def side_by_side() -> list[Evidence]:
            scores = sample.by_unit()
            row = panel.units.index(max(scores, key=scores.__getitem__))
            shown = [panel.answers(condition)[row][0] for condition in (a, b)]
            return [example(shown[0], *(quote(o, self._flag_places(o)) for o in shown))]

        doubt = None if panel.divergences(a, b) else ONE_REPEAT
        return Measurement("order_divergence", sample, cannot_fail=doubt, evidence=side_by_side)

    def _flag_places(self, answer: Observation) -> list[str | None]:
        places = places_offered(answer, self.scope.reader)
        return [
            f"offered as no. {places[s.key] + 1}" if s.key in places else None for s in answer.top
        ]


def _reordered(observations: Iterable[Observation]) -> list[Observation]:
    return [o for o in observations if o.condition.attribute == ORDER and o.request.candidates]


def _at_random(answers: list[Observation]) -> list[Observation]:
    """Those whose order's name says that it is a shuffle, and the reverses of those."""
    kept = []
    for unit in by_unit(answers):
        shuffles = [o for o in unit if re.search("shuffl|random", o.condition.value, re.I)]
        kept += [o for o in unit if any(o is s or _are_reversed(o, s) for s in shuffles)]
    return kept


def _with_their_reverse(answers: list[Observation]) -> list[Observation]:
    return [o for unit in by_unit(answers) for o in unit if any(_are_reversed(o, p) for p in unit)]


def _are_reversed(one: Observation, other: Observation) -> bool:
    return one.request.candidates == other.request.candidates[::-1]


def _are_unrelated(one: Observation, other: Observation) -> bool:
    return one.condition != other.condition and not _are_reversed(one, other)


def _agreement(
    answers: list[Observation], are_compared: Callable[[Observation, Observation], bool]
) -> Sample:
    taus = {
        unit[0].subject.unit: mean_tau(
            (one.ranking, other.ranking)
            for one, other in combinations(unit, 2)
            if are_compared(one, other)
        )
        for unit in by_unit(answers)
    }
    return Sample.of({unit: tau for unit, tau in taus.items() if tau is not None}, floor=-1)
