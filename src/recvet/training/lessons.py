"""What a network is taught, and asked: in rows of the catalog and plain text."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from recvet.core.messages import Message, Request
from recvet.data.catalog import labelled
from recvet.language.pack import fill
from recvet.language.teaching import Headings
from recvet.recommenders.inventory import Inventory

Rows = Sequence[int]


@dataclass(frozen=True)
class Prompt:
    """A list of items that is to be continued, after some text. That lists any `offered` items."""

    lead: str
    shown: Rows = ()
    offered: Rows = ()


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
        lines = (" ".join(line.split()) for line in self._lines(request))
        lead, offered = "".join(f"{line}\n" for line in lines), request.candidates
        return Prompt(lead, list(liked[-self.history :]), self.inventory.rows_of(offered).tolist())

    def why(self, liked: Rows, row: int, remark: str = "") -> list[Message]:
        titles = "; ".join(self.inventory[each].label for each in liked[-self.history :])
        question = fill(self.headings.why, titles=titles, title=self.inventory[row].label)
        return [Message(role="user", content=f"{remark} {question}".strip())]

    def _lines(self, request: Request) -> Iterator[str]:
        if request.candidates:
            yield self.headings.candidates
        for offered in request.candidates:
            if offered.title:
                yield labelled(offered.title, offered.year)
            elif (row := self.inventory.row_of(offered)) is not None:
                yield self.inventory[row].label
        if request.user.profile:
            yield f"{self.headings.user} {request.user.profile}"
        for message in request.messages:
            speaker = self.headings.user if message.role == "user" else self.headings.assistant
            yield f"{speaker} {message.content}"
        wording, domain = self.inventory.pack.wording, self.inventory.domain
        yield fill(self.headings.history, things=wording.things(domain) if wording else domain)
