"""Profiles of items and users, written by the LLM and held against the catalog."""

import asyncio
from collections import Counter
from collections.abc import Mapping, Sequence
from typing import TypeVar

import numpy as np

from recvet.core.errors import clip
from recvet.core.messages import Message, User
from recvet.language.pack import fill
from recvet.language.tables.profiling import ProfilingWording
from recvet.recommenders.base import Parts
from recvet.recommenders.inventory import Rows
from recvet.recommenders.text.cache import Cache
from recvet.recommenders.text.vetting import Vetter

_Key = TypeVar("_Key")

_LONGEST_ITEM = 400
_LONGEST_PROFILE = 400
_LATEST_ITEMS = 8
_TOKENS = 72


class Writer:
    """What it wrote, and what it dropped, is added to `notices`."""

    def __init__(
        self, parts: Parts, texts: Sequence[str], wording: ProfilingWording, notices: list[str]
    ) -> None:
        assert parts.llm is not None
        self._llm, self._inventory, self._seed = parts.llm, parts.inventory, parts.seed
        self._texts, self.wording, self.notices = texts, wording, notices

    async def items(self, most: int) -> dict[int, str]:
        """Those that are used least go first: their text is all that is known of them."""
        lengths = np.array(list(map(len, self._texts)))
        order = np.lexsort((lengths, self._inventory.popularity))
        rows = list(map(int, order[self._inventory.is_available[order]][:most]))
        prompts = [fill(self.wording.describe_item, item=self.brief(row)) for row in rows]
        replies = await self.about_items(prompts)
        sources = {row: np.array([row]) for row in rows}
        return self._vetted("item", sources, prompts, replies, len(self._inventory))

    async def users(self, most: int) -> dict[str, str]:
        """The most active go first. Nothing about a person goes into the cache on disk."""
        counts = self._inventory.events["user"].value_counts()
        active = counts.sort(["count", "user"], descending=[True, False])["user"].head(most)
        liked = {user: self._inventory.past(User(id=user)).liked for user in active}
        sources = {user: rows[-_LATEST_ITEMS:] for user, rows in liked.items() if rows.size}
        prompts = [
            fill(self.wording.describe_user, items="\n".join(map(self._line, rows)))
            for rows in sources.values()
        ]
        replies = await asyncio.gather(*map(self._ask, prompts))
        return self._vetted("user", sources, prompts, replies, len(counts))

    async def about_items(self, prompts: Sequence[str], entries: int = 0) -> list[str]:
        """Replies from the cache where they are in it; lists, if they are to have `entries`."""
        cache = Cache("replies", [self._llm.identity, self._seed]) if self._llm.identity else None
        kept = cache.get(prompts) if cache else {}

        async def reply(prompt: str) -> str:
            if prompt in kept:
                return kept[prompt].decode()
            text = await self._ask(prompt, entries)
            # A failed call gives no text, and may work the next time.
            if cache and text:
                cache.put({prompt: text.encode()})
            return text

        return await asyncio.gather(*map(reply, prompts))

    def brief(self, row: int) -> str:
        return clip(" ".join(self._texts[row].split()), _LONGEST_ITEM)

    def _line(self, row: int) -> str:
        item = self._inventory[row]
        return "; ".join(filter(None, [f"- {item.label}", ", ".join(item.categories)]))

    async def _ask(self, prompt: str, entries: int = 0) -> str:
        messages = [Message(role="user", content=prompt)]
        if entries:
            return await self._llm.list(messages, self._seed, entries)
        return await self._llm.write(messages, self._seed, _TOKENS)

    def _vetted(
        self,
        kind: str,
        sources: Mapping[_Key, Rows],
        prompts: Sequence[str],
        replies: Sequence[str],
        total: int,
    ) -> dict[_Key, str]:
        if not sources:
            return {}
        vetter = Vetter(self._inventory, self._texts, self.wording)
        kept: dict[_Key, str] = {}
        faults: Counter[str] = Counter()
        for (key, rows), prompt, reply in zip(sources.items(), prompts, replies, strict=True):
            profile = clip(" ".join(reply.split()), _LONGEST_PROFILE)
            if fault := vetter.fault(profile, rows, prompt):
                faults[fault] += 1
            else:
                kept[key] = profile
        why = ", ".join(f"{count:,} {fault}" for fault, count in faults.most_common())
        self.notices.append(
            f"The LLM was asked for profiles of {len(sources):,} of {total:,} {kind}s "
            f"({kind}_profiles): {len(kept):,} kept, {faults.total():,} dropped"
            f"{f' ({why})' if why else ''}."
        )
        return kept
