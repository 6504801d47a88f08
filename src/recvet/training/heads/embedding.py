"""A head that scores every item at once."""

import math
from collections.abc import Sequence

import numpy as np
import torch
from torch import Tensor
from torch.nn.functional import normalize

from recvet.data.catalog import Catalog
from recvet.recommenders.base import Arrays
from recvet.recommenders.inventory import Mask
from recvet.recommenders.ranker import best
from recvet.training.backbone import Backbone
from recvet.training.heads.base import Chances, Head, Text
from recvet.training.lessons import Choice, Prompt

_FACTORS = 16
_SHARPNESS = 10


class EmbeddingHead(Head):
    """A score is the prompt's likeness to the item's text, plus what was learned of that item.

    A candidate is also judged by its line in the prompt, which may differ from the catalog's.
    """

    def __init__(self, backbone: Backbone, catalog: Catalog, space: Arrays) -> None:
        super().__init__(backbone, catalog, space)
        self._vectors = backbone.tensor(space["vectors"].astype(np.float32), torch.float)
        # An untuned encoder that also made the items' vectors then ranks by likeness of text.
        self.maps = {
            "to_text": self.parameter(torch.eye(backbone.width, self._vectors.shape[1])),
            "to_factors": self.parameter(torch.randn(backbone.width, _FACTORS)),
            "to_merit": self.parameter(torch.zeros(backbone.width)),
        }
        self.tables = {
            "factors": self.parameter(torch.zeros(len(catalog), _FACTORS)),
            "biases": self.parameter(torch.zeros(len(catalog))),
        }

    def surprises(self, choices: Sequence[Choice]) -> Tensor:
        surprises = []
        for choice, logits in zip(choices, self._logits(choices), strict=True):
            if (among := self.among(choice.prompt, choice.wanted)) is not None:
                logits = logits.masked_fill(~self.backbone.tensor(among, torch.bool), -math.inf)
            # Each state is asked for all that follows it, since a list is more than its first item.
            own = -logits.log_softmax(-1)[:, list(choice.wanted)]
            is_earlier = torch.ones_like(own).triu()
            surprises.append((own * is_earlier).sum(0) / is_earlier.sum(0))
        return torch.cat(surprises)

    def likeliest(self, prompt: Prompt, allowed: Mask, size: int) -> Chances:
        logits = self._logits([Choice(None, prompt, [], [])])[0][0].cpu().numpy().astype(np.float64)
        rows = best(logits, allowed, size)
        total = np.logaddexp.reduce(logits[allowed], initial=-np.inf)
        return dict(zip(rows.tolist(), (logits[rows] - total).tolist(), strict=True))

    def _logits(self, choices: Sequence[Choice]) -> list[Tensor]:
        """For each choice, its queries × the catalog."""
        texts = [self.text(c.prompt, c.wanted if self.backbone.writes else ()) for c in choices]
        states = self.backbone.states([text.tokens for text in texts])
        queries = list(map(self._queries, texts, states))
        plain = normalize(torch.cat(queries), dim=-1)
        by_text = _SHARPNESS * plain @ self.maps["to_text"] @ self._vectors.T
        by_use = plain @ self.maps["to_factors"] @ self.tables["factors"].T / math.sqrt(_FACTORS)
        logits = (by_text + by_use + self.tables["biases"]).split(list(map(len, queries)))
        return list(map(self._with_offers, logits, texts, states))

    def _queries(self, text: Text, states: Tensor) -> Tensor:
        """A language model has one before each wanted item. An encoder has one: the mean."""
        if self.backbone.writes:
            return states[text.starts or [len(text.tokens) - 1]]
        return states[: len(text.tokens)].mean(0, keepdim=True)

    def _with_offers(self, logits: Tensor, text: Text, states: Tensor) -> Tensor:
        if not text.offers:
            return logits
        listings = torch.stack([states[span].mean(0) for span in text.offers.values()])
        merits = _SHARPNESS * normalize(listings, dim=-1) @ self.maps["to_merit"]
        rows = self.backbone.tensor(list(text.offers))
        return logits + torch.zeros_like(logits[0]).index_add(0, rows, merits)
