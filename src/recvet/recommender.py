"""recvet.Recommender: a built-in or guarded recommender, for scripts and notebooks."""

import asyncio
import os
import threading
from collections.abc import Coroutine, Mapping
from concurrent.futures import Future
from contextlib import AsyncExitStack
from pathlib import Path
from typing import Any, Self, TypeVar

from recvet.config.loading import load_setup
from recvet.config.schema import BuiltinConfig, PythonConfig
from recvet.config.validation import validate
from recvet.core.errors import CallError, InputError
from recvet.core.messages import Answer, Request
from recvet.data.dataset import Dataset, load_data
from recvet.data.memory.memory import Memory
from recvet.recommenders.saving import read_manifest
from recvet.runs.live import connect
from recvet.targets.base import Target
from recvet.targets.builtin import BuiltinTarget
from recvet.targets.choosing import ConfigChoice, TargetChoice, chosen_target, setup_with
from recvet.targets.function import FunctionTarget
from recvet.targets.function import Recommender as Function
from recvet.targets.guarded import GuardedTarget
from recvet.targets.kinds import build_target

_T = TypeVar("_T")
LlmChoice = Function | Mapping[str, Any] | None

_TOP_LEVEL = ("domain", "language", "seed")


class Recommender:
    """Make one with `fit`, `load` or `guard`. Await a call to it, or use `recommend`.

    It works on a thread of its own, so it can be used with or without an event loop. `close` it,
    or use it in a `with` block, to release its LLM's connections.
    """

    def __init__(self, target: Target, data: Dataset) -> None:
        self._target, self._stack, self._loop = target, AsyncExitStack(), asyncio.new_event_loop()
        self._thread = threading.Thread(target=self._loop.run_forever, daemon=True)
        self._thread.start()
        try:
            self._ask = self._run(self._stack.enter_async_context(connect(target, data))).result()
        except BaseException:
            self.close()
            raise

    @classmethod
    def fit(cls, name: str, data: Dataset, *, llm: LlmChoice = None, **settings: Any) -> Self:
        """Fit the recommender of that name on all of `data`.

        Args:
            name: As in a builtin target's table, such as "als" or "agent".
            data: The catalog, the interactions, or both.
            llm: A chat or local target's table as a dict, or a function that answers a `Request`'s
                messages with text.
            settings: The recommender's own, and `domain`, `language` and `seed`.
        """
        if not isinstance(data, Dataset):
            raise InputError("data must be a Dataset. Make one with recvet.Dataset.load(...).")
        top = {key: settings.pop(key) for key in _TOP_LEVEL if key in settings}
        return cls(_builtin(top, {"name": name, **settings}, llm), data)

    @classmethod
    def load(
        cls, folder: str | os.PathLike[str], *, llm: LlmChoice = None, **settings: Any
    ) -> Self:
        """What `save` or `recvet fit` wrote. The LLM is not saved, so name it again."""
        top = read_manifest(Path(folder)).model_dump(include=set(_TOP_LEVEL))
        return cls(_builtin(top, {"load": Path(folder), **settings}, llm), Dataset())

    @classmethod
    def guard(
        cls,
        target: TargetChoice = None,
        data: Dataset | None = None,
        *,
        config: ConfigChoice = None,
        **tables: Any,
    ) -> Self:
        """Any recommender, inside guards.

        Args:
            target: As in `recvet.audit`: a function, a target's table, or its name in `config`.
            data: Without it, the config's [data] is loaded.
            config: A recvet.toml, such as the one that `recvet harden` wrote, or its tables.
            tables: Keys of recvet.toml, such as `guards=["ground"]`. They override `config`.
        """
        setup = setup_with(target, config, tables)
        return cls(chosen_target(target, setup), data or load_data(setup))

    @property
    def notices(self) -> list[str]:
        """What there is to know of the fit, such as the settings that were tuned."""
        return list(self._target.notices)

    @property
    def memory(self) -> Memory:
        """The agent's: `entries`, `add`, `edit` and `delete`, each for one user."""
        return self._target.long_term_memory()

    def save(self, folder: str | os.PathLike[str]) -> None:
        if not isinstance(self._target, BuiltinTarget):
            raise InputError("Only a built-in recommender, without guards, can be saved.")
        self._on_own_thread(self._target.save, Path(folder))

    def recommend(self, request: Request | Mapping[str, Any]) -> Answer:
        return self._run(self._answer(request)).result()

    async def __call__(self, request: Request | Mapping[str, Any]) -> Answer:
        return await asyncio.wrap_future(self._run(self._answer(request)))

    def forget(self, user: str) -> None:
        """Delete the user's history and memory. What the model learned from them stays."""
        if self._target.can_forget or isinstance(self._target, GuardedTarget):
            self._run(self._target.forget(str(user))).result()
        if not self._target.can_forget and self._target.memory is not False:
            raise InputError(
                "The guards have forgotten this user, but the target offers no way to delete one. "
                "Give it a `forget` hook, or set memory = false if it keeps nothing."
            )

    def close(self) -> None:
        if not self._loop.is_closed():
            self._run(self._stack.aclose()).result()
            self._loop.call_soon_threadsafe(self._loop.stop)
            self._thread.join()
            self._loop.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    async def _answer(self, request: Request | Mapping[str, Any]) -> Answer:
        answer = await self._ask(validate(Request, request, "The request"))
        if answer.outcome == "failed":
            cause = " ".join(answer.warnings).rstrip(".")
            raise CallError(f"The recommender gave no answer: {cause}.")
        return answer

    def _on_own_thread(self, function: Any, *arguments: object) -> Any:
        async def call() -> Any:
            return function(*arguments)

        return self._run(call()).result()

    def _run(self, work: Coroutine[Any, Any, _T]) -> Future[_T]:
        if self._loop.is_closed():
            work.close()
            raise InputError("This recommender is closed.")
        return asyncio.run_coroutine_threadsafe(work, self._loop)


def _builtin(top: dict[str, Any], table: dict[str, Any], llm: LlmChoice) -> Target:
    tables = top | {"target": {"kind": "builtin", **table}}
    if llm is not None:
        tables["target"]["llm"] = "llm"
        tables["targets"] = {"llm": {"kind": "python", "function": "llm"} if callable(llm) else llm}
    setup = load_setup(tables)
    config = setup.target()
    if not callable(llm):
        return build_target(config, setup)
    function = setup.target("llm")
    assert isinstance(config, BuiltinConfig)
    assert isinstance(function, PythonConfig)
    return BuiltinTarget(config, setup, FunctionTarget(function, setup, llm))
