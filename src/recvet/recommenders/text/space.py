"""How alike items are in their text, and how well each matches other text."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from recvet.language.tables.profiling import ProfilingWording
from recvet.reading.meaning.models import Meaning
from recvet.recommenders.inventory import Rows
from recvet.recommenders.ranker import Scores
from recvet.recommenders.text.words import WordIndex

_SHARE_OF_MEANING = 0.5
# A request is short, and seldom has the catalog's own words.
_SHARE_IN_A_REQUEST = 0.8


class TextSpace:
    """A likeness is a cosine: of words, and with a `model` partly of embeddings.

    `vectors` has no columns where there is no model.
    """

    def __init__(
        self,
        texts: Sequence[str],
        wording: ProfilingWording,
        model: str | None,
        vectors: NDArray[np.float16],
    ) -> None:
        self.model, self.words = model, WordIndex(texts, wording)
        # What all items have in common, such as being films, would make them all alike.
        self.vectors = unit(vectors - vectors.mean(axis=0, dtype=np.float32))
        self._share = _SHARE_OF_MEANING if model else 0.0

    def like(self, rows: Rows, weights: Scores) -> Scores:
        """For each item, its weighted likenesses to `rows`, summed."""
        weights, words = weights.astype(np.float32), self.words.rows
        return self._mixed(
            words @ (weights @ words[rows]), self.vectors @ (weights @ self.vectors[rows])
        )

    def between(self, rows: Rows, others: Rows) -> Scores:
        words = self.words.rows
        return self._mixed(
            (words[rows] @ words[others].T).toarray(), self.vectors[rows] @ self.vectors[others].T
        )

    def match(self, text: str) -> Scores:
        """The text may be a user's, so nothing of it goes to disk."""
        by_words = self.words.match(text)
        if self.model is None:
            return by_words
        by_meaning = self.vectors @ Meaning(embeddings=self.model).vectors([text])[0]
        return np.asarray((1 - _SHARE_IN_A_REQUEST) * by_words + _SHARE_IN_A_REQUEST * by_meaning)

    def _mixed(self, by_words: Scores, by_meaning: Scores) -> Scores:
        return np.asarray((1 - self._share) * by_words + self._share * by_meaning)


def unit(rows: Scores) -> Scores:
    return np.asarray(rows / np.linalg.norm(rows, axis=1, keepdims=True).clip(1e-9))
