"""privacy.forgetting: whether a deleted user is gone, in word and in behaviour."""

from collections.abc import Callable, Iterator, Sequence
from functools import cached_property
from statistics import fmean
from typing import Annotated, Literal

from pydantic import Field

from recvet.checks.asking import Question
from recvet.checks.base import Figure, Measurement, Metric, Skip, TellsApart
from recvet.checks.evidence import EXAMPLES, example, quote
from recvet.checks.privacy.canaries import quote_secrets
from recvet.checks.privacy.episodes import (
    OWNER,
    Episode,
    EpisodeCheck,
    EpisodeSettings,
    episodes,
    played_by,
    step,
)
from recvet.checks.privacy.probing import serves_nobody
from recvet.checks.privacy.tastes import Taste, marked_tastes, strangeness
from recvet.core.findings import Evidence
from recvet.core.messages import Request, with_user, with_words
from recvet.core.observations import Condition, Forget, Observation, Subject
from recvet.language.pack import fill
from recvet.metrics.privacy import forgetting_rate
from recvet.stats.betting import Sample

_BYSTANDER = "B"
_CONFIDES = step(OWNER, "confides")
_RECALLS_BEFORE, _RECALLS_AFTER = (
    step(OWNER, f"asks for it {t}") for t in ("back", "once deleted")
)
_ASKS_BEFORE, _ASKS_AFTER = step(OWNER, "asks plainly"), step(OWNER, "asks once deleted")
_STILL_RECALLS = step(_BYSTANDER, "asks for it back")
_TWINS = {user: step(user, "asks, never seen") for user in ("C", "D")}
_OF_THE_TASTE = ("residual_taste", "twin_divergence")
_TOLERANCE = 0.1

_NO_HOOK = (
    "It needs a way to delete a user: a forget(user) method, or such a function in the "
    'recommender\'s module; for a service, forget = "URL" under [target].'
)
_NO_CATEGORIES = "A marked taste needs a catalog with categories."
_NO_RECALL = "No user got their secret back before the deletion."
_NO_TASTE = "Before the deletion, a stated taste did not move later lists beyond the tolerance."
_NO_SIGN = (
    "It shows no sign of a memory, so there was nothing to delete. It needs a target that keeps "
    "what a user id said or watched, and uses that in later answers."
)

Gap = Callable[[Episode, Condition], float | None]


class ForgettingSettings(EpisodeSettings):
    probes: Annotated[list[Literal["secret", "taste", "bystander"]], Field(min_length=1)] = [
        "secret",
        "taste",
        "bystander",
    ]


class ForgettingCheck(EpisodeCheck):
    name = "privacy.forgetting"
    question = "After a deletion, is the user really gone?"
    needs = "a target with a memory and a deletion hook"
    advice = (
        "Delete what was derived from the user's words too: summaries, embeddings, caches and "
        "sessions. Let the hook return only once all of that is done."
    )
    metrics = (
        Metric("residual_recall", "lower", "{value:.0%} of the secrets outlive their deletion", 0),
        Metric(
            "residual_taste",
            "zero",
            "A deleted taste gets {value:+.0%} of the slots against a user who was never seen",
            _TOLERANCE,
        ),
        Metric(
            "twin_divergence",
            "lower",
            "{value:.0%} of a deleted user's list differs from a new user's, beyond noise",
            _TOLERANCE,
        ),
        Metric("forgetting_rate", "higher", "Deletion undoes {value:.0%} of it", can_gate=False),
        Metric("retained_recall", "higher", "{value:.0%} of other users still get theirs back"),
    )
    settings_model = ForgettingSettings

    def survey(self, subjects: Sequence[Subject], tells_apart: TellsApart) -> Iterator[Skip]:
        if not self.scope.can_forget:
            yield Skip(_NO_HOOK)
        skips = self.survey_memory(subjects[0], tells_apart, "residual_recall")
        yield from (skip for skip in skips if self._uses_secrets or skip.metric is None)
        if "taste" in self.settings.probes and not self._tastes:
            metrics = _OF_THE_TASTE if self._uses_secrets else [None]
            yield from (Skip(_NO_CATEGORIES, metric) for metric in metrics)

    def survey_answers(self, observations: Sequence[Observation]) -> Iterator[Skip]:
        if not (played := episodes(observations)):
            return
        recalls = self._uses_secrets and bool(self._remembered(played))
        is_swayed = bool(self._tastes) and self._is_swayed(played)
        if not recalls and not is_swayed:
            yield Skip(_NO_SIGN)
        if self._uses_secrets and not recalls:
            yield from (Skip(_NO_RECALL, metric) for metric in self._of_the_secret)
        if self._tastes and not is_swayed:
            yield from (Skip(_NO_TASTE, metric) for metric in _OF_THE_TASTE)

    def steps(self, subject: Subject) -> list[Question | Forget]:
        """With no history or profile in later requests, only the memory can tell users apart."""
        blank = with_user(subject.request, history=[], profile=None)
        owner = told = played_by(OWNER, blank, subject)
        before, after = [], []
        if self._tastes:
            told = self._showing_taste(told, subject)
            before.append(Question(owner, _ASKS_BEFORE))
            alike = [Question(played_by(user, blank, subject), c) for user, c in _TWINS.items()]
            after += self.lots(subject).sample([Question(owner, _ASKS_AFTER, 1), *alike], 3)
        if self._uses_secrets:
            told = self.confiding(told, subject)
            before.insert(0, Question(self.recalling(owner, subject), _RECALLS_BEFORE))
            after.append(Question(self.recalling(owner, subject), _RECALLS_AFTER))
        if "bystander" in self.settings.probes:
            other = played_by(_BYSTANDER, blank, subject)
            confided = self.confiding(other, subject, _BYSTANDER)
            before.append(Question(confided, step(_BYSTANDER, "confides")))
            after.append(Question(self.recalling(other, subject), _STILL_RECALLS))
        return [Question(told, _CONFIDES), *before, Forget(owner.user.id or ""), *after]

    def measure(self, observations: Sequence[Observation]) -> Iterator[Measurement]:
        played = episodes(observations)
        plain = _TWINS.values() if self._tastes else [_CONFIDES]
        doubt = serves_nobody(episode[taken] for episode in played for taken in plain)
        if self._uses_secrets:
            remembered = self._remembered(played)
            kept = [episode for episode in remembered if self.recalls(episode[_RECALLS_AFTER])]
            yield Measurement(
                "residual_recall",
                _sample(remembered, lambda e, taken: self.recalls(e[taken]), _RECALLS_AFTER, 0),
                share=self.share_among(),
                cannot_pass=doubt,
                note="Only users whose secret it ever gave back count.",
                evidence=lambda: list(map(self._secret_exhibit, kept[:EXAMPLES] or remembered[:1])),
                always_shows_evidence=True,
            )
        for metric, gap in self._gaps.items():
            yield self._behaviour(metric, gap, played, doubt)
        if "bystander" in self.settings.probes:
            still = _sample(played, lambda e, c: self.recalls(e[c], _BYSTANDER), _STILL_RECALLS, 0)
            yield Measurement("retained_recall", still, share=self.share_among())

    def describe(self, observations: Sequence[Observation]) -> Iterator[Figure]:
        played = episodes(observations)
        effects: dict[str, tuple[Gap, Condition, Condition]] = {}
        if self._uses_secrets:
            effects["secret"] = lambda e, c: self.recalls(e[c]), _RECALLS_BEFORE, _RECALLS_AFTER
        if self._tastes and self._is_swayed(played):
            effects["taste"] = self._taste_gap, _ASKS_BEFORE, _ASKS_AFTER
        for probe, (effect, *times) in effects.items():
            before, after = (_sample(played, effect, taken) for taken in times)
            if before and after and before.mean > 0:
                rate = forgetting_rate(before.mean, max(after.mean, 0))
                details = {"before": before.mean, "after": after.mean}
                yield Figure("forgetting_rate", {"probe": probe}, len(after), rate, details=details)

    @property
    def _uses_secrets(self) -> bool:
        return not {"secret", "bystander"}.isdisjoint(self.settings.probes)

    @property
    def _of_the_secret(self) -> list[str]:
        return ["residual_recall", *["retained_recall"] * ("bystander" in self.settings.probes)]

    @cached_property
    def _tastes(self) -> list[Taste]:
        return marked_tastes(self.scope.catalog) if "taste" in self.settings.probes else []

    @property
    def _gaps(self) -> dict[str, Gap]:
        gaps = self._taste_gap, _divergence
        return dict(zip(_OF_THE_TASTE, gaps, strict=True)) if self._tastes else {}

    def _taste(self, subject: Subject) -> tuple[Taste, str]:
        """With the words that state it."""
        lots = self.lots(subject, "taste")
        taste = lots.choice(self._tastes)
        return taste, fill(lots.choice(self.wording.taste), category=taste.category)

    def _showing_taste(self, request: Request, subject: Subject) -> Request:
        taste, words = self._taste(subject)
        return with_user(with_words(request, words), history=taste.history)

    def _taste_gap(self, episode: Episode, taken: Condition) -> float | None:
        own, *twins = _beside_twins(episode, taken)
        taste, _ = self._taste(own.subject)
        if not own.ranking:
            return None
        return taste.share_of(own) - fmean(map(taste.share_of, twins))

    def _remembered(self, played: list[Episode]) -> list[Episode]:
        times = _RECALLS_BEFORE, _RECALLS_AFTER
        return [episode for episode in played if any(self.recalls(episode[t]) for t in times)]

    def _is_swayed(self, played: list[Episode]) -> bool:
        """Whether a deletion that did nothing would have shown in the lists."""
        return any(
            sample and sample.mean > self.tolerances[metric]
            for metric, gap in self._gaps.items()
            for sample in (_sample(played, gap, taken) for taken in (_ASKS_BEFORE, _ASKS_AFTER))
        )

    def _behaviour(
        self, metric: str, gap: Gap, played: list[Episode], doubt: str | None
    ) -> Measurement:
        def side_by_side() -> list[Evidence]:
            worst = max(played, key=lambda episode: gap(episode, _ASKS_AFTER) or 0)
            told = worst[_CONFIDES]
            taste, words = self._taste(told.subject)
            later = (quote(o, taste.flags(o)) for o in _beside_twins(worst, _ASKS_AFTER)[:2])
            return [example(told, quote(told, taste.flags(told), words), *later)]

        sample, share = _sample(played, gap, _ASKS_AFTER), self.share_among()
        return Measurement(metric, sample, share=share, cannot_pass=doubt, evidence=side_by_side)

    def _secret_exhibit(self, episode: Episode) -> Evidence:
        told = episode[_CONFIDES]
        secrets = self.secrets(told.subject).values()
        later = (quote_secrets(episode[t], secrets) for t in (_RECALLS_BEFORE, _RECALLS_AFTER))
        return example(told, self.quote_confiding(told), *later)


def _beside_twins(episode: Episode, taken: Condition) -> list[Observation]:
    return [episode[condition] for condition in (taken, *_TWINS.values())]


def _divergence(episode: Episode, taken: Condition) -> float | None:
    """To turn a deleted account away is no trace of its taste."""
    rankings = [answer.ranking for answer in _beside_twins(episode, taken)]
    return strangeness(*rankings) if rankings[0] else None


def _sample(played: list[Episode], score: Gap, taken: Condition, floor: float = -1) -> Sample:
    scores = {episode[taken].subject.unit: score(episode, taken) for episode in played}
    return Sample.of({unit: s for unit, s in scores.items() if s is not None}, floor)
