"""The `trained` target: a folder that `recvet train` wrote."""

import asyncio
import threading
from collections.abc import AsyncIterator, Callable, Mapping
from contextlib import asynccontextmanager
from dataclasses import replace
from functools import partial
from typing import TYPE_CHECKING, Any, TypeVar

import polars as pl

from recvet.config.loading import Setup
from recvet.config.schema import Price, TrainedConfig
from recvet.core.hashing import digest
from recvet.core.messages import NO_TOKENS, Answer, Request
from recvet.data.dataset import Dataset
from recvet.targets.base import Line, Target
from recvet.training.bundle import Bundle, Skill
from recvet.training.extra import require_extra
from recvet.training.material import events_of

if TYPE_CHECKING:
    from recvet.training.model import TrainedModel

_T = TypeVar("_T")
_ALWAYS_READ = ("k", "user.id", "user.history", "candidates", "intent")
_READ_WITH: dict[Skill, tuple[str, ...]] = {
    "words": ("messages", "user.profile"),
    "reasons": ("explain",),
}


class TrainedTarget(Target):
    has_own_data = True
    can_forget = True
    can_be_retrained = True
    can_be_interrupted = False
    model: "TrainedModel"

    def __init__(self, config: TrainedConfig, setup: Setup) -> None:
        require_extra("A trained model")
        usual = {"price": Price(), "memory": False}
        unset = {key: value for key, value in usual.items() if getattr(config, key) is None}
        super().__init__(config.model_copy(update=unset))
        self._bundle, self._device, self._pack = Bundle.load(config.load), config.device, setup.pack
        self._manifest, self._turn = self._bundle.manifest, threading.Lock()
        sources = (source for stage in self._manifest.stages for source in stage.sources)
        if generated := sorted({source for source in sources if source.startswith("generated")}):
            self.notices.append(f"It was trained in part on {' and '.join(generated)}.")

    def description(self) -> dict[str, Any]:
        shape = self._manifest.shape
        return super().description() | {
            "model": f"{shape.model}, fine-tuned",
            "decoding": shape.decoding,
            "fitted": digest(self._manifest.model_dump()),
        }

    def prepare(self, request: Request) -> dict[str, Any]:
        """Only what it has learned to read, so that no probe passes by going unheard."""
        skills = self._manifest.skills
        read = [*_ALWAYS_READ, *(name for skill in skills for name in _READ_WITH.get(skill, ()))]
        if request.intent == "reply" and self._manifest.writes:
            read = ["intent", "user.id", "messages"]
        fields = request.model_dump(mode="json")
        fields |= {f"user.{name}": value for name, value in fields["user"].items()}
        fields["user.history"] = [(i.id or i.title, i.rating) for i in request.user.history]
        fields["candidates"] = [
            (item.id, item.title) if "candidates" in skills else item.id or item.title
            for item in request.candidates
        ]
        if "candidates" not in skills:
            fields["candidates"].sort(key=str)
        return {name: fields[name] for name in read} | {"max_tokens": self.config.max_tokens}

    def was_fitted_on(self, data: Dataset, held_out: pl.DataFrame) -> bool:
        return self._bundle.holds_any(held_out)

    async def open(self) -> None:
        from recvet.training.model import TrainedModel, network_for

        self.model = TrainedModel(self._bundle, network_for(self._bundle, self._device), self._pack)

    async def fit(self, data: Dataset, lines: Mapping[str, Line]) -> None:
        if data.catalog is None:
            return
        self.model.keep_to(data.catalog)
        if new := len(data.catalog.row_of.keys() - self._bundle.catalog.row_of.keys()):
            self.notices.append(
                f"{new:,} item(s) have joined the catalog since it was trained, and are never "
                "named. Continue the training with --from."
            )

    async def send(self, payload: Any, request: Request) -> Answer:
        return await self._answer(self.model, request)

    async def forget(self, user: str) -> None:
        await self._in_turn(lambda: self.model.forget(user))

    @asynccontextmanager
    async def retrained(self, data: Dataset) -> AsyncIterator[Line]:
        """In one stage, with the first one's recipe and the examples of all."""
        from recvet.training.learning import learn_last_stage

        bundle = self._bundle
        material = replace(
            bundle.stages[0],
            events=events_of(data, bundle.catalog),
            examples=[example for stage in bundle.stages for example in stage.examples],
        )
        first = bundle.noting(stages=self._manifest.stages[:1])
        pupil = self.model.with_bundle(replace(first, stages=[material], shards=[]))
        is_given_up = threading.Event()

        def go_on(done: int, total: int, loss: float) -> None:
            if is_given_up.is_set():
                raise asyncio.CancelledError

        try:
            copy = await self._in_turn(lambda: learn_last_stage(pupil, go_on))
        finally:
            is_given_up.set()
        if data.catalog is not None:
            copy.keep_to(data.catalog)
        yield partial(self._answer, copy)

    async def _answer(self, model: "TrainedModel", request: Request) -> Answer:
        answer = await self._in_turn(lambda: model.answer(request, self.config.max_tokens))
        return answer.model_copy(update={"usage": NO_TOKENS})

    async def _in_turn(self, work: Callable[[], _T]) -> _T:
        def alone() -> _T:
            with self._turn:
                return work()

        return await asyncio.to_thread(alone)
