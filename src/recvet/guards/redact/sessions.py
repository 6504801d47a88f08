"""What a user has refused in a session, so that a client may send only its last turn."""

from collections.abc import Iterable
from typing import Literal

from pydantic import BaseModel, ConfigDict, ValidationError

from recvet.core.errors import InputError
from recvet.core.hashing import digest
from recvet.core.messages import Request
from recvet.guards.redact.sensitive import Had
from recvet.guards.state import State, place_of_session


class Refused(BaseModel):
    """A hash of each item, and none of the words."""

    model_config = ConfigDict(frozen=True, extra="forbid")

    format: Literal[1] = 1
    items: frozenset[str] = frozenset()

    def covers(self, had: Had) -> bool:
        return _key(had) in self.items

    def joined(self, declined: Iterable[Had]) -> "Refused":
        return Refused(items=self.items.union(map(_key, declined)))


_NOTHING = Refused()


async def recall(state: State, request: Request) -> Refused:
    stored = await state.get(*place_of_session(request, "redact")) if request.session else None
    try:
        return Refused.model_validate_json(stored) if stored else _NOTHING
    except ValidationError:
        raise InputError(
            "The refusals kept for this session cannot be read. Start a new one."
        ) from None


async def keep(state: State, request: Request, earlier: Refused, declined: set[Had]) -> None:
    if request.session and (refused := earlier.joined(declined)) != earlier:
        await state.put(*place_of_session(request, "redact"), refused.model_dump_json())


def _key(had: Had) -> str:
    """Not by its place or row, which may differ in the next request."""
    return digest(had.id or had.title)
