"""From an Answer to a chat completion, whole or as a stream."""

import time
from collections.abc import Iterator, Sequence
from typing import Any

from recvet.core.messages import Answer, Item, Usage
from recvet.data.catalog import Catalog
from recvet.recommenders.conversational.speaking import numbered
from recvet.serve.chat.shapes import Facts
from recvet.serve.writing import strict_json

_FINISHES = {"truncated": "length", "filtered": "content_filter"}


def in_words(answer: Answer, items: Sequence[Item]) -> str:
    """The list, and then the answer's text, unless that holds the list itself."""
    text = answer.text or ""
    if not answer.items or numbered(answer.items) in text:
        return text
    # On one line, so that no title or reason can pose as a further entry.
    entries = [
        Item(title=_one_line(item.title or item.id), explanation=_one_line(item.explanation))
        for item in items
    ]
    return "\n\n".join(filter(None, [numbered(entries), text]))


def as_facts(answer: Answer, items: Sequence[Item], catalog: Catalog | None) -> Facts:
    def of(rank: int, item: Item) -> Facts:
        known = catalog[item.id] if catalog is not None and item.id else None
        facts = {name: getattr(known, name, None) for name in ("year", "creator", "categories")}
        return facts | item.model_dump(include={"id", "title", "explanation"}) | {"rank": rank}

    is_the_list = items and not answer.items
    listed = [of(rank, item) for rank, item in enumerate(items, 1)]
    return {"items": listed, "text": None if is_the_list else answer.text}


class Completion:
    """The whole Answer stands beside it, in the field `recvet`."""

    def __init__(self, answer: Answer, content: str, model: str) -> None:
        self._answer, self._content = answer, content
        self._head = {"id": f"chatcmpl-{answer.id}", "created": int(time.time()), "model": model}
        self._finish = _FINISHES.get(answer.outcome or "", "stop")

    def whole(self) -> dict[str, Any]:
        message = {"role": "assistant", "content": self._content, "refusal": None}
        choices = _choices(self._finish, message=message)
        rest = {"choices": choices, "usage": self._usage(), "recvet": self._answer}
        return self._head | {"object": "chat.completion"} | rest

    def events(self, *, with_usage: bool) -> bytes:
        head = self._head | {"object": "chat.completion.chunk"}
        chunks = (strict_json(head | chunk) for chunk in self._chunks(with_usage))
        return b"".join(b"data: " + chunk + b"\n\n" for chunk in (*chunks, b"[DONE]"))

    def _chunks(self, with_usage: bool) -> Iterator[dict[str, Any]]:
        yield {"choices": _choices(None, delta={"role": "assistant", "content": ""})}
        for line in self._content.splitlines(keepends=True):
            yield {"choices": _choices(None, delta={"content": line})}
        yield {"choices": _choices(self._finish, delta={}), "recvet": self._answer}
        if with_usage:
            yield {"choices": [], "usage": self._usage()}

    def _usage(self) -> dict[str, int]:
        """Clients add these up, so what is unknown is 0 here. `recvet.usage` keeps it apart."""
        counts = {name: count or 0 for name, count in self._answer.usage or Usage()}
        return counts | {"total_tokens": sum(counts.values())}


def _choices(finish: str | None, **content: object) -> list[dict[str, object]]:
    return [{"index": 0, **content, "logprobs": None, "finish_reason": finish}]


def _one_line(text: str | None) -> str:
    return " ".join((text or "").split())
