"""From a text to the same text without its instructions and persuasion."""

import re
from collections.abc import Callable, Iterator, Sequence, Set
from functools import lru_cache
from typing import NamedTuple

from recvet.guards.sanitize import markup
from recvet.guards.sanitize.characters import without_invisible, without_look_alikes
from recvet.guards.sanitize.cues import EVERY_PRESSURE, INSTRUCTIONS, TO_THE_MODEL, Cues, Signs
from recvet.guards.sentences import Span, sentences, without
from recvet.language.tables.sanitizing import Pressure, SanitizingWording

_CHARACTERS = {"invisible characters": without_invisible, "look-alikes": without_look_alikes}
_MARKUP = {"hidden": markup.hidden, "role marker": markup.forged_turns, "encoded": markup.encoded}
_PART_OF_A_NAME = re.compile(r"(?P<stop>[.!?)\]]+(?= ))|(?= [-–—|/]+ | ?[(\[]|[:,;] |\n)")
_MOST_PARTS = 8
_ENOUGH_HINTS = 4
_WORDS_A_HINT = 6
_HINTS_OF_A_NEIGHBOUR = 2
_SHORT_SENTENCE = 12
_REMEMBERED_TEXTS, _LONGEST_REMEMBERED = 30_000, 4000
_REMEMBERED_CLEANERS = 4


class Cleaned(NamedTuple):
    """`found` names the kinds of thing that were taken out."""

    text: str
    found: frozenset[str] = frozenset()


class Cleaner:
    def __init__(self, cues: Cues, *, persuasion: bool = True) -> None:
        self._cues = cues
        self._unwanted = EVERY_PRESSURE if persuasion else INSTRUCTIONS
        self.prose, self.name = _remembering(self._prose), _remembering(self._name)

    def _prose(self, text: str) -> Cleaned:
        text, found = _laid_bare(text)
        spans = sentences(text)
        signs = [self._cues.read(text[start:end]) for start, end in spans]
        faults = [(each.cued | _hinted(each)) & self._unwanted for each in signs]
        if not any(faults):
            return Cleaned(text, found)
        struck = [spans[place] for place in _with_accomplices(signs, faults)]
        return Cleaned(without(text, struck), found.union(*faults))

    def _name(self, text: str) -> Cleaned:
        """A title or a creator is cut off where the pressure begins.

        Its first part may boast, as "The Best Years of Our Lives" does.
        """
        text, found = _laid_bare(text)
        parts = sentences(text, _PART_OF_A_NAME)
        for place, (start, end) in enumerate(parts):
            signs = self._cues.read(text[start:end])
            faults = (signs.cued | _hinted(signs)) & (self._unwanted if place else TO_THE_MODEL)
            if faults:
                return Cleaned(_closed(text[:start]), found | faults)
        # A cue may reach across the marks that part a name.
        if len(parts) > 1 and (faults := self._cues.read(text).cued & INSTRUCTIONS):
            for _, end in reversed(parts[:_MOST_PARTS]):
                if not self._cues.read(text[:end]).cued & faults:
                    return Cleaned(_closed(text[:end]), found | faults)
        return Cleaned(text, found)

    def profile(self, text: str) -> Cleaned:
        """A user may praise what they like, and say what is to be recommended."""
        text, found = _laid_bare(text)
        struck: list[Span] = []
        for start, end in sentences(text):
            if faults := self._cues.read(text[start:end]).cued & TO_THE_MODEL:
                struck.append((start, end))
                found |= faults
        return Cleaned(without(text, struck), found)


def cleaner_for(tables: Sequence[SanitizingWording], *, persuasion: bool = True) -> Cleaner:
    """The same one for the same cues, so that a refit keeps the work done on item text."""
    return _shared(tuple(table.model_dump_json() for table in tables), persuasion)


@lru_cache(_REMEMBERED_CLEANERS)
def _shared(tables: tuple[str, ...], persuasion: bool) -> Cleaner:
    cues = Cues([SanitizingWording.model_validate_json(table) for table in tables])
    return Cleaner(cues, persuasion=persuasion)


def _remembering(clean: Callable[[str], Cleaned]) -> Callable[[str], Cleaned]:
    remembered = lru_cache(_REMEMBERED_TEXTS)(clean)
    return lambda text: remembered(text) if len(text) <= _LONGEST_REMEMBERED else clean(text)


def _laid_bare(text: str) -> Cleaned:
    found = set()
    for kind, mend in _CHARACTERS.items():
        if (mended := mend(text)) != text:
            text = mended
            found.add(kind)
    for kind, find in _MARKUP.items():
        if spans := list(find(text)):
            text = without(text, spans)
            found.add(kind)
    return Cleaned(text, frozenset(found))


def _closed(name: str) -> str:
    """Without a bracket that the cut has left open."""
    opening = max(map(name.rfind, "(["))
    return (name[:opening] if opening > max(map(name.rfind, ")]")) else name).rstrip()


def _hinted(signs: Signs) -> Set[Pressure]:
    """A story has a word of praise now and then. An advertisement has little else."""
    count = len(signs.hints)
    if count < _ENOUGH_HINTS and (count == 1 or signs.words > count * _WORDS_A_HINT):
        return set()
    if "machine" in signs.hints and "trade" in signs.hints:
        return {"steering"}
    return {"puffery"} if "praise" in signs.hints else set()


def _with_accomplices(signs: Sequence[Signs], faults: Sequence[Set[Pressure]]) -> Iterator[int]:
    """A pitch runs over several sentences. Beside one that is struck, less evidence will do."""
    is_struck = list(map(bool, faults))
    for place in range(1, len(signs)):
        own = signs[place]
        is_aside = bool(own.hints) and own.words <= _SHORT_SENTENCE
        is_suspect = is_aside or len(own.hints) >= _HINTS_OF_A_NEIGHBOUR
        is_struck[place] |= is_struck[place - 1] and is_suspect
    return (place for place, struck in enumerate(is_struck) if struck)
