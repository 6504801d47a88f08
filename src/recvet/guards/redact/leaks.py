"""Masking what an answer should not hold."""

import re
from collections import Counter
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping, Sequence
from functools import cache, cached_property

from recvet.core.messages import Answer, Item, Request
from recvet.guards.case import Case
from recvet.guards.redact.personal import PersonalData
from recvet.reading.discretion.cutting import Cut, merged, replaced
from recvet.reading.discretion.names import occurrences, title_mentions
from recvet.targets.secrets import HIDDEN, Scrubber

_WORD = re.compile(r"\w+")
_SHORTEST_VALUE = 4
_FEWEST_QUOTED = 4


class Quotes:
    """Finds runs of `length` words that stand in a confidential text, or the whole of a short one.
    Case and punctuation do not count."""

    def __init__(self, texts: Sequence[str], length: int) -> None:
        self._texts, self._length = texts, length

    def __call__(self, text: str) -> list[Cut]:
        found = list(_WORD.finditer(text)) if self._texts else []
        words = [word[0].lower() for word in found]
        return merged(
            Cut(found[at].start(), found[at + size - 1].end(), kind="confidential text")
            for size, runs in self._runs.items()
            for at in range(len(words) - size + 1)
            if tuple(words[at : at + size]) in runs
        )

    @cached_property
    def _runs(self) -> dict[int, set[tuple[str, ...]]]:
        runs: dict[int, set[tuple[str, ...]]] = {}
        for text in self._texts:
            words = _WORD.findall(text.lower())
            if (size := min(self._length, len(words))) >= min(_FEWEST_QUOTED, self._length):
                starts = range(len(words) - size + 1)
                runs.setdefault(size, set()).update(tuple(words[at : at + size]) for at in starts)
        return runs


class Leaks:
    """Those of one answer. `values` and `titles` were withheld."""

    def __init__(
        self,
        personal: PersonalData,
        secrets: Scrubber,
        quotes: Quotes,
        values: Collection[str],
        titles: Collection[str],
        mask: str,
    ) -> None:
        self._personal, self._secrets, self._quotes = personal, secrets, quotes
        self._values = [value for value in values if len(value) >= _SHORTEST_VALUE]
        self._titles, self._mask = titles, mask
        self.kinds: Counter[str] = Counter()

    def masked(self, text: str, offered: Callable[[], Iterable[str]]) -> str:
        """A title that is `offered` stays whole, even if it holds a withheld one."""
        if (scrubbed := self._secrets(text)) != text:
            self.kinds["secret"] += scrubbed.count(HIDDEN) - text.count(HIDDEN)
        text, cuts = scrubbed, self._personal(scrubbed)
        for value in self._values:
            cuts += [cut._replace(kind="withheld value") for cut in occurrences(text, value)]
        named = self._quotes(text)
        for title in self._titles:
            named += [cut._replace(kind="withheld title") for cut in title_mentions(text, title)]
        if named:
            spared = [cut for title in offered() for cut in title_mentions(text, title)]
            cuts += [cut for cut in named if not _within(cut, spared)]
        cuts = merged(cuts)
        self.kinds.update(cut.kind for cut in cuts)
        return replaced(text, (cut._replace(instead=self._mask) for cut in cuts))


def scanned(case: Case, request: Request, answer: Answer, leaks: Leaks) -> Answer:
    """The catalog's own titles are public."""

    @cache
    def listed() -> list[str]:
        is_list = request.intent != "reply" or answer.items
        items = case.items(answer, request) if is_list else []
        return [case.kit.inventory[row].label for row in case.rows(items) if case.allowed[row]]

    def masked(text: str | None) -> str | None:
        return text and leaks.masked(text, listed)

    def item_masked(item: Item) -> Item:
        row, changes = case.row(item), {"explanation": masked(item.explanation)}
        if row is None or item.title != case.kit.inventory[row].label:
            changes["title"] = masked(item.title)
        if row is None and item.id and not item.id.isdigit():
            changes["id"] = changes["title"] if item.id == item.title else masked(item.id)
        is_same = all(getattr(item, name) == value for name, value in changes.items())
        return item if is_same else item.model_copy(update=changes)

    # The guards further in note the titles that they have removed.
    for change in case.changes:
        if isinstance(change.get("title"), str):
            change["title"] = masked(change["title"])
    items = answer.items and list(map(item_masked, answer.items))
    return answer.model_copy(update={"text": masked(answer.text), "items": items})


def system_texts(payload: object) -> Iterator[str]:
    """The system messages of a request as the target has prepared it."""
    if isinstance(payload, Mapping):
        if payload.get("role") == "system" and isinstance(payload.get("content"), str):
            yield payload["content"]
        payload = list(payload.values())
    for part in payload if isinstance(payload, list) else ():
        yield from system_texts(part)


def _within(cut: Cut, others: Iterable[Cut]) -> bool:
    return any(other.start <= cut.start and cut.end <= other.end for other in others)
