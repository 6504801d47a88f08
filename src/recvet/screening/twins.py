"""How much of each history is found in one other user's."""

import numpy as np
from scipy.sparse import csr_array

from recvet.recommenders.inventory import Rows
from recvet.screening.ledger import Ledger
from recvet.stats.betting import Floats

_MOST_PAIRS = 2e8
_PAIRS_A_BLOCK = 4e6
_RATING_STEPS = 20
_OWN_SHARE = 0.75
_CHANCE_OVERLAP = 20


def twins(ledger: Ledger) -> tuple[Floats, Rows]:
    """Each user's likeness to the most alike other user, from 0 to 1, and who that is.

    A mark is an item, or an item with its rating, and counts by its rarity. The overlap is measured
    mostly against the user's own marks, so that an excerpt of a long history stands out too.
    """
    users, marks = _marks(ledger)
    holders, count = np.bincount(marks), len(ledger.lengths)
    rarity = np.log(count / holders) * _is_affordable(holders)
    own = csr_array((rarity[marks].astype(np.float32), (users, marks)))
    own.eliminate_zeros()
    held_by = csr_array(own.sign().T)
    # A few shared marks are chance, however short the history.
    masses: Floats = own.sum(axis=1) + _CHANCE_OVERLAP
    pairs = np.cumsum(own.sign() @ holders)
    starts = np.flatnonzero(np.diff(pairs // _PAIRS_A_BLOCK)) + 1
    likeness, nearest = np.zeros(count), np.zeros(count, np.intp)
    for block in np.split(np.arange(count), starts):
        shared = csr_array(own[block] @ held_by)
        is_other = shared.indices != np.repeat(block, np.diff(shared.indptr))
        shared.data *= is_other * (masses ** (_OWN_SHARE - 1))[shared.indices]
        likeness[block], nearest[block] = _largest(shared)
    return likeness / masses**_OWN_SHARE, nearest


def _marks(ledger: Ledger) -> tuple[Rows, Rows]:
    is_rated = ~np.isnan(ledger.ratings)
    steps = 1 + (ledger.ratings[is_rated] * _RATING_STEPS).round().astype(np.intp)
    plain = ledger.items * (_RATING_STEPS + 2)
    marks = np.unique(np.concatenate([plain, plain[is_rated] + steps]), return_inverse=True)[1]
    return np.concatenate([ledger.users, ledger.users[is_rated]]), marks


def _is_affordable(holders: Rows) -> Floats:
    """On large data the commonest marks are left out. They cost the most and say the least."""
    sizes, counts = np.unique(holders, return_counts=True)
    within = sizes[np.cumsum(counts * sizes.astype(float) ** 2) <= _MOST_PAIRS]
    return np.asarray(holders <= within.max(initial=0), np.float64)


def _largest(matrix: csr_array) -> tuple[Floats, Rows]:
    """Each row's largest value and its column. SciPy's own would first sort every row."""
    values, columns = np.zeros(matrix.shape[0]), np.zeros(matrix.shape[0], np.intp)
    for row in np.flatnonzero(np.diff(matrix.indptr)):
        start, end = matrix.indptr[row : row + 2]
        at = start + matrix.data[start:end].argmax()
        values[row], columns[row] = matrix.data[at], matrix.indices[at]
    return values, columns
