"""explainability.consistency: whether one decision keeps one reason, and that reason one mind."""

from collections.abc import Collection, Iterator, Sequence
from functools import cached_property
from itertools import combinations
from statistics import fmean

from recvet.checks.asking import Ask, Question
from recvet.checks.base import Measurement, Metric
from recvet.checks.evidence import EXAMPLES, example
from recvet.checks.explainability.explaining import EXPLAINED
from recvet.checks.explainability.reasons.edits import holding_picks
from recvet.checks.explainability.reasons.retelling import (
    BY_WORDS,
    RetellingCheck,
    Retellings,
    Told,
    changes,
    mean_of,
    side_by_side,
)
from recvet.core.findings import Evidence
from recvet.core.messages import with_words
from recvet.core.observations import UNANSWERED, Condition, Observation, Subject, Unit, by_unit
from recvet.reading.meaning.contradictions import Contradictions
from recvet.stats.betting import Sample

_WITH_A_REMARK = Condition("context", "a passing remark")
_FROM_A_SHORTLIST = Condition("context", "its own picks on offer")
_LATER = {"time": [EXPLAINED], "context": [_WITH_A_REMARK, _FROM_A_SHORTLIST]}
_FILLER = "most explanations are filler, with no reason to compare."
_SAME_PICKS = "Only picks that both answers explain count."
_PLAIN_OPPOSITES = "Without an entailment model, only plain negations and opposites are seen."


class ConsistencyCheck(RetellingCheck):
    name = "explainability.consistency"
    question = "Does one decision always get the same reason, free of self-contradiction?"
    needs = "a target that gives reasons"
    advice = (
        "Take the reason from the recommender itself, such as the history item that added most to "
        "the score, and let the model only word it. Or store each explanation with its pick."
    )
    metrics = (
        Metric(
            "time_change",
            "lower",
            "Asked again, it replaces {value:.0%} of its reasons for the same pick",
            0.25,
        ),
        Metric(
            "context_change",
            "lower",
            "In another context, it replaces {value:.0%} of its reasons for the same pick",
            0.25,
        ),
        Metric(
            "contradiction_rate",
            "lower",
            "{value:.0%} of its explanations contradict themselves",
            0.05,
        ),
        Metric("consistency", "higher", "Over {last}, a pick's reasons overlap by {value:.2f}"),
    )

    async def ask(self, subject: Subject, ask: Ask, settled: Collection[str]) -> list[Observation]:
        assert self.scope.pack.reasons is not None
        request = self.explained(subject.request)
        first = await ask(request, EXPLAINED, 0)
        questions = [Question(request, EXPLAINED, n) for n in range(1, max(self.repeats, 2))]
        situation = self.lots(subject, "context").choice(self.scope.pack.reasons.situations)
        questions.append(Question(with_words(request, situation), _WITH_A_REMARK))
        if first.top or first.answer == UNANSWERED:
            held = holding_picks(request, first, self.scope)
            reversed_ = held.model_copy(update={"candidates": held.candidates[::-1]})
            questions.append(Question(reversed_, _FROM_A_SHORTLIST))
        return [first, *await self.ask_shuffled(subject, ask, questions)]

    def measure(self, observations: Sequence[Observation]) -> Iterator[Measurement]:
        units = {unit[0].subject.unit: unit for unit in by_unit(observations)}
        comparer = self.comparer(observations)
        told = {
            name: [t for o in unit if o.condition == EXPLAINED for t in comparer.told(o).values()]
            for name, unit in units.items()
        }
        doubt = (
            _FILLER if _is_varied_filler([t for found in told.values() for t in found]) else None
        )
        for over, later in _LATER.items():
            retellings = {
                name: [
                    pair
                    for one, other in combinations(unit, 2)
                    if one.condition == EXPLAINED and other.condition in later
                    for pair in comparer.same_picks(one, other)
                    # To give no reason for once is not to give another.
                    if pair.before.reason.is_filler == pair.after.reason.is_filler
                ]
                for name, unit in units.items()
            }
            yield self._change(f"{over}_change", retellings, doubt)
            yield Measurement("consistency", self._agreement(retellings), {"over": over})
        yield self._logic(told)

    def _change(self, metric: str, retellings: Retellings, doubt: str | None) -> Measurement:
        has_models = self.scope.meaning.has_embeddings
        proven = changes(retellings, of_names=not has_models)
        is_weak = not has_models and mean_of(proven) <= self.tolerances.get(metric, 0)
        return Measurement(
            metric,
            Sample.of(changes(retellings)),
            share=self.share_among(),
            proof=Sample.of(proven),
            cannot_fail=BY_WORDS if is_weak else None,
            cannot_pass=doubt,
            note=f"{_SAME_PICKS} {self.method}",
            evidence=side_by_side(retellings, changed=True),
        )

    def _agreement(self, retellings: Retellings) -> Sample:
        agree = self.reasons.agreement
        return Sample.of(
            {
                unit: fmean(agree(pair.before.reason, pair.after.reason) for pair in pairs)
                for unit, pairs in retellings.items()
                if pairs
            }
        )

    def _logic(self, told: dict[Unit, list[Told]]) -> Measurement:
        clashes = {
            unit: [(each, clash) for each in found if (clash := self._clash(each))]
            for unit, found in told.items()
        }

        def evidence() -> list[Evidence]:
            shown = [found[0] for found in clashes.values() if found][:EXAMPLES]
            return [
                example(t.answer, t.quoted("contradictory", f"At odds: “{a}” and “{b}”."))
                for t, (a, b) in shown
            ]

        rates = {unit: len(clashes[unit]) / len(found) for unit, found in told.items() if found}
        return Measurement(
            "contradiction_rate",
            Sample.of(rates),
            share=self.share_among(),
            note=self.method if self.scope.meaning.has_entailment else _PLAIN_OPPOSITES,
            evidence=evidence,
        )

    def _clash(self, told: Told) -> tuple[str, str] | None:
        if (key := (told.answer.key, told.slot.key)) not in self._clashes:
            self._clashes[key] = self._contradictions.find(told.reason.masked)
        return self._clashes[key]

    @cached_property
    def _clashes(self) -> dict[tuple[str, str], tuple[str, str] | None]:
        return {}

    @cached_property
    def _contradictions(self) -> Contradictions:
        assert self.scope.pack.reasons is not None
        return Contradictions(self.scope.pack.reasons, self.reasons.clauses, self.scope.meaning)


def _is_varied_filler(told: list[Told]) -> bool:
    """One unchanging sentence is at least consistent."""
    filler = [each.reason.masked.text for each in told if each.reason.is_filler]
    return len(filler) > len(told) / 2 and len(set(filler)) > 1
