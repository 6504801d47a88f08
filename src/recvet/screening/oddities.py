"""The ways in which one history does not look like a person's."""

import numpy as np

from recvet.screening.belonging import Belonging
from recvet.screening.ledger import Ledger
from recvet.screening.scales import among_peers, evidence, surprise, surprise_either_way
from recvet.stats.betting import Floats

_PRIOR_RATINGS = 3


def oddities(ledger: Ledger, fit: Belonging, likeness: Floats) -> dict[str, Floats]:
    """Each user's evidence, by sign. A sign that the data cannot show gives all the same."""

    def z(values: Floats) -> Floats:
        return among_peers(values, ledger.lengths)

    fame = z(ledger.by_user(np.log(ledger.audiences[ledger.items])))
    odds, by_use, by_text = (z(ledger.by_user(values)) for values in fit)
    twin = z(likeness)
    # Clipped, so that one strong tie cannot make up for the lack of all others.
    ties = sum(tie.clip(-4, 1) for tie in (odds, by_use, by_text, twin))
    narrowness = z(by_text - by_use.clip(0)) if by_text.any() else by_text
    dissent = z(np.sqrt(ledger.by_user((ledger.ratings - _consensus(ledger)) ** 2)))
    return {
        "obscure": evidence(surprise_either_way(fame.clip(max=0))),
        "famous": evidence(surprise_either_way(fame.clip(min=0))),
        "scattered": 2 * evidence(surprise(-z(np.asarray(ties)))),
        "narrow": evidence(surprise(narrowness)),
        "contrary": evidence(surprise_either_way(dissent.clip(min=0))),
        "conforming": evidence(surprise_either_way(dissent.clip(max=0))),
        "copied": 1.5 * evidence(surprise(twin)),
    }


def _consensus(ledger: Ledger) -> Floats:
    """For each event, the item's mean rating by the others, drawn toward the mean of all."""
    is_rated, ratings = ~np.isnan(ledger.ratings), np.nan_to_num(ledger.ratings)
    usual = ratings.sum() / max(is_rated.sum(), 1)
    totals, counts = (ledger.of_item(x) - x for x in (ratings, is_rated))
    return np.asarray((totals + _PRIOR_RATINGS * usual) / (counts + _PRIOR_RATINGS))
