"""The `python` target: a function of the user's, plain or async."""

import asyncio
import importlib
import inspect
import sys
import threading
from collections.abc import Callable, Iterator
from concurrent.futures import Future, wait
from copy import deepcopy
from dataclasses import replace
from functools import reduce
from itertools import islice
from pathlib import Path
from types import ModuleType
from typing import Any

from recvet.config.loading import Setup
from recvet.config.schema import PythonConfig
from recvet.core.errors import CallError, InputError, clip
from recvet.core.limits import MOST_ITEMS
from recvet.core.messages import Answer, Request
from recvet.data.catalog import Catalog
from recvet.data.dataset import Dataset
from recvet.targets.answers import as_answer
from recvet.targets.base import Target
from recvet.targets.fingerprint import keep_identity, of_callable, of_module
from recvet.targets.secrets import Scrubber, secrets_in_environment

Recommender = Callable[[Request], Any]


class FunctionTarget(Target):
    has_own_data = True

    def __init__(
        self, config: PythonConfig, setup: Setup, function: Recommender | None = None
    ) -> None:
        super().__init__(config)
        self._name = config.function
        self._is_named = function is None
        if function is None:
            function, module = _load(config.function, setup.folder)
            self._code, self.variables = of_module(module, setup.folder.resolve())
        else:
            self._code = of_callable(function)
        self._function = function
        self._forget = _hook_of(function, "forget")
        self.can_forget = callable(self._forget)
        self._fit = _hook_of(function, "fit")
        self.has_fit_hook = _takes_a_dataset(self._fit)
        self._threads: set[Future[Any]] = set()
        self.can_be_interrupted = _is_async(function)
        self._scrub = Scrubber(secrets_in_environment())

    def description(self) -> dict[str, Any]:
        return {**super().description(), "model": self._name, "code": self._code}

    def prepare(self, request: Request) -> str:
        return request.model_dump_json()

    async def close(self) -> None:
        if not self._is_named:
            keep_identity(self._function, self._code)

    async def send(self, payload: Any, request: Request) -> Answer:
        # A copy, so that a function which sorts or pops its request cannot change the record.
        own = Request.model_validate_json(payload)
        return as_answer(await self._call(self._name, self._function, own))

    async def forget(self, user: str) -> None:
        await self._call("forget", self._forget, user)

    async def refit(self, data: Dataset) -> None:
        # A call that was given up may still be running in its thread.
        await asyncio.to_thread(wait, [*self._threads], self.config.timeout)
        # A copy, so that a hook which changes its data cannot change what is restored.
        # A new Catalog leaves out the look-up tables, which are slow to copy.
        catalog = None if data.catalog is None else Catalog(data.catalog.frame)
        await self._call("fit", self._fit, deepcopy(replace(data, catalog=catalog)))

    async def _call(self, name: str, function: Any, argument: object) -> object:
        is_async = _is_async(function)
        try:
            returned = (
                function(argument)
                if is_async
                else await _in_thread(function, argument, self._threads)
            )
            returned = await returned if inspect.isawaitable(returned) else returned
            # A generator runs, and so may raise, only when it is read.
            if isinstance(returned, Iterator):
                return list(islice(returned, MOST_ITEMS + 1))
            return returned
        except CallError:
            raise
        except (Exception, SystemExit) as error:  # noqa: BLE001
            problem = f"{name} raised {type(error).__name__}: {self._scrub(str(error))}"
            is_temporary = isinstance(error, TimeoutError | ConnectionError)
            raise CallError(clip(problem, 300), retry=is_temporary) from None


def _is_async(function: Any) -> bool:
    return any(map(inspect.iscoroutinefunction, (function, type(function).__call__)))


def _hook_of(function: Recommender, name: str) -> object:
    """A method of the recommender, or a function that stands beside it in its module."""
    beside = function.__globals__.get(name) if inspect.isfunction(function) else None
    return getattr(getattr(function, "__self__", function), name, beside)


def _takes_a_dataset(hook: Any) -> bool:
    """Many things are called `fit`. One that takes (X, y) or (X, y=None) is not meant for us."""
    try:
        (signature := inspect.signature(hook)).bind(None)
    except (TypeError, ValueError):
        return False
    return "y" not in signature.parameters


async def _in_thread(
    function: Callable[[Any], Any], argument: object, running: set[Future[Any]]
) -> Any:
    """Unlike a pool's thread, a daemon lets the process end when the function hangs."""
    result: Future[Any] = Future()
    result.set_running_or_notify_cancel()
    running.add(result)
    result.add_done_callback(running.discard)

    def run() -> None:
        try:
            result.set_result(function(argument))
        except StopIteration as error:
            # An asyncio future cannot hold this one, and would never finish.
            result.set_exception(RuntimeError(repr(error)))
        except BaseException as error:  # noqa: BLE001
            result.set_exception(error)

    threading.Thread(target=run, daemon=True).start()
    return await asyncio.wrap_future(result)


def _load(name: str, folder: Path) -> tuple[Recommender, ModuleType]:
    """Import "module:function" from beside the config."""
    module_name, _, attribute = name.rpartition(":")
    if not module_name or not attribute:
        raise InputError(f"target.function is '{name}'. Write it as \"my_module:recommend\".")
    module_name = module_name.removesuffix(".py").removeprefix("./").replace("/", ".")
    if (home := str(folder.resolve())) not in sys.path:
        sys.path.insert(0, home)
    try:
        module = importlib.import_module(module_name)
        function: Any = reduce(getattr, attribute.split("."), module)
    except (Exception, SystemExit) as error:  # noqa: BLE001
        cause = Scrubber(secrets_in_environment())(f"{type(error).__name__}: {error}")
        raise InputError(
            f"target.function '{name}' cannot be loaded ({cause}). The module must lie beside the "
            "config or be installed."
        ) from None
    if not callable(function):
        raise InputError(
            f"target.function '{name}' is not a function. Name one that takes a Request."
        )
    return function, module
