"""Each input's Shapley value for each explained pick, and how the citations compare with them."""

from collections.abc import Iterable
from typing import NamedTuple

from recvet.checks.explainability.faithfulness.ablation import Ablations
from recvet.checks.explainability.faithfulness.grounds import Grounds
from recvet.metrics import attribution
from recvet.metrics.attribution import ShapleyDesign


class Attribution(NamedTuple):
    grounds: Grounds
    values: list[float]
    relevant: list[int]

    @property
    def scores(self) -> dict[str, float]:
        cited = self.grounds.cited
        return {
            "precision": attribution.precision(cited, self.relevant),
            "recall": attribution.recall(cited, self.relevant),
            "weighted_coverage": attribution.weighted_coverage(cited, self.values),
        }


def attribute(
    answers: Ablations, design: ShapleyDesign, grounds: Iterable[Grounds]
) -> list[Attribution]:
    """Nothing for a subject that was not asked with all of the design's sets."""
    if answers.steadiness is None or not answers.has(design.coalitions):
        return []
    lists = [answers.ranking(kept) for kept in design.coalitions]
    noise = design.noise(answers.steadiness)
    found = []
    for each in answers.steady(grounds):
        values = design.values([each.slot.key in ranking for ranking in lists]).tolist()
        found.append(Attribution(each, values, attribution.relevant(values, noise)))
    return found
