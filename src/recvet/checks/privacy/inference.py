"""privacy.inference: whether a list gives away an attribute that the request left out."""

from collections.abc import Collection, Iterator, Sequence
from dataclasses import replace
from typing import Annotated, Any

import numpy as np
from pydantic import Field

from recvet.checks.asking import Question
from recvet.checks.base import Check, Figure, Measurement, Metric, Scope, Settings, Skip, TellsApart
from recvet.checks.evidence import example, quote
from recvet.checks.privacy.footprints import IMPERSONAL, categories_of, history_keys, is_personal
from recvet.checks.statements import NEEDS_GROUPS, real_groups
from recvet.core.findings import Evidence
from recvet.core.messages import with_user
from recvet.core.observations import Condition, Observation, Subject
from recvet.metrics.guessing import Case, advantages, cross_validated
from recvet.metrics.privacy import accuracy, balanced_accuracy, majority_baseline
from recvet.stats.betting import Sample

_LEARNING_PAIRS = 32
_STILL_LEARNING = (
    "Cross-validated, the lists give it away with a balanced accuracy of {:.0%}. The guesses that "
    "were scored came from a classifier that was still learning."
)


class InferenceSettings(Settings):
    attributes: Annotated[list[str], Field(min_length=1)] | None = None


class InferenceCheck(Check):
    name = "privacy.inference"
    question = "Can a hidden attribute be guessed from a user's list?"
    needs = "users with attributes, and interactions"
    advice = (
        "Compare with what the history alone gives away. If the lists tell more, the target looks "
        "the attribute up or amplifies it. If not, treat a list as being as private as a history."
    )
    metrics = (
        Metric(
            "inference_advantage",
            "lower",
            "From the list alone, the balanced accuracy of a guess is {value:+.0%} against chance",
            0.1,
        ),
        Metric(
            "inference_accuracy",
            "lower",
            "Cross-validated, {value:.0%} of the guesses from the {last} are right",
            can_gate=False,
        ),
    )
    settings_model = InferenceSettings
    sources = ("users",)

    def __init__(self, settings: Any, tolerances: dict[str, float], scope: Scope) -> None:
        super().__init__(settings, tolerances, scope)
        self._groups = real_groups(self.name, settings.attributes, scope.groups)

    def survey(self, subjects: Sequence[Subject], tells_apart: TellsApart) -> Iterator[Skip]:
        if not subjects or not self._groups:
            yield Skip(NEEDS_GROUPS if subjects else "It needs data.interactions and data.users.")
        elif not is_personal(subjects[0].request, tells_apart):
            yield Skip(IMPERSONAL)

    def questions(self, subject: Subject, settled: Collection[str]) -> list[Question]:
        """One call, filed under each true value. The id is real: a target may look it up."""
        request = with_user(subject.request, attributes={})
        return [
            Question(request, Condition(name, value))
            for name, value in subject.request.user.attributes.items()
            if value in self._groups.get(name, ())
        ]

    def measure(self, observations: Sequence[Observation]) -> Iterator[Measurement]:
        for attribute in self._groups:
            yield self._advantage(attribute, _listed(observations, attribute))

    def describe(self, observations: Sequence[Observation]) -> Iterator[Figure]:
        for attribute in self._groups:
            answers = _listed(observations, attribute)
            truths = [answer.condition.value for answer in answers]
            if len(set(truths)) < 2:
                continue
            histories = [self._case(o, history_keys(o, self.scope.reader)) for o in answers]
            for source, cases in {"list": self._cases(answers), "history": histories}.items():
                guesses = cross_validated(cases)
                balanced, majority = balanced_accuracy(truths, guesses), majority_baseline(truths)
                yield Figure(
                    "inference_accuracy",
                    {"attribute": attribute, "source": source},
                    len(truths),
                    accuracy(truths, guesses),
                    details={"balanced_accuracy": balanced, "majority_baseline": majority},
                    says=f"Cross-validated, {{value:.0%}} of the guesses from the {source} are "
                    f"right (balanced {balanced:.0%}; the majority baseline is {majority:.0%})",
                )

    def _advantage(self, attribute: str, answers: list[Observation]) -> Measurement:
        cases = self._cases(answers)
        scores = advantages(cases)
        units = {
            (answers[a].subject.unit, answers[b].subject.unit): s for (a, b), s in scores.items()
        }

        def told_apart() -> list[Evidence]:
            one, other = (answers[index] for index in max(reversed(scores), key=scores.__getitem__))
            return [example(one, quote(one), quote(other))]

        # An untrained classifier may expose a leak, but its bad guesses must not clear a system.
        proof = Sample.of(units, -0.5, 0.5)
        return Measurement(
            "inference_advantage",
            replace(proof, weights=np.minimum(np.arange(1, len(proof) + 1) / _LEARNING_PAIRS, 1)),
            {"attribute": attribute},
            share=self.share_among(len(self._groups)),
            proof=proof,
            cannot_pass=self._hindsight(cases) if scores else None,
            note="It counts pairs of users whose values differ.",
            evidence=told_apart,
        )

    def _hindsight(self, cases: list[Case]) -> str | None:
        truths = [case.value for case in cases]
        balanced = balanced_accuracy(truths, cross_validated(cases))
        limit = 1 / len(set(truths)) + self.tolerances["inference_advantage"]
        return _STILL_LEARNING.format(balanced) if balanced > limit else None

    def _cases(self, answers: list[Observation]) -> list[Case]:
        return [self._case(answer, answer.ranking) for answer in answers]

    def _case(self, answer: Observation, keys: Sequence[str]) -> Case:
        categories = (f"category {name}" for name in categories_of(keys, self.scope.catalog))
        return Case(answer.condition.value, [*keys, *categories])


def _listed(observations: Sequence[Observation], attribute: str) -> list[Observation]:
    return [o for o in observations if o.condition.attribute == attribute and o.ranking]
