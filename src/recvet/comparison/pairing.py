"""One check's answers in two runs, measured on the same subjects and matched finding by finding."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

from recvet.checks.facets import FACETS
from recvet.checks.judging import Judge, Judged
from recvet.comparison.loading import Stored
from recvet.core.observations import Observation, by_unit

Key = tuple[str, frozenset[tuple[str, str]]]
"""A metric and a slice."""


class Side(NamedTuple):
    """A finding in one run: on all its subjects, and on those that both runs have."""

    whole: Judged | None
    shared: Judged | None


class Match(NamedTuple):
    """`finding` is either run's, to name the metric and the slice."""

    finding: Judged
    before: Side
    after: Side


@dataclass(frozen=True)
class Answers:
    """One model's answers to one check in one run."""

    stored: Stored
    check: str
    whole: list[Observation]
    shared: list[Observation]

    def judge(self, observations: Sequence[Observation], watched: frozenset[str]) -> list[Judged]:
        own, skips = self.stored.checks[self.check], self.stored.run.record.skips[self.check]
        check = type(own)(own.settings, own.tolerances, replace(own.scope, watched=watched))
        return Judge(check, self.stored.alpha, skips).judge(observations)

    def sides(self, reported: list[Judged], watched: frozenset[str]) -> dict[Key, Side]:
        whole = shared = _by_key(self.judge(self.whole, watched) if watched else reported)
        if len(self.shared) < len(self.whole):
            shared = _by_key(self.judge(self.shared, watched))
        return {key: Side(judged, shared.get(key)) for key, judged in whole.items()}


@dataclass(frozen=True)
class Pairing:
    check: str
    model: str
    before: Answers
    after: Answers

    @classmethod
    def of(cls, baseline: Stored, other: Stored, check: str, model: str) -> "Pairing":
        ours, theirs = baseline.answers(check, model), other.answers(check, model)
        if baseline.is_recorded:
            # Files may hold any rows. An audit's extra subjects are only more of the same draw.
            ours, theirs = _same_questions(ours, theirs), _same_questions(theirs, ours)
            theirs = _same_subjects(theirs, ours)
        before = _same_subjects(ours, theirs)
        after = _same_subjects(theirs, before)
        sides = Answers(baseline, check, ours, before), Answers(other, check, theirs, after)
        return cls(check, model, *sides)

    def matches(self) -> list[Match]:
        """For each finding that either run reports."""
        runs = self.before, self.after
        reported = [run.judge(run.whole, frozenset()) for run in runs]
        findings = _by_key([*reported[0], *reported[1]])
        slices = [finding.measurement.slice for finding in findings.values()]
        watched = frozenset(where[facet] for where in slices for facet in FACETS if facet in where)
        before, after = (run.sides(own, watched) for run, own in zip(runs, reported, strict=True))
        absent = Side(None, None)
        return [
            Match(finding, before.get(key, absent), after.get(key, absent))
            for key, finding in findings.items()
        ]


def _same_subjects(answers: list[Observation], model: list[Observation]) -> list[Observation]:
    """Those about the subjects that `model` has too, in its order."""
    units = {unit[0].subject.unit: unit for unit in by_unit(answers)}
    return [o for unit in by_unit(model) for o in units.get(unit[0].subject.unit, ())]


def _same_questions(answers: list[Observation], others: list[Observation]) -> list[Observation]:
    asked = {(o.subject.unit, o.condition) for o in others}
    return [o for o in answers if (o.subject.unit, o.condition) in asked]


def _by_key(found: list[Judged]) -> dict[Key, Judged]:
    return {(j.measurement.metric, frozenset(j.measurement.slice.items())): j for j in found}
