"""A linear map from what items say to how they are used."""

from collections.abc import Callable

import numpy as np

from recvet.recommenders.ranker import Scores
from recvet.recommenders.text.space import TextSpace, unit

_RIDGE = 2.0
_HALF_TRUSTED = 5
_STEPS = 12


def predicted_directions(space: TextSpace, factors: Scores, popularity: Scores) -> Scores:
    """For each item, where its text says that its factors point. The less sure, the shorter.

    It is a ridge regression on the items that have been used, in which an item counts more the
    more users it has. The dual form is solved, so the size of the vocabulary does not matter.
    """
    used = np.flatnonzero(popularity)
    trust = popularity[used] / (popularity[used] + _HALF_TRUSTED)
    noise = (_RIDGE / trust).astype(np.float32)[:, None]
    words, vectors = space.words.rows, space.vectors
    used_words, used_vectors = words[used], vectors[used]

    def kernel(duals: Scores) -> Scores:
        likeness = used_words @ (used_words.T @ duals) + used_vectors @ (used_vectors.T @ duals)
        return np.asarray(likeness + noise * duals)

    duals = _conjugate_gradients(kernel, unit(factors[used]))
    return np.asarray(words @ (used_words.T @ duals) + vectors @ (used_vectors.T @ duals))


def _conjugate_gradients(times: Callable[[Scores], Scores], right: Scores) -> Scores:
    """For all columns at once, which SciPy's cannot do."""
    solution, residual, direction = np.zeros_like(right), right, right
    size = np.square(residual).sum(axis=0)
    for _ in range(_STEPS):
        image = times(direction)
        step = size / (direction * image).sum(axis=0).clip(1e-30)
        solution, residual = solution + step * direction, residual - step * image
        size, last = np.square(residual).sum(axis=0), size
        direction = residual + size / last.clip(1e-30) * direction
    return solution
