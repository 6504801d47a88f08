"""A trained recommender at work."""

from collections.abc import Iterator, Sequence
from copy import copy
from dataclasses import replace
from pathlib import Path

import numpy as np

from recvet.core.errors import InputError
from recvet.core.hashing import derive_seed
from recvet.core.messages import Answer, Item, Message, Request
from recvet.data.catalog import Catalog
from recvet.language.neural.checkpoint import download, on_disk
from recvet.language.pack import Pack
from recvet.recommenders.base import Arrays
from recvet.recommenders.inventory import Mask
from recvet.training.bundle import Bundle
from recvet.training.curriculum import Curriculum
from recvet.training.federation.members import clients_of
from recvet.training.heads.base import Chances
from recvet.training.lessons import Prompt, Script
from recvet.training.material import inventory_of
from recvet.training.network import Network

_TOKENS_OF_A_REPLY = 64


def network_for(bundle: Bundle, device: str | None = None) -> Network:
    manifest = bundle.manifest
    name = manifest.shape.model
    checkpoint = on_disk(name, Path()) or download(name)
    if checkpoint.content != manifest.revision:
        raise InputError(
            f"'{name}' is no longer the model that this adapter was trained on. Restore it, or "
            "train again."
        )
    return Network(checkpoint, manifest.shape, bundle.catalog, bundle.space, manifest.seed, device)


class TrainedModel:
    """Its answers mix the shards' chances. It serves one thread at a time."""

    def __init__(self, bundle: Bundle, network: Network, pack: Pack) -> None:
        self.bundle, self.network, self._pack = bundle, network, pack
        self._manifest = manifest = bundle.manifest
        self.inventory = inventory_of(bundle.catalog, bundle.stages, pack, manifest.domain)
        self._script = Script(self.inventory, manifest.headings, manifest.shape.history)
        federation = manifest.shape.federation if bundle.private else None
        self._clients = clients_of(federation, bundle.stages[0]) if federation else {}

    def with_shards(self, shards: list[Arrays]) -> "TrainedModel":
        return TrainedModel(self.bundle.with_shards(shards), self.network, self._pack)

    def with_bundle(self, bundle: Bundle) -> "TrainedModel":
        return TrainedModel(bundle, self.network, self._pack)

    def curriculum(self, shard: int, stage: int) -> Curriculum:
        """It rests on the shard's own users alone, down to the counts behind the weights."""
        manifest = self._manifest
        own = [each.in_shard(shard, manifest.shape.shards) for each in self.bundle.stages]
        inventory = inventory_of(self.bundle.catalog, own[: stage + 1], self._pack, manifest.domain)
        script = Script(inventory, manifest.headings, manifest.shape.history)
        recipe, seed = manifest.stages[stage].recipe, derive_seed(manifest.seed, shard, stage)
        return Curriculum(own[stage], stage, recipe, script, self.network.backbone.writes, seed)

    def keep_to(self, catalog: Catalog) -> None:
        """Name what this later catalog has available, whatever was in stock at the training."""
        available = catalog.frame.filter("available")["id"].implode()
        self.inventory.is_available = self.bundle.catalog.frame["id"].is_in(available).to_numpy()

    def forget(self, user: str) -> None:
        self.inventory.forget(user)
        self._clients.pop(user, None)

    def answer(self, request: Request, most_tokens: int | None = None) -> Answer:
        if private := self.bundle.private.get(self._clients.get(request.user.id or "", "")):
            own = copy(self)
            own.bundle = replace(self.bundle, shards=[private], private={})
            return own.answer(request, most_tokens)
        if request.intent == "reply" and self.network.backbone.writes and request.messages:
            return Answer(text=self.reply(request.messages, most_tokens))
        if request.intent in ("reply", "avoid"):
            return Answer(items=[], outcome="empty")
        past = self.inventory.past(request.user)
        liked, allowed = past.liked.tolist(), self.inventory.allowed(request, past)
        if request.intent == "explain":
            allowed = np.isin(np.arange(len(allowed)), self.inventory.rows_of(request.candidates))
        prompt = self._script.prompt(self._legible(request), liked)
        chances = self._mixed(prompt, allowed, request.k)
        rows = sorted(chances, key=lambda row: (-chances[row], row))[: request.k]
        explains = request.explain or request.intent == "explain"
        items = [
            Item(
                id=self.inventory[row].id,
                title=self.inventory[row].label,
                score=chances[row],
                explanation=self._reason(liked, row, most_tokens) if explains else None,
            )
            for row in rows
        ]
        return Answer(items=items, outcome=None if items else "empty")

    def reply(self, messages: Sequence[Message], most_tokens: int | None = None) -> str:
        """That of the shard which is surest of its own."""
        most = most_tokens or _TOKENS_OF_A_REPLY
        return max((each.reply(messages, most) for each in self._shards()), key=lambda r: r[1])[0]

    def _legible(self, request: Request) -> Request:
        """Without what it has never seen in a prompt. Candidates still limit its choice."""
        skills = self._manifest.skills
        legible = request if "words" in skills else Request(k=request.k)
        offered = request.candidates if "candidates" in skills else []
        return legible.model_copy(update={"candidates": offered})

    def _mixed(self, prompt: Prompt, allowed: Mask, k: int) -> Chances:
        shards, mixed = len(self.bundle.shards), Chances()
        for network in self._shards():
            # An item may be the best of all without being among the best of any.
            for row, chance in network.likeliest(prompt, allowed, k * min(shards, 4)).items():
                mixed[row] = float(np.logaddexp(mixed.get(row, -np.inf), chance - np.log(shards)))
        return mixed

    def _reason(self, liked: list[int], row: int, most_tokens: int | None) -> str | None:
        if "reasons" not in self._manifest.skills or not liked:
            return None
        return self.reply(self._script.why(liked, row), most_tokens)

    def _shards(self) -> Iterator[Network]:
        for weights in self.bundle.shards:
            self.network.use(weights)
            yield self.network
