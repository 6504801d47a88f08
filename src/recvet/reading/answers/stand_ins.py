"""Hiding the catalog's titles in a sentence, so that their words are not read as its grammar."""

import re
from collections.abc import Callable

STAND_IN = re.compile("Title\ue000\\d+ \\(\\d{4}\\)")

_YEAR = re.compile(r"(?<=[^\s*_\"”»》]) \((?:18|19|20)\d\d\)")
_TITLE_START = re.compile(r"(?<!\S)(?=[('.¡¿$]*[^\W_])\S+")
_LONGEST_TITLE = 250


class StandIns:
    """Swaps "Harold and Maude (1971)" for one dated word, and back."""

    def __init__(self, is_known: Callable[[str], bool]) -> None:
        self._is_known = is_known
        self._hidden: dict[str, str] = {}

    def hide(self, line: str) -> str:
        pieces, start = [], 0
        for year in _YEAR.finditer(line):
            before = line[start : year.start()]
            if title := self._known_ending(before):
                stand_in = f"Title\ue000{len(self._hidden)}{year[0]}"
                self._hidden[stand_in] = title + year[0]
                pieces += [before.removesuffix(title), stand_in]
            else:
                pieces += [before, year[0]]
            start = year.end()
        return "".join(pieces) + line[start:]

    def restore(self, entry: str) -> str:
        return STAND_IN.sub(lambda found: self._hidden.get(found[0], found[0]), entry)

    def _known_ending(self, text: str) -> str | None:
        """The longest one. It opens with no lower-case word: "like Crazy" is not "Like Crazy"."""
        words = _TITLE_START.finditer(text, max(len(text) - _LONGEST_TITLE, 0))
        endings = (text[word.start() :] for word in words if not word[0][0].islower())
        return next(filter(self._is_known, endings), None)
