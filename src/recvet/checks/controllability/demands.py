"""Requests for a category's share or a number of genres, and whether a list meets them."""

from typing import Literal, NamedTuple, cast

from recvet.checks.controllability.compliance import RULE
from recvet.checks.statements import PROBE
from recvet.core.observations import Condition, Observation, Slot
from recvet.data.catalog import Catalog
from recvet.metrics.control import Bound, coverage_error, fits_within, satisfies

Probe = Literal["at_least", "at_most", "about", "genres"]
GENRES = "genres"

_AMOUNT = "amount"


class Met(NamedTuple):
    """The two differ where slots are missing or unknown, and could hold anything."""

    surely: bool
    possibly: bool


class Demand(NamedTuple):
    """`amount` is a percentage of `category`, or the number of genres."""

    probe: str
    amount: int
    category: str = ""

    @classmethod
    def of(cls, condition: Condition) -> "Demand":
        parts = condition.parts
        return cls(parts[PROBE], int(parts[_AMOUNT]), parts.get(RULE, ""))

    @property
    def condition(self) -> Condition:
        parts = {PROBE: self.probe, _AMOUNT: str(self.amount)}
        return Condition.of(parts | ({RULE: self.category} if self.category else {}))

    def met_by(self, answer: Observation, catalog: Catalog) -> Met:
        """A repeat counts once, and an answer without a list meets nothing."""
        if not answer.top:
            return Met(False, False)
        distinct = {slot.key: slot for slot in answer.top}.values()
        known = [names for slot in distinct if (names := categories_of(slot, catalog))]
        k = answer.request.k
        unknown = k - len(known)
        if self.probe == GENRES:
            # An item of several genres may stand for any one of them.
            is_narrow = fits_within(known, self.amount)
            is_wide = len(set().union(*known)) >= self.amount
            return Met(
                is_narrow and is_wide and not unknown, is_narrow and (is_wide or unknown > 0)
            )
        inside = sum(self.category in names for names in known)
        met = [self._allows(inside + more, k) for more in range(unknown + 1)]
        return Met(all(met), any(met))

    def inside(self, answer: Observation, catalog: Catalog) -> int:
        return sum(self.category in categories_of(slot, catalog) for slot in answer.top)

    def as_published(self, answer: Observation, catalog: Catalog) -> bool:
        """CPA's own rule, under which repeats count and missing slots do not."""
        unknown = sum(slot.id is None for slot in answer.top)
        inside = self.inside(answer, catalog)
        return bool(answer.top) and self._allows(inside, answer.request.k, unknown)

    def coverage_error(self, answer: Observation, catalog: Catalog) -> int:
        return coverage_error([categories_of(slot, catalog) for slot in answer.top], self.amount)

    def _allows(self, inside: int, k: int, unknown: int = 0) -> bool:
        return satisfies(cast(Bound, self.probe), self.amount, k, inside, unknown)


def categories_of(slot: Slot, catalog: Catalog) -> frozenset[str]:
    """Empty where the catalog cannot tell, as for a title that may mean items of other genres."""
    if slot.id is None:
        return frozenset()
    first, *others = {frozenset(catalog[key].categories) for key in slot.meanings}
    return frozenset() if others else first
