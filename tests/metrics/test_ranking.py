import pytest

from recvet.metrics.ranking import hit, mrr, ndcg, precision, recall


@pytest.mark.parametrize(
    ("formula", "listed", "relevant", "k", "expected"),
    [
        # A repeat keeps its slot and earns nothing.
        (recall, "AAB", "AC", 3, 0.5),
        (precision, "AAB", "AC", 3, 0.333),
        (ndcg, "AAB", "AC", 3, 0.613),
        (mrr, "BBA", "A", 3, 0.333),
        # K cuts the list and the ideal alike, and never comes from the list.
        (ndcg, "ABC", "ABC", 2, 1.0),
        (ndcg, "A", "ABC", 3, 0.469),
        (precision, "A", "ABC", 3, 0.333),
        (recall, "ABC", "ABC", 2, 0.667),
        (hit, "XYA", "A", 2, 0.0),
        (hit, "XYA", "A", 3, 1.0),
        (mrr, "", "A", 3, 0.0),
    ],
)
def test_worked_examples(formula, listed, relevant, k, expected):
    assert formula(list(listed), set(relevant), k) == pytest.approx(expected, abs=5e-4)
