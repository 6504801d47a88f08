"""Asking with the candidates in several orders, and counting the answers as votes."""

from collections.abc import Sequence
from typing import Literal

from pydantic import Field

from recvet.config.schema import Count
from recvet.core.messages import Answer, Item, Request, Usage
from recvet.guards.base import Guard, Inner, Rehearsal, Settings, Stage
from recvet.guards.case import Case, with_items
from recvet.guards.shuffle.offer import Ballot, Offer
from recvet.guards.shuffle.stella import Stella, calibrate
from recvet.guards.together import together
from recvet.metrics.aggregation import borda

_USUAL_ROUNDS = {"borda": 3, "stella": 10}


class ShuffleSettings(Settings):
    method: Literal["borda", "stella"] = "borda"
    rounds: Count | None = None
    size: int | None = Field(None, ge=2, strict=True)
    probes: Count = 1000


class Shuffle(Guard):
    name = "shuffle"
    stage = Stage.SHUFFLE
    settings_model = ShuffleSettings
    intents = ("recommend", "avoid")
    needs_catalog = False
    _stella: Stella | None = None

    @property
    def calls_a_request(self) -> int:
        return int(self.settings.rounds or _USUAL_ROUNDS[self.settings.method])

    async def fit(self, rehearse: Rehearsal) -> None:
        if not self.kit.model_reads_candidates:
            self.kit.notices.append("'shuffle' does nothing: candidates never reach the target.")
        elif self.settings.method == "stella":
            size, probes = self.settings.size, self.settings.probes
            self._stella = await calibrate(self.kit, rehearse, size, probes)

    async def __call__(self, case: Case, request: Request, inner: Inner) -> Answer:
        if len(request.candidates) < 2 or not self.kit.model_reads_candidates:
            return await inner(request)
        offer = Offer(case, request.candidates)
        orders = offer.orders(self.calls_a_request)
        asked = [offer.shown(request, order) for order in orders]
        replies = await together(map(inner, asked))
        ballots = [
            {} if reply is None else offer.ballot(reply, each)
            for reply, each in zip(replies, asked, strict=True)
        ]
        self.note(case, "shuffled", rounds=len(orders), lists=sum(map(bool, ballots)))
        answers = [reply for reply in replies if reply is not None]
        first = answers[0].model_copy(update={"usage": _total_usage(answers)})
        if not any(ballots):
            return first
        ranking = _by_borda(ballots, offer.names)
        if self._stella and self._stella.size == len(offer.names):
            ranking = self._stella.reranked(ranking, orders, ballots)
        elif self._stella:
            self.note(case, "counted by Borda", why=f"STELLA needs {self._stella.size} candidates")
        kept = ranking[: max(map(len, ballots))]
        if strays := set(ranking).difference(offer.names):
            outvoted = len(strays.difference(kept))
            self.note(case, "counted picks outside the offer", count=len(strays), outvoted=outvoted)
        return with_items(first, [offer.labelled(name, _at_best(name, ballots)) for name in kept])


def _by_borda(ballots: Sequence[Ballot], offered: Sequence[str]) -> list[str]:
    """All that were picked. What only filled a gap in a list counts among equals, and no more."""
    size = max(len(offered), *map(len, ballots))
    own = borda(([n for n, item in each.items() if not item.fallback] for each in ballots), size)
    points = borda(map(list, ballots), size)
    lots = {name: lot for lot, name in enumerate(offered)}
    return sorted(points, key=lambda n: (-own.get(n, 0), -points[n], lots.get(n, size), n))


def _at_best(name: str, ballots: Sequence[Ballot]) -> Item:
    """The item with the reason and confidence of the round that ranked it highest."""
    holding = (ballot for ballot in ballots if name in ballot)
    return min(holding, key=lambda ballot: (ballot[name].fallback, list(ballot).index(name)))[name]


def _total_usage(answers: Sequence[Answer]) -> Usage | None:
    usages = [answer.usage for answer in answers if answer.usage]
    if len(usages) < len(answers):
        return None
    counts = {name: [getattr(usage, name) for usage in usages] for name in Usage.model_fields}
    return Usage(**{name: sum(each) for name, each in counts.items() if None not in each})
