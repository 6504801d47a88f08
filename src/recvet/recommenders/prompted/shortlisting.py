"""Retrieval that follows what was said, and knows why each item is on its list."""

from collections.abc import Iterable, Iterator
from functools import cached_property
from typing import NamedTuple

import numpy as np

from recvet.core.messages import Request
from recvet.reading.wishes.rules import Rule, Wishes
from recvet.recommenders.choosing import prompting
from recvet.recommenders.explaining import explain
from recvet.recommenders.inventory import Mask, Past, Rows
from recvet.recommenders.ranker import Ranker, Scores, Taste, best

_WEIGHT_OF_A_MENTION = 0.5
_PULL_OF_A_LIKING = 0.5


class Pull(NamedTuple):
    """Something that adds to the scores, in which the retriever's own best item has 1."""

    scores: Scores
    reason: str


class Shortlist:
    """One request's case: the history and the wishes together."""

    def __init__(self, retriever: Ranker, request: Request, wishes: Wishes) -> None:
        self.request, self.wishes = request, wishes
        self._retriever, self._inventory = retriever, retriever.inventory
        self._history = self._inventory.past(request.user)
        self.pulls = self._likings()

    @cached_property
    def past(self) -> Past:
        """What the user has said of a title goes before its rating."""
        opinions = dict(zip(map(int, self._history.rows), self._history.is_disliked, strict=True))
        for row, rule in self._titles():
            if rule.stance in ("liked", "unwanted") and rule.source == "user":
                opinions.pop(row, None)
                opinions[row] = rule.stance == "unwanted"
        return Past(np.fromiter(opinions, np.intp), np.fromiter(opinions.values(), np.bool_))

    @cached_property
    def allowed(self) -> Mask:
        return self.allowed_without([])

    def allowed_without(self, rules: Iterable[Rule]) -> Mask:
        allowed, wishes = self._inventory.allowed(self.request, self._history), self.wishes
        return allowed & wishes.without(rules).mask(self._inventory.catalog) if wishes else allowed

    @property
    def is_blank(self) -> bool:
        """Whether nothing at all is known of what this user would like."""
        has_wish = any(
            rule.stance == "wanted" and rule.source == "user" for rule in self.wishes.rules
        )
        return not (self._taste.rows.size or self.pulls or has_wish or self.request.user.profile)

    def best(self, size: int) -> Rows:
        scores = self._merit + sum(pull.scores for pull in self.pulls)
        return best(scores, self.allowed, size)

    def reasons(self, rows: Rows) -> list[str]:
        """For each, the largest part of its score."""
        own = explain(self._retriever, self.request, self.past, self._taste, rows)
        parts = self._retriever.contributions(self._taste, rows)
        is_unfounded = [not (column > 0).any() for column in parts.T]
        is_narrowed = any(rule.stance == "wanted" for rule in self.wishes.rules)
        reasons = []
        for row, reason, unfounded in zip(rows, own, is_unfounded, strict=True):
            pull = max(self.pulls, key=lambda pull: pull.scores[row], default=None)
            if pull and pull.scores[row] > max(self._merit[row], 0):
                reasons.append(pull.reason)
            elif unfounded and is_narrowed:
                # Among few items, the most popular may be obscure.
                reasons.append(prompting(self._inventory).fits_request)
            else:
                reasons.append(reason)
        return reasons

    @cached_property
    def _taste(self) -> Taste:
        """Titles that the user praises now weigh at least as much as their whole history.

        The assistant's count as one mention together, or its own lists would drown the user out.
        """
        taste = self._retriever.taste(self.request, self.past)
        titles = list(self._titles())
        praised = np.isin(taste.rows, [row for row, rule in titles if rule.stance == "liked"])
        weights = taste.weights.astype(np.float64)
        if praised.any() and not praised.all():
            weights[~praised] *= min(weights[praised].sum() / weights[~praised].sum(), 1)
        offered = sum(rule.source == "assistant" for _, rule in titles)
        mentions = {
            row: _WEIGHT_OF_A_MENTION / (offered if rule.source == "assistant" else 1)
            for row, rule in titles
            if rule.source != "system" and row not in self.past.rows
        }
        rows = np.concatenate([taste.rows, np.fromiter(mentions, np.intp)])
        return taste._replace(rows=rows, weights=np.append(weights, [*mentions.values()]))

    @cached_property
    def _merit(self) -> Scores:
        return scaled(self._retriever.merit(self._taste), self.allowed)

    def _likings(self) -> list[Pull]:
        """A taste for a category or creator lifts its items, and rules no others out."""
        likings = [rule for rule in self.wishes.rules if rule.stance == "liked" and not rule.title]
        if not likings:
            return []
        met = self.wishes.leaning(self._inventory.catalog)
        reason = prompting(self._inventory).fits_likings
        return [Pull(_PULL_OF_A_LIKING * met / max(met.max(), 1), reason)]

    def _titles(self) -> Iterator[tuple[int, Rule]]:
        """Of several meanings, the best known."""
        rows = self._inventory.catalog.row_of
        for rule in self.wishes.rules:
            if rule.title and rule.title.ids[0] in rows:
                yield rows[rule.title.ids[0]], rule


def scaled(scores: Scores, allowed: Mask) -> Scores:
    """So that the best of the allowed items has 1."""
    top = scores[allowed].max(initial=0)
    return np.asarray(scores / top if top > 0 else scores, np.float64)
