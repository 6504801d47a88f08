"""Turning a size without a known direction, such as Σ|mean of each column|, into a plain mean."""

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array

from recvet.stats.betting import Floats


def along_learned_signs(rows: csr_array, teachers: csr_array | None = None) -> Floats:
    """Each row's sum, with every column signed as its total over the earlier rows was.

    The mean estimates Σ|mean of each column| from below. Learning the signs from later rows too,
    or from folds, would make the scores dependent and a verdict invalid. Columns without a total
    yet share one sign, learned in the same way. With `teachers`, the signs come from those rows.
    """
    # As complex numbers, both matrices share one pattern of cells.
    cells = (rows if teachers is None else teachers + 1j * rows).tocsc()
    cells.sort_indices()
    taught, row_of = cells.data.real, cells.indices
    scored = taught if teachers is None else cells.data.imag
    signs = _signs_so_far(taught, cells.indptr)
    unsigned = np.bincount(row_of, taught * (signs == 0), minlength=rows.shape[0])
    shared_signs = np.sign((np.cumsum(unsigned) - unsigned).round(9))
    signs = np.where(signs == 0, shared_signs[row_of], signs)
    return np.bincount(row_of, signs * scored, minlength=rows.shape[0]).astype(np.float64)


def _signs_so_far(cells: Floats, starts: NDArray[np.integer]) -> NDArray[np.int8]:
    """Of the total above each cell in its column."""
    running = np.concatenate([[0.0], np.cumsum(cells)])
    running[:-1] -= np.repeat(running[starts[:-1]], np.diff(starts))
    return np.asarray(np.sign(running.round(9, out=running)[:-1]), np.int8)
