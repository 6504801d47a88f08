"""What every head is."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from functools import cached_property
from itertools import accumulate, chain
from typing import NamedTuple

import numpy as np
from torch import Tensor
from torch.nn import Parameter

from recvet.data.catalog import Catalog
from recvet.recommenders.base import Arrays
from recvet.recommenders.inventory import Mask
from recvet.training.backbone import Backbone
from recvet.training.lessons import Choice, Prompt

Chances = dict[int, float]
"""Log-probabilities, by row."""

_LONGEST_TITLE = 48


class Text(NamedTuple):
    tokens: list[int]
    starts: list[int]
    """The place of the token before each wanted item."""
    offers: dict[int, slice]
    """Where the candidates are listed, by row."""


class Head(ABC):
    """`tables` have an entry for each item or code. Each is seldom met, so they learn faster."""

    added: Tensor | None = None
    """The input embeddings of its own tokens."""

    def __init__(self, backbone: Backbone, catalog: Catalog, space: Arrays) -> None:
        self.backbone, self._catalog = backbone, catalog
        self.maps: dict[str, Parameter] = {}
        self.tables: dict[str, Parameter] = {}

    @abstractmethod
    def surprises(self, choices: Sequence[Choice]) -> Tensor:
        """−log p of each wanted item, one choice after another."""

    @abstractmethod
    def likeliest(self, prompt: Prompt, allowed: Mask, size: int) -> Chances:
        """At least `size` of the allowed items, if there are so many."""

    @cached_property
    def spellings(self) -> list[list[int]]:
        """Each item as it stands in a list."""
        (stop,) = self.backbone.tokens(["\n" if self.backbone.writes else ";"])
        titles = self.backbone.tokens([item.label for item in self._catalog])
        return [title[:_LONGEST_TITLE] + stop for title in titles]

    def text(self, prompt: Prompt, wanted: Sequence[int] = ()) -> Text:
        """Too long a prompt loses its beginning."""
        lines = self.backbone.tokens(prompt.lines)
        whole = list(chain(*lines, *(self.spellings[row] for row in prompt.shown)))
        ends = list(accumulate((len(self.spellings[row]) for row in wanted), initial=0))
        kept = whole[-max(self.backbone.room - ends[-1] - _LONGEST_TITLE, 1) :]
        opening, closing = self.backbone.frame
        start = [*opening, *kept, *closing]
        shift = len(opening) + len(kept) - len(whole)
        edges = list(accumulate(map(len, lines), initial=shift))
        return Text(
            list(chain(start, *(self.spellings[row] for row in wanted))),
            [len(start) - 1 + end for end in ends[:-1]],
            {
                row: slice(edges[line], edges[line + 1])
                for row, line in prompt.offered.items()
                if len(opening) <= edges[line] < edges[line + 1]
            },
        )

    def among(self, prompt: Prompt, wanted: Sequence[int] = ()) -> Mask | None:
        """The items whose chances add up to 1. None means all."""
        rows = np.arange(len(self._catalog))
        return np.isin(rows, [*prompt.offered, *wanted]) if prompt.offered else None

    def parameter(self, values: Tensor) -> Parameter:
        return Parameter(values.float().to(self.backbone.device))
