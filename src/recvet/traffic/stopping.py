"""From an experiment's counts to its verdicts.

A user counts once for each incident, when it first befalls them. If the sides are alike, who is
next does not depend on the assignment, so each count is a toss of the assignment's own coin. That
holds whatever the users' activity, however late their feedback, and as the traffic drifts.
"""

from collections.abc import Mapping
from typing import Literal, NamedTuple, get_args

from pydantic import BaseModel

from recvet.stats.shares import least_share, share_exceeds
from recvet.traffic.design import Design, Incident

SEEN = "seen"
"""Counted like an incident, at a user's first answer."""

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
    for incident in design.stop_on:
        tally = tallies.get(incident, Tally())
        if _is_worse(design, incident, tally):
            return (
                f"{incident}: {_BEFELL[incident]} for {tally.treatment:,} users of the treatment "
                f"and {tally.control:,} of the control, where the treatment's part would be "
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


def _is_worse(design: Design, incident: Incident, tally: Tally) -> bool:
    if incident == _WELCOME:
        return _is_below(design, tally, 1 - design.tolerance, _alpha(design))
    return _is_above(design, tally, 1 + design.tolerance, _alpha(design))


def _alpha(design: Design) -> float:
    """A part for each incident, watched or not, and one for the split."""
    return design.alpha / (len(get_args(Incident)) + 1)


def _is_above(design: Design, tally: Tally, ratio: float, alpha: float) -> bool:
    return share_exceeds(tally.treatment, tally.control, _share(design, ratio), alpha)


def _is_below(design: Design, tally: Tally, ratio: float, alpha: float) -> bool:
    return share_exceeds(tally.control, tally.treatment, 1 - _share(design, ratio), alpha)


def _share(design: Design, ratio: float) -> float:
    """The treatment's share of the incidents, if its rate is that many times the control's."""
    return design.chance * ratio / (design.chance * ratio + 1 - design.chance)


def _ratio(design: Design, share: float) -> float | None:
    return None if share == 1 else share / (1 - share) * (1 - design.chance) / design.chance
