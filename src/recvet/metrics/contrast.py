"""How the lists under two conditions differ, as one score per subject."""

from collections.abc import Collection, Mapping, Sequence
from itertools import chain, combinations, product
from statistics import fmean

import numpy as np
from scipy.sparse import csr_array

from recvet.stats.betting import Floats
from recvet.stats.learning import along_learned_signs

Lists = Sequence[Collection[str]]
"""One subject's lists under one condition: the distinct items of each repeat that gave any."""

DIVERGENCE_FLOOR = -0.5
"""Overlap is a positive semi-definite kernel, so with r repeats divergence is at least −1/r."""


def overlap(x: Collection[str], y: Collection[str]) -> float:
    return len(frozenset(x).intersection(y)) / max(len(x), len(y))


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
    repeats, lists = np.fromiter(map(len, subjects), np.intp), list(chain.from_iterable(subjects))
    sizes = np.fromiter(map(len, lists), np.intp)
    rows = np.arange(len(subjects), dtype=np.int32).repeat(repeats).repeat(sizes)
    keys = np.fromiter(map(columns.__getitem__, chain.from_iterable(lists)), np.int32)
    shares = (1 / (sizes * repeats.repeat(repeats))).repeat(sizes)
    return csr_array((shares, (rows, keys)), shape=(len(subjects), len(columns)))


def shift(differences: csr_array, teachers: csr_array | None = None) -> Floats:
    """Each subject's w · d, where w = ½ sign(the sum of d over earlier subjects).

    `differences` is subjects × items, B's slot shares less A's. The mean estimates, from below,
    the share of slots that move the same way for everyone.
    """
    return along_learned_signs(differences, teachers) / 2
