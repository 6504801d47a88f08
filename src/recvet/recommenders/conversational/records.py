"""What is kept of a conversation between its turns. It lives in memory only, and is bounded."""

from collections import OrderedDict
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace

from recvet.core.hashing import digest
from recvet.core.messages import Message, Request
from recvet.reading.wishes.rules import Wishes

_Key = tuple[str | None, str | None]

MOST_RULES = 200
MOST_NOTES = 10
_EXPENDABLE_FIRST = ("named", "seen", "liked", "wanted", "unwanted")


@dataclass(frozen=True)
class Record:
    """`notes` are the user's profile: what they have said of themselves that makes no rule."""

    wishes: Wishes = field(default_factory=Wishes)
    notes: tuple[str, ...] = ()
    session: str | None = None
    heard: tuple[int, str] = (0, "")
    """How many messages the last request had, and their digest."""
    last_reply: str = ""

    def news(self, messages: Sequence[Message]) -> list[Message]:
        """What has not been read yet. A client may send all turns, or only the last."""
        count, known = self.heard
        if 0 < count < len(messages) and _digest(messages[:count]) == known:
            return list(messages[count:])
        if self.last_reply and all(message.role != "assistant" for message in messages):
            return [Message(role="assistant", content=self.last_reply), *messages]
        return list(messages)

    def having_heard(self, messages: Sequence[Message]) -> "Record":
        return replace(self, heard=(len(messages), _digest(messages)))

    def bounded(self) -> "Record":
        """The oldest of the least binding go first."""
        rules = sorted(self.wishes.rules, key=lambda rule: _EXPENDABLE_FIRST.index(rule.stance))
        wishes = self.wishes.without(rules[:-MOST_RULES])
        return replace(self, wishes=wishes, notes=self.notes[-MOST_NOTES:])


class Records:
    """Beyond `size` conversations, the one that has been idle longest is dropped."""

    def __init__(self, outlasts_sessions: Callable[[str], bool], size: int) -> None:
        self._outlasts_sessions, self._size = outlasts_sessions, size
        self._records: OrderedDict[_Key, Record] = OrderedDict()

    def get(self, request: Request) -> Record:
        record = self._records.get(self._key(request), Record())
        if request.session is not None and request.session == record.session:
            return record
        # What someone was in the mood for, and was shown, ends with the session.
        passing = (rule for rule in record.wishes.rules if rule.stance in ("wanted", "named"))
        return Record(record.wishes.without(passing), record.notes, request.session)

    def put(self, request: Request, record: Record) -> None:
        key = self._key(request)
        if key != (None, None):
            self._records[key] = record.bounded()
            self._records.move_to_end(key)
            if len(self._records) > self._size:
                self._records.popitem(last=False)

    def amend(self, request: Request, reply: str, notes: Sequence[str]) -> None:
        """A record that was forgotten while the LLM was at work does not come back."""
        if record := self._records.get(self._key(request)):
            self.put(request, replace(record, last_reply=reply, notes=(*record.notes, *notes)))

    def forget(self, name: str) -> None:
        """All of that user, or the anonymous session of that name."""
        for key in [key for key in self._records if key[0] == name or key == (None, name)]:
            del self._records[key]

    def _key(self, request: Request) -> _Key:
        """It holds the user too, so that a session's name alone opens no one else's record."""
        user, session = request.user.id, request.session
        if user is not None and self._outlasts_sessions(user):
            return user, None
        return (user, session) if session is not None else (None, None)


def _digest(messages: Sequence[Message]) -> str:
    return digest([(message.role, message.content) for message in messages])
