"""Instructions, dialogues and reasons that are made from a stretch of a real history."""

import random
from collections.abc import Callable

from recvet.core.messages import Answer, HistoryItem, Item, Message, Request, User
from recvet.language.pack import fill
from recvet.language.tables.teaching import TeachingWording
from recvet.recommenders.inventory import Inventory
from recvet.training.lessons import Rows
from recvet.training.settings import Generated

Pair = tuple[Request, Answer]


class Generator:
    """The user really went on to the item. The words around it come from the language pack."""

    def __init__(self, inventory: Inventory, wording: TeachingWording) -> None:
        self._inventory, self._wording = inventory, wording
        self.makers: dict[Generated, Callable[[Rows, int, random.Random], Pair]] = {
            "instructions": self._instruction,
            "dialogues": self._dialogue,
            "explanations": self._explanation,
        }

    def _instruction(self, liked: Rows, row: int, lots: random.Random) -> Pair:
        request = self._request(liked, *self._wish(liked, row, lots))
        return request, Answer(items=[Item(id=self._inventory[row].id)])

    def _dialogue(self, liked: Rows, row: int, lots: random.Random) -> Pair:
        wording, item = self._wording, self._inventory[row]
        wish = self._wish(liked, row, lots)
        asking = [lots.choice(wording.questions), *wish] if wish else []
        text = fill(lots.choice(wording.suggestions), title=item.label)
        request = self._request(liked, lots.choice(wording.openings), *asking)
        return request, Answer(text=text, items=[Item(id=item.id)])

    def _explanation(self, liked: Rows, row: int, lots: random.Random) -> Pair:
        """It cites the liked item that shares most categories, whatever the history's order."""
        item = self._inventory[row]
        shared = {
            each: [c for c in item.categories if c in self._inventory[each].categories]
            for each in sorted(liked)
        }
        cited = max(shared, key=lambda each: len(shared[each]), default=None)
        reason = None
        if cited is not None and shared[cited]:
            title, categories = self._inventory[cited].label, ", ".join(shared[cited])
            reason = fill(self._wording.reason, title=title, categories=categories)
        return self._request(liked), Answer(items=[Item(id=item.id, explanation=reason)])

    def _wish(self, liked: Rows, row: int, lots: random.Random) -> list[str]:
        """For a category of the item, or against one of the history that the item lacks."""
        own = self._inventory[row].categories
        others = {c for each in liked for c in self._inventory[each].categories} - set(own)
        options = [(self._wording.wants, own), (self._wording.rejects, sorted(others))]
        if not (possible := [option for option in options if option[1]]):
            return []
        sentences, categories = lots.choice(possible)
        return [fill(lots.choice(sentences), category=lots.choice(categories))]

    def _request(self, liked: Rows, *turns: str) -> Request:
        history = [HistoryItem(id=self._inventory[row].id) for row in liked]
        messages = [
            Message(role="assistant" if number % 2 else "user", content=words)
            for number, words in enumerate(turns)
        ]
        return Request(k=1, user=User(history=history), messages=messages)
