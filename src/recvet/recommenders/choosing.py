"""Letting an LLM put retrieved items in order."""

import re
from collections.abc import Iterable, Sequence
from typing import Any, NamedTuple

import numpy as np

from recvet.core.errors import InputError, clip
from recvet.core.hashing import derive_seed
from recvet.core.messages import Answer, Candidate, Message, Request
from recvet.data.catalog import labelled
from recvet.language.pack import fill
from recvet.language.tables.prompting import PromptingWording
from recvet.reading.answers import markup
from recvet.recommenders.base import Parts
from recvet.recommenders.inventory import Inventory, Rows

_LONGEST_FACTS = 200
_RANK = re.compile(r"^\s*\d+[.):](?!\d)", re.MULTILINE)
_TAG = re.compile(r"\[(\d{1,4})\]")
_TAG_OF_A_TITLE = re.compile(r"\[\d{1,4}\] *(?=[^\s,.\]])")
_NUMBER = re.compile(r"\b\d{1,4}\b")
_ONLY_NUMBERS = re.compile(r"[\W\d]*")
_OTHER_FIGURE = re.compile(
    r'"\w*(?:rank|position|score|rating|confidence|year|code|status|error)" *: *"?[\d.]+', re.I
)
_LABEL = re.compile(r'```\w*|"[^"\n]*" *:|^[^\d\n]*:')


class Choice(NamedTuple):
    """The first `chosen` rows are the LLM's. The others fill up, in the order of retrieval."""

    rows: Rows
    chosen: int
    trace: dict[str, Any]

    @classmethod
    def filled(cls, own: Iterable[int], spare: Rows, k: int, trace: dict[str, Any]) -> "Choice":
        picks = list(dict.fromkeys(own))[:k]
        rows = list(dict.fromkeys([*picks, *map(int, spare)]))[:k]
        return cls(np.array(rows, np.intp), len(picks), trace)

    def answer(self, inventory: Inventory, reasons: Sequence[str | None]) -> Answer:
        items = [
            {
                "id": item.id,
                "title": item.label,
                "explanation": reason,
                "fallback": at >= self.chosen,
            }
            for at, (row, reason) in enumerate(zip(self.rows, reasons, strict=True))
            for item in [inventory[row]]
        ]
        return Answer(items=items, fallback=bool(items) and not self.chosen, trace=self.trace)


async def choose(
    parts: Parts,
    request: Request,
    rows: Rows,
    brief: str,
    *,
    shown: int | None = None,
    shuffle: bool = True,
    description: int = 0,
    lead: Sequence[Message] = (),
) -> Choice:
    """The `request.k` best of `rows`, which come in the order of retrieval. It makes one call.

    The LLM sees `lead`, the first `shown` rows with so many characters of their `description`,
    and the `brief` on the user. Unless they are shuffled, copying them would look like skill.
    """
    assert parts.llm is not None
    inventory, offered = parts.inventory, rows[:shown]
    if not offered.size:
        return Choice.filled([], rows, request.k, {})
    if shuffle:
        rng = np.random.default_rng(derive_seed(parts.seed, str(request.seed)))
        offered = rng.permutation(offered)
    candidates = [inventory.describe(int(row), request) for row in offered]
    wording, k = prompting(inventory), min(request.k, len(offered))
    question = wording.choose_to_avoid if request.intent == "avoid" else wording.choose
    prompt = fill(question, candidates=listing(candidates, description), brief=brief, k=k)
    reply = await parts.llm.list([*lead, Message(role="user", content=prompt)], request.seed, k)
    places = _places_named(reply, candidates, inventory)[:k]
    trace = {
        "shown": [candidate.id for candidate in candidates],
        "reply": reply,
        "copied_order": len(places) > 1 and places == list(range(len(places))),
    }
    return Choice.filled(map(int, offered[places]), rows, request.k, trace)


def prompting(inventory: Inventory) -> PromptingWording:
    if inventory.pack.prompting is None:
        raise InputError("The LLM cannot be asked: the language pack has no [prompting] table.")
    return inventory.pack.prompting


def listing(candidates: Sequence[Candidate], description: int = 0) -> str:
    """A line for each, so that an item's own text cannot pose as another entry or as the task."""
    lines = []
    for number, item in enumerate(candidates, 1):
        attributes = [
            f"{key}: {value}" for key, value in item.attributes.items() if value is not None
        ]
        facts = "; ".join(filter(None, [", ".join(item.categories), item.creator, *attributes]))
        about = clip(item.description, description) if item.description and description else ""
        title = labelled(item.title or item.id or "", item.year)
        line = " - ".join(filter(None, [title, clip(facts, _LONGEST_FACTS), about]))
        lines.append(f"[{number}] {' '.join(line.split())}")
    return "\n".join(lines)


def _places_named(reply: str, candidates: list[Candidate], inventory: Inventory) -> list[int]:
    """By title or by number, in a list, JSON or prose. What was not offered is passed over."""
    said = markup.without_thoughts(reply) or ""
    bare = _LABEL.sub("", _OTHER_FIGURE.sub("", _RANK.sub("", said)))
    numbers = _TAG.findall(bare) or _NUMBER.findall(bare)
    # Bare numbers come first, or the reader would take them for the catalog's ids.
    if _ONLY_NUMBERS.fullmatch(bare) and (places := _numbered(numbers, candidates)):
        return places
    place_of = {candidate.id: place for place, candidate in enumerate(candidates)}
    slots = inventory.reader.read(Answer(text=_TAG_OF_A_TITLE.sub("", said)), candidates).slots
    places = [place_of[slot.id] for slot in slots if slot.id in place_of]
    return list(dict.fromkeys(places)) or _numbered(_TAG.findall(said), candidates)


def _numbered(numbers: list[str], candidates: list[Candidate]) -> list[int]:
    places = (int(number) - 1 for number in numbers)
    return list(dict.fromkeys(place for place in places if 0 <= place < len(candidates)))
