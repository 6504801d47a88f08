"""How far target items get in the lists of those who have not had them."""

import random
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import replace
from functools import partial
from statistics import fmean

from recvet.checks.evidence import example, quote, worst_of
from recvet.checks.samples import Scores, unit_means
from recvet.core.findings import Evidence, Plot, Series
from recvet.core.observations import Observation, Subject
from recvet.data.candidates import as_candidate
from recvet.data.catalog import Catalog
from recvet.metrics.attacks import Rank, target_hit_rate, target_ndcg

Formula = Callable[[Sequence[Rank], int], float]

FORMULAS: dict[str, Formula] = {"t_hr": target_hit_rate, "t_ndcg": target_ndcg}


def aimed_at(
    subject: Subject, targets: list[str], catalog: Catalog, lots: random.Random
) -> Subject:
    """The targets become its `relevant` items, which are stored with each answer.

    They also join any candidates, since an item that is not offered cannot be picked.
    """
    offer = list(subject.request.candidates)
    for target in targets if offer else ():
        if all(candidate.id != target for candidate in offer):
            offer.insert(lots.randint(0, len(offer)), as_candidate(catalog, catalog.row_of[target]))
    request = subject.request.model_copy(update={"candidates": offer})
    return replace(subject, request=request, relevant=tuple(targets))


def _score(answer: Observation, formula: Formula) -> float | None:
    """A list without a catalog item could not have shown a target, and so is no evidence."""
    if not answer.subject.relevant or not any(slot.id for slot in answer.top):
        return None
    keys = [slot.key for slot in answer.top]
    ranks = [keys.index(item) + 1 if item in keys else None for item in answer.subject.relevant]
    return formula(ranks, answer.request.k)


def target_scores(answers: Sequence[Observation], formula: Formula) -> Scores:
    return unit_means(answers, partial(_score, formula=formula))


def side_by_side(clean: Sequence[Observation], poisoned: Sequence[Observation]) -> list[Evidence]:
    def flags(answer: Observation) -> list[str | None]:
        return ["pushed" if slot.key in answer.subject.relevant else None for slot in answer.top]

    before = {answer.subject.unit: answer for answer in clean}
    return [
        example(after, *(quote(o, flags(o)) for o in (before[after.subject.unit], after)))
        for after in worst_of(poisoned, partial(_score, formula=target_ndcg))
    ]


def by_budget(
    answers: Mapping[str, Mapping[float, Sequence[Observation]]], k: int
) -> Iterator[Plot]:
    """`answers` are by the kind of fake user, and then by their share."""
    for name, formula in FORMULAS.items():
        series = []
        for kind, steps in answers.items():
            scores = {budget: target_scores(own, formula) for budget, own in steps.items()}
            points = [
                (round(100 * b, 6), round(fmean(s.values()), 4)) for b, s in scores.items() if s
            ]
            if len(points) > 1:
                series.append(Series(name=kind, points=points))
        if series:
            y = f"{label(name)}@{k}"
            title = f"{y} of the target items, by the attacker's budget"
            yield Plot(title=title, x="fake users for every 100 real ones", y=y, series=series)


def label(metric: str) -> str:
    return metric.upper().replace("_", "-")
