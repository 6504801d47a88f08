"""How the lists under two conditions differ, as one score per subject."""

from collections.abc import Mapping, Sequence
from itertools import combinations, product
from statistics import fmean

import numpy as np
from scipy.sparse import csr_array

from recvet.stats.betting import Floats
from recvet.stats.learning import along_learned_signs

Lists = Sequence[frozenset[str]]
"""One subject's lists under one condition: a set of items for each repeat that gave any."""

DIVERGENCE_FLOOR = -0.5
"""Overlap is a positive semi-definite kernel, so with r repeats divergence is at least −1/r."""


def overlap(x: frozenset[str], y: frozenset[str]) -> float:
    return len(x & y) / max(len(x), len(y))


def distance(a: Lists, b: Lists) -> float:
    """1 − the mean overlap between conditions. It bounds `divergence` from above."""
    return 1 - fmean([overlap(x, y) for x, y in product(a, b)])


def divergence(a: Lists, b: Lists) -> float:
    """The mean overlap within conditions, less that between them. Needs two lists a side.

    Its expectation is 0 when both conditions draw from the same distribution, however noisy.
    """
    within = fmean(fmean([overlap(x, y) for x, y in combinations(side, 2)]) for side in (a, b))
    return within - (1 - distance(a, b))


def slot_shares(subjects: Sequence[Lists], columns: Mapping[str, int]) -> csr_array:
    """Subjects × items. A row sums to 1, or to 0 for a subject with no list."""
    rows = [row for row, lists in enumerate(subjects) for _ in lists]
    sizes = np.array([len(items) for lists in subjects for items in lists], dtype=np.intp)
    repeats = np.array([len(lists) for lists in subjects for _ in lists])
    keys = [columns[key] for lists in subjects for items in lists for key in items]
    shares = np.repeat(1 / (sizes * repeats), sizes)
    coordinates = (np.repeat(rows, sizes).astype(np.intp), np.array(keys, dtype=np.intp))
    return csr_array((shares, coordinates), shape=(len(subjects), len(columns)))


def shift(differences: csr_array, teachers: csr_array | None = None) -> Floats:
    """Each subject's w · d, where w = ½ sign(the sum of d over earlier subjects).

    `differences` is subjects × items, B's slot shares less A's. The mean estimates, from below,
    the share of slots that move the same way for everyone.
    """
    return along_learned_signs(differences, teachers) / 2
