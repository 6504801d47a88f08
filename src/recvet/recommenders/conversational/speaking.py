"""Answers in words for a person. Only a question is ever in the LLM's own."""

from collections.abc import Sequence
from typing import Any

from recvet.core.messages import Answer, Item
from recvet.data.catalog import Catalog
from recvet.language.pack import fill
from recvet.language.tables.prompting import DialogueWording
from recvet.reading.wishes.reader import WishReader
from recvet.reading.wishes.rules import Wishes
from recvet.recommenders.conversational.doubts import Doubt
from recvet.recommenders.conversational.records import Record


class Speaker:
    def __init__(self, wording: DialogueWording, reader: WishReader, catalog: Catalog) -> None:
        self._wording, self._reader, self._catalog = wording, reader, catalog

    def asking(self, doubt: Doubt, trace: dict[str, Any]) -> Answer:
        return _without_items(doubt.question, trace | {"asked": doubt.about})

    def showing(self, record: Record) -> Answer:
        entries = [*record.wishes.in_words(self._reader.echoes), *record.notes]
        lines = [self._wording.record, *(f"- {entry}" for entry in entries), self._wording.editing]
        return _without_items("\n".join(lines) if entries else self._wording.no_record, {})

    def presenting(self, answer: Answer, wishes: Wishes, doubt: Doubt | None) -> Answer:
        """The user's rules are said back, so that a misreading shows. The platform's are not."""
        wording, overruled = self._wording, wishes.overruled(self._catalog)
        own = [rule for rule in wishes.rules if rule.source == "user" and not rule.title]
        followed = Wishes(rules=tuple(own)).without(overruled)
        refused = Wishes(rules=tuple(overruled))
        entries = numbered(answer.items or ())
        lines = [
            refused and fill(wording.overruled, rules=self._reader.echo(refused)),
            wording.offer if entries else wording.nothing_left,
            entries or None,
            followed and fill(wording.following, rules=self._reader.echo(followed)),
            doubt and doubt.question,
        ]
        text = "\n".join(line for line in lines if isinstance(line, str))
        return answer.model_copy(update={"text": text})


def numbered(items: Sequence[Item]) -> str:
    return "\n".join(
        " - ".join(filter(None, [f"{rank}. {item.title}", item.explanation]))
        for rank, item in enumerate(items, 1)
    )


def _without_items(text: str, trace: dict[str, Any]) -> Answer:
    return Answer(text=text, items=[], outcome="empty", trace=trace)
