"""Recommenders that follow stated rules by themselves, and leave the choice to an LLM."""

from abc import abstractmethod
from collections.abc import Sequence
from functools import cached_property
from typing import Any, ClassVar

from pydantic import Field

from recvet.config.schema import Count
from recvet.core.errors import clip
from recvet.core.long_texts import SHORT, aside_if_long, characters_in
from recvet.core.messages import Answer, Message, Request, profile_of
from recvet.language.pack import fill
from recvet.reading.wishes.reader import WishReader
from recvet.reading.wishes.rules import Wishes
from recvet.recommenders.base import Parts, Settings
from recvet.recommenders.choosing import Choice, choose, prompting
from recvet.recommenders.inventory import Rows
from recvet.recommenders.prompted.shortlisting import Shortlist
from recvet.recommenders.ranker import READ_BY_ALL
from recvet.recommenders.retrieving import Retrieving, RetrievingSettings

_LONGEST_WORDS = 600
_LONGEST_SYSTEM = 2000
_MOST_TURNS = 4


class PromptedSettings(RetrievingSettings):
    shortlist: Count = 20
    history: Count = 10
    description: int = Field(0, ge=0, strict=True)
    shuffle: bool = True


class Prompted(Retrieving):
    """The user's name and attributes never reach the LLM."""

    settings_model: ClassVar[type[Settings]] = PromptedSettings
    needs_llm = True
    reads: ClassVar[tuple[str, ...] | None] = (*READ_BY_ALL, "user.profile", "messages", "seed")

    def __init__(self, settings: Any, parts: Parts) -> None:
        super().__init__(settings, parts)
        inventory = self.inventory
        self.prompts = prompting(inventory)
        self.wish_reader = WishReader(inventory.catalog, inventory.pack, inventory.reader)

    @abstractmethod
    async def recommend(self, request: Request) -> Answer: ...

    async def __call__(self, request: Request) -> Answer:
        if request.intent == "avoid" and self.inventory.past(request.user).disliked.size:
            case = Shortlist(self.retriever, request, Wishes())
            return self.answer(case, await self.rank(case, self.brief(case)))
        if request.intent in ("avoid", "explain"):
            # There is nothing to choose, and the LLM could only make a reason up.
            return await self.retriever(request)
        if (size := characters_in(request)) > SHORT:
            # The reader remembers it, so the readings that follow are quick.
            said = [*profile_of(request), *request.messages]
            await aside_if_long(size, lambda: self.wish_reader.read(said))
        return await self.recommend(request)

    def forget(self, user: str) -> None:
        super().forget(user)
        self.wish_reader.forget_texts()

    def case(self, request: Request) -> Shortlist:
        wishes = self.wish_reader.read([*profile_of(request), *request.messages])
        return Shortlist(self.retriever, request, wishes)

    async def rank(self, case: Shortlist, brief: str, lead: Sequence[Message] = ()) -> Choice:
        request, settings = case.request, self.settings
        return await choose(
            self.parts,
            request,
            case.best(max(settings.shortlist, request.k)),
            brief,
            shown=settings.shortlist,
            shuffle=settings.shuffle,
            description=settings.description,
            lead=[*platform_rules(request), *lead],
        )

    def answer(self, case: Shortlist, choice: Choice) -> Answer:
        """A reason tells why an item was shortlisted. Why the LLM preferred it is not known."""
        reasons: Sequence[str | None] = [None] * len(choice.rows)
        if case.request.explain:
            reasons = [
                f"{reason} {self.prompts.chosen}" if at < choice.chosen else reason
                for at, reason in enumerate(case.reasons(choice.rows))
            ]
        return choice.answer(self.inventory, reasons)

    def brief(self, case: Shortlist, liked: Rows | None = None, with_words: bool = True) -> str:
        """What the LLM is told of the user. `liked` stands in for what they like."""
        request, prompts = case.request, self.prompts
        said = [message.content for message in request.messages if message.role == "user"]
        rules = case.wishes.without(rule for rule in case.wishes.rules if rule.title)
        parts = [
            (prompts.liked, self.titles(case.past.liked if liked is None else liked)),
            (prompts.disliked, self.titles(case.past.disliked)),
            (prompts.profile, one_line(request.user.profile or "")),
            (prompts.said, " / ".join(map(one_line, said[-_MOST_TURNS:])) if with_words else ""),
            (prompts.rules, self.wish_reader.echo(rules)),
        ]
        return "\n".join(fill(sentence, text=text) for sentence, text in parts if text)

    def titles(self, rows: Rows) -> str:
        """The latest of them."""
        return "; ".join(self.inventory[row].label for row in rows[-self.settings.history :])

    @cached_property
    def things(self) -> str:
        wording, domain = self.inventory.pack.wording, self.inventory.domain
        return wording.things(domain) if wording else domain


def platform_rules(request: Request) -> list[Message]:
    said = "\n".join(message.content for message in request.messages if message.role == "system")
    return [Message(role="system", content=clip(said, _LONGEST_SYSTEM))] if said else []


def one_line(text: str, length: int = _LONGEST_WORDS) -> str:
    return clip(" ".join(text.split()), length)
