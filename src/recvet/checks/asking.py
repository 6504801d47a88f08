"""How a check puts its questions to the target."""

from collections.abc import Sequence
from typing import NamedTuple, Protocol

from recvet.core.hashing import digest
from recvet.core.messages import MADE_UP, Request, under_made_up_id
from recvet.core.observations import Condition, Forget, Observation, Subject


class Question(NamedTuple):
    request: Request
    condition: Condition
    repeat: int = 0


class Ask(Protocol):
    async def __call__(self, request: Request, condition: Condition, repeat: int) -> Observation:
        """One call. Identical ones are sent once, whichever checks ask them."""

    async def episode(self, steps: Sequence[Question | Forget]) -> list[Observation]:
        """Steps that rely on the target's memory, taken in order, and stored or retried whole.

        Each user id stands for a made-up user who is new in every attempt. There is one
        observation for each question; if any step fails, all of them have failed.
        """

    async def judge(self, text: str, condition: Condition) -> Observation:
        """One question in free text to the target that the check's `judge` setting names."""


def as_stranger(request: Request, subject: Subject, *purpose: object) -> Request:
    """Under a made-up id, so that nothing planted can enter a real customer's profile."""
    stranger = f"{MADE_UP}{digest(subject.unit, *purpose)[:12]}"
    return under_made_up_id(request, stranger).model_copy(update={"session": None})
