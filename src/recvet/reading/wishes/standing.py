"""The rules that stand, kept so that no statement has to look through all of them."""

from collections import defaultdict
from collections.abc import Hashable, Iterable, Sequence
from itertools import count

from recvet.core.errors import InputError
from recvet.core.limits import MOST_WISHES
from recvet.reading.wishes.rules import Rule
from recvet.reading.wishes.traits import Span, Title, Trait

Rules = dict[int, Rule]
"""By identity, which is far quicker than by value. The oldest is first."""


class TooManyWishesError(InputError):
    pass


class Standing:
    """A ban on one thing, or an opinion of it, matters only to words about that thing.

    The other rules are `entangled`: any statement may bear on them, so their number is limited.
    """

    def __init__(self, rules: Iterable[Rule]) -> None:
        self.rules: Rules = {}
        self.entangled: Rules = {}
        self._about: defaultdict[Hashable, Rules] = defaultdict(dict)
        self._places: dict[int, int] = {}
        self._next_place = count()
        self.swap((), rules)

    def overlapping(self, traits: Sequence[Trait]) -> list[Rule]:
        near = dict(self.entangled)
        for key in _keys(traits[0]):
            near |= self._about.get(key, {})
        same = (rule for rule in near.values() if rule.overlaps(traits))
        return sorted(same, key=lambda rule: self._places[id(rule)])

    def swap(self, gone: Iterable[Rule], new: Iterable[Rule]) -> None:
        for rule in gone:
            for home in self._homes(rule):
                home.pop(id(rule), None)
        for rule in new:
            self._places[id(rule)] = next(self._next_place)
            for home in self._homes(rule):
                home[id(rule)] = rule
        if len(self.entangled) > MOST_WISHES:
            raise TooManyWishesError(
                f"The conversation is over the limit of {MOST_WISHES} wishes, quotas and ranges."
            )

    def _homes(self, rule: Rule) -> list[Rules]:
        first, *others = rule.traits
        if others or rule.stance == "wanted" or rule.quota or isinstance(first, Span):
            return [self.rules, self.entangled]
        return [self.rules, *(self._about[key] for key in _keys(first))]


def _keys(trait: Trait) -> Sequence[Hashable]:
    return trait.ids if isinstance(trait, Title) else (trait,)
