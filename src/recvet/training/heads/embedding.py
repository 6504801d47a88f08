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
from recvet.training.heads.base import Chances, Head
from recvet.training.lessons import Choice, Prompt

_FACTORS = 16
_SHARPNESS = 10


class EmbeddingHead(Head):
    """A score is the prompt's likeness to the item's text, plus what was learned of that item."""

    def __init__(self, backbone: Backbone, catalog: Catalog, space: Arrays) -> None:
        super().__init__(backbone, catalog, space)
        self._vectors = backbone.tensor(space["vectors"].astype(np.float32), torch.float)
        # An untuned encoder that also made the items' vectors then ranks by likeness of text.
        self.maps = {
            "to_text": self.parameter(torch.eye(backbone.width, self._vectors.shape[1])),
            "to_factors": self.parameter(torch.randn(backbone.width, _FACTORS)),
        }
        self.tables = {
            "factors": self.parameter(torch.zeros(len(catalog), _FACTORS)),
            "biases": self.parameter(torch.zeros(len(catalog))),
        }

    def logits(self, states: Tensor) -> Tensor:
        plain = normalize(states, dim=-1)
        by_text = _SHARPNESS * plain @ self.maps["to_text"] @ self._vectors.T
        by_use = plain @ self.maps["to_factors"] @ self.tables["factors"].T / math.sqrt(_FACTORS)
        return by_text + by_use + self.tables["biases"]

    def surprises(self, choices: Sequence[Choice]) -> Tensor:
        states, surprises = self._states(choices), []
        all_logits = self.logits(torch.cat(states)).split(list(map(len, states)))
        for choice, logits in zip(choices, all_logits, strict=True):
            if (among := self.among(choice.prompt, choice.wanted)) is not None:
                logits = logits.masked_fill(~self.backbone.tensor(among, torch.bool), -math.inf)
            # Each state is asked for all that follows it, since a list is more than its first item.
            own = -logits.log_softmax(-1)[:, list(choice.wanted)]
            is_earlier = torch.ones_like(own).triu()
            surprises.append((own * is_earlier).sum(0) / is_earlier.sum(0))
        return torch.cat(surprises)

    def likeliest(self, prompt: Prompt, allowed: Mask, size: int) -> Chances:
        (states,) = self._states([Choice(None, prompt, [], [])])
        logits = self.logits(states[0]).cpu().numpy().astype(np.float64)
        rows = best(logits, allowed, size)
        total = np.logaddexp.reduce(logits[allowed], initial=-np.inf)
        return dict(zip(rows.tolist(), (logits[rows] - total).tolist(), strict=True))

    def _states(self, choices: Sequence[Choice]) -> list[Tensor]:
        """A language model has one before each wanted item. An encoder has one: the mean."""
        writes = self.backbone.writes
        texts = [self.text(c.prompt, c.wanted if writes else ()) for c in choices]
        states = self.backbone.states([tokens for tokens, _ in texts])
        return [
            own[starts or [len(tokens) - 1]] if writes else own[: len(tokens)].mean(0, keepdim=True)
            for own, (tokens, starts) in zip(states, texts, strict=True)
        ]
