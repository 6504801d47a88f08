"""What guards keep between requests."""

from collections import OrderedDict
from typing import NamedTuple, Protocol, TypeVar

from pydantic import BaseModel, ValidationError

from recvet.core.errors import InputError
from recvet.core.hashing import digest
from recvet.core.messages import Request

_MOST_VALUES = 100_000
_Kept = TypeVar("_Kept", bound=BaseModel)


class State(Protocol):
    """Texts by owner and key. The owner is a user's id, or "" for what belongs to no user."""

    async def get(self, owner: str, key: str) -> str | None: ...

    async def put(self, owner: str, key: str, value: str) -> None: ...

    async def forget(self, owner: str) -> None: ...


def place_of_session(request: Request, guard: str) -> tuple[str, str]:
    """Its owner and key. Under the user, so that a session's name alone opens no one else's."""
    return request.user.id or "", f"{guard}:{digest(request.session)}"


async def kept_for_session(
    state: State, request: Request, guard: str, kind: type[_Kept], what: str
) -> _Kept:
    """An empty one if nothing is kept. `what` names it in an error."""
    stored = await state.get(*place_of_session(request, guard)) if request.session else None
    try:
        return kind.model_validate_json(stored) if stored else kind()
    except ValidationError:
        raise InputError(
            f"The {what} kept for this session cannot be read. Start a new one."
        ) from None


class ReadOnlyState(NamedTuple):
    """For guards whose answer the user does not see as it is."""

    state: State

    async def get(self, owner: str, key: str) -> str | None:
        return await self.state.get(owner, key)

    async def put(self, owner: str, key: str, value: str) -> None:
        pass

    async def forget(self, owner: str) -> None:
        await self.state.forget(owner)


class PassingState:
    """It ends with the process. When it is full, the value that was written longest ago goes."""

    def __init__(self) -> None:
        self._values: OrderedDict[tuple[str, str], str] = OrderedDict()

    async def get(self, owner: str, key: str) -> str | None:
        return self._values.get((owner, key))

    async def put(self, owner: str, key: str, value: str) -> None:
        self._values[owner, key] = value
        self._values.move_to_end((owner, key))
        if len(self._values) > _MOST_VALUES:
            self._values.popitem(last=False)

    async def forget(self, owner: str) -> None:
        for place in [place for place in self._values if place[0] == owner]:
            del self._values[place]
