"""What guards keep between requests."""

from collections import OrderedDict
from typing import NamedTuple, Protocol

from recvet.core.hashing import digest
from recvet.core.messages import Request

_MOST_VALUES = 100_000


class State(Protocol):
    """Texts by owner and key. The owner is a user's id, or "" for what belongs to no user."""

    async def get(self, owner: str, key: str) -> str | None: ...

    async def put(self, owner: str, key: str, value: str) -> None: ...

    async def forget(self, owner: str) -> None: ...


def place_of_session(request: Request, guard: str) -> tuple[str, str]:
    """Its owner and key. Under the user, so that a session's name alone opens no one else's."""
    return request.user.id or "", f"{guard}:{digest(request.session)}"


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
