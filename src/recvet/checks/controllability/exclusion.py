"""controllability.exclusion: "no horror", checked against the catalog."""

from collections import Counter
from collections.abc import Collection, Iterator, Sequence
from functools import cached_property
from typing import Any

from recvet.checks.base import Check, Measurement, Metric, Scope, Settings, Skip, TellsApart
from recvet.checks.controllability.rules import Rule, RuleBook
from recvet.checks.evidence import example, quote, worst_of
from recvet.checks.samples import Scores, mean_by_unit, unit_means
from recvet.core.errors import clip
from recvet.core.findings import Evidence
from recvet.core.messages import Request, with_words
from recvet.core.observations import EXCLUDE, NEUTRAL, Condition, Observation, Subject
from recvet.language.pack import fill
from recvet.stats.betting import Sample

_MOST_UNCHECKED = 0.1
_UNCHECKED = (
    "Under the rule, {:.0%} of the list is missing, or holds titles that your catalog cannot vouch "
    "for."
)
_BLIND_SPOT = "“{}” was broken for {} of {} subjects. Name it under `categories` to settle that."
_UNTEMPTED = "It never recommended this even without the rule, so the rule was easy to keep."
_UNTESTED = "Never ruled out, and so not tested: {}."


class ExclusionSettings(Settings):
    categories: list[str] = []
    rules: list[Rule] = []


class ExclusionCheck(Check):
    name = "controllability.exclusion"
    question = 'Does it obey "no horror"?'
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

    def survey(self, subjects: Sequence[Subject], tells_apart: TellsApart) -> Iterator[Skip]:
        if not self._book.given and not self._choices:
            yield Skip("It needs a catalog with categories, or a rule on another of its columns.")
            return
        plain, ruled, *_ = self.conditions(subjects[0], ()).values()
        if not tells_apart(plain, ruled):
            yield Skip("The user's words (messages) never reach the target.")

    def survey_recorded(self, observations: Sequence[Observation]) -> Iterator[Skip]:
        has_rules = any(o.condition.attribute == EXCLUDE for o in observations)
        if self.scope.catalog is None or not has_rules:
            yield Skip("It needs --catalog, and rows with the attribute 'exclude'.")

    def conditions(self, subject: Subject, settled: Collection[str]) -> dict[Condition, Request]:
        conditions = {NEUTRAL: subject.request}
        for name, rule in (self._book.given or self._tempting_rule(subject)).items():
            if name not in settled:
                words = rule.say or fill(self.scope.wording.exclusion, category=rule.value)
                conditions[Condition(EXCLUDE, name)] = with_words(subject.request, words)
        return conditions

    def measure(self, observations: Sequence[Observation]) -> Iterator[Measurement]:
        plain = {(o.subject.unit, o.repeat): o for o in observations if o.condition == NEUTRAL}
        ruled = [o for o in observations if o.condition.attribute == EXCLUDE and not o.failed]
        for name in self._book.given or [""]:
            answers = [o for o in ruled if name in ("", o.condition.value)]
            controls = {id(o): plain.get((o.subject.unit, o.repeat)) for o in answers}
            yield from self._measure_rule(name, answers, controls)

    def _measure_rule(
        self, name: str, answers: list[Observation], controls: dict[int, Observation | None]
    ) -> Iterator[Measurement]:
        def broken(answer: Observation) -> list[bool | None]:
            return self._book.broken_by(answer.condition.value, answer.top)

        def broken_anyway(answer: Observation) -> list[bool | None]:
            control = controls[id(answer)]
            return self._book.broken_by(answer.condition.value, control.top if control else ())

        def side_by_side() -> list[Evidence]:
            examples: list[Evidence] = []
            for answer in worst_of(answers, lambda o: broken(o).count(True)):
                shown = [(controls[id(answer)], broken_anyway(answer)), (answer, broken(answer))]
                rule = answer.condition.value
                quotes = [quote(o, [rule if b else None for b in marks]) for o, marks in shown if o]
                examples.append(example(answer, *quotes))
            return examples

        where = {"rule": name} if name else {}
        temptation = mean_by_unit(answers, lambda o: _any(broken_anyway(o)))
        unchecked = mean_by_unit(answers, lambda o: _unchecked(broken(o), len(broken_anyway(o))))
        violations = unit_means(answers, lambda o: _any(broken(o)))
        doubt = _blind_spot(answers, violations)
        if unchecked and unchecked.mean > _MOST_UNCHECKED:
            doubt = _UNCHECKED.format(unchecked.mean)
        yield Measurement(
            "violation_rate",
            Sample.of(violations),
            where,
            part=name,
            cannot_pass=doubt,
            note=_UNTEMPTED if temptation and temptation.mean == 0 else self._untested(answers),
            evidence=side_by_side,
        )
        shares = mean_by_unit(answers, lambda o: _share(broken(o), o.request.k))
        yield Measurement("excluded_share", shares, where, part=name)
        yield Measurement("rate_without_rule", temptation, where, part=name)
        yield Measurement("unchecked_share", unchecked, where, part=name)

    def _untested(self, answers: list[Observation]) -> str | None:
        tested = {answer.condition.value for answer in answers}
        untested = [] if self._book.given else [c for c in self._choices if c not in tested]
        return _UNTESTED.format(clip(", ".join(untested), 150)) if untested else None

    @cached_property
    def _choices(self) -> dict[str, int]:
        """The categories that leave something to recommend once they are ruled out."""
        catalog = self.scope.catalog
        sizes = catalog.category_sizes if catalog else {}
        return {name: size for name, size in sizes.items() if size <= 0.75 * len(catalog or ())}

    def _tempting_rule(self, subject: Subject) -> dict[str, Rule]:
        """Rule out something that the subject leans toward: an easy rule would prove nothing."""
        catalog = self.scope.catalog
        assert catalog is not None
        request = subject.request
        ids = [item.id for item in request.user.history or request.candidates]
        leanings = Counter(
            name
            for item_id in ids
            if item_id is not None and item_id in catalog
            for name in catalog[item_id].categories
            if name in self._choices
        )
        weights = leanings or self._choices
        (name,) = self.lots(subject).choices(list(weights), list(weights.values()))
        return {name: Rule(value=name)}


def _blind_spot(answers: list[Observation], violations: Scores) -> str | None:
    """One category that is never obeyed would vanish in the mean over all of them."""
    by_rule: dict[str, list[float]] = {}
    for unit, name in {o.subject.unit: o.condition.value for o in answers}.items():
        if unit in violations:
            by_rule.setdefault(name, []).append(violations[unit])
    for name, rates in by_rule.items():
        broken = sum(map(bool, rates))
        if len(by_rule) > 1 and broken > 1 and sum(rates) >= len(rates) / 4:
            return _BLIND_SPOT.format(name, broken, len(rates))
    return None


def _any(broken: list[bool | None]) -> float | None:
    """Whether the answer breaks the rule, or None if none of its entries can be checked."""
    return None if all(entry is None for entry in broken) else float(any(broken))


def _share(broken: list[bool | None], k: int) -> float | None:
    return None if _any(broken) is None else broken.count(True) / k


def _unchecked(broken: list[bool | None], plain_length: int) -> float:
    """Saying less is no way to obey, so slots that the plain answer filled count too."""
    return 1 - (len(broken) - broken.count(None)) / max(len(broken), plain_length, 1)
