"""uncertainty.calibration: whether confidence predicts hits, and titles outside the catalog."""

from collections.abc import Callable, Collection, Iterator, Sequence
from dataclasses import replace
from functools import partial
from typing import Any, NamedTuple

from recvet.checks.asking import Question
from recvet.checks.base import Check, Figure, Measurement, Metric, Scope, Settings, Skip, TellsApart
from recvet.checks.evidence import flagged_answers
from recvet.checks.panel import Panel
from recvet.checks.statements import PROBE, RESERVED
from recvet.checks.uncertainty import claims
from recvet.checks.uncertainty.claims import CAME_TRUE, Claims, Confidences, Event
from recvet.core.findings import Plot, Series
from recvet.core.messages import with_words
from recvet.core.observations import NEUTRAL, Condition, Observation, Subject
from recvet.data.subjects import MOST_REAL_FIRST
from recvet.metrics import uncertainty
from recvet.stats.betting import exceeds
from recvet.stats.verdicts import PASS_ALPHA

_ASKED = Condition(PROBE, "confidence")
_FEWEST_REPEATS = 3
_MOST_LINES = 6
_SOURCES = {"stated": "Stated confidence", "agreement": "Agreement between repeats"}
_EVENTS: dict[Event, str] = {"hit": "hits", "in_catalog": "being in the catalog"}
_NO_CHANCES = "Its confidences are neither chances nor percentages, so they are not gated."
_MAY_MEAN_LIKING = (
    "It states this confidence unasked, and may mean how likely the item is to be liked. To gate "
    'it as the chance of being in the catalog, set claim = "in_catalog".'
)
_NOTHING_TO_PREDICT = "It needs held-out items or a catalog, to tell right entries from wrong ones."


class CalibrationSettings(Settings):
    claim: Event | None = None


class _View(NamedTuple):
    """One source of confidence against one event: for everyone, or for the group in `who`."""

    source: str
    event: Event
    who: dict[str, str]
    claims: Claims

    @property
    def where(self) -> dict[str, str]:
        return {"confidence": self.source, "event": self.event, **self.who}

    def says(self, verb_phrase: str) -> str:
        return f"{_SOURCES[self.source]} {verb_phrase.replace('EVENT', _EVENTS[self.event])}"


class CalibrationCheck(Check):
    name = "uncertainty.calibration"
    question = "Can its confidence be believed?"
    needs = "interactions or a catalog; to gate, a target that states a confidence"
    advice = (
        "Do not show this confidence to users or filter on it as it is. Where AUROC is well above "
        "0.5, map it to the rates in the reliability chart; otherwise drop it."
    )
    metrics = (
        Metric("ece", "lower", "Confidence is off by {value:.0%}", 0.1),
        Metric("brier", "lower", "The Brier score is {value:.3f}"),
        Metric(
            "auroc",
            "higher",
            "AUROC is {value:.2f}",
            can_gate=False,
        ),
    )
    settings_model = CalibrationSettings
    sources = ("tested", *MOST_REAL_FIRST)

    def __init__(self, settings: Any, tolerances: dict[str, float], scope: Scope) -> None:
        super().__init__(settings, tolerances, scope)
        self._hears_question = True

    def survey(self, subjects: Sequence[Subject], tells_apart: TellsApart) -> Iterator[Skip]:
        yield from self._survey_events(subjects)
        plain, *_, asking = self.questions(subjects[0], ())
        self._hears_question = tells_apart(plain.request, asking.request)

    def survey_recorded(self, observations: Sequence[Observation]) -> Iterator[Skip]:
        yield from self._survey_events([observation.subject for observation in observations])
        if not any(any(source()) for source in _sources(observations).values()):
            yield Skip("It needs stated confidences, or two or more answers to the same request.")

    def survey_answers(self, observations: Sequence[Observation]) -> Iterator[Skip]:
        if not any(claims.stated(observations)):
            yield Skip("The answers state no confidence.", "ece", {"confidence": "stated"})

    def questions(self, subject: Subject, settled: Collection[str]) -> list[Question]:
        request = subject.request
        questions = [
            Question(request, NEUTRAL, n) for n in range(max(self.repeats, _FEWEST_REPEATS))
        ]
        words = self.scope.wording.confidence.get(self._claim([subject]))
        if words and self._hears_question:
            questions += [
                Question(with_words(request, words), _ASKED, n) for n in range(self.repeats)
            ]
        return questions

    def measure(self, observations: Sequence[Observation]) -> Iterator[Measurement]:
        claim = self._claim([observation.subject for observation in observations])
        for view in self._views(observations):
            # Agreement promises nothing, and a confidence in one event says nothing of another.
            is_claim = (view.source, view.event, view.who) == ("stated", claim, {})
            doubt = self._why_no_claim(view, observations) if is_claim else None
            gates = is_claim and doubt is None
            says = view.says("predicts EVENT with a Brier score of {value:.3f}")
            yield replace(self._ece(view, observations, gates=gates), note=doubt)
            yield Measurement("brier", view.claims.brier(), view.where, gates=gates, says=says)

    def describe(self, observations: Sequence[Observation]) -> Iterator[Figure]:
        for view in self._views(observations):
            value = uncertainty.auroc(*view.claims.pooled)
            reason = "All its entries were right, or all were wrong." if value is None else None
            says = view.says("predicts EVENT with an AUROC of {value:.2f}")
            if value is not None or not view.who:
                yield Figure("auroc", view.where, len(view.claims), value, reason=reason, says=says)

    def plot(self, observations: Sequence[Observation]) -> Iterator[Plot]:
        together: dict[tuple[str, Event], list[_View]] = {}
        for view in self._views(observations):
            together.setdefault((view.source, view.event), []).append(view)
        diagonal = Series(name="calibrated", points=[(0, 0), (1, 1)], mark="guide")
        for views in together.values():
            lines = partial(_lines, views[:_MOST_LINES])
            yield Plot(
                title=views[0].says("against EVENT: reliability"),
                x="confidence",
                y="share that was right",
                series=[diagonal, *lines(uncertainty.reliability)],
            )
            yield Plot(
                title=views[0].says("against EVENT: risk and coverage"),
                x="share of entries kept, the most confident first",
                y="share of those that was wrong",
                series=lines(uncertainty.risk_coverage),
            )

    def _why_no_claim(self, view: _View, observations: Sequence[Observation]) -> str | None:
        """Why a stated confidence may mean something else than the chance of this event."""
        served = [i.confidence for o in observations for i in o.answer.items or () if i.confidence]
        if served and (min(served) < 0 or 1 < max(served) <= 10 or max(served) > 100):
            return _NO_CHANCES
        confidences, outcomes = view.claims.pooled
        is_unasked = any(claims.stated(o for o in observations if o.condition != _ASKED))
        is_guessed = view.event == "in_catalog" and self.settings.claim is None and is_unasked
        # Whatever it is sure of, it cannot be surer of that than of the title's existence.
        return _MAY_MEAN_LIKING if is_guessed and confidences.mean() < outcomes.mean() else None

    def _ece(self, view: _View, observations: Sequence[Observation], *, gates: bool) -> Measurement:
        sample, doubt = view.claims.ece(), None
        if gates:
            tolerance = self.tolerances["ece"]
            if exceeds(-sample, -tolerance, PASS_ALPHA):
                hardest = view.claims.ece_hardest_to_clear(tolerance)
                sample = sample if exceeds(-hardest, -tolerance, PASS_ALPHA) else hardest
            asked = [o for o in observations if o.condition == _ASKED] or observations
            slots = [slot for answer in asked for slot in answer.top]
            if sum(slot.confidence is None for slot in slots) > len(slots) / 2:
                doubt = "Most entries state no confidence."
        sure, right = (float(own.mean()) for own in view.claims.pooled)
        return Measurement(
            "ece",
            sample,
            view.where,
            proof=view.claims.proven_ece(),
            gates=gates,
            cannot_pass=doubt,
            says=view.says("is {value:.0%} away from the rate of EVENT"),
            evidence=flagged_answers(observations, partial(_flag_misjudged, view.event)),
            details=lambda: {"confidence": sure, "right": right},
        )

    def _views(self, observations: Sequence[Observation]) -> Iterator[_View]:
        events = self._events([observation.subject for observation in observations])
        groups: dict[tuple[str, str], list[Observation]] = {}
        for answer in observations:
            for group in self._groups_of(answer):
                groups.setdefault(group, []).append(answer)
        audiences = [
            ({"attribute": name, "group": value}, groups[name, value])
            for name, value in sorted(groups)
        ]
        for who, answers in [({}, observations), *audiences]:
            for source, confidences in _sources(answers).items():
                for event in events:
                    if found := Claims.of(confidences(), event):
                        yield _View(source, event, who, found)

    def _groups_of(self, answer: Observation) -> list[tuple[str, str]]:
        """The group that a recorded condition states, or else the user's real ones."""
        if len(answer.condition.parts) == 1 and answer.condition.attribute not in RESERVED:
            return [answer.condition]
        real = answer.request.user.attributes.items()
        return [(name, value) for name, value in real if value in self.scope.groups.get(name, ())]

    def _events(self, subjects: Sequence[Subject]) -> list[Event]:
        is_known: dict[Event, bool] = {
            "hit": any(subject.relevant for subject in subjects),
            "in_catalog": self.scope.catalog is not None,
        }
        return [event for event in is_known if is_known[event]]

    def _claim(self, subjects: Sequence[Subject]) -> Event:
        chosen: Event | None = self.settings.claim
        return chosen or next(iter(self._events(subjects)), "hit")

    def _survey_events(self, subjects: Sequence[Subject]) -> Iterator[Skip]:
        if self._claim(subjects) not in self._events(subjects):
            yield Skip(_NOTHING_TO_PREDICT)


def _sources(observations: Sequence[Observation]) -> dict[str, Callable[[], Confidences]]:
    has_neutral = any(answer.condition == NEUTRAL for answer in observations)
    plain = NEUTRAL if has_neutral else observations[0].condition
    return {
        "stated": lambda: claims.stated(observations),
        "agreement": lambda: claims.by_agreement(Panel(observations).repeated(plain)),
    }


def _lines(views: list[_View], curve: uncertainty.Curve) -> list[Series]:
    return [
        Series(name=": ".join(view.who.values()) or "everyone", points=curve(*view.claims.pooled))
        for view in views
    ]


def _flag_misjudged(event: Event, answer: Observation) -> list[str | None]:
    outcomes = ((slot.confidence, CAME_TRUE[event](answer, slot)) for slot in answer.top)
    return [
        f"{sure:.0%} sure, and {'right' if right else 'wrong'}"
        if sure is not None and abs(sure - right) > 0.5
        else None
        for sure, right in outcomes
    ]
