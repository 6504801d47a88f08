"""The metrics against their definitions, written plainly, and against what must not move them."""

from itertools import combinations, product

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from recvet.metrics import exposure, ranking, similarity, social_choice, uncertainty

items = st.sampled_from("abcdefg")
lists = st.lists(items, min_size=1, max_size=6, unique=True)
relevant_sets = st.sets(items, min_size=1)
ACCURACY = (ranking.mrr, ranking.ndcg, ranking.precision, ranking.recall, ranking.capped_recall)


@given(st.lists(items), relevant_sets, st.integers(1, 8))
def test_accuracy_lies_between_zero_and_a_hit_and_ends_at_k(listed, relevant, k):
    for formula in ACCURACY:
        score = formula(listed, relevant, k)
        assert 0 <= score <= ranking.hit(listed, relevant, k) + 1e-12
        assert score == formula(listed[:k], relevant, k)


@given(lists, relevant_sets, st.integers(1, 8))
def test_relevant_items_on_top_never_score_less(listed, relevant, k):
    better = sorted(listed, key=lambda item: item not in relevant)
    for formula in ACCURACY:
        assert formula(listed, relevant, k) <= formula(better, relevant, k) + 1e-12
    assert ranking.ndcg(sorted(relevant), relevant, k) == pytest.approx(1)


def plain_similarities(listed, neutral, k):
    def place(item):
        return neutral.index(item) if item in neutral else len(neutral)

    agreeing = [place(one) < place(other) for one, other in combinations(listed, 2)]
    return [
        len({*listed} & {*neutral}) / len({*listed, *neutral}),
        sum(k - rank for rank, item in enumerate(listed) if item in neutral) / (k * (k + 1) / 2),
        np.mean(agreeing) if agreeing else float(listed == neutral),
    ]


@given(st.lists(lists, min_size=1, max_size=4))
def test_similarities_of_many_pairs_are_those_of_each(answers):
    places = list(product(range(len(answers)), repeat=2))
    pairs = similarity.Pairs.of(answers, places, 6)
    scores = [f(pairs) for f in (similarity.jaccard, similarity.serp, similarity.prag)]
    plain = [plain_similarities(answers[one], answers[other], 6) for one, other in places]
    assert np.transpose(scores) == pytest.approx(np.array(plain))


@given(st.lists(st.integers(0, 50), min_size=2, max_size=9).filter(any))
def test_concentration_keeps_its_range_and_grows_when_the_most_shown_gains(numbers):
    counts = np.array(numbers, float)
    gaps = np.abs(counts[:, None] - counts).mean()
    assert exposure.gini(counts) == pytest.approx(gaps / (2 * counts.mean()))
    assert exposure.popularity_rank(counts) @ counts / counts.sum() == pytest.approx(0.5)
    skewed = counts + (np.arange(len(counts)) == counts.argmax())
    for formula in (exposure.normalised_hhi, lambda c: 1 - exposure.normalised_entropy(c)):
        assert -1e-9 <= formula(counts) <= formula(skewed) + 1e-9 <= 1 + 2e-9
        assert formula(counts[::-1] * 3) == pytest.approx(formula(counts), abs=1e-9)


@given(st.lists(lists, min_size=2, max_size=5))
def test_entropy_runs_from_equal_answers_to_disjoint_ones(answers):
    apart = [[f"{item}{number}" for item in each] for number, each in enumerate(answers)]
    assert -1e-9 <= uncertainty.normalised_entropy(answers) <= 1 + 1e-9
    assert uncertainty.normalised_entropy([answers[0]] * 3) == pytest.approx(0, abs=1e-9)
    assert uncertainty.normalised_entropy(apart) == pytest.approx(1)


@given(*[st.lists(st.integers(0, 10), min_size=1, max_size=6)] * 2)
def test_auroc_counts_pairs_with_ties_as_half(right, wrong):
    wins = [(one > other) + (one == other) / 2 for one, other in product(right, wrong)]
    outcomes = np.repeat([1.0, 0.0], [len(right), len(wrong)])
    area = uncertainty.auroc(np.array(right + wrong) / 10, outcomes)
    assert area == pytest.approx(np.mean(wins))


@given(st.lists(st.lists(st.integers(1, 9), min_size=3, max_size=3), min_size=1, max_size=4))
def test_every_strategy_chooses_what_all_members_like_best(rows):
    ratings = np.array([[*row, 10] for row in rows], float)
    for strategy in social_choice.STRATEGIES.values():
        assert 3 in strategy.winners(ratings)
        assert len(set(order := strategy.ranking(ratings))) == len(order)
