"""The catalog as a tree of tokens, so that whatever is spelt along it is an item."""

from collections.abc import Iterator, Sequence
from functools import cached_property

import numpy as np

from recvet.recommenders.inventory import Mask, Rows

Tokens = Sequence[int]


class Node:
    """The items whose spellings begin alike. No spelling may be the beginning of another."""

    def __init__(self, spellings: Sequence[Tokens], rows: Rows | None = None, depth: int = 0):
        self._spellings, self._depth = spellings, depth
        self.rows = np.arange(len(spellings)) if rows is None else rows

    @cached_property
    def children(self) -> dict[int, "Node"]:
        """They are made when first needed: most of a large tree never is."""
        below: dict[int, list[int]] = {}
        for row in self.rows.tolist():
            if self._depth < len(spelling := self._spellings[row]):
                below.setdefault(spelling[self._depth], []).append(row)
        return {
            token: Node(self._spellings, np.array(rows), self._depth + 1)
            for token, rows in below.items()
        }

    def options(self, among: Mask | None) -> list[int]:
        """The tokens that lead on to one of these items, or to any."""
        if among is None:
            return list(self.children)
        rows = self.rows[among[self.rows]].tolist() if self.children else []
        return list(dict.fromkeys(self._spellings[row][self._depth] for row in rows))

    def settled(self, among: Mask | None) -> Rows | None:
        """The item that is meant, or all of one spelling. None while that is open."""
        rows = self.rows if among is None else self.rows[among[self.rows]]
        return rows if len(rows) <= 1 or not self.children else None

    def forks(self, row: int, among: Mask | None) -> Iterator[tuple[int, list[int]]]:
        """Where in an item's spelling there is a choice, and between which tokens."""
        node = self
        for place, token in enumerate(self._spellings[row]):
            if len(node.rows) == 1:
                return
            if len(options := node.options(among)) > 1:
                yield place, options
            node = node.children[token]
