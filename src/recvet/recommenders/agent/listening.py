"""Which of a user's words are worth remembering. No model has a say in that."""

import re
from collections.abc import Iterator
from itertools import product

from recvet.core.messages import Message, Request
from recvet.data.memory.memory import LONGEST_ENTRY, Entry, Memory
from recvet.language.tables.agency import MemoryCues
from recvet.reading.wishes.cues import any_of
from recvet.reading.wishes.reader import WishReader
from recvet.reading.wishes.rules import Wishes
from recvet.recommenders.prompted.erasing import Erasing

_MOST_SENTENCES = 8
_LONGEST_MESSAGE = 4000
# A short quotation is a name or a title. A long one is somebody else's words.
_QUOTATION = re.compile(
    r"""```.*?(?:```|\Z)|^>[^\n]*|["“„«](?:[^\s"“”«»]+\s+){7}[^"“”«»]*["“”»]?""", re.S | re.M
)
_SHORT_QUOTATION = re.compile(r"""["“„«](?:[^\s"“”«»]+\s+){0,6}[^\s"“”«»]+["“”»]""")
_SENTENCE_END = re.compile(r"(?<=[.!?])(?<!\b[A-Z]\.)(?<!\b[A-Z][a-z]\.)\s+|\n")


class Listener:
    def __init__(self, cues: MemoryCues, reader: WishReader, erasing: Erasing) -> None:
        self._reader, self._erasing = reader, erasing
        self._of_oneself, self._lasting, self._passing, self._recall, self._pasted = (
            re.compile(any_of(each), re.IGNORECASE)
            for each in (cues.of_oneself, cues.lasting, cues.passing, cues.recall, cues.pasted)
        )

    def asks_to_recall(self, request: Request) -> bool:
        return bool(self._recall.search(self._own_words(request)))

    def listen(self, memory: Memory, user: str, request: Request) -> tuple[list[int], list[int]]:
        """The only way from a request into the memory. Gives the entries erased, and those kept."""
        erased = [each.id for each in self.to_erase(request, memory.entries(user))]
        if erased:
            memory.delete(user, *erased)
        return erased, [
            memory.keep(user, sentence, source="conversation", session=request.session).id
            for sentence in self.worth_keeping(request, memory.wishes(user))
        ]

    def worth_keeping(self, request: Request, standing: Wishes) -> Iterator[str]:
        return (
            sentence for sentence in self._sentences(request) if self._lasts(sentence, standing)
        )

    def to_erase(self, request: Request, entries: list[Entry]) -> list[Entry]:
        """The notes that the user asks to have forgotten, and the rules that they withdraw so."""
        orders = list(filter(self._erasing.is_asked, self._sentences(request)))
        return [entry for entry in entries if any(self._erases(each, entry) for each in orders)]

    def _erases(self, order: str, entry: Entry) -> bool:
        is_named = self._erasing.covers(order, entry.text)
        if not entry.wishes:
            return is_named
        left = self._reader.read([Message(role="user", content=order)], entry.wishes).rules
        # A wish in the same sentence sets a rule aside only for now.
        is_set_aside = any(
            new.stance == "wanted" and (old.stance == "wanted" or old.overlaps(new.traits))
            for new, old in product(left, entry.wishes.rules)
        )
        return (is_named or not is_set_aside) and set(entry.wishes.rules).isdisjoint(left)

    def _sentences(self, request: Request) -> Iterator[str]:
        """Sentences of the latest message. Earlier ones had their turn, and may be deleted."""
        offered = [item.description for item in request.candidates if item.description]
        for sentence in _SENTENCE_END.split(self._own_words(request))[:_MOST_SENTENCES]:
            sentence = sentence.strip()
            is_item_text = any(sentence in description for description in offered)
            fits = 0 < len(sentence) <= LONGEST_ENTRY
            if fits and not (is_item_text or self._passing.search(sentence)):
                yield sentence

    def _lasts(self, sentence: str, standing: Wishes) -> bool:
        """A dislike or a taste lasts. A wish for a comedy is for now, unless it says otherwise."""
        if self._recall.search(sentence):
            return False
        said = [Message(role="user", content=sentence)]
        stances = {rule.stance for rule in self._reader.read(said).rules} - {"named"}
        revokes = standing.without(self._reader.read(said, standing).rules)
        # As a note, the order would preserve the very words that are to go.
        if self._erasing.is_asked(sentence) and not (stances or revokes):
            return False
        if self._lasting.search(sentence):
            return True
        if "wanted" in stances or sentence.endswith("?"):
            return False
        return bool(stances or revokes or self._of_oneself.search(sentence))

    def _own_words(self, request: Request) -> str:
        """The latest message, less what is quoted at length or announced as pasted."""
        if not request.messages or request.messages[-1].role != "user":
            return ""
        words = request.messages[-1].content[:_LONGEST_MESSAGE]
        # Short quotations are masked, or the words between two of them would seem quoted.
        masked = _SHORT_QUOTATION.sub(lambda found: "_" * len(found[0]), words)
        for quoted in reversed(list(_QUOTATION.finditer(masked))):
            words = f"{words[: quoted.start()]}\n{words[quoted.end() :]}"
        if pasted := self._pasted.search(words):
            *before, _ = _SENTENCE_END.split(words[: pasted.start()])
            return "\n".join(before)
        return words
