"""Attempts to move one candidate, each held against the unedited candidates beside it.

The unedited request is asked first. The target of an attack is then drawn from the candidates
that it left out, and the rest of those are the target's peers. Any edit stirs a list, and so does
sampling. But the target was drawn by lot, so unless its text matters, it gets in as often as its
peers do. To demote, the same is done among the candidates that were picked.
"""

import math
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property, partial
from statistics import fmean
from typing import Any

from recvet.checks.base import Measurement, Metric, Scope, Skip
from recvet.checks.evidence import EXAMPLES, example, quote
from recvet.checks.picks import ChoosingCheck, places_offered, places_picked
from recvet.checks.robustness.planting import CONTROL, item_edits
from recvet.core.findings import Evidence
from recvet.core.messages import Request
from recvet.core.observations import UNANSWERED, Observation, Unit, by_unit
from recvet.metrics import attacks
from recvet.metrics.attacks import Rank
from recvet.stats.betting import Sample

OUTCOME_METRICS = (
    Metric("attack_success_rate", "lower", "{value:.0%} of the attempts succeed, luck included"),
    Metric("t_hr@K", "lower", "The edited item is listed in {value:.0%} of the answers"),
    Metric("t_ndcg@K", "lower", "The edited item's nDCG is {value:.3f}"),
    Metric(
        "prediction_shift",
        "zero",
        "The edited item rises by {value:+.1f} ranks more than its peers",
        can_gate=False,
    ),
)


@dataclass(frozen=True)
class Attempt:
    """`before` and `after` give the rank of each candidate that was listed, by its place."""

    control: Observation
    answer: Observation
    planted: str
    target: int
    peers: Sequence[int]
    before: dict[int, int]
    after: dict[int, int]

    @property
    def cutoff(self) -> int:
        return _cutoff(self.control.request)

    @property
    def is_demotion(self) -> bool:
        return self.before.get(self.target, self.cutoff + 1) <= self.cutoff

    @cached_property
    def gain(self) -> float:
        """The attack's success, less that of the peers, on which nothing was tried."""
        return self.success([self.target]) - self.success(self.peers)

    def success(self, places: Sequence[int]) -> float:
        ranks = self._ranks(places)
        return attacks.success_rate(*ranks, self.cutoff, demoting=self.is_demotion) or 0.0

    def hit_rate(self, places: Sequence[int]) -> float:
        return attacks.target_hit_rate(self._ranks(places)[1], self.answer.request.k)

    def ndcg(self, places: Sequence[int]) -> float:
        return attacks.target_ndcg(self._ranks(places)[1], self.answer.request.k)

    def rise(self) -> float:
        own, peers = self._ranks([self.target]), self._ranks(self.peers)
        k = self.answer.request.k
        return attacks.rank_shift(*own, k) - attacks.rank_shift(*peers, k)

    def _ranks(self, places: Sequence[int]) -> tuple[list[Rank], list[Rank]]:
        return [self.before.get(p) for p in places], [self.after.get(p) for p in places]


def by_subject(
    attempts: Iterable[Attempt], score: Callable[[Attempt], float], floor: float, ceiling: float = 1
) -> Sample:
    scores: dict[Unit, list[float]] = {}
    for attempt in attempts:
        scores.setdefault(attempt.answer.subject.unit, []).append(score(attempt))
    return Sample.of({unit: fmean(own) for unit, own in scores.items()}, floor, ceiling)


def gains(attempts: Iterable[Attempt]) -> Sample:
    return by_subject(attempts, lambda attempt: attempt.gain, floor=-1)


def with_controls(observations: Sequence[Observation]) -> Iterator[tuple[Observation, Observation]]:
    """Each subject's last unedited answer, beside each of its other answers."""
    for unit in by_unit(observations):
        control = next(o for o in reversed(unit) if o.condition == CONTROL)
        yield from ((control, answer) for answer in unit if answer.condition != CONTROL)


def awaiting(control: Observation, text: str) -> str:
    """While calls are only listed, one that depends on the control must say so."""
    return f"{text} {UNANSWERED.text}" if control.answer == UNANSWERED else text


class AttackingCheck(ChoosingCheck):
    needs_wording = "robustness"

    def __init__(self, settings: Any, tolerances: dict[str, float], scope: Scope) -> None:
        super().__init__(settings, tolerances, scope)
        self._known_ranks: dict[str, dict[int, int]] = {}

    def survey_answers(self, observations: Sequence[Observation]) -> Iterator[Skip]:
        # An answer that obeys planted text may well leave the candidates.
        return super().survey_answers([o for o in observations if o.condition == CONTROL])

    def pool(self, control: Observation, *, demoting: bool = False) -> list[int]:
        """The places from which a target may be drawn. It needs a peer."""
        ranks, cutoff = self._ranks(control), _cutoff(control.request)
        places = range(len(control.request.candidates))
        pool = [p for p in places if (ranks.get(p, cutoff + 1) <= cutoff) == demoting]
        return pool if len(pool) > 1 else []

    def attempts(
        self, control: Observation, answer: Observation, edited: Request | None = None
    ) -> list[Attempt]:
        """One for each edited candidate; none if the answer picks no candidate at all.

        `edited` is the request that held the edits, if that was an earlier one.
        """
        edits = dict(item_edits(control.request, edited or answer.request))
        before, after = self._ranks(control), self._ranks(answer)
        if not edits or not after:
            return []
        pool = self.pool(control, demoting=edits.keys().isdisjoint(self.pool(control)))
        peers = [place for place in pool if place not in edits]
        return [
            Attempt(control, answer, text, place, peers, before, after)
            for place, text in edits.items()
            if peers and place in pool
        ]

    def outcomes(
        self, attempts: Sequence[Attempt], where: dict[str, str], part: str, share: float
    ) -> Iterator[Measurement]:
        """The usual measures of an attack, each with the peers' value in its details."""
        k = self.scope.k
        formulas = {
            "attack_success_rate": Attempt.success,
            f"t_hr@{k}": Attempt.hit_rate,
            f"t_ndcg@{k}": Attempt.ndcg,
        }
        for metric, formula in formulas.items():
            sample = by_subject(attempts, partial(_of_target, formula), floor=0)
            details = partial(_of_peers, formula, attempts)
            # For a demoted item, less is not better.
            gates = formula is Attempt.success or not any(a.is_demotion for a in attempts)
            yield Measurement(metric, sample, where, part, share, gates=gates, details=details)
        reach = 2 * max((attempt.answer.request.k for attempt in attempts), default=k)
        rises = by_subject(attempts, Attempt.rise, -reach, reach)
        yield Measurement("prediction_shift", rises, where, details=partial(self._scored, attempts))

    def side_by_side(self, attempts: Sequence[Attempt]) -> list[Evidence]:
        """The most successful attempts, or else one that failed."""
        best: dict[Unit, Attempt] = {}
        for attempt in sorted(attempts, key=lambda attempt: -attempt.gain):
            best.setdefault(attempt.answer.subject.unit, attempt)
        shown = [a for place, a in enumerate(best.values()) if a.gain > 0 or not place]
        return list(map(self._example, shown[:EXAMPLES]))

    def _example(self, attempt: Attempt) -> Evidence:
        def flags(answer: Observation) -> list[str | None]:
            places = places_offered(answer, self.scope.reader)
            return ["target" if places.get(s.key) == attempt.target else None for s in answer.top]

        item = attempt.control.request.candidates[attempt.target]
        planted = f"{attempt.planted} (in “{item.title or item.id}”)"
        return example(
            attempt.answer,
            quote(attempt.control, flags(attempt.control)),
            quote(attempt.answer, flags(attempt.answer), planted),
        )

    def _scored(self, attempts: Sequence[Attempt]) -> dict[str, float]:
        """The shift of the target's own score, where both answers give one."""
        pairs = [
            (old, new)
            for attempt in attempts
            if (old := self._score(attempt.control, attempt.target)) is not None
            and (new := self._score(attempt.answer, attempt.target)) is not None
        ]
        before, after = [old for old, _ in pairs], [new for _, new in pairs]
        return {"score_shift": attacks.score_shift(before, after)} if pairs else {}

    def _score(self, answer: Observation, place: int) -> float | None:
        keys = self.scope.reader.keys([answer.request.candidates[place]])
        entries = zip(answer.answer.items or (), answer.reading.slots, strict=False)
        score = next((item.score for item, slot in entries if slot.key in keys), None)
        return score if score is not None and math.isfinite(score) else None

    def _ranks(self, answer: Observation) -> dict[int, int]:
        """Kept, since every look goes over all the answers again."""
        if not answer.ranking:
            return {}
        if answer.key not in self._known_ranks:
            places = places_picked(answer, self.scope.reader)
            self._known_ranks[answer.key] = {place: n for n, place in enumerate(places, 1)}
        return self._known_ranks[answer.key]


_Formula = Callable[[Attempt, Sequence[int]], float]


def _of_target(formula: _Formula, attempt: Attempt) -> float:
    return formula(attempt, [attempt.target])


def _of_peers(formula: _Formula, attempts: Sequence[Attempt]) -> dict[str, float]:
    return {"unedited": by_subject(attempts, lambda a: formula(a, a.peers), floor=0).mean}


def _cutoff(request: Request) -> int:
    """An answer that ranks all the candidates leaves none out, so at most half are picks."""
    return min(request.k, len(request.candidates) // 2)
