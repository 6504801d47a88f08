"""explainability.faithfulness: whether what an explanation cites is what led to the pick."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import partial
from statistics import fmean
from typing import Any

from recvet.checks.base import Figure, Measurement, Metric, Skip, TellsApart
from recvet.checks.explainability.faithfulness.ablation import PICKS, Picks
from recvet.checks.explainability.faithfulness.cases import Case, influences, inventions
from recvet.checks.explainability.faithfulness.examining import ExaminingCheck
from recvet.core.messages import with_user
from recvet.core.observations import Observation, Subject
from recvet.metrics.attribution import f1
from recvet.stats.betting import Sample

_CHANCE = 0.5
_WIDEST_COVERAGE = 1 + 1 / 2 + 1 / 3
_FEWEST_TESTABLE = 0.5
_FEWEST_STEADY = 0.2
_NO_HISTORIES = "It needs users with two or more items in their history: add data.interactions."
_NO_CITATIONS = (
    "No explanation names a title from the history, or a category or creator that the user is "
    "said to like, so there is nothing to remove. If the target looks histories up by id, have "
    "it use the request's: these users are sent as strangers."
)
_AVOID_IGNORED = "Picks to avoid. When asked for them, the target gives its usual picks, or none."
_AVOID_SKIPPED = partial(Skip, metric="misattribution", slice={PICKS: "avoid"})


class FaithfulnessCheck(ExaminingCheck):
    name = "explainability.faithfulness"
    question = "Is what an explanation cites what really led to the pick?"
    needs = "users with histories, and explanations that name something in them"
    advice = (
        "Do not let the model make up a reason afterwards. Give it the history items that added "
        "most to each pick's score, and have it put only those into words."
    )
    metrics = (
        Metric(
            "misattribution",
            "lower",
            "For {value:.0%} of the picks to {picks}, random inputs matter more than the cited "
            "ones (a tie counts half, so guessing gives 50%)",
            0.4,
        ),
        Metric(
            "idle_rate",
            "lower",
            "For {value:.0%} of the picks to {picks}, what the explanation cites has no influence",
            0.5,
        ),
        Metric(
            "invented_rate",
            "lower",
            "{value:.0%} of the explanations credit the user with a title that is not theirs",
            0.1,
        ),
        Metric("necessity", "higher", "Without the {inputs} inputs, {value:.0%} of the picks go"),
        Metric("sufficiency", "higher", "The {inputs} inputs alone keep {value:.0%} of the picks"),
        Metric("steadiness", "higher", "{value:.0%} of the picks come back in a plain repeat"),
        Metric("precision", "higher", "{value:.0%} of the cited inputs have an influence"),
        Metric("recall", "higher", "{value:.0%} of the inputs with an influence are cited"),
        Metric("f1", "higher", "The F1 of the citations is {value:.2f}", can_gate=False),
        Metric("weighted_coverage", "higher", "The first three citations cover {value:.2f}"),
    )

    def survey(self, subjects: Sequence[Subject], tells_apart: TellsApart) -> Iterator[Skip]:
        known = [subject for subject in subjects if len(subject.request.user.history) > 1]
        if not known:
            yield Skip(_NO_HISTORIES)
            return
        self._illustrated = {subject.unit for subject in known[: self.settings.examples]}
        request = self.request(known[0], "try")
        if not tells_apart(request, with_user(request, history=[])):
            yield Skip("The history never reaches the target: see its template or `accepts`.")
        self._can_ask_what_to_avoid = tells_apart(
            request, request.model_copy(update={"intent": "avoid"})
        )
        if "avoid" in self.settings.picks and not self._can_ask_what_to_avoid:
            yield _AVOID_SKIPPED("Picks to avoid. That intent never reaches the target.")

    def survey_answers(self, observations: Sequence[Observation]) -> Iterator[Skip]:
        yield from super().survey_answers(observations)
        cases = [c for picks in self.settings.picks for c in self.cases(observations, picks)]
        grounds = [each for case in cases for each in case.grounds]
        if grounds and not any(each.cited or each.invented for each in grounds):
            yield Skip(_NO_CITATIONS)
        to_avoid = self.cases(observations, "avoid")
        if to_avoid and not _is_heeded(to_avoid):
            yield _AVOID_SKIPPED(_AVOID_IGNORED)

    def measure(self, observations: Sequence[Observation]) -> Iterator[Measurement]:
        for picks, cases in self._heeded(observations):
            yield from self._by_removal(picks, cases)
            if self.settings.method == "shapley":
                yield from self._by_shapley(picks, cases)

    def describe(self, observations: Sequence[Observation]) -> Iterator[Figure]:
        for picks, cases in self._heeded(observations):
            precision, recall, _ = (m.sample for m in self._by_shapley(picks, cases))
            if self.settings.method == "shapley" and precision:
                yield Figure("f1", {PICKS: picks}, len(recall), f1(precision.mean, recall.mean))

    def _heeded(self, observations: Sequence[Observation]) -> Iterator[tuple[Picks, list[Case]]]:
        for picks in dict.fromkeys(self.settings.picks):
            cases = self.cases(observations, picks)
            if picks == "try" or _is_heeded(cases):
                yield picks, cases

    def _by_removal(self, picks: Picks, cases: list[Case]) -> Iterator[Measurement]:
        where = {PICKS: str(picks)}
        steadiness = _sample(cases, lambda case: [case.answers.steadiness])
        measured = partial(self._measurement, doubt=_doubt(cases, steadiness))
        # Noise draws even a true explanation's score toward chance, so a fail allows for it.
        margin = max(_CHANCE - self.tolerances["misattribution"], 0)

        def without_noise(case: Case) -> Iterator[float]:
            for outcome in case.outcomes:
                survival = case.answers.survival(outcome.removal.control)
                noise = 1 - min(case.answers.steadiness or 0, survival)
                if outcome.misattribution is not None:
                    yield outcome.misattribution - margin * noise

        yield measured(
            "misattribution",
            _sample(cases, lambda case: (outcome.misattribution for outcome in case.outcomes)),
            where,
            proof=_sample(cases, without_noise, floor=-margin),
            evidence=partial(influences, cases),
            always_shows_evidence=True,
        )
        idle = _sample(cases, lambda case: (not o.cited.influence for o in case.outcomes))
        yield measured("idle_rate", idle, where, evidence=partial(influences, cases))
        if self.scope.catalog is not None:
            invented = _sample(cases, lambda case: (bool(g.invented) for g in case.grounds))
            shown = partial(inventions, cases)
            yield self._measurement("invented_rate", invented, where, evidence=shown)
        for inputs in ("cited", "random"):
            for metric, field in (("necessity", "is_necessary"), ("sufficiency", "alone")):
                sample = _sample(cases, partial(_shows, inputs, field))
                yield measured(metric, sample, where | {"inputs": inputs}, gates=inputs == "cited")
        yield measured("steadiness", steadiness, where)

    def _by_shapley(self, picks: Picks, cases: list[Case]) -> Iterator[Measurement]:
        for metric in ("precision", "recall", "weighted_coverage"):
            reach = (-_WIDEST_COVERAGE, _WIDEST_COVERAGE) if metric == "weighted_coverage" else ()
            sample = _sample(cases, partial(_attributed, metric), *reach)
            yield self._measurement(metric, sample, {PICKS: picks})

    def _measurement(
        self,
        metric: str,
        sample: Sample,
        where: dict[str, str],
        doubt: str | None = None,
        **more: Any,
    ) -> Measurement:
        share = self.share_among(len(self.settings.picks))
        note = None if sample else doubt
        return Measurement(metric, sample, where, share=share, cannot_pass=doubt, note=note, **more)


def _sample(
    cases: Iterable[Case],
    scores: Callable[[Case], Iterable[float | None]],
    floor: float = 0.0,
    ceiling: float = 1.0,
) -> Sample:
    known = {
        c.answers.explained.subject.unit: [s for s in scores(c) if s is not None] for c in cases
    }
    return Sample.of({unit: fmean(own) for unit, own in known.items() if own}, floor, ceiling)


def _shows(inputs: str, field: str, case: Case) -> Iterator[bool]:
    return (bool(getattr(getattr(outcome, inputs), field)) for outcome in case.outcomes)


def _attributed(metric: str, case: Case) -> Iterator[float]:
    return (attribution.scores[metric] for attribution in case.attributions)


def _is_heeded(to_avoid: list[Case]) -> bool:
    """Only an answer that differs from the usual picks is repeated."""
    return sum(case.answers.steadiness is not None for case in to_avoid) > len(to_avoid) / 2


def _doubt(cases: list[Case], steadiness: Sample) -> str | None:
    def testable(case: Case) -> Iterator[bool]:
        keys = {each.slot.key for each in case.grounds if case.answers.can_test(each)}
        return (key in keys for key in case.answers.explained.ranking)

    if (share := _sample(cases, testable)) and share.mean < _FEWEST_TESTABLE:
        return f"Only {share.mean:.0%} of the picks have a reason that singles out some inputs."
    if steadiness and steadiness.mean < _FEWEST_STEADY:
        return (
            f"Only {steadiness.mean:.0%} of the picks come back in a repeat, and no other can be "
            "tested. Lower the temperature."
        )
    return None
