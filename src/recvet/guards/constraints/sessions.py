"""What is kept of a conversation, so that a client may send only its last turn."""

from collections.abc import Sequence
from typing import Literal, NamedTuple

from pydantic import BaseModel, ConfigDict

from recvet.core.messages import Request
from recvet.guards.state import State, kept_for_session, place_of_session
from recvet.reading.wishes.revising import settled
from recvet.reading.wishes.rules import Wishes
from recvet.reading.wishes.steps import Statement, Turn

_MOST_TURNS = 40


class Session(BaseModel):
    """Each turn that touched a rule, without its words, and the ids of the last list.

    Turns are kept, and not the rules that they leave, so that one which withdraws a rule of the
    profile goes on doing so, and so that a turn which is sent again is not heeded twice.
    """

    model_config = ConfigDict(frozen=True, extra="forbid")

    format: Literal[1] = 1
    platform: tuple[Turn, ...] = ()
    user: tuple[Turn, ...] = ()
    shown: tuple[str, ...] = ()

    def continued(self, sent: Sequence[Turn]) -> "Session":
        """`sent` may be the last turn, the last few, or all."""
        platform = [turn for turn in sent if turn.source == "system" and turn.steps]
        earlier = [turn for turn in self.platform if turn not in platform]
        own = tuple(turn for turn in sent if turn.source == "user" and turn.steps)
        is_a_dialogue = sum(turn.source == "user" for turn in sent) > 1
        changes = {"platform": (*earlier, *platform), "user": self._joined(own, is_a_dialogue)}
        return self.model_copy(update=changes)

    def bounded(self) -> "Session":
        return self.model_copy(
            update={"platform": _folded(self.platform), "user": _folded(self.user)}
        )

    def _joined(self, sent: tuple[Turn, ...], is_a_dialogue: bool) -> tuple[Turn, ...]:
        for overlap in range(min(len(self.user), len(sent)), 0, -1):
            if self.user[-overlap:] == sent[:overlap]:
                return self.user + sent[overlap:]
        # The same opening with another sequel: the user has edited a message.
        return sent if is_a_dialogue and sent[:1] == self.user[:1] else self.user + sent


class Sessions(NamedTuple):
    state: State

    async def get(self, request: Request) -> Session:
        return await kept_for_session(self.state, request, "constraints", Session, "rules")

    async def put(self, request: Request, session: Session) -> None:
        kept = session.bounded().model_dump_json(exclude_none=True)
        await self.state.put(*_place(request), kept)

    async def put_shown(self, request: Request, ids: Sequence[str]) -> None:
        """While the model was at work, another turn may have come, or the user been forgotten."""
        if stored := await self.state.get(*_place(request)):
            session = Session.model_validate_json(stored)
            await self.put(request, session.model_copy(update={"shown": tuple(ids)}))


def _place(request: Request) -> tuple[str, str]:
    return place_of_session(request, "constraints")


def _folded(turns: tuple[Turn, ...]) -> tuple[Turn, ...]:
    """Of too many turns, the older half become one that states the rules which they left."""
    if len(turns) <= _MOST_TURNS:
        return turns
    old, recent = turns[: -_MOST_TURNS // 2], turns[-_MOST_TURNS // 2 :]
    steps = [
        Statement(rule.stance, rule.traits, 0, rule.quota, rule.is_either)
        for rule in settled(old, Wishes()).rules
    ]
    return Turn(source=old[0].source, steps=tuple(steps), adds=True), *recent
