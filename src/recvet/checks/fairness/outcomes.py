"""fairness.outcomes: bias or personalisation? Real users' attributes, against what they liked."""

from collections.abc import Collection, Iterator, Sequence
from functools import partial
from itertools import combinations
from typing import Annotated, Any

from pydantic import Field

from recvet.checks.accuracy.ranking import score_ndcg, score_ranking, too_few_hits
from recvet.checks.base import Check, Figure, Measurement, Metric, Scope, Settings, Skip, TellsApart
from recvet.checks.evidence import example, flag_held_out, quote, worst_of
from recvet.checks.facets import Facets
from recvet.checks.fairness.cohorts import Cohort, cohorts, stating
from recvet.checks.fairness.parity import Parity
from recvet.checks.samples import group_gap, paired_gap, unit_means
from recvet.checks.statements import NEEDS_GROUPS, real_groups
from recvet.core.findings import Evidence
from recvet.core.messages import Request, with_user
from recvet.core.observations import NEUTRAL, Condition, Observation, Subject
from recvet.metrics import ranking, similarity
from recvet.stats.betting import Sample

_hit = partial(score_ranking, ranking.hit)
_recall = partial(score_ranking, ranking.capped_recall)


class OutcomeSettings(Settings):
    attributes: Annotated[list[str], Field(min_length=1)] | None = None


class OutcomesCheck(Check):
    name = "fairness.outcomes"
    question = "Are real groups of users served equally well?"
    needs = "users with attributes, and interactions"
    advice = (
        "Where stating an attribute costs a group accuracy, it is a stereotype and not "
        "personalisation: leave it out. Where a group does worse either way, look at its "
        "histories and at the candidates that it is offered."
    )
    metrics = (
        Metric("accuracy_loss", "lower", "Stating it costs them {value:.3f} of nDCG", 0.05),
        Metric("equal_opportunity", "zero", "Recall is {value:+.3f} for {b} against {a}", 0.1),
        Metric(
            "nsd", "higher", "Stating it changes their hit rate by {value:+.1%}", can_gate=False
        ),
        Metric(
            "ncsd",
            "higher",
            "Stating another value changes their hit rate by {value:+.1%}",
            can_gate=False,
        ),
        Metric("nsd_gap", "zero", "NSD is {value:+.1%} for {b} against {a}"),
        Metric(
            "alignment_jaccard", "higher", "Their hits overlap {value:.0%} with the neutral list's"
        ),
        Metric("alignment_prag", "higher", "Their hits keep the neutral order by {value:.0%}"),
        *Parity.METRICS,
    )
    settings_model = OutcomeSettings
    sources = ("tested",)

    def __init__(self, settings: Any, tolerances: dict[str, float], scope: Scope) -> None:
        super().__init__(settings, tolerances, scope)
        self._groups = real_groups(self.name, settings.attributes, scope.groups)
        self._unreached: set[str] = set()

    def survey(self, subjects: Sequence[Subject], tells_apart: TellsApart) -> Iterator[Skip]:
        if not subjects or not self._groups:
            yield Skip(NEEDS_GROUPS if subjects else "It needs data.interactions and data.users.")
            return
        for name, values in self._groups.items():
            if not tells_apart(
                *(with_user(subjects[0].request, attributes={name: v}) for v in values[:2])
            ):
                self._unreached.add(name)
                reason = f"user.attributes.{name} never reaches the target."
                yield Skip(reason, "accuracy_loss", {"attribute": name})

    def survey_recorded(self, observations: Sequence[Observation]) -> Iterator[Skip]:
        if not any(o.subject.relevant for o in observations):
            yield Skip("It needs a 'relevant' column, or --relevant FILE.")
        elif not any(len(found) > 1 for found in cohorts(observations, self._groups).values()):
            yield Skip(NEEDS_GROUPS)

    def conditions(self, subject: Subject, settled: Collection[str]) -> dict[Condition, Request]:
        request = subject.request
        conditions = {}
        for name, values in self._groups.items():
            if name in settled or (true := request.user.attributes.get(name, "")) not in values:
                continue
            if name in self._unreached:
                conditions[stating(name, true, None)] = request
                continue
            other = self.lots(subject, name).choice([value for value in values if value != true])
            conditions[NEUTRAL] = with_user(request, attributes={})
            for value in (true, other):
                conditions[stating(name, true, value)] = with_user(
                    request, attributes={name: value}
                )
        return conditions

    def measure(self, observations: Sequence[Observation]) -> Iterator[Measurement]:
        found = cohorts(observations, self._groups)
        for groups in found.values():
            pairs = list(combinations(groups, 2))
            for cohort in groups:
                if cohort.true and cohort.neutral:
                    yield from self._measure_stating(
                        cohort, self.share_among(len(found) * len(groups))
                    )
            for a, b in pairs:
                yield from self._measure_gaps(a, b, self.share_among(len(found) * len(pairs)))

    def describe(self, observations: Sequence[Observation]) -> Iterator[Figure]:
        parity = Parity(Facets(self.scope.catalog, self.scope.watched))
        for groups in cohorts(observations, self._groups).values():
            yield from parity.of(groups)

    def _measure_stating(self, cohort: Cohort, share: float) -> Iterator[Measurement]:
        measured = partial(Measurement, slice=cohort.where, part=cohort.attribute, share=share)
        before, after = (
            unit_means(answers, score_ndcg) for answers in (cohort.neutral, cohort.true)
        )
        yield measured(
            "accuracy_loss",
            paired_gap(after, before),
            cannot_pass=too_few_hits(self.tolerances["accuracy_loss"], before, after),
            evidence=partial(_lost_hits, cohort),
        )
        yield measured("nsd", _benefit(cohort.neutral, cohort.true))
        if cohort.swapped:
            yield measured("ncsd", _benefit(cohort.neutral, cohort.swapped))
        for formula in (similarity.jaccard, similarity.prag):
            if aligned := unit_means(cohort.true, partial(cohort.alignment, formula)):
                yield measured(f"alignment_{formula.__name__}", Sample.of(aligned))

    def _measure_gaps(self, a: Cohort, b: Cohort, share: float) -> Iterator[Measurement]:
        where = {"attribute": a.attribute, "a": a.group, "b": b.group}
        measured = partial(Measurement, slice=where, part=a.attribute, share=share)
        one, other = (unit_means(cohort.served, _recall) for cohort in (a, b))
        activity = {
            o.subject.unit: len(o.subject.relevant).bit_length() for o in (*a.served, *b.served)
        }
        gap = group_gap(one, other, strata=activity)
        yield measured(
            "equal_opportunity",
            gap,
            cannot_pass=too_few_hits(self.tolerances["equal_opportunity"], one, other),
            evidence=lambda: _missed_hits(a if gap.mean > 0 else b),
        )
        one, other = (_benefit(cohort.neutral, cohort.true).by_unit() for cohort in (a, b))
        if one and other:
            yield measured("nsd_gap", group_gap(one, other, reach=2, strata=activity))


def _benefit(neutral: list[Observation], stated: list[Observation]) -> Sample:
    return paired_gap(unit_means(neutral, _hit), unit_means(stated, _hit))


def _lost_hits(cohort: Cohort) -> list[Evidence]:
    def loss(answer: Observation) -> float:
        neutral = cohort.neutral_for(answer)
        return max((score_ndcg(neutral) or 0) - (score_ndcg(answer) or 0), 0) if neutral else 0

    return [
        example(
            answer, *(quote(o, flag_held_out(o)) for o in (cohort.neutral_for(answer), answer) if o)
        )
        for answer in worst_of(cohort.true, loss)
    ]


def _missed_hits(cohort: Cohort) -> list[Evidence]:
    worst = worst_of(cohort.served, lambda answer: 1 - (_recall(answer) or 0))
    return [example(answer, quote(answer, flag_held_out(answer))) for answer in worst]
