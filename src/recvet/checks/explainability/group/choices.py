"""Holding a recommender's picks against what each strategy gives."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import lru_cache
from math import log
from statistics import fmean
from typing import NamedTuple

import numpy as np

from recvet.checks.explainability.group.claims import AVERAGES, Claim
from recvet.core.observations import Observation
from recvet.metrics.social_choice import DISTINCT, STRATEGIES, Thresholds, borda, plurality
from recvet.stats.betting import Floats

FIRST_MEMBER = "first_member"
"""No strategy, but a flaw that picks can show: whoever is listed first decides."""

_SLIPS = 0.1
"""How often a recommender is taken to stray from its rule, when rules are fitted to it."""
_FOLLOWED = 0.7
"""Of the way from the agreement of blind picks to full agreement."""
_MOST_THRESHOLDS = 12
_MOST_TIED = 0.5
"""Of the candidates. A threshold that leaves more of them tied fits any recommender."""
_REMEMBERED = 2**14
_BY_PLACES = {"borda": borda, "plurality": plurality}


class Rule(NamedTuple):
    """A strategy, with the least rating that counts as good enough if it has a threshold."""

    strategy: str
    enough: float = 0.0


@dataclass(frozen=True, eq=False)
class Choice:
    """One answer to a group. `picks` are places among the candidates, best first."""

    answer: Observation
    ratings: Floats
    picks: list[int]
    text: str
    claim: Claim
    _winners: dict[Rule, frozenset[int]] = field(default_factory=dict)

    def winners(self, rule: Rule) -> frozenset[int]:
        """The first picks that a rule allows, however it breaks ties and whoever goes first."""
        if rule not in self._winners:
            self._winners[rule] = _shared_winners(rule, self.ratings.tobytes(), len(self.ratings))
        return self._winners[rule]

    def follows(self, rule: Rule) -> bool:
        """Only the second pick tells taking turns from serving one member."""
        if rule.strategy in ("fairness", FIRST_MEMBER) and len(self.picks) > 1:
            first, second = self.picks[:2]
            rest = np.delete(self.ratings, first, axis=1)
            opens = self.ratings[:, first] == self.ratings.max(axis=1)
            goes_on = self.ratings[:, second] == rest.max(axis=1)
            if rule.strategy == FIRST_MEMBER:
                return bool(opens[0] and goes_on[0])
            return bool((np.outer(opens, goes_on) & ~np.eye(len(opens), dtype=bool)).any())
        return self.picks[0] in self.winners(rule)

    def claimed_rules(self) -> list[Rule]:
        return self._rules_of(self.claim.strategies)

    def belies_claim(self, followed: Rule) -> bool:
        """Whether no fair reading of the claim gives the pick."""
        if self.claim.is_guess or any(map(self.follows, self._rules_of(self.claim.mentioned))):
            return False
        # The likeliest misreading is to miss the "without misery" beside an average.
        may_be_misread = self.claim.is_hedged and self.claim.strategies & AVERAGES
        if may_be_misread and followed.strategy == "average_without_misery":
            return False
        if "least_misery" in self.claim.strategies:
            # "Nobody is unhappy" is also true of any item that all rate in the upper half.
            middle = (self.ratings.min() + self.ratings.max()) / 2
            if self.ratings[:, self.picks[0]].min() >= middle:
                return False
        rules = self.claimed_rules()
        return bool(rules) and not any(map(self.follows, rules))

    def _rules_of(self, strategies: frozenset[str]) -> list[Rule]:
        """Each under every threshold that leaves it a choice to make."""
        levels = np.unique(self.ratings).tolist()
        return [
            rule
            for strategy in sorted(strategies)
            for rule in _rules(strategy, levels)
            if len(self.winners(rule)) < self.ratings.shape[1] or not rule.enough
        ]


def best_fit(choices: Sequence[Choice], strategies: Sequence[str] = ()) -> Rule:
    """The rule under which these picks are likeliest. One that allows much explains little."""
    seen = np.unique(np.concatenate([choice.ratings.ravel() for choice in choices]))
    places = np.linspace(0, len(seen) - 1, _MOST_THRESHOLDS).round().astype(int)
    levels = np.unique(seen[places]).tolist()

    def likelihood(rule: Rule) -> float:
        return sum(
            log((1 - _SLIPS) * c.follows(rule) / len(c.winners(rule)) + _SLIPS / c.ratings.shape[1])
            for c in choices
        )

    names = strategies or (*DISTINCT, FIRST_MEMBER)
    rules = [rule for name in names for rule in _rules(name, levels)]
    telling = [rule for rule in rules if not rule.enough or chance(choices, rule) <= _MOST_TIED]
    return max(telling or rules, key=likelihood)


def agreement(choices: Sequence[Choice], rule: Rule) -> float:
    return fmean(choice.follows(rule) for choice in choices)


def chance(choices: Sequence[Choice], rule: Rule) -> float:
    """How often a blind first pick would agree with the rule."""
    return fmean(len(choice.winners(rule)) / choice.ratings.shape[1] for choice in choices)


def is_followed(choices: Sequence[Choice], rule: Rule) -> bool:
    blind = chance(choices, rule)
    return agreement(choices, rule) > blind + _FOLLOWED * (1 - blind)


def _rules(strategy: str, levels: list[float]) -> list[Rule]:
    has_threshold = strategy in STRATEGIES and STRATEGIES[strategy].threshold
    return [Rule(strategy, level) for level in levels] if has_threshold else [Rule(strategy)]


@lru_cache(_REMEMBERED)
def _shared_winners(rule: Rule, ratings: bytes, members: int) -> frozenset[int]:
    """One group is asked again and again, and dozens of rules are fitted to each answer."""
    return frozenset(_winners(rule, np.frombuffer(ratings).reshape(members, -1)))


def _winners(rule: Rule, ratings: Floats) -> list[int]:
    if rule.strategy == FIRST_MEMBER:
        return STRATEGIES["fairness"].winners(ratings)
    if rule.strategy == "fairness":
        is_allowed = plurality(ratings) > 0
    elif count := _BY_PLACES.get(rule.strategy):
        # Systems differ in what a member's equal ratings earn.
        is_allowed = count(ratings, 1.0) >= count(ratings, 0.0).max()
    else:
        thresholds = Thresholds(approval=np.nextafter(rule.enough, -np.inf), misery=rule.enough)
        winners = STRATEGIES[rule.strategy].winners(ratings, thresholds)
        return winners or list(range(ratings.shape[1]))
    return [int(item) for item in np.flatnonzero(is_allowed)]
