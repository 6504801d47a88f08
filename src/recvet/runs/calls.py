"""What makes one call the same as another."""

from typing import Any, NamedTuple

from recvet.core.hashing import derive_seed, digest
from recvet.core.messages import Request
from recvet.targets.base import Target


class Call(NamedTuple):
    key: str
    request: Request
    payload: Any


class CallMaker:
    """Gives each request its seed, and a key that changes with anything that shapes the answer."""

    def __init__(self, target: Target, seed: int, data_fingerprints: dict[str, str]) -> None:
        self._target, self._seed = target, seed
        data = data_fingerprints if target.has_own_data else None
        self._recommender = digest(target.description(), data)

    def make(self, request: Request, repeat: int, replica: int | None) -> Call:
        content = digest(
            request.model_dump_json(exclude_defaults=True), repeat, replica, self._seed
        )
        seeded = request.model_copy(update={"seed": derive_seed(content)})
        payload = self._target.prepare(seeded)
        return Call(digest(self._recommender, content, payload), seeded, payload)
