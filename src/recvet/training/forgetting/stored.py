"""Deleting what a service, an agent or the target itself has stored of users."""

from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

from recvet.config.loading import Setup
from recvet.config.schema import PythonConfig, ServiceConfig
from recvet.core.errors import CallError, InputError, RunStoppedError, missing_extra
from recvet.data.dataset import Dataset
from recvet.recommenders import saving
from recvet.runs.live import connect
from recvet.serve.storage import has_database
from recvet.targets.base import Target
from recvet.targets.builtin import BuiltinTarget
from recvet.targets.kinds import guarded


class Cleared(NamedTuple):
    """`found` are the users of whom the database held something."""

    told: str
    found: set[str]


def has_hook(target: Target) -> bool:
    return isinstance(target.config, PythonConfig | ServiceConfig) and target.can_forget


async def delete_stored(
    setup: Setup, target: Target, data: Dataset, users: Sequence[str]
) -> Cleared:
    asked = " The target was asked to delete them." if has_hook(target) else ""
    if has_database(setup, target):
        found = await _as_the_service_does(setup, target, data, users)
        done = f"The database held memory, guards' state or a log of {len(found)} of them"
        return Cleared(f"{done}{', which is deleted' if found else ''}.{asked}", found)
    if has_hook(target):
        await _through_the_hook(guarded(target, setup), data, users)
    return Cleared(f"There is no database of memories.{asked}", set())


async def delete_saved(target: BuiltinTarget, folder: Path, data: Dataset, users: set[str]) -> None:
    """Their histories and profiles, from a folder that `recvet fit` wrote."""
    async with connect(target, data):
        for user in users:
            await target.forget(user)
        saving.write(target.model, saving.read_manifest(folder), folder)


async def _as_the_service_does(
    setup: Setup, target: Target, data: Dataset, users: Sequence[str]
) -> set[str]:
    try:
        from recvet.serve.service import open_service
    except ModuleNotFoundError:
        raise missing_extra("Clearing stored memory", "serve") from None
    async with open_service(setup, target, data) as service:
        found = {user for user in users if await service.is_stored(user)}
        for user in users:
            await service.forget(user)
    return found


async def _through_the_hook(target: Target, data: Dataset, users: Sequence[str]) -> None:
    async with connect(target, data):
        try:
            for user in users:
                await target.forget(user)
        except (CallError, RunStoppedError) as error:
            raise InputError(f"The target failed to delete a user: {error}") from None
