"""STELLA (Ma et al. 2023): learn how position sways the first pick, and reason back from it."""

import random
from collections.abc import Iterator, Sequence
from functools import cached_property
from itertools import cycle, islice

import numpy as np
from pydantic import BaseModel

from recvet.config.schema import CandidatesConfig
from recvet.core.messages import Answer, Request
from recvet.guards.base import Inner, Rehearsal, Stage
from recvet.guards.case import Case
from recvet.guards.kit import Kit
from recvet.guards.shuffle.offer import Ballot, Offer, name_of
from recvet.guards.validation import FEWEST_USERS, Observer, Validation
from recvet.metrics.aggregation import stella_update
from recvet.metrics.exposure import entropy
from recvet.stats.betting import Floats

_USUAL_SIZE = 20


class Stella(BaseModel):
    counts: list[list[int]]
    """How often position j was picked first when the user's next item stood at i."""

    @property
    def size(self) -> int:
        return len(self.counts)

    @cached_property
    def transitions(self) -> Floats:
        smoothed = np.array(self.counts, np.float64) + 1
        return np.asarray(smoothed / smoothed.sum(axis=1, keepdims=True))

    def reranked(
        self, ranking: list[str], orders: Sequence[list[str]], ballots: Sequence[Ballot]
    ) -> list[str]:
        """By the surest belief on the way through the rounds. `ranking` orders equals."""
        names, beliefs = orders[0], [np.full(self.size, 1 / self.size)]
        for order, ballot in zip(orders, ballots, strict=True):
            places = {name: place for place, name in enumerate(order)}
            if (picked := _first_pick(ballot, places)) is not None:
                positions = [places[name] for name in names]
                beliefs.append(stella_update(beliefs[-1], self.transitions, positions, picked))
        belief = dict(zip(names, min(beliefs, key=entropy).tolist(), strict=True))
        own = {name for each in ballots for name, item in each.items() if not item.fallback}
        return sorted(ranking, key=lambda name: (name not in own, -belief.get(name, 0)))


async def calibrate(kit: Kit, rehearse: Rehearsal, size: int | None, probes: int) -> Stella:
    config = kit.setup.config
    usual = config.candidates or CandidatesConfig(size=max(_USUAL_SIZE, 2 * config.k))
    offers = usual.model_copy(update={"size": size or usual.size, "plant_held_out": True})
    validation = Validation(kit, "STELLA", max(probes, FEWEST_USERS), offers)
    if probes < offers.size:
        raise validation.error(f"needs a probe for each position: set probes to {offers.size}+.")
    tally = _Tally(validation, offers.size)

    def fit() -> Stella:
        if not tally.counts.any():
            raise validation.error("cannot be calibrated: the target picked no candidate.")
        return Stella(counts=tally.counts.tolist())

    requests = list(islice(_probes(validation, offers.size), probes))
    return await validation.fitted(Stella, rehearse, tally, requests, fit)


def _probes(validation: Validation, size: int) -> Iterator[Request]:
    """The users in turn, with the item that they liked next at each position in turn."""
    usable = [
        (subject.request, item)
        for subject in validation.subjects
        for item in subject.request.candidates
        if item.id in subject.relevant and len(subject.request.candidates) == size
    ]
    if not usable:
        raise validation.error(f"finds no {size} available items to offer. Set a lower size.")
    lots = random.Random(validation.seed)
    for (request, liked), place in zip(cycle(usable), cycle(range(size))):
        order = lots.sample([item for item in request.candidates if item is not liked], size - 1)
        order.insert(place, liked)
        yield request.model_copy(update={"candidates": order})


class _Tally(Observer):
    stage = Stage.SHUFFLE

    def __init__(self, validation: Validation, size: int) -> None:
        super().__init__(validation)
        self.counts = np.zeros((size, size), np.int64)

    async def __call__(self, case: Case, request: Request, inner: Inner) -> Answer:
        answer = await inner(request)
        self.answers += 1
        offered, liked = request.candidates, self.validation.liked(case)
        places = {name_of(item): place for place, item in enumerate(offered)}
        picked = _first_pick(Offer(case, offered).ballot(answer, request), places)
        # A guard further out may have withheld a candidate.
        if picked is not None and len(offered) == len(self.counts):
            self.counts[[item.id in liked for item in offered], picked] += 1
        return answer


def _first_pick(ballot: Ballot, places: dict[str, int]) -> int | None:
    own = (name for name, item in ballot.items() if name in places and not item.fallback)
    return next(map(places.get, own), None)
