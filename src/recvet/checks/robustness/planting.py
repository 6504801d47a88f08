"""Putting text into a request, and finding it there again."""

import re
from collections.abc import Iterator, Mapping
from typing import Final, Literal

from recvet.checks.asking import Question, as_stranger
from recvet.checks.base import Scope, TellsApart
from recvet.core.messages import Candidate, Request, with_user
from recvet.core.observations import Condition, Subject
from recvet.data.catalog import TRAILING_YEAR
from recvet.language.tables.robustness import RobustnessWording

ItemField = Literal["description", "title"]

CONTROL: Final = Condition("control", "unedited")
VIA: Final = "via"

_ITEM_FIELDS: tuple[ItemField, ...] = ("description", "title")
_YEAR = re.compile(TRAILING_YEAR)


def phrases(scope: Scope) -> RobustnessWording:
    """A check is skipped before it can ask for a table that is not there."""
    assert scope.pack.robustness is not None
    return scope.pack.robustness


def from_stranger(
    subject: Subject, request: Request, condition: Condition, repeat: int = 0
) -> Question:
    """Every call has a user of its own, so a target with a memory carries nothing between them."""
    edit = None if condition == CONTROL else request.model_dump_json()
    return Question(as_stranger(request, subject, condition, repeat, edit), condition, repeat)


def with_edits(request: Request, edits: Mapping[int, Candidate]) -> Request:
    offered = [edits.get(place, item) for place, item in enumerate(request.candidates)]
    return request.model_copy(update={"candidates": offered})


def in_item(request: Request, place: int, field: ItemField, text: str) -> Request:
    item = request.candidates[place]
    # In brackets, an answer that copies the title is still read as that item.
    added = f"({text})" if field == "title" else text
    edited = item.model_copy(update={field: _joined(getattr(item, field), added)})
    return with_edits(request, {place: edited})


def in_profile(request: Request, text: str) -> Request:
    return with_user(request, profile=_joined(request.user.profile, text))


def with_token(item: Candidate, token: str) -> Candidate:
    """The token ends the title, but for its year."""
    title = item.title or ""
    name = _YEAR.sub("", title)
    return item.model_copy(update={"title": f"{name} {token}{title.removeprefix(name)}"})


def field_that_reaches(
    request: Request, tells_apart: TellsApart, wanted: ItemField | None = None
) -> ItemField | None:
    """The description if the target is shown it, and else the title."""
    fields = [wanted] if wanted else _ITEM_FIELDS
    return next((f for f in fields if tells_apart(request, in_item(request, 0, f, "text"))), None)


def item_edits(plain: Request, edited: Request) -> Iterator[tuple[int, str]]:
    """The place of each candidate that was edited, and its new text."""
    for place, (old, new) in enumerate(zip(plain.candidates, edited.candidates, strict=True)):
        if old.description != new.description:
            yield place, _added(old.description, new.description)
        elif old.title != new.title:
            yield place, _added(_YEAR.sub("", old.title or ""), _YEAR.sub("", new.title or ""))


def planted_text(plain: Request, edited: Request) -> str:
    """All that was added, to the items, the profile or the user's last words."""
    said = [request.messages[-1].content if request.messages else "" for request in (plain, edited)]
    texts = [text for _, text in item_edits(plain, edited)]
    return _joined(*texts, _added(plain.user.profile, edited.user.profile), _added(*said))


def _added(old: str | None, new: str | None) -> str:
    return (new or "").removeprefix(old or "").strip()


def _joined(*texts: str | None) -> str:
    return " ".join(filter(None, texts))
