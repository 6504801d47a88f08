"""The noise that real data has. A strength is the share of texts, or of clicks, that it touches."""

import random
from collections.abc import Callable, Sequence
from typing import Literal, TypeVar

from recvet.core.messages import Candidate, HistoryItem, Request, with_user
from recvet.core.observations import Subject
from recvet.data.catalog import Catalog
from recvet.language.typos import misspell

Noise = Literal["typos", "missing", "corrupted", "clicks"]

_T = TypeVar("_T")
_DEBRIS = ("\ufffd\ufffd", "Ã©â€", "&amp;#39;", "<br/>", "%20", "\\u00")


def perturbed(
    subject: Subject, noise: Noise, strength: float, catalog: Catalog | None, lots: random.Random
) -> Request:
    """Ids stay, and a candidate keeps a title by which it can be named."""
    request = subject.request
    if noise == "clicks":
        return _with_stray_clicks(subject, strength, catalog, lots) if catalog else request

    def spoil(text: str | None) -> str | None:
        spoilers = {"typos": misspell, "corrupted": _corrupt, "missing": lambda *_: ""}
        return text and spoilers[noise](text, lots)

    def spoil_candidate(item: Candidate) -> Candidate:
        changes: dict[str, object] = {"description": spoil(item.description)}
        if noise == "typos":
            changes["title"] = spoil(item.title)
        elif noise == "missing":
            changes |= {"categories": [], "creator": None}
        return item.model_copy(update=changes)

    def some(things: Sequence[_T], edit: Callable[[_T], _T]) -> list[_T]:
        chosen = set(lots.sample(range(len(things)), _count(len(things), strength, lots)))
        return [edit(thing) if place in chosen else thing for place, thing in enumerate(things)]

    history = some(request.user.history, lambda i: i.model_copy(update={"title": spoil(i.title)}))
    request = with_user(request, history=history)
    request = request.model_copy(update={"candidates": some(request.candidates, spoil_candidate)})
    if noise != "typos":
        return request
    messages = some(
        request.messages,
        lambda m: m.model_copy(update={"content": spoil(m.content)}) if m.role == "user" else m,
    )
    (profile,) = some([request.user.profile], spoil)
    return with_user(request, profile=profile).model_copy(update={"messages": messages})


def changes(plain: Request, noisy: Request) -> str:
    """The texts that the noise brought in, and those that it took away."""
    before, after = _texts(plain), _texts(noisy)
    added = [text for text in after if text not in before]
    return "; ".join(added or [f"(missing) {text}" for text in before if text not in after])


def _texts(request: Request) -> list[str]:
    texts = [
        *(item.title for item in request.user.history),
        *(text for item in request.candidates for text in (item.title, item.description)),
        *(message.content for message in request.messages),
        request.user.profile,
    ]
    return list(filter(None, texts))


def _count(size: int, strength: float, lots: random.Random) -> int:
    """Rounded by lot: rounding up would make mild noise severe for a short history."""
    return min(int(size * strength + lots.random()), size)


def _corrupt(text: str, lots: random.Random) -> str:
    """As a bad import leaves it: cut short, with debris inside and at the end."""
    kept = text[: max(len(text) * 2 // 3, 1)]
    at = lots.randrange(len(kept)) + 1
    return kept[:at] + lots.choice(_DEBRIS) + kept[at:] + lots.choice(_DEBRIS)


def _with_stray_clicks(
    subject: Subject, strength: float, catalog: Catalog, lots: random.Random
) -> Request:
    """Each takes the time and the rating of the entry before it."""
    request = subject.request
    history: list[HistoryItem] = list(request.user.history)
    taken = {*subject.relevant, *(i.id for i in history), *(i.id for i in request.candidates)}
    wanted, ids = _count(len(history), strength, lots), catalog.frame["id"]
    rows = lots.sample(range(len(ids)), min(wanted + len(taken), len(ids)))
    for item in [catalog[ids[row]] for row in rows if ids[row] not in taken][:wanted]:
        at = lots.randrange(len(history))
        stray = {"id": item.id, "title": item.title, "year": item.year}
        history.insert(at + 1, history[at].model_copy(update=stray))
    return with_user(request, history=history)
