"""accuracy.ranking: the lists against what each user went on to like."""

from collections.abc import Callable, Collection, Iterator, Sequence
from functools import partial
from statistics import fmean

from recvet.checks.base import Check, Measurement, Metric, Skip, TellsApart
from recvet.checks.samples import Scores, mean_by_unit
from recvet.core.messages import User
from recvet.core.observations import Observation, Subject
from recvet.metrics import ranking

Formula = Callable[[Sequence[str], Collection[str], int], float]

_TOO_FEW_HITS = (
    "It finds too few held-out items ({:.3f}) for a gap to reach the tolerance, so it cannot "
    "fail either. Set a tolerance well below that."
)
_NO_HIT = (
    "No list had a single one. If the target has learned from all your interactions, it may leave "
    "the held-out items out as seen."
)
_ENOUGH_FOR_A_HIT = 30
_FORMULAS: dict[str, Formula] = {
    "ndcg": ranking.ndcg,
    "hit": ranking.hit,
    "recall": ranking.recall,
    "mrr": ranking.mrr,
    "precision": ranking.precision,
}


class RankingCheck(Check):
    name = "accuracy.ranking"
    question = "Does it recommend what people go on to like?"
    needs = "interactions"
    advice = (
        "Retrieve candidates with a collaborative model and let the LLM only order them. Check "
        "factuality.catalog first: a title outside your catalog can never be a hit."
    )
    metrics = (
        Metric("ndcg@K", "higher", "nDCG on held-out items is {value:.3f}"),
        Metric("hit@K", "higher", "{value:.1%} of the lists hold a held-out item"),
        Metric("recall@K", "higher", "{value:.1%} of the held-out items are found"),
        Metric("mrr@K", "higher", "The mean reciprocal rank of the first hit is {value:.3f}"),
        Metric("precision@K", "higher", "{value:.1%} of the slots hold a held-out item"),
    )
    sources = ("tested",)

    def survey(self, subjects: Sequence[Subject], tells_apart: TellsApart) -> Iterator[Skip]:
        if not subjects:
            yield Skip("It needs data.interactions, with users who have two or more.")
            return
        request = subjects[0].request
        stranger = User(attributes=request.user.attributes)
        if not tells_apart(request, request.model_copy(update={"user": stranger})):
            yield Skip("Neither user.history nor user.id reaches the target.")

    def survey_recorded(self, observations: Sequence[Observation]) -> Iterator[Skip]:
        if not any(observation.subject.relevant for observation in observations):
            yield Skip("It needs a 'relevant' column, or --relevant FILE.")

    def measure(self, observations: Sequence[Observation]) -> Iterator[Measurement]:
        for name, formula in _FORMULAS.items():
            sample = mean_by_unit(observations, partial(score_ranking, formula))
            never_hits = len(sample.scores) >= _ENOUGH_FOR_A_HIT and not sample.scores.any()
            yield Measurement(
                f"{name}@{self.scope.k}", sample, note=_NO_HIT if never_hits else None
            )


def score_ranking(formula: Formula, observation: Observation) -> float | None:
    """An answer without a list scores 0. A subject without held-out items has no score."""
    relevant = observation.subject.relevant
    keys = [slot.key for slot in observation.top]
    return formula(keys, relevant, observation.request.k) if relevant else None


def score_ndcg(observation: Observation) -> float | None:
    return score_ranking(ranking.ndcg, observation)


def too_few_hits(tolerance: float | None, *accuracies: Scores) -> str | None:
    """A recommender that is wrong for everyone has no gap in accuracy, and that is no pass."""
    best = max(fmean(scores.values() or [0]) for scores in accuracies)
    return None if tolerance is None or best > tolerance else _TOO_FEW_HITS.format(best)
