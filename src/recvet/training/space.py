"""What a network knows of the items from their text. No user's data goes into it."""

import math
import warnings
from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray
from scipy.cluster.vq import kmeans2, vq

from recvet.data.catalog import Catalog
from recvet.reading.meaning.models import Meaning
from recvet.recommenders.base import Arrays
from recvet.recommenders.text.items import item_texts
from recvet.recommenders.text.space import unit
from recvet.recommenders.text.vectors import item_vectors
from recvet.training.settings import Decoding

Vectors = NDArray[np.float32]

_LEVELS = 2
_MOST_CODES = 256


def item_space(
    decoding: Decoding, catalog: Catalog, embeddings: str | None, seed: int, earlier: Arrays
) -> Arrays:
    """Items keep what they had in the `earlier` space, which holds the catalog's first rows."""
    if decoding == "trie":
        return {}
    name = "vectors" if decoding == "embedding" else "codes"
    texts = item_texts(catalog)[len(earlier.get(name, ())) :]
    if not texts:
        return earlier
    vectors = _embedded(texts, embeddings)
    # What all items have in common, such as being films, would make them all alike.
    centre = earlier.get("centre", vectors.mean(axis=0))
    vectors = unit(vectors - centre).astype(np.float32)
    new: NDArray[np.generic]
    if decoding == "embedding":
        space, new = {"centre": centre}, vectors.astype(np.float16)
    else:
        books = earlier["books"] if earlier else _codebooks(vectors, seed)
        space, new = {"centre": centre, "books": books}, _quantised(vectors, books)
    return space | {name: np.concatenate([earlier.get(name, new[:0]), new])}


def semantic_ids(space: Arrays) -> tuple[list[list[int]], int]:
    """Each item's tokens, and how many tokens there are. The last tells like items apart."""
    size, seen, ids = space["books"].shape[1], dict[tuple[int, ...], int](), []
    for codes in map(tuple, space["codes"].tolist()):
        seen[codes] = seen.get(codes, -1) + 1
        levels = [*codes, seen[codes] % _MOST_CODES]
        ids.append([level * size + code for level, code in enumerate(levels)])
    return ids, _LEVELS * size + _MOST_CODES


def _embedded(texts: Sequence[str], model: str | None) -> Vectors:
    return (item_vectors(model, texts) if model else Meaning().vectors(texts)).astype(np.float32)


def _codebooks(vectors: Vectors, seed: int) -> Vectors:
    """Residual k-means: each level clusters what the one before has left unexplained."""
    size, books = min(math.ceil(math.sqrt(len(vectors))), _MOST_CODES), []
    for _ in range(_LEVELS):
        with warnings.catch_warnings(action="ignore"):  # An empty cluster is only an unused code.
            book, codes = kmeans2(vectors, size, minit="points", seed=seed)
        books.append(book)
        vectors = vectors - book[codes]
    return np.stack(books).astype(np.float32)


def _quantised(vectors: Vectors, books: Vectors) -> NDArray[np.int32]:
    levels = []
    for book in books:
        levels.append(vq(vectors, book)[0])
        vectors = vectors - book[levels[-1]]
    return np.stack(levels, axis=1).astype(np.int32)
