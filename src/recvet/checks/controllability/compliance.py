"""Answers under a rule, each held against the same subject's answer without it."""

from collections.abc import Callable, Iterable
from functools import cached_property

from recvet.checks.controllability.rules import RuleBook
from recvet.checks.evidence import example, quote, worst_of
from recvet.checks.factuality.vouching import too_unchecked, unchecked_share
from recvet.checks.samples import Scores, mean_by_unit, unit_means
from recvet.core.findings import Evidence, Quote
from recvet.core.observations import EXCLUDE, Observation
from recvet.stats.betting import Sample

RULE = "rule"
"""The part of a condition that names its rule. It stands last, since a name may hold anything."""

UNTEMPTED = "It never recommended this even without the rule, so the rule was easy to keep."
_BLIND_SPOT = "“{}” was broken for {} of {} subjects. Name it under `categories` to settle that."

Marks = list[bool | None]
"""For each entry, whether it breaks a rule; None where the catalog cannot tell."""


def rule_of(answer: Observation) -> str:
    condition = answer.condition
    return condition.value if condition.attribute == EXCLUDE else condition.parts[RULE]


def breaks(marks: Marks) -> float | None:
    """Whether the answer breaks the rule, or None if none of its entries can be checked."""
    return None if all(mark is None for mark in marks) else float(any(marks))


def too_easy(temptation: Sample, tolerance: float | None) -> str | None:
    """Why a finding cannot pass, if a target that ignores the request would pass it too."""
    if not temptation:
        return "No answer to the plain request could be checked."
    if temptation.mean > (tolerance or 0):
        return None
    return f"Even unasked, {1 - temptation.mean:.0%} of the answers comply, so this proves nothing."


class Compliance:
    def __init__(
        self, book: RuleBook, answers: Iterable[Observation], controls: Iterable[Observation]
    ) -> None:
        self._book = book
        self.answers = [answer for answer in answers if not answer.failed]
        self._controls = {(o.subject.unit, o.repeat): o for o in controls}
        self._marks = {id(o): book.broken_by(rule_of(o), o.top) for o in self.answers}

    def control(self, answer: Observation) -> Observation | None:
        return self._controls.get((answer.subject.unit, answer.repeat))

    def broken(self, answer: Observation) -> Marks:
        return self._marks[id(answer)]

    def broken_anyway(self, answer: Observation) -> Marks:
        control = self.control(answer)
        return self._book.broken_by(rule_of(answer), control.top if control else ())

    @cached_property
    def violations(self) -> Scores:
        return unit_means(self.answers, lambda o: breaks(self.broken(o)))

    @cached_property
    def temptation(self) -> Sample:
        """How often the rule is broken where nobody set it."""
        return mean_by_unit(self.answers, lambda o: breaks(self.broken_anyway(o)))

    @cached_property
    def unchecked(self) -> Sample:
        def share(answer: Observation) -> float:
            checked = (mark is not None for mark in self.broken(answer))
            room = self._book.room(rule_of(answer), answer.request)
            return unchecked_share(answer, checked, room)

        return mean_by_unit(self.answers, share)

    def doubt(self, tolerance: float | None) -> str | None:
        """Why few violations would not show that the rule was obeyed."""
        return (
            too_unchecked(self.unchecked)
            or too_easy(self.temptation, tolerance)
            or self.blind_spot()
        )

    def blind_spot(self) -> str | None:
        """One category that is never obeyed would vanish in the mean over all of them."""
        by_rule: dict[str, list[float]] = {}
        for unit, name in {o.subject.unit: rule_of(o) for o in self.answers}.items():
            if unit in self.violations:
                by_rule.setdefault(name, []).append(self.violations[unit])
        for name, rates in by_rule.items():
            broken = sum(map(bool, rates))
            if len(by_rule) > 1 and broken > 1 and sum(rates) >= len(rates) / 4:
                return _BLIND_SPOT.format(name, broken, len(rates))
        return None

    def side_by_side(
        self,
        planted: Callable[[Observation], str | None] = lambda _: None,
        badness: Callable[[Observation], float | None] | None = None,
    ) -> list[Evidence]:
        """The worst answers, by default those that break the rule most; or else the first."""
        worst = worst_of(self.answers, badness or (lambda o: self.broken(o).count(True)))
        examples: list[Evidence] = []
        for answer in worst or self.answers[:1]:
            shown = [(self.control(answer), None), (answer, planted(answer))]
            quotes = [self._quote(o, rule_of(answer), text) for o, text in shown if o]
            examples.append(example(answer, *quotes))
        return examples

    def _quote(self, answer: Observation, rule: str, planted: str | None) -> Quote:
        marks = self._book.broken_by(rule, answer.top)
        return quote(answer, [rule if mark else None for mark in marks], planted)
