"""What a user's words do to their record, and what they ask of the recommender itself."""

from collections.abc import Sequence
from dataclasses import replace

from recvet.core.messages import Message
from recvet.language.tables.prompting import DialogueWording
from recvet.reading.wishes.cues import any_of, compiled
from recvet.reading.wishes.reader import WishReader
from recvet.recommenders.conversational.records import Record
from recvet.recommenders.prompted.base import one_line
from recvet.recommenders.prompted.erasing import REST_OF_THE_SENTENCE, Erasing, share_in

_LONGEST_NOTE = 160


class Listener:
    def __init__(self, wording: DialogueWording, wishes: WishReader) -> None:
        self._wishes = wishes
        self.wants_to_see = compiled(any_of(wording.show)).search
        self.wants_a_list = compiled(any_of(wording.list_request)).search
        self._remember = compiled(any_of(wording.remember) + REST_OF_THE_SENTENCE)
        self._erasing = Erasing(wording)

    def heed(self, record: Record, messages: Sequence[Message]) -> Record:
        """Only the user's own words write to the record."""
        notes = list(record.notes)
        for text in (message.content for message in messages if message.role == "user"):
            notes = [note for note in notes if not self._erasing.covers(text, note)]
            for found in self._remember.finditer(text):
                notes += self._noted(found["rest"], notes)
        return replace(record, wishes=self._wishes.read(messages, record.wishes), notes=(*notes,))

    def vetted(self, note: str, said: str, notes: Sequence[str]) -> list[str]:
        """The LLM's note, if it is in the user's own words and they are not erasing anything."""
        is_erasing = self._erasing.is_asked(said)
        return [] if is_erasing or share_in(note, said) < 1 else self._noted(note, notes)

    def _noted(self, words: str, notes: Sequence[str]) -> list[str]:
        """What makes a rule is kept as that alone, or a note would outlive its withdrawal."""
        note = one_line(words, _LONGEST_NOTE)
        is_known = any(share_in(note, other) == 1 for other in notes)
        is_rule = self._wishes.read([Message(role="user", content=note)])
        return [] if is_known or is_rule or not note else [note]
