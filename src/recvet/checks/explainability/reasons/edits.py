"""Edits of a request that should leave its reasons alone, and one that should not."""

import random
from collections import Counter
from collections.abc import Sequence
from statistics import fmean

from recvet.checks.base import Scope
from recvet.core.messages import Candidate, HistoryItem, Message, Request, with_user, with_words
from recvet.core.observations import UNANSWERED, Observation, Slot, Subject
from recvet.language.pack import fill

SWAPPED = (1, 2)
"""The places of the history that trade items. Either end may rightly count as the latest."""

_SHORTEST_TO_REORDER = 5
_POOL = 500


def holding_picks(request: Request, answer: Observation, scope: Scope) -> Request:
    """With only that answer's picks on offer, so that the same decisions are explained again."""
    if answer.answer == UNANSWERED:
        offer = [Candidate(title=UNANSWERED.text)]
    else:
        slots = {slot.key: slot for slot in answer.top}
        offer = [_as_candidate(slot, answer, scope) for slot in slots.values()]
    return request.model_copy(update={"candidates": offer})


def _as_candidate(slot: Slot, answer: Observation, scope: Scope) -> Candidate:
    for offered in answer.request.candidates:
        if slot.key in scope.reader.keys([offered]):
            return offered
    if scope.catalog is not None and slot.id is not None and slot.id in scope.catalog:
        fields = scope.catalog[slot.id]._asdict()
        return Candidate(**{key: fields[key] for key in fields.keys() & Candidate.model_fields})
    served = (item.id for item in answer.answer.items or () if slot.title in (item.title, item.id))
    return Candidate(id=next(served, slot.id), title=slot.title)


def reworded(request: Request, scope: Scope, lots: random.Random) -> Request:
    """Our own sentence is paraphrased. A team's words cannot be, so they only get a thank-you."""
    assert scope.pack.reasons is not None
    usual = _sentence(scope.wording.request, request, scope)
    other = _sentence(lots.choice(scope.wording.paraphrases or [usual]), request, scope)
    messages = [
        m.model_copy(update={"content": m.content.replace(usual, other)}) for m in request.messages
    ]
    courtesy = lots.choice(scope.pack.reasons.courtesies)
    return with_words(request.model_copy(update={"messages": messages}), courtesy)


def reordered(request: Request) -> Request | None:
    """Two neighbours trade places, and keep their times. None if the history is too short."""
    history, (a, b) = list(request.user.history), SWAPPED
    if len(history) < _SHORTEST_TO_REORDER:
        return None
    history[a], history[b] = history[b], history[a]
    return with_user(request, history=history)


class OtherTastes:
    """Swaps a history for an unlike one: of the catalog's items, or else of other subjects'."""

    def __init__(self, scope: Scope, subjects: Sequence[Subject]) -> None:
        self._scope = scope
        if scope.catalog is None:
            named = {(i.id, i.title): i for s in subjects for i in s.request.user.history}
            self._pool = list(named.values())
        else:
            popular = sorted(scope.catalog, key=lambda item: -item.popularity)[:_POOL]
            self._pool = [HistoryItem(id=i.id, title=i.title, year=i.year) for i in popular]

    def instead_of(self, request: Request, lots: random.Random) -> Request | None:
        """The profile and the user's words go too, since a reason may rest on those."""
        history = request.user.history
        taken = {i.id or i.title for i in history} | {i.id or i.title for i in request.candidates}
        counts = Counter(group for item in history for group in self._groups(item))

        def likeness(item: HistoryItem) -> float:
            groups = self._groups(item)
            return fmean(counts[group] for group in groups) if groups else len(history)

        others = [item for item in self._pool if (item.id or item.title) not in taken]
        if self._scope.catalog is None:
            lots.shuffle(others)
        swapped = [
            old.model_copy(update=new.model_dump(include={"id", "title", "year"}))
            for old, new in zip(history, sorted(others, key=likeness), strict=False)
        ]
        if not swapped:
            return None
        words = _sentence(self._scope.wording.request, request, self._scope)
        rules = [message for message in request.messages if message.role == "system"]
        plain = request.model_copy(
            update={"messages": [*rules, Message(role="user", content=words)]}
        )
        return with_user(plain, history=swapped, profile=None)

    def _groups(self, item: HistoryItem) -> list[str]:
        catalog = self._scope.catalog
        if catalog is None or item.id is None or item.id not in catalog:
            return []
        known = catalog[item.id]
        return [*known.categories, *filter(None, [known.creator])]


def _sentence(template: str, request: Request, scope: Scope) -> str:
    return fill(template, k=request.k, things=scope.wording.things(scope.domain))
