"""The variety of explanations, and the features that they mention.

FMR, FCR, DIV and USR follow PETER (Li et al. 2021). The other formulas are recvet's own readings.
"""

import re
from collections import Counter
from collections.abc import Collection, Iterable, Sequence, Set
from itertools import combinations
from math import comb
from statistics import fmean

Features = Set[str]

_MOST_COMPARED = 100


def feature_match(mentioned: Features, truth: Features) -> float | None:
    """Whether an explanation names a true feature. FMR is the mean of this."""
    return float(bool(mentioned & truth)) if truth else None


def feature_coverage(mentioned: Iterable[Features], vocabulary_size: int) -> float:
    """FCR = |∪F| / the size of the vocabulary."""
    return len(set[str]().union(*mentioned)) / vocabulary_size


def feature_overlap(mentioned: Collection[Features]) -> float | None:
    """DIV = the mean of |F ∩ F'| over all pairs. Lower is more diverse."""
    uses = Counter(feature for features in mentioned for feature in features)
    pairs = comb(len(mentioned), 2)
    return sum(comb(count, 2) for count in uses.values()) / pairs if pairs else None


def unique_ratio(texts: Collection[str]) -> float | None:
    """USR = distinct texts / all, ignoring letter case and punctuation."""
    return len(set(map(_words, texts))) / len(texts) if texts else None


def distinct_n(texts: Iterable[str], n: int) -> float | None:
    """Distinct n-grams / all. None spans two texts."""
    grams = [w[at : at + n] for w in map(_words, texts) for at in range(len(w) - n + 1)]
    return len(set(grams)) / len(grams) if grams else None


def concept_match(mentioned: Features, reference: Features) -> float | None:
    """CMR = |F ∩ G| / |F|."""
    return len(mentioned & reference) / len(mentioned) if mentioned else None


def aspect_score(mentioned: Features, reference: Features) -> float | None:
    """|F ∩ G| / |G|."""
    return concept_match(reference, mentioned)


def concept_overlap(by_item: Iterable[Sequence[Features]]) -> float | None:
    """COR = the mean Jaccard of F between users given one item, averaged over items.

    Two explanations that both name nothing have no Jaccard. An item's first 100 users count.
    """
    pairs = (combinations(users[:_MOST_COMPARED], 2) for users in by_item)
    overlaps = ([len(a & b) / len(a | b) for a, b in item if a or b] for item in pairs)
    means = [fmean(item) for item in overlaps if item]
    return fmean(means) if means else None


def judged_score(ratings: Iterable[float]) -> float:
    """The mean of ratings from 1 to 5, on a scale from 0 to 1."""
    return (fmean(ratings) - 1) / 4


def _words(text: str) -> tuple[str, ...]:
    return tuple(re.findall(r"\w+", text.casefold()))
