"""A backbone and a head: their weights, their loss, and their answers."""

from collections.abc import Sequence

import numpy as np
import torch
from torch import Tensor

from recvet.core.messages import Message
from recvet.data.catalog import Catalog
from recvet.language.neural.checkpoint import Checkpoint
from recvet.recommenders.base import Arrays
from recvet.recommenders.inventory import Mask
from recvet.training.backbone import Backbone
from recvet.training.heads.base import Chances, Head
from recvet.training.heads.embedding import EmbeddingHead
from recvet.training.heads.spelling import SemanticHead, TitleHead
from recvet.training.lessons import Choice, Lesson, Prompt, Reply
from recvet.training.settings import Shape

_LESSONS_AT_ONCE = 8
_HEADS: dict[str | None, type[Head]] = {
    "trie": TitleHead,
    "semantic": SemanticHead,
    "embedding": EmbeddingHead,
}


class Network:
    """All shards take turns in one, so the pretrained weights are in memory once."""

    def __init__(
        self,
        checkpoint: Checkpoint,
        shape: Shape,
        catalog: Catalog,
        space: Arrays,
        seed: int,
        device: str | None = None,
    ) -> None:
        with torch.random.fork_rng(devices=[]):
            torch.default_generator.manual_seed(seed)
            self.backbone = Backbone(checkpoint, shape, device)
            self.head = _HEADS[shape.decoding](self.backbone, catalog, space)
        adapter = self.backbone.model.named_parameters()
        self.parameters: dict[str, Tensor] = {
            **{name.replace(".default", ""): each for name, each in adapter if each.requires_grad},
            **{f"head.{name}": each for name, each in (self.head.maps | self.head.tables).items()},
        }
        self.untuned = self.weights()
        self._in_use: Arrays | None = None

    def weights(self) -> Arrays:
        return {name: each.detach().cpu().numpy().copy() for name, each in self.parameters.items()}

    def take(self, weights: Arrays) -> None:
        """To train on from. Items that have joined the catalog since then start untuned."""
        self._in_use = None
        for name, parameter in self.parameters.items():
            values = np.concatenate([weights[name], self.untuned[name][len(weights[name]) :]])
            parameter.data.copy_(torch.from_numpy(values))

    def use(self, weights: Arrays) -> None:
        """To answer with."""
        if weights is not self._in_use:
            self.take(weights)
            self._in_use = weights

    def losses(self, lessons: Sequence[Lesson], consistency: float = 0) -> Tensor:
        """One for each lesson: its weighted −log p, an item or a token."""
        choices = [lesson for lesson in lessons if isinstance(lesson, Choice)]
        replies = [lesson for lesson in lessons if isinstance(lesson, Reply)]
        of_choices = iter(self._of_choices(choices) if choices else ())
        of_replies = iter(self._of_replies(replies, consistency) if replies else ())
        return torch.stack(
            [next(of_choices if isinstance(lesson, Choice) else of_replies) for lesson in lessons]
        )

    def surprises(self, lessons: Sequence[Lesson]) -> list[float]:
        starts = range(0, len(lessons), _LESSONS_AT_ONCE)
        batches = (self.losses(lessons[start : start + _LESSONS_AT_ONCE]) for start in starts)
        with torch.no_grad():
            return [loss for losses in batches for loss in losses.tolist()]

    def likeliest(self, prompt: Prompt, allowed: Mask, size: int) -> Chances:
        with torch.no_grad():
            return self.head.likeliest(prompt, allowed, size)

    def reply(self, messages: Sequence[Message], most: int) -> tuple[str, float]:
        most = min(most, self.backbone.room // 2)
        return self.backbone.write(self.backbone.chat(messages, most), most)

    def _of_choices(self, choices: Sequence[Choice]) -> list[Tensor]:
        weights = self.backbone.tensor([w for c in choices for w in c.weights], torch.float)
        weighted = self.head.surprises(choices) * weights
        return [own.mean() for own in weighted.split([len(c.wanted) for c in choices])]

    def _of_replies(self, replies: Sequence[Reply], consistency: float) -> list[Tensor]:
        backbone = self.backbone
        texts = backbone.tokens([reply.text for reply in replies])
        texts = [[*text, backbone.end][: backbone.room // 2] for text in texts]
        chances = self._chances([reply.messages for reply in replies], texts)
        losses = [
            -own[range(len(text)), text].mean() for own, text in zip(chances, texts, strict=True)
        ]
        if twinned := [place for place, reply in enumerate(replies) if reply.twin and consistency]:
            twins = self._chances([replies[p].twin for p in twinned], [texts[p] for p in twinned])
            for place, twin in zip(twinned, twins, strict=True):
                losses[place] = losses[place] + consistency * _divergence(chances[place], twin)
        return [loss * reply.weight for loss, reply in zip(losses, replies, strict=True)]

    def _chances(
        self, dialogues: Sequence[Sequence[Message]], texts: Sequence[list[int]]
    ) -> list[Tensor]:
        """For each text, its places × the vocabulary."""
        pairs = [(self.backbone.chat(d, len(t)), t) for d, t in zip(dialogues, texts, strict=True)]
        states = self.backbone.states([prompt + text[:-1] for prompt, text in pairs])
        own = [
            each[len(prompt) - 1 :][: len(text)]
            for each, (prompt, text) in zip(states, pairs, strict=True)
        ]
        return list(self.backbone.log_chances(torch.cat(own)).split(list(map(len, texts))))


def _divergence(one: Tensor, other: Tensor) -> Tensor:
    """Kullback and Leibler's, averaged over both directions and all places."""
    return ((one.exp() - other.exp()) * (one - other)).sum(-1).mean() / 2
