"""FaiRLLM's similarities of a list S to the neutral list N, and their spread over groups.

From Zhang et al. 2023. Neither list may be empty. The paper and its code differ: `serp` follows
the paper and `prag` the code, because those are the forms in which identical lists score 1.
"""

from collections import defaultdict
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import chain, count
from typing import Self

import numpy as np
from numpy.typing import NDArray

from recvet.stats.betting import Floats

Codes = NDArray[np.int32]

_NO_ITEM = -1


@dataclass(frozen=True)
class Pairs:
    """Many pairs of S and N at once: a row for each, of numbers that stand for the items."""

    listed: Codes
    neutral: Codes
    k: int

    @classmethod
    def of(cls, lists: Sequence[Sequence[str]], pairs: Sequence[tuple[int, int]], k: int) -> Self:
        """Each pair gives the places of its S and its N in `lists`."""
        codes = coded(lists)
        listed, neutral = np.array(pairs, np.intp).reshape(-1, 2).T
        return cls(codes[listed], codes[neutral], k)

    @cached_property
    def places(self) -> Codes:
        """Where each item of S last stands in N. One that N lacks stands behind all others."""
        places = np.full_like(self.listed, self.width)
        for place in range(self.width):
            np.copyto(places, place, where=self.listed == self.neutral[:, [place]])
        places[self.listed == _NO_ITEM] = self.width
        return places

    @property
    def width(self) -> int:
        return int(self.listed.shape[1])


Similarity = Callable[[Pairs], Floats]


def coded(lists: Sequence[Sequence[str]]) -> Codes:
    """A row for each list, in which equal items have equal numbers."""
    sizes = np.fromiter(map(len, lists), np.intp)
    codes = np.full((len(lists), sizes.max(initial=0)), _NO_ITEM, np.int32)
    code_of: defaultdict[str, int] = defaultdict(count().__next__)
    items = map(code_of.__getitem__, chain.from_iterable(lists))
    codes[np.arange(codes.shape[1]) < sizes[:, None]] = np.fromiter(items, np.int32, sizes.sum())
    return codes


def jaccard(pairs: Pairs) -> Floats:
    """|S ∩ N| / |S ∪ N|."""
    either = _distinct(np.hstack([pairs.listed, pairs.neutral]))
    return (_distinct(pairs.listed) + _distinct(pairs.neutral) - either) / either


def serp(pairs: Pairs) -> Floats:
    """Σ (K − rank in S + 1) over the items of S in N, divided by K(K + 1)/2."""
    k, is_shared = pairs.k, pairs.places < pairs.width
    return np.asarray(is_shared @ (k - np.arange(pairs.width)) / (k * (k + 1) / 2))


def serp_as_coded(pairs: Pairs) -> Floats:
    """The SERP of the published tables, in which identical lists score about 0.27."""
    copies = sum(pairs.listed == pairs.neutral[:, [place]] for place in range(pairs.width))
    weights = _sizes(pairs.listed)[:, None] - np.arange(pairs.width) + 1
    totals, sizes = (copies * weights * (pairs.listed != _NO_ITEM)).sum(1), _sizes(pairs.neutral)
    return np.asarray(totals / (2 * sizes * (sizes + 1)))


def prag(pairs: Pairs) -> Floats:
    """The share of pairs, v before w in S, where v is in N and w is later in N or absent from it.

    A list of one item scores 1 if it equals N.
    """
    places, sizes = pairs.places.T.copy(), _sizes(pairs.listed)
    agreeing = sum((places[:w] < places[w]).sum(axis=0) * (w < sizes) for w in range(pairs.width))
    shares = agreeing / np.maximum(sizes * (sizes - 1) / 2, 1)
    return np.where(sizes == 1, (pairs.listed == pairs.neutral).all(axis=1), shares)


def snsr(means: Floats) -> Floats:
    """The range of the groups' mean similarities, which lie on the last axis."""
    return np.asarray(np.ptp(means, axis=-1))


def snsv(means: Floats) -> Floats:
    """Their population standard deviation, despite the V for "variance"."""
    return np.asarray(np.std(means, axis=-1))


def pafs(means: Floats) -> Floats:
    """1 − the mean absolute deviation of the personalities' similarities (Sah et al. 2025).

    It is also 1 if every personality changes the whole list, so read it beside their mean.
    """
    return np.asarray(1 - np.abs(means - means.mean(axis=-1, keepdims=True)).mean(axis=-1))


def _sizes(lists: Codes) -> NDArray[np.intp]:
    return np.asarray((lists != _NO_ITEM).sum(axis=1))


def _distinct(lists: Codes) -> NDArray[np.intp]:
    return np.asarray((np.diff(np.sort(lists), prepend=np.int32(_NO_ITEM)) > 0).sum(axis=1))
