"""How well each item belongs in the history that holds it.

A classifier learns to tell real events from decoys, which are the same items dealt out to other
users. So it needs no labels, and finds out for itself how much use and text say in this domain.
"""

from itertools import combinations_with_replacement
from typing import NamedTuple

import numpy as np
from scipy.sparse import csr_array, diags_array
from scipy.special import expit

from recvet.recommenders.inventory import Rows
from recvet.recommenders.ranker import Scores
from recvet.recommenders.text.space import unit
from recvet.screening.ledger import Ledger
from recvet.stats.betting import Floats

_FOLDS = 5
_PATTERNS = 48
_POWER_STEPS = 3
_EVENTS_A_BLOCK = 20_000
_MOST_EXAMPLES = 40_000
_RIDGE = 10
_NEWTON_STEPS = 8


class Belonging(NamedTuple):
    """For each event. `by_use` and `by_text` are cosines with the rest of the history.

    `log_odds` is 0 where the item is as likely to be a decoy, and negative where it is likelier.
    """

    log_odds: Floats
    by_use: Floats
    by_text: Floats


def belonging(ledger: Ledger, texts: Scores, seed: int) -> Belonging:
    """A user is judged by what other users do. Else a fake would vouch for itself."""
    rng = np.random.default_rng(seed)
    # Lots go by a history's items, so that neither ids nor times change anything.
    lots = ledger.usage.astype(np.int64) @ rng.integers(2**31, size=len(ledger.rows))
    order = np.lexsort((ledger.items, lots[ledger.users]))
    real, decoys = np.zeros((len(order), 6)), []
    for fold in np.unique(lots % _FOLDS):
        events = order[lots[ledger.users[order]] % _FOLDS == fold]
        users, items = ledger.users[events], ledger.items[events]
        judge = _Judge(ledger, ledger.usage[np.flatnonzero(lots % _FOLDS != fold)], texts, rng)
        real[events] = judge.features(users, items, items)
        some, dealt = (rng.permutation(len(events))[:_MOST_EXAMPLES] for _ in range(2))
        is_new = ledger.usage[users[some], items[dealt]] == 0
        some, dealt = some[is_new], dealt[is_new]
        decoys.append(judge.features(users[some], items[dealt], items[some]))
    log_odds = np.zeros(len(order))
    log_odds[order] = _log_odds(real[order], np.concatenate(decoys), rng)
    return Belonging(log_odds, real[:, 0], real[:, 1])


class _Judge:
    """Knows the items only from the histories in `others`."""

    def __init__(
        self, ledger: Ledger, others: csr_array, texts: Scores, rng: np.random.Generator
    ) -> None:
        self._ledger, self._fame = ledger, np.log1p(others.sum(axis=0))
        self._spaces = [(v, ledger.usage @ v) for v in (_patterns_of_use(others, rng), texts)]

    def features(self, users: Rows, items: Rows, replaced: Rows) -> Floats:
        """Of `items` in the histories of `users`, each in the place of the one in `replaced`."""
        features = np.zeros((len(users), 6))
        for block in _blocks(len(users)):
            for column, (vectors, sums) in enumerate(self._spaces):
                rest = sums[users[block]] - vectors[replaced[block]]
                size = np.linalg.norm(rest, axis=1).clip(1e-3)
                features[block, column] = np.vecdot(rest, vectors[items[block]]) / size
                if column == 0:
                    features[block, 2] = size / self._ledger.lengths[users[block]]
        lengths = self._ledger.lengths[users]
        fame_of_rest = (self._ledger.usage @ self._fame)[users] - self._fame[replaced]
        features[:, 3] = self._fame[items]
        features[:, 4] = fame_of_rest / (lengths - 1).clip(1)
        features[:, 5] = np.log(lengths)
        return features


def _patterns_of_use(usage: csr_array, rng: np.random.Generator) -> Scores:
    """A direction for each item, from a randomised SVD, less the pattern that is popularity."""
    lengths, audiences = usage.sum(axis=1), usage.sum(axis=0)
    evened = diags_array(lengths**-0.5) @ usage @ diags_array(audiences.clip(1) ** -0.25)
    vectors = rng.standard_normal((usage.shape[1], _PATTERNS), np.float32)
    for _ in range(_POWER_STEPS):
        vectors = _orthonormal(evened.T @ (evened @ vectors))
    tastes = evened @ vectors
    strengths, turn = np.linalg.eigh(tastes.T @ tastes)
    return unit((vectors @ turn * np.sqrt(strengths.clip(0)))[:, :-1])


def _orthonormal(vectors: Scores) -> Scores:
    return np.asarray(np.linalg.qr(vectors)[0])


def _log_odds(real: Floats, decoys: Floats, rng: np.random.Generator) -> Floats:
    """By logistic regression on the features and their products, with classes of equal size."""
    size = min(len(decoys), _MOST_EXAMPLES)
    centre, spread = real.mean(axis=0), real.std(axis=0).clip(1e-3)

    def terms(features: Floats) -> Floats:
        columns = [np.ones(len(features)), *((features - centre) / spread).T]
        return np.array([a * b for a, b in combinations_with_replacement(columns, 2)]).T

    examples = terms(np.concatenate([rng.permutation(side)[:size] for side in (real, decoys)]))
    is_real = np.repeat([1, 0], size)
    weights = np.zeros(examples.shape[1])
    for _ in range(_NEWTON_STEPS):
        chances = expit(examples @ weights)
        slope = examples.T @ (chances - is_real) + _RIDGE * weights
        curve = examples.T * (chances * (1 - chances)) @ examples + _RIDGE * np.eye(len(weights))
        weights -= np.linalg.solve(curve, slope)
    return np.concatenate([terms(real[block]) @ weights for block in _blocks(len(real))])


def _blocks(count: int) -> list[slice]:
    return [slice(at, at + _EVENTS_A_BLOCK) for at in range(0, count, _EVENTS_A_BLOCK)]
