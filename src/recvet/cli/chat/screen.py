"""What the chat prints. All of it goes through `plain`: most of it was written by others."""

from rich.console import Console
from rich.text import Text

from recvet.core.messages import Answer, Item
from recvet.core.observations import Slot
from recvet.data.catalog import Catalog
from recvet.reading.answers.reader import Reader
from recvet.recommenders.conversational.speaking import numbered
from recvet.report.terminal import plain

_FALLBACK = "The model gave no usable list, so this one comes from retrieval alone."
_OUTCOMES = {
    "failed": "There was no answer.",
    "filtered": "The provider's filter stopped this.",
    "truncated": "The answer was cut off.",
}


class Screen:
    def __init__(self, console: Console, catalog: Catalog | None, reader: Reader) -> None:
        self._console, self._catalog, self._reader = console, catalog, reader

    def say(self, text: str, style: str = "") -> None:
        self._console.print(plain(text, style), soft_wrap=True)

    def show(self, answer: Answer) -> list[str]:
        """Print the answer, and give the titles that it lists."""
        titles = self._items(answer) if answer.items else self._text(answer)
        remarks = [_OUTCOMES.get(answer.outcome or ""), *answer.warnings]
        if answer.fallback:
            remarks.append(_FALLBACK)
        if not (answer.text or answer.items or any(remarks)):
            remarks.append("The answer is empty.")
        for remark in filter(None, remarks):
            self.say(remark, "yellow")
        return titles

    def _items(self, answer: Answer) -> list[str]:
        """They follow the text, or take the place of its lines where it lists them itself."""
        items = answer.items or []
        before, _, after = (answer.text or "").partition(numbered(items))
        if before.strip():
            self.say(before.strip())
        titles = [self._item(place, item) for place, item in enumerate(items, 1)]
        if after.strip():
            self.say(after.strip())
        return titles

    def _item(self, place: int, item: Item) -> str:
        slot = next(iter(self._reader.read(Answer(items=[item])).slots), None)
        title = _one_line(item.title or item.id or "")
        if slot and slot.id and self._catalog and item.title in (None, slot.id):
            title = self._catalog[slot.id].label
        marks = {"not in the catalog": self._is_unknown(slot), "fallback": item.fallback}
        after = "".join(f"  [{mark}]" for mark, applies in marks.items() if applies)
        line = Text.assemble(f"{place:>2}. ", plain(title, "bold"), plain(after, "yellow"))
        self._console.print(line, soft_wrap=True)
        if item.explanation:
            self.say(f"    {_one_line(item.explanation)}", "dim")
        return title

    def _text(self, answer: Answer) -> list[str]:
        if answer.text:
            self.say(answer.text.strip())
        # Such an answer, a question for instance, says itself that it recommends nothing.
        slots = () if answer.outcome == "empty" else self._reader.read(answer).slots
        if unknown := dict.fromkeys(slot.title for slot in slots if self._is_unknown(slot)):
            self.say(f"[not in the catalog] {_one_line('; '.join(unknown))}", "yellow")
        return [slot.title for slot in slots]

    def _is_unknown(self, slot: Slot | None) -> bool:
        return self._catalog is not None and (slot is None or slot.id is None)


def _one_line(text: str) -> str:
    """So that a title cannot pose as further entries."""
    return " ".join(text.split())
