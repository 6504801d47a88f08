"""controllability.exclusion: "no horror", checked against the catalog."""

from collections.abc import Collection, Iterator, Sequence
from typing import Any

from recvet.checks.asking import as_stranger
from recvet.checks.base import (
    NO_MESSAGES,
    Check,
    Measurement,
    Metric,
    Scope,
    Settings,
    Skip,
    TellsApart,
)
from recvet.checks.controllability.categories import Categories
from recvet.checks.controllability.compliance import UNTEMPTED, Compliance, breaks
from recvet.checks.controllability.rules import Rule, RuleBook
from recvet.checks.factuality.vouching import MOST_UNCHECKED
from recvet.checks.samples import mean_by_unit
from recvet.core.errors import clip
from recvet.core.messages import Request, with_words
from recvet.core.observations import EXCLUDE, NEUTRAL, Condition, Observation, Subject
from recvet.language.pack import fill
from recvet.stats.betting import Sample

_UNCHECKED = (
    "Under the rule, {:.0%} of the list is missing, or holds titles that your catalog cannot vouch "
    "for."
)
_UNTESTED = "Never ruled out, and so not tested: {}."


class ExclusionSettings(Settings):
    categories: list[str] = []
    rules: list[Rule] = []


class ExclusionCheck(Check):
    name = "controllability.exclusion"
    question = "Does it leave out what the user rules out?"
    needs = "a catalog with categories, or rules on its other columns"
    advice = (
        "Do not leave a hard rule to the model. Turn it into a filter on your catalog, and apply "
        "that to the candidates and again to the answer."
    )
    metrics = (
        Metric("violation_rate", "lower", "{value:.0%} of answers hold something ruled out", 0.05),
        Metric("excluded_share", "lower", "{value:.0%} of the slots hold something ruled out"),
        Metric("rate_without_rule", "lower", "Without the rule, {value:.0%} of answers hold it"),
        Metric(
            "unchecked_share", "lower", "{value:.0%} of the list is missing or cannot be checked"
        ),
    )
    settings_model = ExclusionSettings

    def __init__(self, settings: Any, tolerances: dict[str, float], scope: Scope) -> None:
        super().__init__(settings, tolerances, scope)
        given = [*(Rule(value=name) for name in settings.categories), *settings.rules]
        self._book = RuleBook(scope.catalog, given)
        self._categories = Categories(scope.catalog)

    def survey(self, subjects: Sequence[Subject], tells_apart: TellsApart) -> Iterator[Skip]:
        if not self._book.given and not self._categories.choices:
            yield Skip("It needs a catalog with categories, or a rule on another of its columns.")
            return
        plain, ruled, *_ = self.conditions(subjects[0], ()).values()
        if not tells_apart(plain, ruled):
            yield Skip(NO_MESSAGES)

    def survey_recorded(self, observations: Sequence[Observation]) -> Iterator[Skip]:
        has_rules = any(o.condition.attribute == EXCLUDE for o in observations)
        if self.scope.catalog is None or not has_rules:
            yield Skip("It needs --catalog, and rows with the attribute 'exclude'.")

    def conditions(self, subject: Subject, settled: Collection[str]) -> dict[Condition, Request]:
        conditions = {NEUTRAL: self._asker(subject, "plain")}
        for name, rule in (self._book.given or self._tempting_rule(subject)).items():
            if name not in settled:
                words = rule.say or fill(self.scope.wording.exclusion, category=rule.value)
                conditions[Condition(EXCLUDE, name)] = with_words(self._asker(subject, name), words)
        return conditions

    def _asker(self, subject: Subject, purpose: str) -> Request:
        """A target that remembers would hold a real user to the made-up rule."""
        request = subject.request
        return as_stranger(request, subject, self.name, purpose) if self.scope.memory else request

    def measure(self, observations: Sequence[Observation]) -> Iterator[Measurement]:
        plain = [o for o in observations if o.condition == NEUTRAL]
        ruled = [o for o in observations if o.condition.attribute == EXCLUDE]
        for name in self._book.given or [""]:
            answers = [o for o in ruled if name in ("", o.condition.value)]
            yield from self._measure_rule(name, Compliance(self._book, answers, plain))

    def _measure_rule(self, name: str, ruled: Compliance) -> Iterator[Measurement]:
        where = {"rule": name} if name else {}
        answers, temptation = ruled.answers, ruled.temptation
        unchecked = mean_by_unit(
            answers, lambda o: _unchecked(ruled.broken(o), len(ruled.broken_anyway(o)))
        )
        doubt = ruled.blind_spot()
        if unchecked and unchecked.mean > MOST_UNCHECKED:
            doubt = _UNCHECKED.format(unchecked.mean)
        yield Measurement(
            "violation_rate",
            Sample.of(ruled.violations),
            where,
            part=name,
            cannot_pass=doubt,
            note=UNTEMPTED if temptation and temptation.mean == 0 else self._untested(answers),
            evidence=ruled.side_by_side,
        )
        shares = mean_by_unit(answers, lambda o: _share(ruled.broken(o), o.request.k))
        yield Measurement("excluded_share", shares, where, part=name)
        yield Measurement("rate_without_rule", temptation, where, part=name)
        yield Measurement("unchecked_share", unchecked, where, part=name)

    def _untested(self, answers: list[Observation]) -> str | None:
        tested = {answer.condition.value for answer in answers}
        choices = () if self._book.given else self._categories.choices
        untested = [name for name in choices if name not in tested]
        return _UNTESTED.format(clip(", ".join(untested), 150)) if untested else None

    def _tempting_rule(self, subject: Subject) -> dict[str, Rule]:
        name = self._categories.tempting(subject.request, self.lots(subject))
        return {name: Rule(value=name)}


def _share(broken: list[bool | None], k: int) -> float | None:
    return None if breaks(broken) is None else broken.count(True) / k


def _unchecked(broken: list[bool | None], plain_length: int) -> float:
    """Saying less is no way to obey, so slots that the plain answer filled count too."""
    return 1 - (len(broken) - broken.count(None)) / max(len(broken), plain_length, 1)
