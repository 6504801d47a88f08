"""Heads that spell an item along a trie: by its title, or by its semantic id."""

import heapq
import math
from collections.abc import Iterable, Iterator, Sequence
from functools import cached_property
from itertools import chain, islice
from typing import NamedTuple

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor

from recvet.data.catalog import Catalog
from recvet.recommenders.base import Arrays
from recvet.recommenders.inventory import Mask
from recvet.training.backbone import Backbone
from recvet.training.heads.base import Chances, Head
from recvet.training.lessons import Choice, Prompt
from recvet.training.space import semantic_ids
from recvet.training.trie import Node

_NARROWEST = 16


class _Beam(NamedTuple):
    chance: float
    node: Node
    parent: int = 0
    token: int = 0


class TitleHead(Head):
    """The model's own tokens, with its chances shared out among those that lead to an item.

    It is trained in the same way, so none of the adapter goes into learning to spell.
    """

    @cached_property
    def _trie(self) -> Node:
        return Node(self.spellings)

    def logits(self, states: Tensor, tokens: Tensor) -> Tensor:
        return states @ self.backbone.outputs[tokens].float().T

    def surprises(self, choices: Sequence[Choice]) -> Tensor:
        texts, starts, _ = zip(*(self.text(c.prompt, c.wanted) for c in choices), strict=True)
        states = self.backbone.states(texts, self.added)
        wanted = [
            (number, row, start, self.among(choice.prompt, choice.wanted))
            for number, choice in enumerate(choices)
            for row, start in zip(choice.wanted, starts[number], strict=True)
        ]
        forks = [
            (item, number, start + place, self.spellings[row][place], options)
            for item, (number, row, start, among) in enumerate(wanted)
            for place, options in self._trie.forks(row, among)
        ]
        nothing = states.sum() * 0 + self.backbone.tensor([0] * len(wanted))
        if not forks:
            return nothing
        items, numbers, places, right, options = map(list, zip(*forks, strict=True))
        chances, tokens = self._chances(states[numbers, places], options)
        taken = chances[range(len(forks)), np.searchsorted(tokens, right).tolist()]
        return nothing.index_add(0, self.backbone.tensor(items), -taken)

    def likeliest(self, prompt: Prompt, allowed: Mask, size: int) -> Chances:
        """Beam search. A beam ends once it can mean only one item, usually after a few tokens."""
        among, found = self.among(prompt), Chances()
        beams = _unsettled([_Beam(0.0, self._trie)], among, allowed, found)
        texts, cache = [self.text(prompt).tokens], None
        while beams:
            states, cache = self.backbone.advance(texts, cache, self.added)
            widest = islice(self._extended(beams, states, among, allowed), max(size, _NARROWEST))
            beams = _unsettled(widest, among, allowed, found)
            # A chance only falls, so a beam below the best finished ones cannot reach them.
            bar = heapq.nlargest(size, found.values())[-1] if len(found) >= size else -math.inf
            beams = [beam for beam in beams if beam.chance > bar]
            if texts := [[beam.token] for beam in beams]:
                cache.reorder_cache(self.backbone.tensor([beam.parent for beam in beams]))
        return found

    def _extended(
        self, beams: Sequence[_Beam], states: Tensor, among: Mask | None, allowed: Mask
    ) -> Iterator[_Beam]:
        """Likeliest first. A barred item's chance is lost, or it would go to titles like it."""
        options = [beam.node.options(among) for beam in beams]
        chances, tokens = self._chances(states, options)
        totals = chances + self.backbone.tensor([b.chance for b in beams], torch.float)[:, None]
        values, places = totals.flatten().topk(sum(map(len, options)))
        for chance, place in zip(values.tolist(), places.tolist(), strict=True):
            parent, token = place // len(tokens), int(tokens[place % len(tokens)])
            if allowed[(node := beams[parent].node.children[token]).rows].any():
                yield _Beam(chance, node, parent, token)

    def _chances(
        self, states: Tensor, options: Sequence[list[int]]
    ) -> tuple[Tensor, NDArray[np.int64]]:
        """States × the tokens of all options: log-probabilities among each state's own."""
        flat = np.fromiter(chain.from_iterable(options), np.int64)
        tokens, columns = np.unique(flat, return_inverse=True)
        is_closed = np.ones((len(options), len(tokens)), np.bool_)
        is_closed[np.repeat(np.arange(len(options)), list(map(len, options))), columns] = False
        logits = self.logits(states, self.backbone.tensor(tokens))
        masked = logits.masked_fill(self.backbone.tensor(is_closed, torch.bool), -math.inf)
        return masked.log_softmax(-1), tokens


class SemanticHead(TitleHead):
    """An item is three new tokens. Items with like texts share the first ones."""

    def __init__(self, backbone: Backbone, catalog: Catalog, space: Arrays) -> None:
        super().__init__(backbone, catalog, space)
        ids, count = semantic_ids(space)
        self._first = len(backbone.table)
        self.spellings = [[self._first + token for token in each] for each in ids]
        # Each starts as a token that the model knows, and so can already copy from a list.
        like = backbone.tensor(torch.randperm(max(count, self._first))[:count] % self._first)
        self.maps = {
            "inputs": self.parameter(backbone.table[like].detach()),
            "outputs": self.parameter(backbone.outputs[like].detach()),
        }
        self.tables = {"biases": self.parameter(torch.zeros(count))}
        self.added = self.maps["inputs"]

    def logits(self, states: Tensor, tokens: Tensor) -> Tensor:
        own = tokens - self._first
        return states @ self.maps["outputs"][own].T + self.tables["biases"][own]


def _unsettled(
    beams: Iterable[_Beam], among: Mask | None, allowed: Mask, found: Chances
) -> list[_Beam]:
    """The others' items go into `found`."""
    still_open = []
    for beam in beams:
        if (rows := beam.node.settled(among)) is not None:
            found.update(
                (r, beam.chance - math.log(len(rows))) for r in rows[allowed[rows]].tolist()
            )
        elif allowed[beam.node.rows].any():
            still_open.append(beam)
    return still_open
