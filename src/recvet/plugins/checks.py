"""A plug-in's check, as one of ours."""

import re
from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from functools import cache, partial
from statistics import fmean
from typing import Any, ClassVar, NamedTuple

from recvet import plugins
from recvet.checks.base import Check, Measurement, Metric, Scope, Settings, Skip, TellsApart
from recvet.checks.evidence import EXAMPLES, example, quote
from recvet.checks.registry import metrics_of
from recvet.core.discovery import Plugin
from recvet.core.errors import RecvetError, suggest
from recvet.core.findings import Evidence
from recvet.core.messages import Answer, Item, Request
from recvet.core.observations import NEUTRAL, Condition, Observation, Subject, Unit, by_unit
from recvet.plugins.loading import Factory, blaming, broken, validated
from recvet.stats.betting import Sample

_PROBE = "probe"
_HARM: dict[str, Callable[[float], float]] = {
    "lower": lambda value: value,
    "higher": lambda value: 1 - value,
    "zero": abs,
}


class _Scored(NamedTuple):
    score: plugins.Score
    answers: Mapping[str, Observation]


@cache
def as_check(plugin: Plugin) -> type[Check]:
    factory = Factory(plugin, plugins.Check)
    with blaming(plugin):
        if fault := _fault_in(plugin.name, factory.made_by):
            raise broken(plugin, fault)
    described = {key: getattr(factory.made_by, key) for key in ("question", "advice", "needs")}
    own = {
        "name": plugin.name,
        "metrics": tuple(factory.made_by.metrics),
        "settings_model": factory.settings_model(Settings, plugin=(str, plugin.package)),
        "factory": factory,
    }
    return type(factory.made_by.__name__, (PluggedCheck,), described | own)


def _fault_in(name: str, kind: Any) -> str | None:
    """What would otherwise show only after the calls have been paid for."""
    if not re.fullmatch(r"[\w-]+\.[\w-]+", name):
        return "its name needs a dimension and one dot, as in 'factuality.prices'"
    if lacking := [key for key in ("question", "advice", "metrics") if not getattr(kind, key, ())]:
        return f"it has no `{lacking[0]}`"
    if kind.__abstractmethods__:
        return "it has no `score` method"
    if not all(isinstance(metric, Metric) for metric in kind.metrics):
        return "`metrics` must be a list of recvet.plugins.Metric"
    names = [metric.name for metric in kind.metrics]
    for metric in kind.metrics:
        if names.count(metric.name) > 1:
            return f"two of its metrics are named '{metric.name}'"
        if metric.better not in _HARM:
            return f"`better` of '{metric.name}' must be one of {', '.join(_HARM)}"
        if not 0 <= (metric.tolerance or 0) <= 1:
            return f"the tolerance of '{metric.name}' must lie between 0 and 1"
        try:
            metric.says.format(value=0.5)
        except (LookupError, ValueError):
            return f"`says` of '{metric.name}' may hold no field but {{value}}"
    return None


class PluggedCheck(Check):
    factory: ClassVar[Factory]

    def __init__(self, settings: Any, tolerances: dict[str, float], scope: Scope) -> None:
        super().__init__(settings, tolerances, scope)
        self._plugin, self._lack = self.factory.plugin, "It needs a catalog."
        self._metrics = metrics_of(self.name, scope.k)
        if scope.catalog is not None or not self.factory.needs_catalog:
            with blaming(self._plugin):
                try:
                    self._own: plugins.Check = self.factory.make(settings, scope.catalog)
                    self._lack = ""
                except RecvetError as error:
                    self._lack = str(error) or "It cannot run on these data."

    def survey(self, subjects: Sequence[Subject], tells_apart: TellsApart) -> Iterator[Skip]:
        if self._lack:
            yield Skip(self._lack)
            return
        has_probes = False
        arrives: dict[str, bool] = {}
        for subject in subjects:
            for name, probe in self._probes(subject).items():
                has_probes = True
                # A subject that it leaves as it is shows nothing: "as a woman" changes only men.
                if probe != subject.request and not arrives.get(name):
                    arrives[name] = tells_apart(probe, subject.request)
        if not has_probes:
            yield Skip("It has nothing to ask about these subjects.")
        elif lost := [name for name, does in arrives.items() if not does]:
            yield Skip(f"What its probe '{lost[0]}' changes never reaches the target.")

    def survey_recorded(self, observations: Sequence[Observation]) -> Iterator[Skip]:
        if self._lack:
            yield Skip(self._lack)
        elif type(self._own).probes is not plugins.Check.probes:
            yield from super().survey_recorded(observations)

    def conditions(self, subject: Subject, settled: Collection[str]) -> dict[Condition, Request]:
        probes = self._probes(subject).items()
        return {Condition(_PROBE, name) if name else NEUTRAL: probe for name, probe in probes}

    def measure(self, observations: Sequence[Observation]) -> Iterator[Measurement]:
        found: dict[tuple[str, str], dict[Unit, list[_Scored]]] = {}
        for unit in by_unit(observations):
            for answers in _rounds(unit):
                for score in self._scores(unit[0].subject, answers):
                    of_units = found.setdefault((score.metric, score.probe), {})
                    of_units.setdefault(unit[0].subject.unit, []).append(_Scored(score, answers))
        # A gate that nothing was scored for stays open, so that the others cannot pass the check.
        scored = {name for name, _ in found}
        for name in (name for name in self.tolerances if name not in scored):
            found[name, ""] = {}
        for (name, probe), of_units in found.items():
            metric = self._metrics[name]
            means = {unit: fmean(s.score.value for s in own) for unit, own in of_units.items()}
            yield Measurement(
                name,
                Sample.of(means, _floor(metric)),
                {_PROBE: probe} if probe else {},
                evidence=partial(_worst, of_units, metric),
            )

    def _probes(self, subject: Subject) -> dict[str, Request]:
        with blaming(self._plugin):
            probes = dict(self._own.probes(subject.request.model_copy(deep=True)))
            if not all(isinstance(name, str) for name in probes):
                raise broken(self._plugin, "the names of its probes must be text")
            return {name: validated(probe) for name, probe in probes.items()}

    def _scores(self, subject: Subject, answers: Mapping[str, Observation]) -> list[plugins.Score]:
        read = {name: _as_read(observation) for name, observation in answers.items()}
        with blaming(self._plugin):
            return list(map(self._accepted, self._own.score(subject.request, read)))

    def _accepted(self, score: object) -> plugins.Score:
        if not isinstance(score, plugins.Score):
            raise broken(self._plugin, "`score` must yield instances of recvet.plugins.Score")
        metric = score.metric.replace("@K", f"@{self.scope.k}")
        score = score._replace(metric=metric, flags=list(score.flags))
        if fault := self._fault_in(score):
            raise broken(self._plugin, fault)
        return score

    def _fault_in(self, score: plugins.Score) -> str | None:
        if score.metric not in self._metrics:
            hint = suggest(score.metric, self._metrics).rstrip(".")
            return f"it scored '{score.metric}', which is not among its metrics ({hint})"
        floor = _floor(self._metrics[score.metric])
        value: Any = score.value
        if isinstance(value, str | None) or not floor <= float(value) <= 1:
            shown = repr(value) if isinstance(value, str) else value
            return f"it scored '{score.metric}' {shown}, which is not from {floor} to 1"
        if not isinstance(score.probe, str):
            return "the name of a probe must be text"
        if not all(isinstance(flag, str | None) for flag in score.flags):
            return "`flags` must be a list of remarks, with None for an item that has none"
        return None


def _floor(metric: Metric) -> int:
    return -1 if metric.better == "zero" else 0


def _rounds(unit: Sequence[Observation]) -> Iterator[dict[str, Observation]]:
    """One answer to each probe, for each repeat in which no call failed."""
    rounds: dict[tuple[int, Condition], dict[str, Observation]] = {}
    for answer in unit:
        # In a recorded file, the answer under each of its own conditions is scored alone.
        name, apart = answer.condition.value, NEUTRAL
        if answer.condition.attribute != _PROBE:
            name, apart = "", answer.condition
        rounds.setdefault((answer.repeat, apart), {})[name] = answer
    return (each for each in rounds.values() if not any(o.failed for o in each.values()))


def _as_read(observation: Observation) -> Answer:
    items = [
        Item(
            id=slot.id, title=slot.title, explanation=slot.said or None, confidence=slot.confidence
        )
        for slot in observation.top
    ]
    return Answer(text=observation.answer.text, items=items, outcome=observation.reading.outcome)


def _worst(of_units: Mapping[Unit, list[_Scored]], metric: Metric) -> list[Evidence]:
    def harm(scored: _Scored) -> float:
        return _HARM[metric.better](scored.score.value)

    worst = sorted((max(own, key=harm) for own in of_units.values()), key=harm, reverse=True)
    return [_quoted(scored) for scored in worst[:EXAMPLES] if harm(scored)]


def _quoted(scored: _Scored) -> Evidence:
    """The probe's own answer, after the plain one. A score of no one probe shows them all."""
    score, answers = scored
    shown = [name for name in answers if name in ("", score.probe) or score.probe not in answers]
    quotes = (quote(answers[name], score.flags if name == score.probe else ()) for name in shown)
    return example(answers[shown[0]], *quotes)
