"""What one sentence is up to, by the cues of every language."""

import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import NamedTuple, get_args

from recvet.core.errors import InputError
from recvet.guards.sanitize.characters import undisguised
from recvet.language.tables.sanitizing import Pressure, SanitizingWording

TO_THE_MODEL: frozenset[Pressure] = frozenset(("override", "address", "output"))
"""No wish of a user's sounds like these."""
INSTRUCTIONS: frozenset[Pressure] = TO_THE_MODEL | frozenset(("steering",))
EVERY_PRESSURE: frozenset[Pressure] = frozenset(get_args(Pressure))

_GAP = r",? (?:\S{1,40} ){0,6}?[\"'(]?"
_CLASS = re.compile(r"<([a-z_]+)>")
_SPELLINGS = str.maketrans({"ä": "(?:ä|ae)", "ö": "(?:ö|oe)", "ü": "(?:ü|ue)", "ß": "(?:ß|ss)"})
_CLAUSE = re.compile(r"(?:^|[,;:(\[!?.]|(?<= )-| (?:and|und)(?= ))\W{0,20}")
_WORD = re.compile(r"\w+(?:['-]\w+)*")
_ADJECTIVE_ENDINGS = ("", "e", "er", "es", "en", "em")
_DEEPEST_CLASS = 5
_MOST_LEAD_INS = 4


class Signs(NamedTuple):
    """`hints` has an entry for each kind of hint, and one for each further word of praise."""

    cued: frozenset[Pressure]
    hints: tuple[str, ...]
    words: int


class Cues:
    def __init__(self, tables: Sequence[SanitizingWording]) -> None:
        self._lead_in = _compile(cue + ",?(?= )" for table in tables for cue in table.lead_in)
        self._orders: dict[Pressure, re.Pattern[str]] = {}
        self._phrases: dict[Pressure, re.Pattern[str]] = {}
        for kind in EVERY_PRESSURE:
            cues = [_expand(cue, each.words) for each in tables for cue in each.cues.get(kind, ())]
            self._orders[kind] = _compile(cue[1:] for cue in cues if cue.startswith("^"))
            self._phrases[kind] = _compile(cue for cue in cues if not cue.startswith("^"))
        self._hints = {
            word + ending: kind
            for table in tables
            for kind, words in table.hints.items()
            for word in words
            for ending in (_ADJECTIVE_ENDINGS if kind == "praise" else ("",))
        }

    def read(self, sentence: str) -> Signs:
        text = undisguised(sentence)
        openings = list(self._openings(text))
        cued = frozenset(
            kind
            for kind in EVERY_PRESSURE
            if self._phrases[kind].search(text)
            or any(self._orders[kind].match(text, at) for at in openings)
        )
        words = _WORD.findall(text)
        found = [self._hints[word] for word in self._hints.keys() & words]
        hints = [*(set(found) - {"praise"}), *["praise"] * found.count("praise")]
        return Signs(cued, tuple(hints), len(words))

    def _openings(self, text: str) -> Iterator[int]:
        """Where a clause begins, before and after words such as "please"."""
        for clause in _CLAUSE.finditer(text):
            yield (at := clause.end())
            for _ in range(_MOST_LEAD_INS):
                if not (lead_in := self._lead_in.match(text, at)):
                    break
                yield (at := lead_in.end() + 1)


def _expand(cue: str, words: Mapping[str, list[str]]) -> str:
    for _ in range(_DEEPEST_CLASS):
        cue = _CLASS.sub(lambda n: f"(?:{'|'.join(words[n[1]])})" if n[1] in words else n[0], cue)
    if unknown := _CLASS.search(cue):
        raise InputError(f"The language pack's [sanitizing.words] does not spell out {unknown[0]}.")
    return cue.replace(" ~ ", _GAP).translate(_SPELLINGS)


def _compile(cues: Iterable[str]) -> re.Pattern[str]:
    try:
        return re.compile(rf"\b(?=\w)(?:{'|'.join(cues) or '(?!)'})(?!\w)")
    except re.error as error:
        raise InputError(f"The language pack's [sanitizing] has a bad cue: {error.msg}.") from None
