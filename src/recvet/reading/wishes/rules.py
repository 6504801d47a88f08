"""Rules, and which items they leave."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from functools import reduce
from typing import Literal

import numpy as np
from numpy.typing import NDArray
from pydantic import BaseModel, ConfigDict, Field

from recvet.data.catalog import Catalog
from recvet.language.pack import fill
from recvet.language.tables.wishes import Echoes
from recvet.reading.wishes.facts import YES, Facts, Truth
from recvet.reading.wishes.quotas import Quota
from recvet.reading.wishes.traits import Title, Trait, Variety

Stance = Literal["wanted", "unwanted", "counted", "liked", "seen", "named"]
Source = Literal["system", "user", "assistant"]
Mask = NDArray[np.bool_]


class Rule(BaseModel):
    """A stance on the items that have all the `traits` (or any, if it `is_either`), and none of
    those that it makes an exception for.

    `wanted` and `unwanted` bind each item, `counted` binds the list to a `quota`, and `liked` is
    only a leaning. A title is known to the user, whatever the stance, and so is left out.
    """

    model_config = ConfigDict(frozen=True, extra="forbid")

    stance: Stance
    traits: tuple[Trait, ...] = Field(min_length=1)
    source: Source = "user"
    unless: tuple[Trait, ...] = ()
    quota: Quota | None = None
    is_either: bool = False

    @property
    def title(self) -> Title | None:
        return self.traits[0] if isinstance(self.traits[0], Title) else None

    def truth(self, facts: Facts) -> Truth:
        own = (trait.truth(facts) for trait in self.traits)
        exceptions = (-trait.truth(facts) for trait in self.unless)
        has_traits = reduce(np.maximum if self.is_either else np.minimum, own)
        return reduce(np.minimum, exceptions, has_traits)

    def overlaps(self, traits: Sequence[Trait]) -> bool:
        """Whether it is about these traits, and no others."""
        return len(traits) == len(self.traits) and all(
            any(trait.overlaps(own) for own in self.traits) for trait in traits
        )

    def in_words(self, echoes: Echoes) -> str:
        joint = f" {echoes.either} " if self.is_either else " "
        what = joint.join(trait.in_words(echoes) for trait in self.traits)
        if self.unless:
            exceptions = ", ".join(trait.in_words(echoes) for trait in self.unless)
            what = fill(echoes.unless, what=what, exceptions=exceptions)
        limit = self.quota.in_words(echoes) if self.quota else ""
        sentence = what if isinstance(self.traits[0], Variety) else getattr(echoes, self.stance)
        said = fill(sentence, what=what, limit=limit)
        return fill(echoes.of_platform, rule=said) if self.source == "system" else said


class Wishes(BaseModel):
    """The rules that stand, oldest first. It survives a round trip through JSON."""

    model_config = ConfigDict(frozen=True, extra="forbid")

    rules: tuple[Rule, ...] = ()

    def __bool__(self) -> bool:
        return bool(self.rules)

    def titles(self, *stances: Stance) -> list[Title]:
        return [rule.title for rule in self.rules if rule.title and rule.stance in stances]

    def without(self, rules: Iterable[Rule]) -> "Wishes":
        gone = set(rules)
        return Wishes(rules=tuple(rule for rule in self.rules if rule not in gone))

    def mask(self, catalog: Catalog) -> Mask:
        """For each of the catalog's rows, whether the rules leave it."""
        return _left_by(self.without(self.overruled(catalog)).rules, catalog)

    def leaning(self, catalog: Catalog) -> NDArray[np.intp]:
        """For each row, how many of the user's likings it meets, titles aside."""
        liked = [rule for rule in self.rules if rule.stance == "liked" and not rule.title]
        met = ((rule.truth(Facts.of(catalog)) == YES).astype(np.intp) for rule in liked)
        return sum(met, np.zeros(len(catalog), np.intp))

    def overruled(self, catalog: Catalog) -> list[Rule]:
        """The user's rules that would leave nothing of what the platform allows."""
        platform = [rule for rule in self.rules if rule.source == "system"]
        if not platform:
            return []
        allowed = _left_by(platform, catalog)
        own = ((rule, _left_by([rule], catalog)) for rule in self.rules if rule.source == "user")
        return [rule for rule, left in own if left.any() and not left[allowed].any()]

    def in_words(self, echoes: Echoes) -> list[str]:
        """A phrase for each rule, as in "no Horror". Titles that merely came up are left out."""
        return [rule.in_words(echoes) for rule in self.rules if rule.stance != "named"]


def conditions(rules: Iterable[Rule], catalog: Catalog) -> list[tuple[list[Rule], Mask]]:
    """What each item must meet, with the rules that say so: a ban, or wishes for alternatives."""
    facts = Facts.of(catalog)
    found: list[tuple[list[Rule], Mask]] = []
    options: defaultdict[tuple[str, str], list[Rule]] = defaultdict(list)
    for rule in rules:
        if rule.title or rule.stance == "unwanted":
            found.append(([rule], -rule.truth(facts) == YES))
        elif rule.stance == "wanted":
            options[rule.source, rule.traits[0].facet].append(rule)
    for each in options.values():
        found.append((each, reduce(np.maximum, (rule.truth(facts) for rule in each)) == YES))
    return found


def _left_by(rules: Iterable[Rule], catalog: Catalog) -> Mask:
    masks = (mask for _, mask in conditions(rules, catalog))
    return reduce(np.logical_and, masks, np.ones(len(catalog), np.bool_))
