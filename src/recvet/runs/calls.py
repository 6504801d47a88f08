"""What makes one call the same as another."""

import uuid
from collections.abc import Awaitable, Callable, Sequence
from typing import Any, NamedTuple

from recvet.core.hashing import derive_seed, digest
from recvet.core.messages import MADE_UP, Answer, Request, under_made_up_id
from recvet.core.observations import Forget
from recvet.targets.base import Target

Send = Callable[[Any, Request], Awaitable[Answer]]


class Call(NamedTuple):
    key: str
    request: Request
    payload: Any
    in_episode: bool = False
    helper: str | None = None
    """The name of the target that it goes to, if that is not the audited one."""
    is_cached: bool = False
    """Whether its key stands for the prompt alone, whoever asks and however often."""
    refit: str | None = None
    """What tells the fit that it asks from all others, if that is not the target's own."""
    send: Send | None = None
    """The way to that fit."""


class Cast:
    """The made-up users of one attempt at an episode. No earlier attempt has left them a past."""

    def __init__(self) -> None:
        self._salt = uuid.uuid4().hex

    def user(self, role: str | None) -> str:
        return f"{MADE_UP}{digest(self._salt, role)[:16]}"

    def request(self, request: Request) -> Request:
        session = request.session and self.user(request.session)
        return under_made_up_id(request, self.user(request.user.id)).model_copy(
            update={"session": session}
        )


class CallMaker:
    """Gives each request its seed, and a key that changes with anything that shapes the answer."""

    def __init__(
        self,
        target: Target,
        seed: int,
        data_fingerprints: dict[str, str],
        helper: str | None = None,
        refit: str | None = None,
    ) -> None:
        self._target, self._seed, self._helper, self._refit = target, seed, helper, refit
        data = refit or (data_fingerprints if target.has_own_data else None)
        self._recommender = digest(target.description(), data)

    def make(self, request: Request, repeat: int, replica: int | None) -> Call:
        content = digest(
            request.model_dump_json(exclude_defaults=True), repeat, replica, self._seed
        )
        seeded = request.model_copy(update={"seed": derive_seed(content)})
        payload = self._target.prepare(seeded)
        key = digest(self._recommender, content, payload)
        return Call(key, seeded, payload, helper=self._helper, refit=self._refit)

    def make_cached(self, request: Request) -> Call:
        call = self.make(request, 0, None)
        # Beside the prompt, these decide the schema and the length of the answer.
        offer = [(item.id, item.title, item.year) for item in request.candidates]
        form = request.k, request.intent, request.explain, request.context, offer
        return call._replace(key=digest(self._recommender, call.payload, form), is_cached=True)

    def make_episode(
        self, steps: Sequence[tuple[Request, int] | Forget], replica: int | None
    ) -> list[Call | Forget]:
        """An answer depends on all the steps around it, and so does its key."""
        made = [step if isinstance(step, Forget) else self.make(*step, replica) for step in steps]
        whole = digest([step.user if isinstance(step, Forget) else step.key for step in made])
        return [
            step._replace(key=digest(whole, place), in_episode=True)
            if isinstance(step, Call)
            else step
            for place, step in enumerate(made)
        ]
