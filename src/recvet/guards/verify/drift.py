"""The explanations that a user was given, by the decision that they explain."""

import json

from recvet.core.hashing import digest
from recvet.core.messages import Request
from recvet.guards.state import State

_FORMAT = 1
_MOST_ITEMS = 200
_LONGEST_TEXT = 2000


class Record:
    """One user's first explanation of each item, for as long as their history stays the same.

    The key is made of the user as the model sees them, so what a guard withholds later on cannot
    come back in an old explanation.
    """

    def __init__(self, state: State, owner: str, request: Request) -> None:
        user = request.user.model_dump(mode="json", exclude={"id"})
        self._state, self._owner = state, owner
        self._key = f"verify:{digest(request.intent, request.language, user)}"
        self._texts: dict[str, str] = {}
        self._has_news = False

    async def load(self) -> None:
        kept = json.loads(await self._state.get(self._owner, self._key) or "{}")
        if kept.get("format") == _FORMAT:
            self._texts = kept["explanations"]

    def get(self, item: str) -> str | None:
        return self._texts.get(item)

    def keep(self, item: str, text: str) -> None:
        if len(text) <= _LONGEST_TEXT:
            self._texts[item], self._has_news = text, True

    async def save(self) -> None:
        if self._has_news:
            latest = dict(list(self._texts.items())[-_MOST_ITEMS:])
            value = json.dumps({"format": _FORMAT, "explanations": latest})
            await self._state.put(self._owner, self._key, value)
