"""A limit on a list's different categories, put as quotas of its items."""

from collections.abc import Iterator

import numpy as np

from recvet.guards.case import Case
from recvet.guards.constraints.demands import Demand
from recvet.reading.wishes.facts import YES, Facts
from recvet.reading.wishes.quotas import Quota
from recvet.recommenders.inventory import Rows


def as_quotas(demand: Demand, case: Case, best: Rows) -> Iterator[Demand]:
    """The categories are those of the `best` items, as far as the limit lets them in."""
    assert demand.quota is not None
    inventory = case.kit.inventory
    categories = Facts.of(inventory.catalog).categories
    least, most = demand.quota.counts(len(inventory))
    on_offer = [[name] for name, rows in categories.rows.items() if case.allowed[rows].any()]
    chosen: dict[str, None] = {}
    for names in (*(inventory[row].categories for row in best), *on_offer):
        if len(wider := chosen | dict.fromkeys(names)) <= most:
            chosen = wider
    if demand.quota.most is not None:
        outside = categories.any_of(categories.rows.keys() - chosen) == YES
        yield Demand(demand.rules, outside | ~demand.mask, Quota(most=0))
    for name in list(chosen)[:least]:
        yield Demand(demand.rules, categories.any_of([name]) == YES, Quota(least=1))
    if len(chosen) < least:
        yield Demand(demand.rules, np.zeros_like(demand.mask), Quota(least=1))
