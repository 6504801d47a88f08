"""The `local` target: it gathers concurrent calls into batches, which is six times faster."""

import asyncio
from typing import Any

from recvet.config.loading import Setup
from recvet.config.schema import LocalConfig
from recvet.core.messages import LIST_OF, Answer, Request
from recvet.language.neural.checkpoint import download, on_disk
from recvet.targets.base import Target
from recvet.targets.local.model import ChatModel, Job
from recvet.targets.templates import Prompt

_Waiting = tuple[Job, asyncio.Future[Answer]]

_GATHERING_SECONDS = 0.05
_WIDEST_SPREAD = 40
_TOKENS_PER_TITLE = 24
_TOKENS_PER_REASON = 64


class LocalTarget(Target):
    def __init__(self, config: LocalConfig, setup: Setup) -> None:
        super().__init__(config)
        self._config = config
        self._prompt = Prompt(config.prompt, setup)
        self._checkpoint = on_disk(config.model, setup.folder)
        self._waiting: asyncio.Queue[_Waiting] = asyncio.Queue()

    def description(self) -> dict[str, Any]:
        revision = self._checkpoint and self._checkpoint.revision
        return {**super().description(), "model": self._config.model, "revision": revision}

    def prepare(self, request: Request) -> dict[str, Any]:
        per_title = _TOKENS_PER_REASON if _wants_reasons(request) else _TOKENS_PER_TITLE
        return {
            "messages": self._prompt.render(request),
            "temperature": self._config.temperature,
            "max_tokens": self._config.max_tokens or per_title * request.k,
        }

    async def open(self) -> None:
        self._checkpoint = self._checkpoint or download(self._config.model)
        self._model = ChatModel(self._checkpoint, self._config.temperature)
        self._worker = asyncio.create_task(self._work())

    async def close(self) -> None:
        self._model.close()
        self._worker.cancel()

    async def send(self, payload: Any, request: Request) -> Answer:
        lines = request.context.get(LIST_OF) if request.intent == "reply" else request.k
        job = self._model.job(payload["messages"], lines, payload["max_tokens"])
        has_reasons = _wants_reasons(request)
        answer: asyncio.Future[Answer] = asyncio.get_running_loop().create_future()
        self._waiting.put_nowait((job._replace(has_reasons=has_reasons), answer))
        return (await answer).model_copy(update={"model": self._config.model})

    async def _work(self) -> None:
        while True:
            waiting = [await self._waiting.get()]
            await asyncio.sleep(_GATHERING_SECONDS)
            waiting += [self._waiting.get_nowait() for _ in range(self._waiting.qsize())]
            for batch in _of_like_length(waiting):
                if awaited := [(job, answer) for job, answer in batch if not answer.done()]:
                    await self._answer(awaited)

    async def _answer(self, batch: list[_Waiting]) -> None:
        writing = asyncio.to_thread(self._model.write, [job for job, _ in batch])
        (answers,) = await asyncio.gather(writing, return_exceptions=True)
        for index, (_, future) in enumerate(batch):
            if future.done():
                continue
            if isinstance(answers, BaseException):
                future.set_exception(answers)
            else:
                future.set_result(answers[index])


def _wants_reasons(request: Request) -> bool:
    return request.explain or request.intent == "explain"


def _of_like_length(waiting: list[_Waiting]) -> list[list[_Waiting]]:
    """A batch is read at once only up to its shortest prompt's end, and then token by token."""
    batches: list[list[_Waiting]] = []
    for each in sorted(waiting, key=lambda each: len(each[0].prompt)):
        if not batches or len(each[0].prompt) - len(batches[-1][0][0].prompt) > _WIDEST_SPREAD:
            batches.append([])
        batches[-1].append(each)
    return batches
