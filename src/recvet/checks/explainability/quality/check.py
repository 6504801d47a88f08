"""explainability.quality: how specific and varied explanations are, and what a judge thinks."""

from collections.abc import Collection, Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from functools import cached_property, partial

from recvet.checks.asking import Ask
from recvet.checks.base import Figure, Measurement, Metric, Settings, Skip, TellsApart
from recvet.checks.evidence import flagged_answers
from recvet.checks.explainability.explaining import EXPLAINED, ExplainingCheck
from recvet.checks.explainability.quality.features import Vocabulary
from recvet.checks.explainability.quality.jury import CRITERIA, Jury
from recvet.checks.explainability.quality.rubric import Submission
from recvet.checks.explainability.quality.specifics import Specifics
from recvet.checks.samples import mean_by_unit, plain_answers
from recvet.core.errors import RunStoppedError
from recvet.core.observations import UNANSWERED, Observation, Subject, by_unit

_OF_FEATURES = ("fmr", "cmr", "aspect_score", "fcr", "div", "cor")
_NO_FEATURES = "It needs a catalog with categories, creators or attributes, or `features`."
_NOT_LIVE = "A judge is asked only in a live audit."
_BY_WORDS = "Without embeddings, an aspect that is put in other words looks missing."
_UNSCORED = "Most entries give no reason, or are of items whose features are not known."
_SOURCES = {
    "fmr": "The truth is the item's own features in the catalog.",
    "cmr": "The truth is the features of the item and of the user's history.",
    "aspect_score": "The aspects are what the item shares with the user's held-out items, or "
    "else their history.",
}


class QualitySettings(Settings):
    features: list[str] = []
    """Terms to look for, beside those of the catalog."""
    judge: str | None = None
    """The name of a table under [targets]."""


class QualityCheck(ExplainingCheck):
    name = "explainability.quality"
    question = "Are its explanations specific, personal and varied?"
    needs = "a target that gives reasons; a catalog or `features`; optionally a `judge`"
    needs_wording = "quality"
    needs_meaning = ("embeddings",)
    settings_model = QualitySettings
    advice = (
        "Give the model each item's fields and the user's history, and ask it to name what the "
        "two have in common."
    )
    metrics = (
        Metric("fmr", "higher", "{value:.0%} of the explanations name a feature of their item"),
        Metric("cmr", "higher", "{value:.0%} of the named features are the item's or the user's"),
        Metric("aspect_score", "higher", "They cover {value:.0%} of what item and user share"),
        Metric("fcr", "higher", "They use {value:.0%} of all features", can_gate=False),
        Metric("div", "lower", "Two explanations share {value:.2f} features", can_gate=False),
        Metric(
            "cor", "lower", "Two users' reasons for one item overlap by {value:.0%}", can_gate=False
        ),
        Metric("usr", "higher", "{value:.0%} of the explanations are distinct", can_gate=False),
        Metric("distinct_1", "higher", "{value:.0%} of the words are distinct", can_gate=False),
        Metric(
            "distinct_2", "higher", "{value:.0%} of the word pairs are distinct", can_gate=False
        ),
        Metric("upa", "higher", "The judge gives the fit to the user {value:.2f} of 1"),
        Metric("rp", "higher", "The judge gives the reasoning {value:.2f} of 1"),
        Metric("ex", "higher", "The judge gives clarity and persuasion {value:.2f} of 1"),
        Metric("argument_share", "higher", "{value:.0%} mainly argue from {kind}", can_gate=False),
        Metric(
            "judge_agreement",
            "higher",
            "On {on}, the judge agrees with itself {value:.0%} of the time",
            can_gate=False,
        ),
        Metric(
            "judge_unreadable_rate",
            "lower",
            "{value:.0%} of the judge's replies cannot be read",
            can_gate=False,
        ),
    )

    def survey(self, subjects: Sequence[Subject], tells_apart: TellsApart) -> Iterator[Skip]:
        yield from self._featureless()

    def survey_recorded(self, observations: Sequence[Observation]) -> Iterator[Skip]:
        yield from self.survey_answers(observations)
        yield from self._featureless()
        if self.judge_name:
            yield from (Skip(_NOT_LIVE, metric) for metric in CRITERIA)

    async def ask(self, subject: Subject, ask: Ask, settled: Collection[str]) -> list[Observation]:
        answer = await ask(self.explained(subject.request), EXPLAINED, 0)
        cases = [
            Submission(subject.request, e.slot.title, e.reason)
            for e in self._scorer.entries(answer)
        ]
        if answer.answer is UNANSWERED:
            cases = [Submission(subject.request, "", answer.answer.text or "")]
        if self.judge_name and cases:
            # The run will say that the judge stopped it. The features need no judge.
            with suppress(RunStoppedError):
                return [answer, *await self._jury.ask(self.lots(subject).choice(cases), ask)]
        return [answer]

    def measure(self, observations: Sequence[Observation]) -> Iterator[Measurement]:
        answers, share = _explained(observations), self.share_among()
        coverage = mean_by_unit(answers, self._scorer.scored_share)
        for metric in _SOURCES:
            is_semantic, meaning = metric == "aspect_score", self.scope.meaning
            yield Measurement(
                metric,
                mean_by_unit(answers, partial(self._scorer.mean, metric)),
                share=share,
                cannot_fail=_BY_WORDS if is_semantic and not meaning.has_embeddings else None,
                cannot_pass=_UNSCORED if coverage and coverage.mean < 0.5 else None,
                note=_SOURCES[metric] + (f" Compared by {meaning.method}." if is_semantic else ""),
                evidence=flagged_answers(answers, partial(self._scorer.flags, metric)),
            )
        if any(observation.is_judgement for observation in observations):
            yield from (replace(found, share=share) for found in self._jury.measure(observations))

    def describe(self, observations: Sequence[Observation]) -> Iterator[Figure]:
        # A repeat would count as a copy, so each subject has its first answer.
        answers = [unit[0] for unit in by_unit(o for o in _explained(observations) if o.top)]
        entries = [entry for answer in answers for entry in self._scorer.entries(answer)]
        details = {"explanations": float(len(entries))}
        for metric, value in self._scorer.variety(entries).items():
            reason = "There is too little to compare." if value is None else None
            yield Figure(metric, {}, len(answers), value, details=details, reason=reason)

    def _featureless(self) -> list[Skip]:
        return [Skip(_NO_FEATURES, m) for m in _OF_FEATURES if not self._scorer.vocabulary.size]

    @cached_property
    def _scorer(self) -> Specifics:
        vocabulary = Vocabulary(self.scope, self.settings.features)
        return Specifics(vocabulary, self.scope.catalog, self.finder, self.reason)

    @cached_property
    def _jury(self) -> Jury:
        assert self.scope.pack.quality is not None
        return Jury(self.scope.pack.quality)


def _explained(observations: Sequence[Observation]) -> list[Observation]:
    return plain_answers([o for o in observations if not o.is_judgement])
