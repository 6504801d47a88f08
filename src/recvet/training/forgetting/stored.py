"""Deleting what a service, an agent or the target itself has stored of users."""

from collections.abc import Sequence

from recvet.config.loading import Setup
from recvet.config.schema import PythonConfig, ServiceConfig
from recvet.core.errors import CallError, InputError, RunStoppedError, missing_extra
from recvet.data.dataset import Dataset
from recvet.runs.live import connect
from recvet.serve.storage import has_database
from recvet.targets.base import Target
from recvet.targets.kinds import guarded


async def delete_stored(setup: Setup, target: Target, data: Dataset, users: Sequence[str]) -> str:
    """Says what was done."""
    has_hook = isinstance(target.config, PythonConfig | ServiceConfig) and target.can_forget
    asked = " The target was asked to delete them." if has_hook else ""
    if has_database(setup, target):
        await _as_the_service_does(setup, target, data, users)
        return f"Their memory and the guards' state are deleted from the database.{asked}"
    if has_hook:
        await _through_the_hook(guarded(target, setup), data, users)
    return f"There is no database of memories.{asked}"


async def _as_the_service_does(
    setup: Setup, target: Target, data: Dataset, users: Sequence[str]
) -> None:
    try:
        from recvet.serve.service import open_service
    except ModuleNotFoundError:
        raise missing_extra("Clearing stored memory", "serve") from None
    async with open_service(setup, target, data) as service:
        for user in users:
            await service.users.forget(user)


async def _through_the_hook(target: Target, data: Dataset, users: Sequence[str]) -> None:
    async with connect(target, data):
        try:
            for user in users:
                await target.forget(user)
        except (CallError, RunStoppedError) as error:
            raise InputError(f"The target failed to delete a user: {error}") from None
