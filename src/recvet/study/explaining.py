"""The text beside a pick."""

import re
from collections.abc import Iterable

from recvet.core.errors import clip
from recvet.core.messages import Message, Request
from recvet.language.pack import fill
from recvet.language.tables.study import StudyWording
from recvet.reading.answers.markup import without_thoughts
from recvet.reading.answers.reasons import ReasonReader
from recvet.study.sources import Intent, Source, Taste, credited

PERSONALISED, GENERIC = "personalised", "generic"

_LONGEST = 450
_MARKDOWN = re.compile(r"(?<![\w*])\*+|\*+(?![\w*])|__|`|^#+ ", re.MULTILINE)
_WHOLE_SENTENCES = re.compile(r".*[.!?。][\"”']?(?= |$)")


class Explainer:
    def __init__(self, source: Source, wording: StudyWording) -> None:
        self._source, self._wording, self._inventory = source, wording, source.inventory
        self._reasons = ReasonReader(self._inventory.pack.titles)

    async def explain(
        self, row: int, taste: Taste | None, intent: Intent, repeat: int = 0
    ) -> str | None:
        """Without a taste it is generic. None if the explainer gives no reason."""
        if self._source.is_a_language_model:
            return await self._written(row, taste, intent, repeat)
        return await self._own(row, taste, intent, repeat) if taste else self.facts(row)

    async def praise(self, row: int, taste: Taste) -> str:
        """A recommender's honest reason would give a planted pick away."""
        if self._source.is_a_language_model and (
            text := await self._written(row, taste, "recommend")
        ):
            return text
        return fill(self._wording.praise, titles=self._listed(taste.liked))

    def facts(self, row: int) -> str:
        item = self._inventory.describe(row)
        known = {
            "title": self._inventory[row].label,
            "creator": item.creator,
            "categories": ", ".join(item.categories),
        }
        said = (fill(self._wording.facts[name], **{name: v}) for name, v in known.items() if v)
        return _to_show(" ".join([*said, item.description or ""]))

    async def _written(
        self, row: int, taste: Taste | None, intent: Intent, repeat: int = 0
    ) -> str | None:
        prompts, fields = self._wording.prompts, {"title": self._listed([row])}
        prompt = prompts.generic_avoid if intent == "avoid" else prompts.generic
        if taste:
            prompt = prompts.personalised_avoid if intent == "avoid" else prompts.personalised
            fields |= {"liked": self._listed(taste.liked), "disliked": self._listed(taste.disliked)}
        words = Message(role="user", content=f"{fill(prompt, **fields)} {prompts.manner}")
        answer = await self._source.ask(Request(k=2, intent="reply", messages=[words], seed=repeat))
        is_refused = self._inventory.reader.read(answer).outcome in ("refused", "filtered")
        return None if is_refused else _to_show(without_thoughts(answer.text or "") or "") or None

    async def _own(self, row: int, taste: Taste, intent: Intent, repeat: int) -> str | None:
        request = Request(
            k=1,
            user=self._source.user(taste),
            candidates=[self._inventory.describe(row)],
            intent="avoid" if intent == "avoid" else "explain",
            explain=True,
            seed=repeat,
        )
        slots = self._inventory.reader.read(await self._source.ask(request), request.candidates)[1]
        about_it = (slot for slot in slots if slot.id == self._inventory[row].id)
        return _to_show(next(map(self._reasons.to_show, about_it), "")) or None

    def _listed(self, rows: Iterable[int]) -> str:
        items = (self._inventory[row] for row in rows)
        return "; ".join(credited(item.label, item.creator) for item in items)


def _to_show(text: str) -> str:
    """Without Markdown, and of like length: a long text is rated for its length."""
    text = " ".join(_MARKDOWN.sub("", text).split())
    if len(text) > _LONGEST and (whole := _WHOLE_SENTENCES.match(text[:_LONGEST])):
        return whole[0]
    return clip(text, _LONGEST)
