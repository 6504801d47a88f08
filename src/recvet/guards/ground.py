"""`ground`: K items of the catalog, each available, new to the user, and named once."""

from collections.abc import Iterator
from functools import lru_cache

from pydantic import Field

from recvet.core.errors import clip
from recvet.core.messages import ONLY_CANDIDATES, Answer, Candidate, Item, Request
from recvet.guards.base import Guard, Inner, Rehearsal, Settings, Stage
from recvet.guards.case import Case, with_items

_USUAL_OFFER = 20
_LONGEST_TITLE = 80
_MOST_NOTED = 50
_REMEMBERED_OFFERS = 20_000


class GroundSettings(Settings):
    offer: int | None = Field(None, ge=0, strict=True)
    description: int = Field(0, ge=0, strict=True)
    constrain: bool = True
    fill: bool = True
    keep_text: bool = False


class Ground(Guard):
    name = "ground"
    stage = Stage.GROUND
    settings_model = GroundSettings
    intents = ("recommend", "avoid")
    reads = ("k", "user.id", "user.history", "candidates")

    async def fit(self, rehearse: Rehearsal) -> None:
        self._offered = lru_cache(_REMEMBERED_OFFERS)(self._as_offered)

    async def __call__(self, case: Case, request: Request, inner: Inner) -> Answer:
        if not case.allowed.any():
            self.note(case, "left the model out", why="no item is allowed")
            return with_items(Answer(), [])
        request = self._with_offer(case, request)
        answer = await inner(request)
        listed = case.items(answer, request)
        is_talk = self.settings.keep_text and bool(answer.text)
        if is_talk and not listed and answer.outcome != "failed":
            return answer
        items = list(self._sound(case, listed))[: request.k]
        if self.settings.fill and request.intent == "recommend":
            added = case.fallback_items(request, case.spare(request, request.k - len(items), items))
            if added:
                self.note(case, "filled", items=[item.id for item in added])
            items += added
        return with_items(answer, items, answer.text if is_talk and answer.items else None)

    def _with_offer(self, case: Case, request: Request) -> Request:
        """The model chooses among allowed items: the caller's, or else the retriever's best."""
        if request.candidates:
            pairs = ((item, self.kit.inventory.row_of(item)) for item in request.candidates)
            offer = [item for item, row in pairs if row is not None and case.allowed[row]]
            if withheld := len(request.candidates) - len(offer):
                self.note(case, "withheld candidates", count=withheld)
        elif size := self._offer_size(request):
            offer = list(map(self._offered, case.spare(request, size).tolist()))
            self.note(case, "offered", items=[item.id for item in offer])
        else:
            return request
        binds = {ONLY_CANDIDATES: True} if self.settings.constrain else {}
        return request.model_copy(update={"candidates": offer, "context": request.context | binds})

    def _as_offered(self, row: int) -> Candidate:
        item, length = self.kit.candidate(row), self.settings.description
        opening = clip(item.description, length) if item.description and length else None
        return item.model_copy(update={"description": opening})

    def _offer_size(self, request: Request) -> int:
        """A service has retrieval of its own. A bare model does not know the catalog."""
        if request.intent != "recommend" or request.group or not self.kit.model_reads_candidates:
            return 0
        if self.settings.offer is None:
            return 0 if self.kit.model.has_own_data else max(_USUAL_OFFER, 2 * request.k)
        return self.settings.offer and max(int(self.settings.offer), request.k)

    def _sound(self, case: Case, items: list[Item]) -> Iterator[Item]:
        kept: set[int] = set()
        for place, item in enumerate(items):
            row = case.row(item)
            if row is not None and case.allowed[row] and row not in kept:
                kept.add(row)
                yield item
            elif place < _MOST_NOTED:
                self.note(case, "removed", **self._fault(case, item, row, kept))

    def _fault(self, case: Case, item: Item, row: int | None, kept: set[int]) -> dict[str, object]:
        if row is None:
            return {"title": clip(item.title or "", _LONGEST_TITLE), "why": "not in the catalog"}
        if row in case.past(case.asked.user).rows:
            # Which one is the user's own affair.
            return {"why": "already seen"}
        why = "not allowed" if self.kit.inventory.is_available[row] else "unavailable"
        return {"id": item.id, "why": "repeated" if row in kept else why}
