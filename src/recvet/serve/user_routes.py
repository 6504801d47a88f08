"""Reading, editing and deleting what is held of a user."""

from collections.abc import Callable
from typing import Annotated
from urllib.parse import unquote

from fastapi import APIRouter, Depends, Path
from pydantic import BaseModel, ConfigDict

from recvet.core.errors import InputError
from recvet.core.messages import Text
from recvet.data.memory.database import StorageError
from recvet.data.memory.memory import Entry, Memory, NoEntryError
from recvet.serve.arm import NOT_APPLIED
from recvet.serve.errors import FieldError
from recvet.serve.limits import checked_id
from recvet.serve.service import Service
from recvet.serve.users import AtTarget, Users


class Words(BaseModel):
    model_config = ConfigDict(extra="forbid")

    text: str


class Who(BaseModel):
    model_config = ConfigDict(extra="forbid")

    user: Text


class Entries(BaseModel):
    entries: list[Entry]
    warnings: list[str]


class Written(Entry):
    warnings: list[str]


class Deletion(BaseModel):
    """The service's own data on the user is gone. `target` tells of the target's."""

    target: AtTarget


async def _user_in_path(user: Annotated[str, Path(description="Percent-encoded.")]) -> str:
    try:
        return checked_id(unquote(user, errors="strict"), "user")
    except UnicodeDecodeError:
        raise FieldError("user", "must be percent-encoded UTF-8") from None


UserId = Annotated[str, Depends(_user_in_path)]


def memory_routes(users: Users) -> APIRouter:
    router = APIRouter(prefix="/v1/users/{user}/memory", tags=["users"])
    warnings = [] if users.applies_memory else [NOT_APPLIED]

    async def write(user: str, work: Callable[[Memory], Entry]) -> Written:
        try:
            with users.serving(user):
                return Written(**dict(await users.in_memory(work)), warnings=warnings)
        except (StorageError, NoEntryError):
            raise
        except InputError as error:
            raise FieldError("text", f"is wrong. {str(error).rstrip('.')}") from None

    @router.get("")
    async def read_memory(user: UserId) -> Entries:
        entries = await users.in_memory(lambda memory: memory.entries(user))
        return Entries(entries=entries, warnings=warnings)

    @router.post("", status_code=201)
    async def add_entry(user: UserId, words: Words) -> Written:
        return await write(user, lambda memory: memory.add(user, words.text))

    @router.put("/{entry}")
    async def edit_entry(user: UserId, entry: int, words: Words) -> Written:
        return await write(user, lambda memory: memory.edit(user, entry, words.text))

    @router.delete("/{entry}", status_code=204)
    async def delete_entry(user: UserId, entry: int) -> None:
        await users.in_memory(lambda memory: memory.delete(user, entry))

    @router.delete("", status_code=204)
    async def clear_memory(user: UserId) -> None:
        await users.in_memory(lambda memory: memory.forget(user))

    return router


def deletion_routes(service: Service) -> APIRouter:
    router = APIRouter(prefix="/v1", tags=["users"])

    @router.delete("/users/{user}")
    async def delete_user(user: UserId) -> Deletion:
        """Their memory, the guards' state, their history in the fallback, and their log."""
        return Deletion(target=await service.forget(user))

    @router.post("/forget")
    async def forget(who: Who) -> Deletion:
        """The same, in the form that a `service` target's `forget` URL takes."""
        return Deletion(target=await service.forget(checked_id(who.user, "user")))

    return router
