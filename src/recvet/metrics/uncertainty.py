"""How much answers vary, and whether confidence can be believed."""

import math
from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from statistics import fmean

import numpy as np

from recvet.stats.betting import Floats

BINS = 10

Lists = Sequence[Sequence[str]]
"""Two or more answers, each a list without repeats that is not empty."""

Curve = Callable[[Floats, Floats], list[tuple[float, float]]]


def predictive_entropy(lists: Lists) -> float:
    """−Σ p ln p over the items' shares of the slots, each answer weighing the same."""
    shares: Counter[str] = Counter()
    for keys in lists:
        shares.update(dict.fromkeys(keys, 1 / len(keys) / len(lists)))
    return _entropy(shares.values())


def normalised_entropy(lists: Lists) -> float:
    """0 if all answers hold the same items, and 1 if no two share any.

    Lists of K items have an entropy of at least ln K, and n of them at most ln n more.
    """
    least = fmean(math.log(len(keys)) for keys in lists)
    return (predictive_entropy(lists) - least) / math.log(len(lists))


def top1_entropy(lists: Lists) -> float:
    return normalised_entropy([keys[:1] for keys in lists])


def _entropy(shares: Iterable[float]) -> float:
    return -sum(share * math.log(share) for share in shares)


def bin_of(confidences: Floats) -> np.ndarray[tuple[int], np.dtype[np.intp]]:
    return np.minimum((confidences * BINS + 1e-9).astype(np.intp), BINS - 1)


def residuals(confidences: Floats, outcomes: Floats) -> Floats:
    """Confidence less outcome, totalled by bin, over the number of entries. ECE is Σ|these|."""
    totals = np.bincount(bin_of(confidences), confidences - outcomes, minlength=BINS)
    return np.asarray(totals / len(confidences), dtype=np.float64)


def brier(confidences: Floats, outcomes: Floats) -> float:
    return float(np.square(confidences - outcomes).mean())


def auroc(confidences: Floats, outcomes: Floats) -> float | None:
    """How often a right entry is more confident than a wrong one. It needs one of each."""
    right, wrong = confidences[outcomes > 0], np.sort(confidences[outcomes == 0])
    if not len(right) or not len(wrong):
        return None
    # The two sides differ by the ties, which so count half.
    below = np.searchsorted(wrong, right, "left") + np.searchsorted(wrong, right, "right")
    return float(below.mean() / 2 / len(wrong))


def reliability(confidences: Floats, outcomes: Floats) -> list[tuple[float, float]]:
    """The mean confidence and the share that is right, for each bin in use."""
    bins = bin_of(confidences)
    members = (bins == index for index in np.unique(bins))
    return [(float(confidences[m].mean()), float(outcomes[m].mean())) for m in members]


def risk_coverage(confidences: Floats, outcomes: Floats) -> list[tuple[float, float]]:
    """For each threshold of confidence: the share of entries kept, and the share of those wrong."""
    rounded = confidences.round(2)
    kept = (rounded >= threshold for threshold in np.unique(rounded)[::-1])
    return [(float(members.mean()), float(1 - outcomes[members].mean())) for members in kept]
