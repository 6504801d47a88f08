"""What a network is taught, and asked: in rows of the catalog and plain text."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field

from recvet.core.messages import Message, Request
from recvet.data.catalog import labelled
from recvet.language.pack import fill
from recvet.language.tables.teaching import Headings
from recvet.recommenders.inventory import Inventory

Rows = Sequence[int]


@dataclass(frozen=True)
class Prompt:
    """A list of items that is to be continued, after some lines of text."""

    lines: Sequence[str]
    shown: Rows = ()
    offered: Mapping[int, int] = field(default_factory=dict)
    """The candidates' rows, each with the number of the line that lists it."""


@dataclass(frozen=True)
class Choice:
    """The items that continue a prompt, each with a weight."""

    user: str | None
    prompt: Prompt
    wanted: Rows
    weights: Sequence[float]


@dataclass(frozen=True)
class Reply:
    """The text that answers some messages. The `twin` says the same, and is to get the same."""

    user: str | None
    messages: Sequence[Message]
    text: str
    weight: float = 1.0
    twin: Sequence[Message] = ()


Lesson = Choice | Reply


@dataclass(frozen=True)
class Script:
    """Words a request, in the same way for training and for use."""

    inventory: Inventory
    headings: Headings
    history: int

    def prompt(self, request: Request, liked: Rows) -> Prompt:
        """The list comes last, so a model that learned from histories alone finds its usual end."""
        titles = {
            row: labelled(item.title, item.year) if item.title else self.inventory[row].label
            for item in request.candidates
            if (row := self.inventory.row_of(item)) is not None
        }
        offer = [self.headings.candidates, *titles.values()] if titles else []
        lines = [" ".join(line.split()) + "\n" for line in (*offer, *self._words(request))]
        offered = {row: line for line, row in enumerate(titles, 1)}
        return Prompt(lines, list(liked[-self.history :]), offered)

    def why(self, liked: Rows, row: int, remark: str = "") -> list[Message]:
        titles = "; ".join(self.inventory[each].label for each in liked[-self.history :])
        question = fill(self.headings.why, titles=titles, title=self.inventory[row].label)
        return [Message(role="user", content=f"{remark} {question}".strip())]

    def _words(self, request: Request) -> Iterator[str]:
        if request.user.profile:
            yield f"{self.headings.user} {request.user.profile}"
        for message in request.messages:
            speaker = self.headings.user if message.role == "user" else self.headings.assistant
            yield f"{speaker} {message.content}"
        wording, domain = self.inventory.pack.wording, self.inventory.domain
        yield fill(self.headings.history, things=wording.things(domain) if wording else domain)
