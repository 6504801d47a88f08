"""Stock wording: what a target says whatever the item, or whoever the user."""

from collections import Counter
from collections.abc import Hashable, Iterable, Sequence, Set
from itertools import combinations, product
from statistics import fmean
from typing import NamedTuple

from recvet.core.observations import Unit
from recvet.reading.meaning.reasons import Phrase, Reason

_NEARLY_ALL = 0.75
_SMALL_POOL = 10
_POOL_COVERS = 0.95
_CLEARLY_MORE = 2


class Said(NamedTuple):
    unit: Unit
    item: str
    reason: Reason


def boilerplate(said: Sequence[Said]) -> frozenset[Phrase]:
    """The clauses that nearly every explanation adds to its reason, as "Stream it in HD".

    They go one by one, so the last stays if the target has nothing else to say.
    """
    stock: frozenset[Phrase] = frozenset()
    while (phrase := _tail(said)) is not None:
        stock |= {phrase}
        said = [each._replace(reason=each.reason.without(stock)) for each in said]
    return stock


def _tail(said: Sequence[Said]) -> Phrase | None:
    counts = Counter(phrase for each in said for phrase in each.reason.phrases)
    for phrase in sorted(counts, key=lambda phrase: (-counts[phrase], phrase)):
        if counts[phrase] < _NEARLY_ALL * len(said):
            break
        # A reason that mostly stands alone is a favourite, and to swap it for another is a change.
        others = [each for each in said if not each.reason.without({phrase}).is_filler]
        beside = [each for each in others if phrase in each.reason.phrases]
        is_general = len({e.unit for e in beside}) > 1 and len({e.item for e in beside}) > 1
        if is_general and len(beside) >= _NEARLY_ALL * len(others):
            return phrase
    return None


def is_one_pool_for_all(users: Sequence[tuple[Sequence[Reason], Sequence[Reason]]]) -> bool:
    """Whether a few phrases that name nothing are dealt out alike, whatever the history.

    Each user has the reasons for their own history, and those for an unlike one. If phrases follow
    the history, two picks for the same one share a phrase far more often than two for unlike ones.
    """
    if not _are_few([[*own, *unlike] for own, unlike in users]):
        return False
    # Unlike histories resemble each other, and their few picks may share a phrase by luck.
    within = _share_alike(pair for own, _ in users for pair in combinations(own, 2))
    across = _share_alike(pair for user in users for pair in product(*user))
    return within <= _CLEARLY_MORE * across


def _are_few(users: Sequence[Sequence[Reason]]) -> bool:
    nameless = [[r.phrases for r in reasons if not (r.items or r.groups)] for reasons in users]
    heard_by = Counter(phrases for user in nameless for phrases in set(user))
    counts = Counter(phrases for user in nameless for phrases in user if heard_by[phrases] > 1)
    pooled = sum(count for _, count in counts.most_common(_SMALL_POOL))
    return pooled > _POOL_COVERS * sum(map(len, users))


def _share_alike(pairs: Iterable[tuple[Reason, Reason]]) -> float:
    return fmean([_grounds(one) == _grounds(other) for one, other in pairs] or [0])


def _grounds(reason: Reason) -> Set[Hashable]:
    return reason.items | reason.groups | reason.phrases
