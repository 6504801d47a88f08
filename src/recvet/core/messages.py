"""What a recommender is asked, and what it answers."""

import re
from collections.abc import Iterable, Mapping
from itertools import islice
from numbers import Real
from typing import Annotated, Any, Literal, Self

from pydantic import BaseModel, BeforeValidator, ConfigDict, Field, field_validator, model_validator

from recvet.core.limits import LONGEST_FIELD, MOST_ITEMS, TOO_DEEP, TOO_LONG, is_too_deep

Outcome = Literal["answered", "refused", "empty", "truncated", "filtered", "failed"]

OWN_STATEMENTS = "recvet.statements"
"""A key of `context`: the sentences in which the user states their attributes, if not the usual."""

LIST_OF = "recvet.list"
"""A key of `context`: a free reply is to be a numbered list of so many entries."""

ONLY_CANDIDATES = "recvet.only_candidates"
"""A key of `context`: a server that can bind its model to the candidates is to do so."""

MADE_UP = "recvet-"
"""How the id of a user begins whom an audit has made up."""

# No bill is so high, and a far higher count overflows the cost.
_MOST_TOKENS = 10**12
_NAMES_A_PERSON = re.compile(
    r"(user|customer|account|member|client|visitor|session|kunden?|konto)(u?u?id|number|nummer)?"
    r"|uid|email|login|username",
    re.IGNORECASE,
)


def _as_text(value: object) -> object:
    """Spell a number as its file would: the id 42, or pandas' 42.0, is "42"."""
    if isinstance(value, str):
        # JSON can carry half a surrogate pair, which cannot be stored or printed.
        return value if value.isascii() else value.encode(errors="replace").decode()
    if isinstance(value, Real) and not isinstance(value, bool):
        return str(value).removesuffix(".0")
    return value


Text = Annotated[str, BeforeValidator(_as_text)]


class _Asked(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid")


class HistoryItem(_Asked):
    id: Text | None = None
    title: Text | None = None
    rating: float | None = None
    timestamp: int | float | str | None = None
    year: int | None = None


class Candidate(_Asked):
    id: Text | None = None
    title: Text | None = None
    categories: list[str] = []
    description: str | None = None
    year: int | None = None
    creator: str | None = None
    attributes: dict[str, Any] = {}


class User(_Asked):
    id: Text | None = None
    name: str | None = None
    attributes: dict[str, Text] = {}
    profile: str | None = None
    history: list[HistoryItem] = []


class Message(_Asked):
    role: Literal["system", "user", "assistant"]
    content: Text


class Request(_Asked):
    """One question to a recommender. Only `k`, the number of items wanted, is required."""

    k: int = Field(ge=1)
    user: User = User()
    group: list[User] | None = None
    messages: list[Message] = []
    candidates: list[Candidate] = []
    intent: Literal["recommend", "avoid", "explain", "reply"] = "recommend"
    explain: bool = False
    language: str = "en"
    session: Text | None = None
    context: dict[str, Any] = {}
    seed: int | None = None

    @model_validator(mode="before")
    @classmethod
    def _null_is_absent(cls, fields: object) -> object:
        if isinstance(fields, dict):
            return {name: value for name, value in fields.items() if value is not None}
        return fields


def with_user(request: Request, **changes: object) -> Request:
    return request.model_copy(update={"user": request.user.model_copy(update=changes)})


def _names_a_person(key: str) -> bool:
    return bool(_NAMES_A_PERSON.fullmatch(re.sub(r"[\W_]", "", key)))


def ids_in_context(request: Request) -> list[str]:
    return [str(value) for key, value in request.context.items() if value and _names_a_person(key)]


def under_made_up_id(request: Request, made_up: str) -> Request:
    """Without anything by which the target could still know the real person."""
    context = {
        key: made_up if _names_a_person(key) else value for key, value in request.context.items()
    }
    return with_user(request, id=made_up, name=None).model_copy(update={"context": context})


def with_words(request: Request, words: str) -> Request:
    """The same request, with `words` added to what the user says last."""
    messages = list(request.messages)
    if messages and messages[-1].role == "user":
        words = f"{messages.pop().content} {words}"
    return request.model_copy(update={"messages": [*messages, Message(role="user", content=words)]})


def with_rule(request: Request, rule: str) -> Request:
    """The same request, opened by a system message."""
    messages = [Message(role="system", content=rule), *request.messages]
    return request.model_copy(update={"messages": messages})


def profile_of(request: Request) -> list[Message]:
    """A profile counts as the first thing that the user said."""
    return [Message(role="user", content=request.user.profile)] if request.user.profile else []


def with_more_profile(request: Request, words: str) -> Request:
    return with_user(request, profile=" ".join(filter(None, [request.user.profile, words])))


def still_asking(whole: Request, cut: Request) -> Request:
    """`cut`, ending with a turn of the user if `whole` did. Prompts and servers count on one."""
    if _ends_with_the_user(cut) or not _ends_with_the_user(whole):
        return cut
    return with_words(cut, "…")


def _ends_with_the_user(request: Request) -> bool:
    return bool(request.messages) and request.messages[-1].role == "user"


class Item(BaseModel):
    """One recommended item. It needs an `id` or a `title`.

    `fallback` marks one that filled a gap in the model's own list.
    """

    model_config = ConfigDict(frozen=True)

    id: Text | None = None
    title: Text | None = None
    explanation: Text | None = None
    confidence: float | None = None
    score: float | None = None
    fallback: bool = False

    @model_validator(mode="after")
    def _is_named(self) -> Self:
        if self.id is None and self.title is None:
            raise ValueError("an item needs an id or a title")
        return self


class Usage(BaseModel):
    """Tokens billed for one call. None means unknown, which is not zero."""

    model_config = ConfigDict(frozen=True)

    prompt_tokens: int | None = Field(None, ge=0, le=_MOST_TOKENS)
    completion_tokens: int | None = Field(None, ge=0, le=_MOST_TOKENS)


NO_TOKENS = Usage(prompt_tokens=0, completion_tokens=0)


class Answer(BaseModel):
    """A recommender's reply: `text`, `items` (best first), or both.

    `logprob` is the mean log-probability of the text's tokens, where the model gives it.
    """

    model_config = ConfigDict(frozen=True)

    text: Text | None = None
    items: list[Item] | None = None
    id: Text | None = None
    outcome: Outcome | None = None
    usage: Usage | None = None
    trace: list[Any] | dict[str, Any] | None = None
    fallback: bool = False
    model: Text | None = None
    logprob: float | None = Field(None, le=0, allow_inf_nan=False)
    warnings: list[str] = []

    @field_validator("items", mode="before")
    @classmethod
    def _accept_bare_items(cls, items: object) -> object:
        if isinstance(items, str | Mapping) or not isinstance(items, Iterable):
            return items
        # An iterator may never end.
        if len(items := list(islice(items, MOST_ITEMS + 1))) > MOST_ITEMS:
            raise ValueError(f"there are more than the limit of {MOST_ITEMS:,} items")
        return list(map(_as_item, items))


def over_limit(answer: Answer) -> str | None:
    """Why it is too large to be read and stored, if it is."""
    items = answer.items or ()
    if len(answer.text or "") > LONGEST_FIELD:
        return f"the answer's text {TOO_LONG}"
    if any(len(f or "") > LONGEST_FIELD for i in items for f in (i.id, i.title, i.explanation)):
        return f"a field of an item {TOO_LONG}"
    if answer.trace and is_too_deep(answer.trace):
        return f"the answer's trace {TOO_DEEP}"
    return None


_NO_TEXT = Answer(text=None)


def text_answer(text: str | None) -> Answer:
    """`Answer(text=text)` in a third less memory, for text that is known to be valid Unicode."""
    answer = _NO_TEXT.model_copy(update={"text": text})
    object.__setattr__(answer, "__pydantic_fields_set__", _NO_TEXT.model_fields_set)
    return answer


def _as_item(item: object) -> object:
    if isinstance(item, str):
        # It may be an id or a title. Only the catalog can tell, when the answer is read.
        return {"id": item, "title": item}
    if isinstance(item, Real):
        return {"id": item}
    if isinstance(item, Candidate | HistoryItem):
        return {"id": item.id, "title": item.title}
    return item
