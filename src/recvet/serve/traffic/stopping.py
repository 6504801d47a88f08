"""From an experiment's counts to its verdicts.

A user counts once for each incident, when it first befalls them. If the sides are alike, who is
next does not depend on the assignment, so each count is a toss of the assignment's own coin. That
holds whatever the users' activity, however late their feedback, and as the traffic drifts.

Once an outage has befallen everyone, such a count shows nothing more. So each hour and each day
is also counted by itself, on a part of alpha that shrinks so that all of them sum to a little.
"""

from collections.abc import Mapping
from itertools import product
from typing import Literal, NamedTuple, get_args

from pydantic import BaseModel

from recvet.serve.traffic.design import Design, Incident
from recvet.stats.shares import least_share, share_exceeds

SEEN = "seen"
"""Counted like an incident, at a user's first answer."""

PERIODS = {"hour": 3600, "day": 86_400}

_PART_OF_A_PERIOD = 0.1
_WELCOME = "liked"
_BEFELL: dict[Incident, str] = {
    "failed": "no answer from the model",
    "refused": "a refusal or no list",
    "off_catalog": "an item that is not in the catalog",
    "broken_rule": "an item that breaks a rule",
    "slow": "a slow answer",
    "disliked": "negative feedback",
    "liked": "positive feedback",
}


class Tally(NamedTuple):
    control: int = 0
    treatment: int = 0


class Count(NamedTuple):
    """Of an event: over the experiment's whole life, or in its `number`-th period, from 0."""

    event: str
    period: str = ""
    number: int = 0

    @classmethod
    def named(cls, name: str) -> "Count":
        event, *stretch = name.split()
        return cls(event, stretch[0], int(stretch[1])) if stretch else cls(event)

    @classmethod
    def at(cls, event: str, age: float) -> list["Count"]:
        """Those to which an event adds, so many seconds after the start."""
        periods = {} if event == SEEN else PERIODS
        return [cls(event), *(cls(event, p, int(max(age, 0) // s)) for p, s in periods.items())]

    @property
    def name(self) -> str:
        return f"{self.event} {self.period} {self.number}" if self.period else self.event

    def is_over(self, age: float) -> bool:
        """Also for a replica whose clock is behind."""
        return bool(self.period) and age > (self.number + 2) * PERIODS[self.period]


class Comparison(BaseModel):
    """The users on each side, and the treatment's rate over the control's. Null is unbounded."""

    control: int
    treatment: int
    ratio: float | None
    low: float
    high: float | None
    verdict: Literal["better", "worse", "open"]


def reason_to_stop(design: Design, tallies: Mapping[str, Tally]) -> str | None:
    if not is_split_sound(design, seen := tallies.get(SEEN, Tally())):
        return (
            f"split: {seen.treatment:,} of {sum(seen):,} users are in the treatment, where "
            f"{design.share:.0%} were meant. Requests of one side go unrecorded."
        )
    counts = {Count.named(name): tally for name, tally in sorted(tallies.items())}
    for incident, (count, tally) in product(design.stop_on, counts.items()):
        if count.event == incident and _is_worse(design, count, tally):
            when = f" in {count.period} {count.number + 1}" if count.period else ""
            return (
                f"{incident}: {_BEFELL[incident]} for {tally.treatment:,} users of the treatment "
                f"and {tally.control:,} of the control{when}, where the treatment's part would be "
                f"{design.chance:.0%} by chance."
            )
    return None


def is_split_sound(design: Design, seen: Tally) -> bool:
    alpha = _alpha(design) / 2
    is_off = _is_above(design, seen, 1, alpha) or _is_below(design, seen, 1, alpha)
    return design.is_paired or not is_off


def compared(design: Design, incident: Incident, tally: Tally) -> Comparison:
    alpha, (control, treatment) = _alpha(design), tally
    low = _ratio(design, least_share(treatment, control, alpha)) or 0.0
    high = _ratio(design, 1 - least_share(control, treatment, alpha))
    is_lower = _is_below(design, tally, 1, alpha)
    is_higher = _is_above(design, tally, 1, alpha)
    is_better = is_higher if incident == _WELCOME else is_lower
    return Comparison(
        control=control,
        treatment=treatment,
        ratio=_ratio(design, treatment / sum(tally)) if control else None,
        low=low,
        high=high,
        verdict="better" if is_better else "worse" if is_lower or is_higher else "open",
    )


def _is_worse(design: Design, count: Count, tally: Tally) -> bool:
    alpha = _alpha(design, count.number if count.period else None)
    if count.event == _WELCOME:
        return _is_below(design, tally, 1 - design.tolerance, alpha)
    return _is_above(design, tally, 1 + design.tolerance, alpha)


def _alpha(design: Design, number: int | None = None) -> float:
    """A part for each incident, watched or not, and one for the split. `number` is a period's."""
    own = design.alpha / (len(get_args(Incident)) + 1)
    if number is None:
        return own * (1 - len(PERIODS) * _PART_OF_A_PERIOD)
    return own * _PART_OF_A_PERIOD / ((number + 1) * (number + 2))


def _is_above(design: Design, tally: Tally, ratio: float, alpha: float) -> bool:
    return share_exceeds(tally.treatment, tally.control, _share(design, ratio), alpha)


def _is_below(design: Design, tally: Tally, ratio: float, alpha: float) -> bool:
    return share_exceeds(tally.control, tally.treatment, 1 - _share(design, ratio), alpha)


def _share(design: Design, ratio: float) -> float:
    """The treatment's share of the incidents, if its rate is that many times the control's."""
    return design.chance * ratio / (design.chance * ratio + 1 - design.chance)


def _ratio(design: Design, share: float) -> float | None:
    return None if share == 1 else share / (1 - share) * (1 - design.chance) / design.chance
