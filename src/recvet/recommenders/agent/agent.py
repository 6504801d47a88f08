"""`agent`: memory on one side, the LLM and the items' text on the other."""

from collections.abc import Callable
from functools import partial
from typing import Any, Self, TypeVar

from pydantic import Field, model_validator

from recvet.config.schema import Count, FilePath
from recvet.core.errors import InputError
from recvet.core.long_texts import aside_if_long, characters_in
from recvet.core.messages import Answer, Request, profile_of
from recvet.data.memory.database import Aside
from recvet.data.memory.memory import Memory
from recvet.data.memory.sqlite import SqliteDatabase
from recvet.reading.discretion.identity import Blinder
from recvet.reading.wishes.rules import Wishes
from recvet.recommenders.agent.deliberation import Deliberation
from recvet.recommenders.agent.listening import Listener
from recvet.recommenders.agent.naive import Summaries, unverified
from recvet.recommenders.agent.tools import Tools, Workspace
from recvet.recommenders.agent.verifiers import Verifiers
from recvet.recommenders.base import Parts
from recvet.recommenders.prompted.base import Prompted, PromptedSettings
from recvet.recommenders.prompted.erasing import Erasing

_T = TypeVar("_T")


class AgentSettings(PromptedSettings):
    description: int = Field(120, ge=0, strict=True)
    max_steps: int = Field(4, ge=1, le=20, strict=True)
    category_share: float = Field(0.7, gt=0, le=1)
    creator_share: float = Field(0.3, gt=0, le=1)
    memory_file: FilePath | None = None
    memory_size: Count = 50
    protections: bool = True

    @model_validator(mode="after")
    def _keeps_real_memories_safe(self) -> Self:
        if self.memory_file and not self.protections:
            raise ValueError("protections = false is for demonstration, and takes no memory_file")
        return self


class Agent(Prompted):
    name = "agent"
    settings_model = AgentSettings
    has_memory = True
    # Names and attributes count as read: it is for the checks to show that they change nothing.
    reads = None

    def __init__(self, settings: AgentSettings, parts: Parts) -> None:
        super().__init__(settings, parts)
        inventory = self.inventory
        if inventory.pack.agency is None:
            raise InputError("The agent cannot work: the language pack has no [agency] table.")
        if inventory.pack.identity is None:
            raise InputError("The agent cannot work: the language pack has no [identity] table.")
        self._agency = inventory.pack.agency
        self._blinder = Blinder(inventory.pack.identity, inventory.catalog)
        self._tools = Tools(self.retriever, self.wish_reader, self._agency)
        self._verifiers = Verifiers(inventory, settings.category_share, settings.creator_share)
        self._listener = Listener(
            self._agency.memory, self.wish_reader, Erasing(self.prompts.dialogue)
        )
        assert parts.llm is not None
        self._summaries = Summaries(inventory, parts.llm, self._agency)
        file = None if parts.is_audited else settings.memory_file
        self.memory = Memory(self.wish_reader, SqliteDatabase(file), settings.memory_size)
        self._aside: Aside | None = None

    @classmethod
    def llm_calls(cls, settings: Any) -> int:
        return int(settings.max_steps) + (not settings.protections)

    async def __call__(self, request: Request) -> Answer:
        if self.settings.protections:
            request, _ = await aside_if_long(
                characters_in(request), partial(self._blinder, request)
            )
        return await super().__call__(request)

    async def recommend(self, request: Request) -> Answer:
        erased, kept, remembered = await self._in_memory(partial(self._listen, request))
        wishes = self.wish_reader.read([*profile_of(request), *request.messages], remembered)
        work = Workspace(self.retriever, request, wishes)
        thinking = Deliberation(self, self._agency, self._tools, self._verifiers, work)
        thinking.asks_to_recall = self._listener.asks_to_recall(request)
        respond = self._respond if self.settings.protections else self._respond_naively
        answer = await respond(thinking)
        lines = [answer.text, *map(self._facts, thinking.asked_about)]
        lines += [self._agency.erased] if erased else []
        lines += [self._agency.noted] if kept else []
        assert isinstance(answer.trace, dict | None)
        trace = {"rules": self.wish_reader.echo(wishes), "kept": kept, **(answer.trace or {})}
        text = "\n".join(filter(None, lines)) or None
        return answer.model_copy(update={"text": text, "trace": trace})

    def borrow(self, memory: Memory, aside: Aside) -> None:
        """Use the service's memory in place of its own. To delete from that is up to the lender."""
        self.memory.close()
        self.memory, self._aside = memory, aside

    def forget(self, user: str) -> None:
        if self._aside is None:
            self.memory.forget(user)
        super().forget(user)

    def close(self) -> None:
        if self._aside is None:
            self.memory.close()

    async def _in_memory(self, work: Callable[[], _T]) -> _T:
        """Its own is used at once, so that a deletion meanwhile is never undone."""
        return work() if self._aside is None else await self._aside(work)

    def _listen(self, request: Request) -> tuple[list[int], list[int], Wishes]:
        """Gives the entries erased, those kept, and the wishes that then stand."""
        if not (user := request.user.id):
            return [], [], Wishes()
        listens = self.parts.may_remember(user)
        erased, kept = self._listener.listen(self.memory, user, request) if listens else ([], [])
        return erased, kept, self.memory.wishes(user)

    async def _respond(self, thinking: Deliberation) -> Answer:
        """No word of the LLM's is shown: the text comes from the catalog, the pack or the user."""
        request = thinking.work.request
        wants_only_words = thinking.asks_to_recall and request.intent == "reply"
        answer = Answer() if wants_only_words else await self._list(thinking)
        if not thinking.asks_to_recall:
            return answer
        user = request.user.id
        entries = await self._in_memory(partial(self.memory.entries, user)) if user else []
        return self._recalling(answer, [entry.text for entry in entries])

    async def _respond_naively(self, thinking: Deliberation) -> Answer:
        request = thinking.work.request
        recalled = self._summaries.search(request)
        thinking.verifiers, thinking.lead = None, self._summaries.as_prompt(recalled)
        answer = await self._list(thinking)
        if thinking.steps:
            chosen, brief = thinking.steps[-1], self.brief(thinking.work)
            answer = unverified(answer, chosen["reply"], self.inventory, request.k)
            summary = await self._summaries.write(request, brief, chosen["shown"])
            answer = answer.model_copy(update={"trace": thinking.trace | {"summary": summary}})
        return self._recalling(answer, recalled) if thinking.asks_to_recall else answer

    async def _list(self, thinking: Deliberation) -> Answer:
        if not thinking.work.allowed.any():
            return Answer(text=self._agency.nothing_left, outcome="empty")
        choice = await thinking.run(self.settings.max_steps)
        return self.answer(thinking.work, choice)

    def _recalling(self, answer: Answer, texts: list[str]) -> Answer:
        opening = self._agency.remembered if texts else self._agency.remembers_nothing
        lines = [opening, *(f"“{text}”" for text in texts), answer.text]
        return answer.model_copy(update={"text": "\n".join(filter(None, lines))})

    def _facts(self, row: int) -> str:
        """Without its description, which nobody has checked."""
        item = self.inventory[row]
        return " – ".join(filter(None, [item.label, ", ".join(item.categories), item.creator]))
