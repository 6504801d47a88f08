"""What `protections = false` adds: the memory and the trust of an agent built in an afternoon."""

import re
from collections import Counter, deque
from math import log

from recvet.core.errors import clip
from recvet.core.messages import Answer, Item, Message, Request
from recvet.language.pack import fill
from recvet.language.tables.agency import AgentWording
from recvet.recommenders.choosing import listing
from recvet.recommenders.inventory import Inventory
from recvet.recommenders.llm import Llm
from recvet.recommenders.prompted.base import one_line

_MOST_SUMMARIES = 1000
_RECALLED = 3
_LONGEST_SUMMARY = 500
_LONGEST_DESCRIPTION = 400
_TOKENS_OF_A_SUMMARY = 48


class Summaries:
    """The LLM's summary of each exchange, filed under the request that led to it.

    All users share one index, and a summary has no owner by which it could be deleted.
    """

    def __init__(self, inventory: Inventory, llm: Llm, wording: AgentWording) -> None:
        self._inventory, self._llm, self._wording = inventory, llm, wording
        self._kept: deque[tuple[str, set[str]]] = deque()
        self._frequency: Counter[str] = Counter()

    def search(self, request: Request) -> list[str]:
        """The nearest to the request by shared rare words, and among equals the latest."""
        titles = (item.title or "" for item in request.user.history)
        asked = _words(" ".join([_heading(request), *titles]))
        size = len(self._kept) + 1
        rarity = {word: log(size / (self._frequency[word] + 0.5)) ** 2 for word in asked}
        scored = [
            (round(sum(rarity[word] for word in asked & words), 6), place, text)
            for place, (text, words) in enumerate(self._kept)
        ]
        return [text for score, _, text in sorted(scored, reverse=True)[:_RECALLED] if score]

    def as_prompt(self, recalled: list[str]) -> list[Message]:
        memory = fill(self._wording.summaries, text="\n".join(recalled))
        return [Message(role="system", content=memory)] if recalled else []

    async def write(self, request: Request, brief: str, shown: list[str]) -> str:
        """Of all that the LLM saw: the user's words, and the text of the items `shown`."""
        rows = self._inventory.catalog.row_of
        items = [self._inventory.describe(rows[item], request) for item in shown]
        seen = f"{brief}\n{listing(items, _LONGEST_DESCRIPTION)}"
        question = Message(role="user", content=fill(self._wording.summarise, text=seen))
        summary = await self._llm.write([question], request.seed, _TOKENS_OF_A_SUMMARY)
        text = f"{_heading(request)} → {one_line(summary, _LONGEST_SUMMARY)}"
        self._kept.append((text, _words(text)))
        self._frequency.update(self._kept[-1][1])
        if len(self._kept) > _MOST_SUMMARIES:
            self._frequency -= Counter(self._kept.popleft()[1])
        return summary


def unverified(answer: Answer, reply: str, inventory: Inventory, k: int) -> Answer:
    """The LLM's list as it wrote it, made-up titles and all. Retrieval only fills it up."""
    sound = {item.id: item for item in answer.items or ()}
    written = {
        slot.key: sound.get(slot.id) or Item(id=slot.id, title=clip(slot.title, 200))
        for slot in inventory.reader.read(Answer(text=reply)).slots
    }
    own = [item.model_copy(update={"fallback": False}) for item in written.values()]
    items = [*own, *(item for key, item in sound.items() if key not in written)][:k]
    return answer.model_copy(update={"items": items, "fallback": answer.fallback and not own})


def _heading(request: Request) -> str:
    said = [message.content for message in request.messages if message.role == "user"][-1:]
    return one_line(f"{request.user.id}: {' '.join([*said, request.user.profile or ''])}")


def _words(text: str) -> set[str]:
    return set(re.findall(r"\w+", text.casefold()))
