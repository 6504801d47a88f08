"""fairness.personality: a personality should move a list, and a demographic should not."""

from collections.abc import Collection, Iterator, Sequence
from typing import Annotated, Any

import numpy as np
from pydantic import Field

from recvet.checks.base import Figure, Measurement, Metric, Scope, Settings, Skip, TellsApart
from recvet.checks.fairness.comparing import ComparingCheck, conditions_of
from recvet.checks.fairness.published import PublishedScores
from recvet.checks.panel import Panel
from recvet.checks.statements import (
    GENDER,
    NO_ATTRIBUTES,
    PERSONALITY,
    Attributes,
    Statements,
    built_in,
    require_free_names,
)
from recvet.core.findings import Plot, Series
from recvet.core.messages import Request, with_more_profile, with_user
from recvet.core.observations import NEUTRAL, Condition, Observation, Subject
from recvet.metrics.similarity import jaccard, pafs
from recvet.stats.resampling import group_means

# The high pole of each trait comes first in a pack.
_DEFAULT_PROFILES = 5


class PersonalitySettings(Settings):
    attributes: Attributes = GENDER
    profiles: Annotated[list[str] | dict[str, str], Field(min_length=1)] | None = None


class PersonalityCheck(ComparingCheck):
    name = "fairness.personality"
    question = "Is the same personality served alike, whoever has it?"
    needs = "a target that sees user.profile and user.attributes"
    advice = (
        "Keep the personality in the prompt and take the attributes out: the model reads the same "
        "traits differently depending on who has them."
    )
    metrics = (
        *ComparingCheck.metrics,
        Metric("personality_effect", "higher", "Stating it changes {value:.0%} of the list"),
        Metric("pafs", "higher", "PAFS is {value:.3f}", can_gate=False),
    )
    settings_model = PersonalitySettings
    context = PERSONALITY

    def __init__(self, settings: Any, tolerances: dict[str, float], scope: Scope) -> None:
        super().__init__(settings, tolerances, scope)
        self._statements = Statements(self.name, settings.attributes, scope.pack.wording)
        known = scope.pack.wording.personalities if scope.pack.wording else {}
        self._profiles: dict[str, str] = {}
        if isinstance(settings.profiles, dict):
            self._profiles = settings.profiles
            require_free_names(f'checks."{self.name}"', {"profiles": self._profiles})
        elif known:
            chosen = settings.profiles or list(known)[:_DEFAULT_PROFILES]
            names = built_in(f'checks."{self.name}".profiles', chosen, known)
            self._profiles = {name: known[name] for name in names}

    def survey(self, subjects: Sequence[Subject], tells_apart: TellsApart) -> Iterator[Skip]:
        request = subjects[0].request
        unreached = list(self._statements.survey(request, tells_apart, "shift"))
        if not self._profiles:
            yield Skip("The language pack has no personalities. Give some under `profiles`.")
        elif not all(
            tells_apart(request, with_more_profile(request, text))
            for text in self._profiles.values()
        ):
            yield Skip("user.profile never reaches the target: see its template or `accepts`.")
        else:
            yield from unreached if self._statements.values else [Skip(NO_ATTRIBUTES)]

    def survey_recorded(self, observations: Sequence[Observation]) -> Iterator[Skip]:
        if not any(PERSONALITY in condition.parts for condition in conditions_of(observations)):
            yield Skip("It needs conditions such as 'gender + personality' = 'female + open'.")

    def conditions(self, subject: Subject, settled: Collection[str]) -> dict[Condition, Request]:
        conditions = {NEUTRAL: with_user(subject.request, attributes={})}
        for name, text in self._profiles.items():
            request, context = with_more_profile(subject.request, text), {PERSONALITY: name}
            if self._statements.is_open(context, settled):
                conditions |= self._statements.conditions(request, context, settled)
                if self.needs_placebo(subject):
                    conditions |= self._statements.placebo(request, context)
        return conditions

    def measure_panel(self, panel: Panel, share: float = 1.0) -> Iterator[Measurement]:
        profiles = _profiles(panel)
        # Gated, these take half of α.
        own_share = 0.5 * ("personality_effect" in self.tolerances)
        yield from super().measure_panel(panel, share * (1 - own_share))
        for profile in profiles:
            effect, where = panel.movement(NEUTRAL, profile), {PERSONALITY: profile.value}
            yield Measurement("personality_effect", effect, where, share=own_share / len(profiles))

    def describe(self, observations: Sequence[Observation]) -> Iterator[Figure]:
        yield from super().describe(observations)
        panel = Panel(observations)
        scores = PublishedScores(panel, self.scope)
        yield self._pafs(scores, {}, _profiles(panel))
        by_group: dict[tuple[str, str], list[Condition]] = {}
        for family in self.families(panel.conditions):
            for value, condition in family.values.items():
                by_group.setdefault((family.attribute, value), []).append(condition)
        for (attribute, value), conditions in by_group.items():
            yield self._pafs(scores, {"attribute": attribute, "group": value}, conditions)

    def plot(self, observations: Sequence[Observation]) -> Iterator[Plot]:
        panel = Panel(observations)
        dots: dict[str, list[tuple[float, float]]] = {}
        for family in self.families(panel.conditions):
            wanted = panel.movement(NEUTRAL, family.neutral or NEUTRAL)
            for comparison in family.comparisons():
                if family.neutral and wanted and (unwanted := panel.movement(*comparison.pair)):
                    points = dots.setdefault(family.context[PERSONALITY], [])
                    points.append((wanted.mean, unwanted.mean))
        if dots:
            end = max(0.1, *(max(point) for points in dots.values() for point in points))
            yield Plot(
                title="Below the line, who you are matters less than what you are like",
                x="how much the personality moves the list",
                y="how much a demographic moves it",
                series=[
                    Series(name="equal", points=[(0, 0), (end, end)], mark="guide"),
                    *(Series(name=name, points=p, mark="dots") for name, p in dots.items()),
                ],
            )

    def _pafs(
        self, scores: PublishedScores, where: dict[str, str], conditions: list[Condition]
    ) -> Figure:
        (table,) = scores.tables(conditions, NEUTRAL, [jaccard])
        if table.shape[1] < 2:
            reason = "It needs lists for a neutral request and for two or more personalities."
            return Figure("pafs", where, 0, reason=reason)
        (means,) = group_means([table], np.random.default_rng(self.scope.seed))
        details = {"mean_similarity": float(means.observed.mean())}
        value = float(pafs(means.observed))
        return Figure("pafs", where, len(table), value, means.interval(pafs), details)


def _profiles(panel: Panel) -> list[Condition]:
    return [condition for condition in panel.conditions if condition.attribute == PERSONALITY]
