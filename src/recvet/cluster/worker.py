"""A copy of a target, in a process on some node."""

import os
import socket
from contextlib import suppress
from pathlib import Path
from typing import Any, NamedTuple

from recvet.config.loading import Setup
from recvet.core.errors import InputError
from recvet.core.messages import Answer, Request
from recvet.data.dataset import Dataset
from recvet.targets.kinds import build_target


class Recipe(NamedTuple):
    """How to make a target. The config's paths start from `working_folder`."""

    setup: Setup
    name: str | None
    data: Dataset
    description: dict[str, Any]
    working_folder: Path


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
        target.is_audited = True
        await target.fit(recipe.data, {})

    async def send(self, payload: Any, request: Request) -> Answer:
        return await self._target.send(payload, request)
