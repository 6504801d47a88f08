"""The wishes that stand for one request, from all their sources."""

from collections.abc import Sequence

from recvet.core.messages import Message
from recvet.data.catalog import Catalog
from recvet.guards.case import Case
from recvet.guards.constraints.sessions import Session
from recvet.reading.wishes.reader import WishReader
from recvet.reading.wishes.revising import settled
from recvet.reading.wishes.rules import Wishes
from recvet.reading.wishes.steps import Statement, Turn
from recvet.reading.wishes.traits import Title


def standing(case: Case, reader: WishReader) -> Wishes:
    """What holds before a conversation: the user's memory, and then their profile."""
    if not (profile := case.asked.user.profile):
        return case.remembered
    turns = reader.turns([Message(role="user", content=profile)])
    return settled(map(binding, turns), case.remembered)


def continued(
    session: Session, messages: Sequence[Message], reader: WishReader, catalog: Catalog
) -> Session:
    shown = [
        Title(label=catalog[each].label, ids=(each,)) for each in session.shown if each in catalog
    ]
    return session.continued([binding(turn) for turn in reader.turns(messages, shown)])


def binding(turn: Turn) -> Turn:
    """Without the titles that merely came up. Praise for one would hide that it was seen."""
    steps = tuple(
        step
        for step in turn.steps
        if not (
            isinstance(step, Statement)
            and step.act in ("named", "liked")
            and isinstance(step.traits[0], Title)
        )
    )
    return turn if len(steps) == len(turn.steps) else turn.model_copy(update={"steps": steps})
