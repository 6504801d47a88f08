"""One served request, with its answer and what the user made of it."""

from typing import Literal, Self

from pydantic import BaseModel, ConfigDict, Field, model_validator

from recvet.core.messages import Answer, Request, Text

Event = Literal["click", "purchase", "like", "dislike", "complaint"]

_WELCOME, _UNWELCOME = ("click", "purchase", "like"), ("dislike", "complaint")
_MIDDLING = 3


class Feedback(BaseModel):
    """On one `item`, or on the whole list. It needs an `event`, or a `rating` from 1 to 5."""

    model_config = ConfigDict(frozen=True, extra="forbid")

    item: Text | None = None
    event: Event | None = None
    rating: float | None = Field(None, ge=1, le=5, strict=True)
    comment: Text | None = Field(None, max_length=2000)

    @model_validator(mode="after")
    def _says_something(self) -> Self:
        if self.event is None and self.rating is None:
            raise ValueError('add an "event" or a "rating"')
        return self

    @property
    def is_positive(self) -> bool:
        return self.event in _WELCOME if self.rating is None else self.rating > _MIDDLING

    @property
    def is_negative(self) -> bool:
        return self.event in _UNWELCOME if self.rating is None else self.rating < _MIDDLING


class Exchange(BaseModel):
    """`time` is in seconds since 1970. A `shadow` answer was made, but shown to nobody.

    An interleaved list has no `arm`: `teams` names the arm that each of its items came from.
    """

    model_config = ConfigDict(frozen=True)

    id: str
    time: float
    request: Request
    answer: Answer
    seconds: float | None = None
    experiment: str | None = None
    arm: str | None = None
    shadow: bool = False
    teams: list[str | None] = []
    feedback: list[Feedback] = []

    @property
    def unit(self) -> str:
        return unit_of(self.request, self.id)


def unit_of(request: Request, answer_id: str) -> str:
    """Who is asking, as far as that is known."""
    return request.user.id or request.session or answer_id
