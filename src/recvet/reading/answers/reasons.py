"""What an answer says of an entry, without the title that heads it."""

import re
from collections.abc import Iterator
from functools import lru_cache

from recvet.core.observations import Slot
from recvet.language.pack import TitleWords
from recvet.reading.answers.citations import TitleFinder

_LEAD_IN = re.compile(r"""[\W_]*(?:\w+[\s'’]+)?""")
_AFTER_TITLE = re.compile(
    r"""(?:, \w{1,3}\b(?= *(?:\(|\n|$)))?[ *_"”“'’!?.]*"""
    r"(?:(?:\([^()]*\)|\[[^\[\]]*\]|,? ?(?:by|von) [^\n:–—]{1,60}?)[ *_\"”“'’.]*)*"
    r"(?:(?:[–—:|,;\n]|-(?= ))[\s*_:–—-]*|$)"
)
_CELL = re.compile(r"^[^\W\d][\w ]{0,39}: ", re.MULTILINE)
_FEWEST_WORDS = 2
_REMEMBERED = 2**16


class ReasonReader:
    def __init__(self, words: TitleWords) -> None:
        self.finder = TitleFinder(words)
        self._reason = lru_cache(_REMEMBERED)(self._read)

    def of(self, slot: Slot) -> str:
        """Empty if nothing is said."""
        return self._reason(slot.title, slot.said)

    def to_show(self, slot: Slot) -> str:
        """As `of`. But of a JSON object or a table's row, the longest cell, without its key."""
        lead, *cells = _CELL.split(slot.said)
        said = [self._after_title(slot.title, cell.strip()) for cell in cells]
        if lead or len(cells) < 2 or all(said):
            return self.of(slot)
        return self._reason(slot.title, max(said, key=len))

    def _read(self, title: str, said: str) -> str:
        rest = self._after_title(title, said.strip())
        is_said = len(re.findall(r"[^\W\d_]+", rest)) >= _FEWEST_WORDS or not rest.isascii()
        return rest if is_said else ""

    def _after_title(self, title: str, said: str) -> str:
        ends = (end for start, end in self._spans(title, said) if _LEAD_IN.fullmatch(said[:start]))
        heads = (_AFTER_TITLE.match(said, end) for end in ends)
        return next((said[head.end() :] for head in heads if head), said).strip()

    def _spans(self, title: str, said: str) -> Iterator[tuple[int, int]]:
        """Where the title stands: as written, which is quick to find, and then in other forms."""
        if (start := said.find(title)) >= 0:
            yield start, start + len(title)
        yield from ((cited.start, cited.end) for cited in self.finder.find(said, [title]))
