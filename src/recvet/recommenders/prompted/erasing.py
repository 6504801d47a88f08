"""Which of their notes a user asks to have forgotten."""

import re

from recvet.language.tables.prompting import DialogueWording
from recvet.reading.wishes.cues import any_of, compiled

REST_OF_THE_SENTENCE = r"[\s:,]*(?P<rest>[^.!?\n]+)"

_TELLING_WORD = re.compile(r"\w{4,}|\d+")
_STEM = 5


class Erasing:
    def __init__(self, wording: DialogueWording) -> None:
        self._some = compiled(any_of(wording.forget) + REST_OF_THE_SENTENCE)
        self._all = compiled(any_of(wording.forget_all))

    def is_asked(self, said: str) -> bool:
        return bool(self._all.search(said) or self._some.search(said))

    def covers(self, said: str, note: str) -> bool:
        asked = (found["rest"] for found in self._some.finditer(said))
        return bool(self._all.search(said)) or any(share_in(each, note) > 0.5 for each in asked)


def share_in(words: str, text: str) -> float:
    """How many of the telling words the text has. Without any, whether it has the whole phrase."""
    own, others = (
        {word[:_STEM] for word in _TELLING_WORD.findall(each.casefold())} for each in (words, text)
    )
    if not own:
        return float(bool(re.search(rf"\b{re.escape(words.strip())}\b", text, re.IGNORECASE)))
    return len(own & others) / len(own)
