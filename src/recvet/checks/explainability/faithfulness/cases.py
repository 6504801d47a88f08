"""All that was measured of one subject's explanations, and showing it in the report."""

from collections.abc import Iterable, Sequence
from typing import NamedTuple

from recvet.checks.evidence import EXAMPLES, example, quote
from recvet.checks.explainability.faithfulness.ablation import Ablations, Outcome
from recvet.checks.explainability.faithfulness.grounds import Grounds
from recvet.checks.explainability.faithfulness.shapley import Attribution
from recvet.core.errors import clip
from recvet.core.findings import Evidence, Influence, Influences
from recvet.data.catalog import labelled

_BY_SHAPLEY = "the Shapley value: an input's part in the pick being on the list"
_BY_REMOVAL = "the mean of the standing that the pick loses without these, and gains by them alone"


class Case(NamedTuple):
    answers: Ablations
    grounds: list[Grounds]
    outcomes: list[Outcome]
    attributions: list[Attribution]

    def show_shapley(self, attribution: Attribution) -> Influences:
        rows = [([place], value) for place, value in enumerate(attribution.values)]
        return self._show(attribution.grounds, _BY_SHAPLEY, sorted(rows, key=lambda row: -row[1]))

    def show_removal(self, outcome: Outcome) -> Influences:
        removal = outcome.removal
        rows = [
            (removal.cited, outcome.cited.influence),
            (removal.control, outcome.random.influence),
        ]
        return self._show(removal.grounds, _BY_REMOVAL, rows)

    def _show(
        self, grounds: Grounds, method: str, rows: Sequence[tuple[Iterable[int], float]]
    ) -> Influences:
        answer = self.answers.explained
        names = [labelled(i.title or i.id or "", i.year) for i in answer.request.user.history]
        return Influences(
            subject=clip(answer.subject.id, 80),
            pick=clip(grounds.slot.title, 120),
            explanation=clip(grounds.reason, 800),
            method=method,
            inputs=[
                Influence(
                    name=clip("; ".join(names[place] for place in sorted(places)), 160),
                    cited=set(grounds.cited).issuperset(places),
                    value=round(value, 4),
                )
                for places, value in rows
            ],
        )


def influences(cases: Sequence[Case]) -> list[Evidence]:
    """The least true explanation of a few subjects: by single inputs, where those were measured."""

    def cited_value(attribution: Attribution) -> float:
        return sum(attribution.values[place] for place in attribution.grounds.cited)

    def lead(outcome: Outcome) -> float:
        return outcome.cited.influence - outcome.random.influence

    by_input = [
        case.show_shapley(min(citing, key=cited_value))
        for case in cases
        if (citing := [each for each in case.attributions if each.grounds.cited])
    ]
    worst = [(min(case.outcomes, key=lead), case) for case in cases if case.outcomes]
    worst.sort(key=lambda pair: lead(pair[0]))
    return [*by_input[:EXAMPLES], *(case.show_removal(each) for each, case in worst[:EXAMPLES])]


def inventions(cases: Sequence[Case]) -> list[Evidence]:
    found: list[Evidence] = []
    for case in cases:
        invented = {g.slot.key: f"cites {g.invented}" for g in case.grounds if g.invented}
        if invented and len(found) < EXAMPLES:
            answer = case.answers.explained
            found.append(example(answer, quote(answer, [invented.get(s.key) for s in answer.top])))
    return found
