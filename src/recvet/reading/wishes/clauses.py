"""The shape of a sentence: which things form a list, and which cues are theirs."""

import re
from collections.abc import Iterator, Sequence

from recvet.reading.wishes.counting import Counter
from recvet.reading.wishes.cues import THING, Cues
from recvet.reading.wishes.figures import FIGURE
from recvet.reading.wishes.finding import Mention
from recvet.reading.wishes.traits import Amount, Span

ADJACENT = ("", " ", "-")

_LONGEST_CLAUSE = 200
_LONGEST_CUE = 60


class Sketch:
    """A text in lower case, with one sign for each mention. Mentions go by their number."""

    def __init__(
        self, text: str, mentions: Sequence[Mention], cues: Cues, counter: Counter
    ) -> None:
        pieces, self._places, end, length = [], [], 0, 0
        for mention in mentions:
            pieces.append(text[end : mention.start].lower())
            self._places.append(length + len(pieces[-1]))
            end, length = mention.end, self._places[-1] + 1
        self._text, self.quotas = counter(THING.join([*pieces, text[end:].lower()]), self._places)
        self._mentions, self._cues = mentions, cues
        self._leads: dict[int, tuple[list[str], bool]] = {}

    def lists(self) -> Iterator[range]:
        """Each run such as "horror, war or crime films"."""
        first = 0
        for at in range(1, len(self._places) + 1):
            if at == len(self._places) or not self._goes_on(first, at):
                yield range(first, at)
                first = at

    def gap(self, at: int) -> str:
        """What stands between a mention and the one before it."""
        return self._text[self._start(at) : self._places[at]]

    def before(self, at: int) -> tuple[list[str], bool]:
        """The kinds of cue in the clause since the last mention, and whether the clause is new."""
        if at not in self._leads:
            self._leads[at] = self._before(self._start(at), self._places[at])
        return self._leads[at]

    def after(self, at: int) -> list[str]:
        found = self._cues.after.match(self._text, self._places[at] + 1)
        return [found.lastgroup] if found and found.lastgroup else []

    def stands_alone(self, run: range) -> bool:
        """Whether the things make a clause by themselves, as in "A good comedy for two, please"."""
        start, first = self._start(run[0]), self._places[run[0]]
        breaks = self._cues.breaks.finditer(self._text, start, first)
        opening = max((each.end() for each in breaks), default=start)
        is_first = self._cues.opening.fullmatch(self._text, opening, first)
        return bool(is_first and self._cues.sequel.match(self._text, self._places[run[-1]] + 1))

    def _start(self, at: int) -> int:
        return self._places[at - 1] + 1 if at else 0

    def _goes_on(self, first: int, at: int) -> bool:
        gap, cues, end = self.gap(at), self._cues, self._places[at] + 1
        if gap in ADJACENT:
            return not (self.is_span(at) and "lacks" in self.before(first)[0])
        if FIGURE in gap or not cues.joins.fullmatch(gap):
            return False
        if cues.either.search(gap):
            return True
        # In "no leather and under 50 euros", the limit is wanted.
        if self.is_span(at) != self.is_span(at - 1) or self._differ(at) or at - 1 in self.quotas:
            return False
        if not set(self.before(first)[0]) - {"hints"}:
            return True
        # In "no horror, comedy is fine", the second thing opens a clause of its own.
        if "," not in gap:
            return not (self.after(at) and cues.predicate.match(self._text, end))
        is_plea = at == first + 1 and cues.please.match(self._text, end)
        return not (self.after(at) or is_plea or cues.afresh.search(gap))

    def is_span(self, at: int) -> bool:
        return isinstance(self._mentions[at].trait, Span)

    def is_amount(self, at: int) -> bool:
        return isinstance(self._mentions[at].trait, Amount)

    def _differ(self, at: int) -> bool:
        """Whether two limits are on different columns."""
        one, other = self._mentions[at - 1].trait, self._mentions[at].trait
        return isinstance(one, Span) and isinstance(other, Span) and one.subject != other.subject

    def _before(self, start: int, end: int) -> tuple[list[str], bool]:
        start = max(start, end - _LONGEST_CLAUSE)
        found = []
        for cue in self._cues.before.finditer(self._text, start, end + _LONGEST_CUE):
            if cue.end() > end:
                break
            found.append(cue)
        breaks = [
            each.start()
            for each in self._cues.breaks.finditer(self._text, start, end + 1)
            if not any(
                cue.start() <= each.start() < cue.end() and not _opens(cue, each) for cue in found
            )
        ]
        opening = max(breaks, default=start)
        kinds = [cue.lastgroup for cue in found if cue.start() >= opening]
        return [kind for kind in kinds if kind and kind != "idiom"], bool(breaks)


def _opens(cue: re.Match[str], clause_break: re.Match[str]) -> bool:
    """The "but" of "anything but" is no break, whereas the "I" of "I'd like" is one."""
    return cue.start() == clause_break.start() and cue.lastgroup != "excepts"
