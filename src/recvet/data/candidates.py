"""The items that a recommender is offered to choose from."""

from collections.abc import Iterable
from functools import cache, partial

import numpy as np
import polars as pl
from numpy.typing import NDArray
from scipy.sparse import csr_array

from recvet.config.schema import CandidatesConfig
from recvet.core.hashing import derive_seed
from recvet.core.messages import Candidate
from recvet.core.observations import Subject
from recvet.data.catalog import Catalog


class CandidatePool:
    def __init__(self, catalog: Catalog, config: CandidatesConfig, seed: int) -> None:
        self._catalog, self._config, self._seed = catalog, config, seed
        frame = catalog.frame
        self._popularity = frame["popularity"].to_numpy().astype(np.float64)
        self._can_offer = (frame["available"] & frame["title"].is_not_null()).to_numpy()
        self._traits = _traits(frame)
        self._candidate = cache(partial(as_candidate, catalog))

    def offer(self, subject: Subject, past: Iterable[str] = ()) -> list[Candidate]:
        """Unseen, available items, shuffled so that their order gives nothing away.

        `past` holds the ids of seen items, which may reach further back than the history.
        """
        rng = np.random.default_rng(derive_seed(self._seed, subject.id))
        row_of = self._catalog.row_of
        seen = [row_of[item.id] for item in subject.request.user.history if item.id in row_of]
        merit = (self._popularity + rng.random(len(self._catalog))) / (self._popularity.max() + 1)
        if self._config.source == "similarity" and seen:
            likeness = self._traits @ _mean_of_rows(self._traits, seen)
            merit = likeness + merit / 4
        merit[~self._can_offer] = merit[seen] = -np.inf
        merit[[row_of[key] for key in past]] = -np.inf
        if self._config.plant_held_out and subject.relevant:
            held_out = [row_of[key] for key in subject.relevant]
            merit[held_out] = -np.inf
            merit[[row for row in held_out if self._can_offer[row]][:1]] = np.inf
        size = min(self._config.size, int(np.sum(merit > -np.inf)))
        best = np.sort(np.argpartition(-merit, size - 1)[:size])
        return list(map(self._candidate, rng.permutation(best).tolist()))


def as_candidate(catalog: Catalog, row: int) -> Candidate:
    cells = catalog.frame.row(row, named=True)
    attributes = {name: catalog.attribute(name)[row] for name in catalog.attribute_names}
    own = {name: cells[name] for name in Candidate.model_fields if name in cells}
    return Candidate(**own, attributes=attributes)


def _mean_of_rows(matrix: csr_array, rows: list[int]) -> NDArray[np.float64]:
    """SciPy's own indexing takes many times as long for so few rows."""
    cells = [cell for row in rows for cell in range(matrix.indptr[row], matrix.indptr[row + 1])]
    weights = matrix.data[cells] * (1 / len(rows))
    return np.asarray(np.bincount(matrix.indices[cells], weights, matrix.shape[1]), np.float64)


def _traits(frame: pl.DataFrame) -> csr_array:
    """Items × their categories and creator, each row of length 1."""
    pairs = (
        frame.select(trait=pl.concat_list("categories", "by " + pl.col("creator")))
        .with_row_index("row")
        .explode("trait")
        .drop_nulls()
        .select("row", column=pl.col("trait").rank("dense"), weight=pl.len().over("row") ** -0.5)
    )
    rows, columns, weights = (pairs[name].to_numpy() for name in pairs.columns)
    return csr_array((weights, (rows, columns)), shape=(len(frame), columns.max(initial=0) + 1))
