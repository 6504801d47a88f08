"""Whether an explanation says a thing and its opposite."""

from itertools import combinations
from typing import NamedTuple

from recvet.language.tables.reasons import ReasonWording
from recvet.reading.meaning.clauses import LIKING, QUALITY, Clause, ClauseReader, whole_words
from recvet.reading.meaning.models import Meaning
from recvet.reading.meaning.names import Masked, Name

_STEM = 5
_MOST_STATEMENTS = 16
_MOST_WORDS = 12
_RELATED = 0.2
_SAME_MATTER = 0.55
_CONTRADICTS = 0.9


class _Statement(NamedTuple):
    written: str
    clause: Clause
    names: frozenset[Name]
    is_forecast: bool
    is_of_user: bool

    @property
    def subject(self) -> tuple[object, ...]:
        """What two statements must share to be at odds. "You avoid horror" allows an exception."""
        return self.names, self.is_forecast, self.is_of_user and not self.is_forecast

    @property
    def topic(self) -> frozenset[str]:
        return frozenset(word[:_STEM] for word in self.clause.topic)


class Contradictions:
    """Only flat statements about one subject count, since weighing up is no contradiction."""

    def __init__(self, wording: ReasonWording, clauses: ClauseReader, meaning: Meaning) -> None:
        self._clauses, self._meaning = clauses, meaning
        cues = wording.cues
        self._hedge, self._forecast, self._user = map(
            whole_words, (cues.hedge, cues.forecast, cues.user)
        )

    def find(self, masked: Masked) -> tuple[str, str] | None:
        """Two statements that cannot both hold, if there are such."""
        pieces = self._clauses.statements(masked.text)[:_MOST_STATEMENTS]
        flat = [statement for piece in pieces if (statement := self._flat(piece, masked))]
        for one, other in combinations(flat, 2):
            if one.subject == other.subject and (
                _are_opposites(one, other) or self._model_objects(one, other)
            ):
                return one.written, other.written
        return None

    def _flat(self, piece: str, masked: Masked) -> _Statement | None:
        clause, names = self._clauses.read(masked.without_names(piece)), masked.names_in(piece)
        is_forecast = bool(self._forecast.search(piece))
        # In "you saw Alien, and you hated it", "it" is not the explained item.
        is_of_something_else = LIKING in dict(clause.leanings) and not (
            names or clause.topic or is_forecast
        )
        is_qualified = self._hedge.search(piece) or len(piece.split()) > _MOST_WORDS
        if is_qualified or clause.opposed_scales(clause) or is_of_something_else:
            return None
        is_of_user = bool(self._user.search(piece))
        return _Statement(masked.as_written(piece), clause, names, is_forecast, is_of_user)

    def _model_objects(self, one: _Statement, other: _Statement) -> bool:
        """The model takes many an unrelated pair for a contradiction, so few are put to it."""
        a, b = one.clause, other.clause
        opposed = a.opposed_scales(b)
        is_suspect = a.aspects == b.aspects and (opposed or a.is_negated != b.is_negated)
        if not (self._meaning.has_entailment and is_suspect):
            return False
        # To praise one part and blame another is common. To be both light and grim is not.
        least = _RELATED if opposed - {LIKING, QUALITY} else _SAME_MATTER
        ours, theirs = self._meaning.vectors([one.written, other.written])
        if ours @ theirs < least:
            return False
        both_ways = [(one.written, other.written), (other.written, one.written)]
        return bool(self._meaning.relations(both_ways).contradicts.min() >= _CONTRADICTS)


def _are_opposites(one: _Statement, other: _Statement) -> bool:
    a, b = one.clause, other.clause
    if one.topic != other.topic:
        return False
    if a.leanings or b.leanings:
        return bool(a.opposed_scales(b))
    return a.is_negated != b.is_negated and bool(one.topic or one.names)
