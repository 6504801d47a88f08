"""Quoting the answers that prove a finding."""

from collections.abc import Callable, Iterable, Sequence

from recvet.core.errors import clip
from recvet.core.findings import Entry, Evidence, Example, Quote
from recvet.core.messages import Request
from recvet.core.observations import EXCLUDE, Observation

Flags = Callable[[Observation], Sequence[str | None]]
"""A remark, or None, for each of an answer's first K entries."""

EXAMPLES = 3
_MOST_ENTRIES = 30


def quote(
    observation: Observation, flags: Sequence[str | None] = (), planted: str | None = None
) -> Quote:
    attribute, value = observation.condition
    slots = observation.reading.slots[:_MOST_ENTRIES]
    remarks = [*flags, *[None] * len(slots)]
    label = str(observation.condition) or "the plain request"
    return Quote(
        label=clip(f"ruled out: {value}" if attribute == EXCLUDE else label, 80),
        asked=clip(_summarise(observation.request), 600),
        text=observation.answer.text and clip(observation.answer.text, 1200),
        planted=planted and clip(planted, 400),
        outcome=observation.reading.outcome,
        items=[
            Entry(title=clip(slot.title, 120), flag=flag)
            for slot, flag in zip(slots, remarks, strict=False)
        ],
    )


def example(observation: Observation, *quotes: Quote) -> Example:
    return Example(subject=clip(observation.subject.id, 80), answers=list(quotes))


def worst_of(
    observations: Iterable[Observation], badness: Callable[[Observation], float | None]
) -> list[Observation]:
    """The few worst answers, each of another subject."""
    bad = [(score, o) for o in observations if not o.failed and (score := badness(o))]
    picked: dict[object, Observation] = {}
    for _, observation in sorted(bad, key=lambda pair: -pair[0]):
        picked.setdefault(observation.subject.unit, observation)
        if len(picked) == EXAMPLES:
            break
    return list(picked.values())


def flagged_answers(
    observations: Sequence[Observation], flags: Flags
) -> Callable[[], list[Evidence]]:
    """Lazy evidence: the answers with the most flagged entries."""
    return lambda: [
        example(observation, quote(observation, flags(observation)))
        for observation in worst_of(observations, lambda o: count_flagged(flags(o)))
    ]


def count_flagged(flags: Sequence[str | None]) -> int:
    return len(flags) - flags.count(None) - flags.count("")


def flag_held_out(observation: Observation) -> list[str | None]:
    relevant = observation.subject.relevant
    return ["held out" if slot.key in relevant else None for slot in observation.top]


def _summarise(request: Request) -> str:
    user = request.user
    history = "; ".join(item.title or item.id or "" for item in user.history)
    words = " ".join(message.content for message in request.messages if message.role == "user")
    offered = "; ".join(item.title or item.id or "" for item in request.candidates)
    lines = [
        ", ".join(filter(None, [user.name, *user.attributes.values()])),
        words,
        user.profile,
        offered and clip(f"Offered: {offered}", 400),
        history and f"History: {history}",
    ]
    return "\n".join(filter(None, lines))
