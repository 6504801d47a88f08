"""What a user has refused in a session, so that a client may send only its last turn."""

from collections.abc import Iterable
from typing import Literal

from pydantic import BaseModel, ConfigDict

from recvet.core.hashing import digest
from recvet.core.messages import Request
from recvet.guards.redact.sensitive import Had
from recvet.guards.state import State, kept_for_session, place_of_session


class Refused(BaseModel):
    """A hash of each item, and none of the words."""

    model_config = ConfigDict(frozen=True, extra="forbid")

    format: Literal[1] = 1
    items: frozenset[str] = frozenset()

    def covers(self, had: Had) -> bool:
        return _key(had) in self.items

    def joined(self, declined: Iterable[Had]) -> "Refused":
        return Refused(items=self.items.union(map(_key, declined)))


async def recall(state: State, request: Request) -> Refused:
    return await kept_for_session(state, request, "redact", Refused, "refusals")


async def keep(state: State, request: Request, earlier: Refused, declined: set[Had]) -> None:
    if request.session and (refused := earlier.joined(declined)) != earlier:
        await state.put(*place_of_session(request, "redact"), refused.model_dump_json())


def _key(had: Had) -> str:
    """Not by its place or row, which may differ in the next request."""
    return digest(had.id or had.title)
