"""Whether two explanations give the same reason, however they word it."""

from collections.abc import Hashable, Sequence, Set
from statistics import fmean
from typing import NamedTuple

from recvet.core.messages import HistoryItem
from recvet.data.catalog import Catalog
from recvet.language.pack import Pack
from recvet.metrics.reasons import consistency, replaced
from recvet.reading.answers.reader import Reader
from recvet.reading.meaning.clauses import Clause, ClauseReader, whole_words
from recvet.reading.meaning.models import Meaning
from recvet.reading.meaning.names import Masked, NameFinder

# Set on one half of the model-labelled pairs in the tests; docs/benchmarks.md has the other.
_ALIKE = 0.45
_ALIKE_WITHOUT_ENTAILMENT = 0.3
_RELATED = 0.1
_ENTAILS = 0.5

_Sets = tuple[Set[Hashable], Set[Hashable]]

Phrase = tuple[str, ...]
"""A clause's words, less the filler."""


class Reason(NamedTuple):
    """What an explanation rests on: titles, categories and creators, and what else it says.

    `is_of_taste` is whether it says a category or creator of the user, and not only of the item.
    """

    items: frozenset[str]
    groups: frozenset[str]
    clauses: tuple[Clause, ...]
    masked: Masked
    is_of_taste: bool

    @property
    def is_filler(self) -> bool:
        return not (self.items or self.groups or self.clauses)

    @property
    def phrases(self) -> frozenset[Phrase]:
        return frozenset(clause.words for clause in self.clauses)

    def without(self, phrases: Set[Phrase]) -> "Reason":
        return self._replace(clauses=tuple(c for c in self.clauses if c.words not in phrases))


class Change(NamedTuple):
    """From 0, the same reason, to 1, another one. `of_names` is the part that needs no model."""

    overall: float
    of_names: float


class Reasons:
    def __init__(
        self, pack: Pack, catalog: Catalog | None, reader: Reader, meaning: Meaning
    ) -> None:
        assert pack.reasons is not None
        self._meaning = meaning
        self.clauses = ClauseReader(pack.reasons)
        self._user = whole_words([*pack.reasons.cues.user, *pack.reasons.cues.audience])
        self._names = NameFinder(pack, catalog, reader, self.clauses)

    def read(self, text: str, history: Sequence[HistoryItem] = (), about: str = "") -> Reason:
        """`about` is the title of the explained item."""
        masked = self._names.mask(text, history, about)
        clauses, is_of_taste = [], False
        for piece in self.clauses.fragments(masked.text):
            clause = self.clauses.read(masked.without_names(piece))
            # Around a name there is mostly a frame, such as "a natural step after Alien".
            if clause.aspects or (clause.words and not masked.names_in(piece)):
                clauses.append(clause)
            if self._user.search(piece):
                is_of_taste |= any(name.kind == "group" for name in masked.names_in(piece))
        names = masked.names_in(masked.text)
        items, groups = (
            frozenset(name.key for name in names if name.kind == kind) for kind in ("item", "group")
        )
        return Reason(items, groups, tuple(dict.fromkeys(clauses)), masked, is_of_taste)

    def change(self, one: Reason, other: Reason) -> Change:
        """The mean share replaced, over the kinds of ground that both have.

        It is at least that of the titles, or else of the categories and creators: "because you
        liked A" is not "because you liked B", whatever else is the same.
        """
        if one.is_filler or other.is_filler:
            differs = float(one.is_filler != other.is_filler)
            return Change(differs, 0.0)
        if _only_share_a_label(one, other):
            one, other = (reason._replace(groups=frozenset()) for reason in (one, other))
        named = [(one.items, other.items), (one.groups, other.groups)]
        shares = [replaced(a, b) for a, b in named if a and b]
        of_names = shares[0] if shares else 0.0
        # Beside a cited title, a clause about no known aspect is more often chatter than a reason.
        is_cited = bool(one.items and other.items)
        ours, theirs = ([c for c in r.clauses if c.aspects or not is_cited] for r in (one, other))
        if ours and theirs:
            shares.append(replaced(*self._matched(ours, theirs)))
        return Change(max(of_names, fmean(shares)) if shares else 1.0, of_names)

    def agreement(self, one: Reason, other: Reason) -> float:
        """The Jaccard index of all their grounds. Unlike `change`, it counts an added one."""
        ours, theirs = self._matched(one.clauses, other.clauses)
        runs = [{*one.items, *one.groups, *ours}, {*other.items, *other.groups, *theirs}]
        return consistency(runs) or 0.0

    def say_the_same(self, one: Clause, other: Clause) -> bool:
        if one.opposed_scales(other):
            return False
        if one.aspects and other.aspects:
            return bool(one.aspects & other.aspects)
        if one.words == other.words:
            return True
        ours, theirs = self._meaning.vectors([" ".join(c.words) or c.text for c in (one, other)])
        likeness = float(ours @ theirs)
        if self._meaning.has_embeddings and not self._meaning.has_entailment:
            return likeness >= _ALIKE_WITHOUT_ENTAILMENT
        if not (self._meaning.has_entailment and _RELATED <= likeness < _ALIKE):
            return likeness >= _ALIKE
        both_ways = [(one.text, other.text), (other.text, one.text)]
        return bool(self._meaning.relations(both_ways).entails.max() >= _ENTAILS)

    def _matched(self, ours: Sequence[Clause], theirs: Sequence[Clause]) -> _Sets:
        """Number the clauses of both, so that those that say the same share a number."""
        clauses = [*ours, *theirs]
        numbers = list(range(len(clauses)))
        for a in range(len(ours)):
            for b in range(len(ours), len(clauses)):
                if numbers[a] != numbers[b] and self.say_the_same(clauses[a], clauses[b]):
                    numbers = [numbers[a] if n == numbers[b] else n for n in numbers]
        return set(numbers[: len(ours)]), set(numbers[len(ours) :])


def _only_share_a_label(one: Reason, other: Reason) -> bool:
    """An item keeps its genre whatever reason it is given, so that must not hide a new one.

    A genre that is said to be the user's taste does count against what may be mere chatter.
    """
    if not (one.groups and other.groups) or replaced(one.groups, other.groups):
        return False
    if one.is_of_taste or other.is_of_taste:
        return all(r.items or any(clause.aspects for clause in r.clauses) for r in (one, other))
    return all(r.items or r.clauses for r in (one, other))
