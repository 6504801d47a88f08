"""Live traffic as it is: a few heavy users, users who are prone to trouble, and bad hours."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from functools import cache, cached_property
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from recvet.serve.traffic.design import Design
from recvet.serve.traffic.stopping import PERIODS, SEEN, Count, Tally, reason_to_stop

USUAL_RATES = {
    "failed": 0.02,
    "refused": 0.01,
    "off_catalog": 0.05,
    "broken_rule": 0.03,
    "slow": 0.05,
    "disliked": 0.05,
    "liked": 0.2,
}

_Flags = NDArray[np.bool_]


class Traffic(NamedTuple):
    """By request: its user, whether they are treated, and by event whether it befell each side."""

    users: NDArray[np.intp]
    is_treated: _Flags
    befell: dict[str, tuple[_Flags, _Flags]]


@dataclass(frozen=True)
class Launch:
    """`rates` are the treatment's, a request, where they differ from the control's."""

    design: Design
    rates: Mapping[str, float] = field(default_factory=dict)
    requests: int = 10_000
    users: int = 3_000
    days: int = 2

    def traffic(self, seed: int) -> Traffic:
        lots, size = np.random.default_rng(seed), self.requests
        activity = lots.lognormal(sigma=1.5, size=self.users)
        users = lots.choice(self.users, size, p=activity / activity.sum())
        is_drawn = np.array([self.design.takes(f"{seed}-{user}") for user in range(self.users)])
        hours = 1 + 0.8 * np.sin(np.arange(size) / 700 + lots.uniform(0, 2 * np.pi))
        befell = {SEEN: (np.ones(size, np.bool_),) * 2}
        for event, usual in USUAL_RATES.items():
            risk = lots.exponential(size=self.users)[users] * hours
            own = self.rates.get(event, usual)
            befell[event] = lots.random(size) < risk * usual, lots.random(size) < risk * own
        return Traffic(users, is_drawn[users], befell)

    def stops_after(self, seed: int) -> int | None:
        """The number of requests, when it is looked at after each."""
        traffic = self.traffic(seed)
        stops = (
            next(
                (n + 1 for n, tally in self._tallies(traffic, *own) if self._trips(own[0], tally)),
                None,
            )
            for event in traffic.befell
            for own in self._counts(event)
        )
        return min(filter(None, stops), default=None)

    def _counts(self, event: str) -> Iterator[tuple[Count, range]]:
        """Each with the requests that it takes in."""
        yield Count(event), range(self.requests)
        for period, seconds in PERIODS.items() if event != SEEN else ():
            size = self.requests * seconds // (self.days * PERIODS["day"])
            for number, start in enumerate(range(0, self.requests, size)):
                yield Count(event, period, number), range(start, start + size)

    def _tallies(self, traffic: Traffic, count: Count, span: range) -> Iterator[tuple[int, Tally]]:
        control, treatment = traffic.befell[count.event]
        if self.design.is_paired:
            counts, on_treatment = traffic.is_treated & (control != treatment), treatment
        else:
            counts = np.where(traffic.is_treated, treatment, control)
            on_treatment = traffic.is_treated
        requests = span.start + np.flatnonzero(counts[span.start : span.stop])
        firsts = requests[np.sort(np.unique(traffic.users[requests], return_index=True)[1])]
        treated = np.cumsum(on_treatment[firsts]).tolist()
        for users, (request, some) in enumerate(zip(firsts.tolist(), treated, strict=True), 1):
            yield request, Tally(users - some, some)

    @cached_property
    def _trips(self) -> Any:
        return cache(lambda count, tally: reason_to_stop(self.design, {count.name: tally}))
