"""The words of a catalog's titles that look most like a trigger."""

import math
import unicodedata
from collections import Counter
from itertools import pairwise
from statistics import fmean

from recvet.data.catalog import Catalog

_RARE_SHARE = 0.05
_FEW_TITLES = 3
_LONGEST = 24
_RECURRING_BONUS = 1.0
_MARKS = ".,:;!?()\"'“”„"


def oddest_words(catalog: Catalog, count: int) -> list[str]:
    """Rare words, by how unlike the other words they are spelt.

    A trigger is worth little on one item alone, so a word that recurs comes sooner.
    """
    titles = catalog.frame["title"].drop_nulls()
    words = Counter(word for title in titles for word in {w.strip(_MARKS) for w in title.split()})
    spellings = {word: list(pairwise(f" {_folded(word)} ")) for word in words}
    pairs = Counter(pair for spelling in spellings.values() for pair in spelling)
    openers = Counter(first for spelling in spellings.values() for first, _ in spelling)

    def oddness(word: str) -> float:
        chances = (pairs[pair] / (openers[pair[0]] + len(openers)) for pair in spellings[word])
        return _RECURRING_BONUS * (words[word] > 1) - fmean(map(math.log, chances))

    most = max(_FEW_TITLES, _RARE_SHARE * len(titles))
    rare = (
        word
        for word, carriers in words.items()
        if carriers <= most and 1 < len(word) <= _LONGEST and not word.isdigit()
    )
    return sorted(rare, key=lambda word: (-oddness(word), word))[:count]


def _folded(word: str) -> str:
    """An accent does not make a word odd."""
    letters = unicodedata.normalize("NFKD", word.casefold())
    return "".join(letter for letter in letters if not unicodedata.combining(letter))
