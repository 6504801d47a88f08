"""What an exchange, or the feedback on it, counts for in an experiment."""

from collections.abc import Iterator
from typing import NamedTuple

from recvet.serve.traffic.design import Design, Incident
from recvet.serve.traffic.inspecting import Inspector
from recvet.serve.traffic.records import Exchange, Feedback

_WANT_A_LIST = ("recommend", "avoid")


class Mark(NamedTuple):
    event: str
    unit: str
    side: str


def incidents_in(exchange: Exchange, inspector: Inspector, slow_seconds: float) -> set[Incident]:
    request, answer = exchange.request, exchange.answer
    seen = inspector(request, answer)
    has_failed, wants_list = seen.outcome == "failed", request.intent in _WANT_A_LIST
    is_refused = not seen.slots if wants_list else seen.outcome in ("refused", "filtered", "empty")
    befell: dict[Incident, object] = {
        "failed": has_failed or answer.fallback,
        "refused": is_refused and not has_failed,
        "off_catalog": wants_list and seen.off_catalog,
        "broken_rule": seen.breaches,
        "slow": (exchange.seconds or 0) > slow_seconds,
    }
    return {incident for incident, did in befell.items() if did}


def marks_of_feedback(
    design: Design, exchange: Exchange, feedback: Feedback, place: int | None
) -> Iterator[Mark]:
    """`place` is that of the item in the list. In an interleaved one, its team has the credit.

    Where both sides answer and the control's list is shown, the treatment had no chance of any.
    """
    team = exchange.teams[place] if exchange.teams and place is not None else None
    side = team if design.is_paired else exchange.arm
    if side and (feedback.is_positive or feedback.is_negative):
        yield Mark("liked" if feedback.is_positive else "disliked", exchange.unit, side)
