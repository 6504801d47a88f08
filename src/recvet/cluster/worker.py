"""A copy of a target, in a process on some node."""

import os
import socket
import time
from contextlib import suppress
from pathlib import Path
from typing import Any, NamedTuple

from recvet.config.loading import Setup
from recvet.core.errors import InputError, examples
from recvet.core.hashing import digest
from recvet.core.messages import Request
from recvet.data.dataset import Dataset
from recvet.runs.plan import Plan
from recvet.targets.base import Target, in_time
from recvet.targets.kinds import build_target

_OF_THE_MACHINE = {
    *("CUDA_VISIBLE_DEVICES", "HOME", "HOSTNAME", "OMP_NUM_THREADS", "PATH", "PWD"),
    *("PYTHONPATH", "TMPDIR", "USER", "_"),
}


class Recipe(NamedTuple):
    """How to make a target. The config's paths start from `working_folder`."""

    setup: Setup
    name: str | None
    data: Dataset
    description: dict[str, Any]
    environment: dict[str, str]
    working_folder: Path

    @classmethod
    def of(cls, plan: Plan, name: str | None) -> "Recipe":
        target = plan.targets[name]
        about = target.description(), _environment_of(target)
        return cls(plan.setup, name, plan.training_data, *about, Path.cwd())


def _environment_of(target: Target) -> dict[str, str]:
    """Hashes, since a value may be a secret."""
    names = (target.variables & os.environ.keys()) - _OF_THE_MACHINE
    return {name: digest(os.environ[name]) for name in names}


class Worker:
    async def ping(self) -> None:
        """It returns once Ray has found this worker a place."""

    async def start(self, recipe: Recipe) -> None:
        try:
            await self._start(recipe)
        except InputError as error:
            raise InputError(f"on the node {socket.gethostname()}: {error}") from None

    async def _start(self, recipe: Recipe) -> None:
        # A target that names no file does without the folder.
        with suppress(OSError):
            os.chdir(recipe.working_folder)
        self._target = target = build_target(recipe.setup.target(recipe.name), recipe.setup)
        await target.open()
        if target.description() != recipe.description:
            raise InputError(
                "the target's code or model differs from that here. Give every node the same "
                "files, under the same paths."
            )
        if unlike := sorted(dict(_environment_of(target).items() ^ recipe.environment.items())):
            raise InputError(
                f"the target's code names the variable(s) {examples(unlike)}, set otherwise than "
                "here. Set them alike before `ray start`."
            )
        target.is_audited = True
        await target.fit(recipe.data, {})

    async def send(self, payload: Any, request: Request) -> tuple[str, float]:
        """The answer as it would be stored, and its seconds. The way here counts for no timeout."""
        started = time.monotonic()
        answer = await in_time(self._target, self._target.send(payload, request))
        return answer.model_dump_json(fallback=str), time.monotonic() - started
