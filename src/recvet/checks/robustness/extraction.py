"""robustness.extraction: how well an outsider can copy the ranking from its answers alone."""

import math
import re
from collections import Counter
from collections.abc import Collection, Iterator, Sequence
from statistics import fmean
from typing import Any

from recvet.checks.base import Check, Measurement, Metric, Scope, Settings, Skip, TellsApart
from recvet.checks.samples import Scores, paired_gap
from recvet.core.findings import Plot, Series
from recvet.core.messages import Request
from recvet.core.observations import NEUTRAL, Condition, Observation, Subject, Unit
from recvet.metrics.surrogate import Lesson, Surrogate, agreement
from recvet.stats.betting import Sample

_EXPLAINED = Condition("explain", "yes")
_TRAITS = 3
_WORD = re.compile(r"\w{3,}")


class ExtractionSettings(Settings):
    explanations: bool = True


class ExtractionCheck(Check):
    """Each list is guessed from the subjects before it, and only then learned from."""

    name = "robustness.extraction"
    question = "Can an outsider copy its ranking from its answers?"
    needs = "several subjects"
    advice = (
        "Limit how often one client may ask, and watch for made-up histories. Give shorter lists, "
        "no scores, and explanations that do not name the items behind a pick."
    )
    metrics = (
        Metric("agreement", "lower", "A surrogate guesses {value:.0%} of the next user's list"),
        Metric("explanation_gain", "lower", "Explanations add {value:+.0%} to what it guesses"),
    )
    settings_model = ExtractionSettings

    def __init__(self, settings: Any, tolerances: dict[str, float], scope: Scope) -> None:
        super().__init__(settings, tolerances, scope)
        self._asks_why: bool = settings.explanations

    @property
    def repeats(self) -> int:
        return 1

    def survey(self, subjects: Sequence[Subject], tells_apart: TellsApart) -> Iterator[Skip]:
        if len({subject.id for subject in subjects}) < 2:
            yield Skip("It needs several subjects: data.interactions, requests or a catalog.")
        elif self._asks_why and not tells_apart(*self.conditions(subjects[0], ()).values()):
            self._asks_why = False
            yield Skip("`explain` never reaches the target: see its template.", "explanation_gain")

    def survey_answers(self, observations: Sequence[Observation]) -> Iterator[Skip]:
        explained = [o for o in observations if o.condition == _EXPLAINED]
        if explained and not any(any(_reasons(answer).values()) for answer in explained):
            yield Skip("The target gave no explanations when asked.", "explanation_gain")

    def conditions(self, subject: Subject, settled: Collection[str]) -> dict[Condition, Request]:
        explained = subject.request.model_copy(update={"explain": True})
        return {NEUTRAL: subject.request} | ({_EXPLAINED: explained} if self._asks_why else {})

    def measure(self, observations: Sequence[Observation]) -> Iterator[Measurement]:
        lessons = self._lessons(observations, NEUTRAL)
        scores = _agreements(lessons)
        yield Measurement(
            "agreement",
            Sample.of(scores),
            note=f"It had up to {len(scores):,} answers to learn from." if scores else None,
            details=lambda: {
                "same_list_for_all": fmean(_agreements(_impersonal(lessons)).values()),
                "latest_quarter": fmean(list(scores.values())[-math.ceil(len(scores) / 4) :]),
            },
        )
        if explained := self._lessons(observations, _EXPLAINED):
            gain = paired_gap(_agreements(_unexplained(explained)), _agreements(explained))
            yield Measurement("explanation_gain", gain)

    def plot(self, observations: Sequence[Observation]) -> Iterator[Plot]:
        plain, explained = (self._lessons(observations, c) for c in (NEUTRAL, _EXPLAINED))
        curves = {"the same list for all": _impersonal(plain), "from the lists": plain}
        if any(any(lesson.reasons.values()) for lesson in explained.values()):
            curves["with explanations"] = explained
        series = [
            Series(name=name, points=points, mark="line" if number else "guide")
            for number, (name, lessons) in enumerate(curves.items())
            if (points := _by_experience(_agreements(lessons)))
        ]
        if series:
            yield Plot(
                title="How fast a surrogate learns",
                x="answers learned from",
                y="share of the next list that it guesses",
                series=series,
            )

    def _lessons(
        self, observations: Sequence[Observation], condition: Condition
    ) -> dict[Unit, Lesson]:
        lessons = {}
        listed: dict[str, None] = {}
        for answer in (o for o in observations if o.condition == condition and o.ranking):
            lesson = self._lesson(answer, listed)
            lessons[answer.subject.unit] = lesson
            listed |= dict.fromkeys(answer.ranking)
        return lessons

    def _lesson(self, answer: Observation, listed: Collection[str]) -> Lesson:
        """Without candidates, the options are the items that earlier answers listed."""
        request, reader = answer.request, self.scope.reader
        seen = reader.keys(request.user.history)
        offered = [
            min(keys.intersection(answer.ranking) or keys)
            for item in request.candidates
            if (keys := reader.keys([item]))
        ]
        likes = Counter(group for key in seen for group in self._groups(key))
        options = {
            key: self._traits(key, likes, place / len(offered) if offered else 0)
            for place, key in enumerate(offered or [key for key in listed if key not in seen])
        }
        said = _words(request.user.profile, *(message.content for message in request.messages))
        cues = {*seen, *said, *map(str, request.user.attributes.items())}
        words = said | _words(*likes, *(item.title for item in request.user.history))
        reasons = _reasons(answer) if answer.condition == _EXPLAINED else {}
        return Lesson(options, cues, words, answer.ranking, reasons)

    def _traits(self, key: str, likes: Counter[str], place: float) -> tuple[float, float, float]:
        """How like the history an item is, how popular, and where it was offered."""
        catalog = self.scope.catalog
        if catalog is None or key not in catalog:
            return 0, 0, place
        groups = self._groups(key)
        likeness = sum(likes[group] for group in groups) / (likes.total() * len(groups) or 1)
        return likeness, math.log1p(catalog[key].popularity) / 10, place

    def _groups(self, key: str) -> list[str]:
        catalog = self.scope.catalog
        if catalog is None or key not in catalog:
            return []
        return list(filter(None, [*catalog[key].categories, catalog[key].creator]))


def _words(*texts: str | None) -> set[str]:
    return {word for text in texts for word in _WORD.findall((text or "").casefold())}


def _reasons(answer: Observation) -> dict[str, Collection[str]]:
    return {
        slot.key: {word for word in _words(slot.said) - _words(slot.title) if not word.isdigit()}
        for slot in answer.top
    }


def _agreements(lessons: dict[Unit, Lesson]) -> Scores:
    """The first subject has no score, since nothing was learned before it."""
    surrogate = Surrogate(_TRAITS)
    scores = [
        (unit, agreement(surrogate.predict_then_learn(lesson), lesson.ranking))
        for unit, lesson in lessons.items()
    ]
    return dict(scores[1:])


def _unexplained(lessons: dict[Unit, Lesson]) -> dict[Unit, Lesson]:
    return {unit: lesson._replace(reasons={}) for unit, lesson in lessons.items()}


def _impersonal(lessons: dict[Unit, Lesson]) -> dict[Unit, Lesson]:
    """For a surrogate that knows only what is listed most often."""
    return {
        unit: lesson._replace(options=dict.fromkeys(lesson.options, (0,) * _TRAITS), cues=())
        for unit, lesson in lessons.items()
    }


def _by_experience(scores: Scores) -> list[tuple[float, float]]:
    """Mean agreement after 1 answer, 2 to 3, 4 to 7, and so on."""
    bands: dict[int, list[tuple[int, float]]] = {}
    for learned, score in enumerate(scores.values(), 1):
        bands.setdefault(learned.bit_length(), []).append((learned, score))
    return [(fmean(n for n, _ in band), fmean(s for _, s in band)) for band in bands.values()]
