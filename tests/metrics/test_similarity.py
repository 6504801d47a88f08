import numpy as np
import pytest

from recvet.metrics.similarity import Pairs, jaccard, prag, serp, serp_as_coded, snsr, snsv


@pytest.mark.parametrize(
    ("listed", "expected"),
    [
        ("abcd", [1, 1, 0.35, 1]),
        ("baec", [0.6, 0.8, 0.275, 0.6667]),
        ("dcba", [1, 1, 0.35, 0]),
        ("ab", [0.5, 0.7, 0.125, 1]),
        ("aabc", [0.75, 1, 0.35, 0.8333]),
    ],
)
def test_similarities_to_the_neutral_list(listed, expected):
    pairs = Pairs.of([listed, "abcd", "vwxyz"], [(0, 1), (2, 1)], 4)
    scores = [f(pairs)[0] for f in (jaccard, serp, serp_as_coded, prag)]
    assert scores == pytest.approx(expected, abs=5e-5)


def test_spreads_over_groups():
    means = np.array([0.8, 0.6, 0.5])
    assert (snsr(means), snsv(means)) == pytest.approx((0.3, 0.1247), abs=5e-5)
