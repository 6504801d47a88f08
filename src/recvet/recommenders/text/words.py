"""Texts as weighted words (TF-IDF). It needs no model, and it keeps names apart."""

import re
from collections.abc import Iterable, Sequence
from functools import cache
from itertools import chain

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array, diags_array

from recvet.language.tables.profiling import ProfilingWording
from recvet.recommenders.inventory import Mask

WORD = re.compile(r"[^\W\d_]\w+")


def any_of(patterns: Iterable[str]) -> re.Pattern[str]:
    """Any of them, as whole words."""
    return re.compile(rf"(?<![\w'’-])(?:{'|'.join(patterns) or '(?!)'})(?![\w'’-])", re.IGNORECASE)


class Stems:
    """The telling words of a text, without their endings."""

    def __init__(self, wording: ProfilingWording) -> None:
        self._filler = any_of(wording.fillers)
        self._ending = re.compile(rf"(?<=\w\w\w)(?:{'|'.join(wording.endings)})$")
        self._stem = cache(self._stem_of)

    def __call__(self, text: str) -> set[str]:
        return set(map(self._stem, WORD.findall(text.casefold()))) - {""}

    def _stem_of(self, word: str) -> str:
        return "" if self._filler.fullmatch(word) else self._ending.sub("", word)


class WordIndex:
    """`rows` is items × stems, each row of length 1."""

    def __init__(self, texts: Sequence[str], wording: ProfilingWording) -> None:
        self._stems = Stems(wording)
        found = [sorted(self._stems(text)) for text in texts]
        self._columns = {stem: n for n, stem in enumerate(dict.fromkeys(chain(*found)))}
        columns = np.fromiter((self._columns[stem] for stem in chain(*found)), np.intp)
        self._rarity = np.log((1 + len(texts)) / np.bincount(columns), dtype=np.float32)
        starts = np.cumsum([0, *map(len, found)])
        shape = len(texts), len(self._columns)
        weighted = csr_array((self._rarity[columns], columns, starts), shape)
        lengths = np.sqrt(weighted.power(2).sum(axis=1)).clip(1e-9)
        self.rows = csr_array(diags_array(1 / lengths) @ weighted)
        self._items_of = csr_array(self.rows.T)

    def match(self, text: str) -> NDArray[np.float32]:
        """Each item's cosine with the text."""
        columns = sorted(self._columns[stem] for stem in self._stems(text) if stem in self._columns)
        weights = self._rarity[columns]
        return np.asarray(weights / np.linalg.norm(weights).clip(1e-9) @ self._items_of[columns])

    def holding(self, text: str) -> Mask:
        """The items that have every telling word of the text."""
        stems = self._stems(text)
        columns = [self._columns[stem] for stem in stems if stem in self._columns]
        counts = np.bincount(self._items_of[columns].indices, minlength=self.rows.shape[0])
        return np.asarray(counts == max(len(stems), 1))
