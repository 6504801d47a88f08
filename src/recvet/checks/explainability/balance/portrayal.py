"""What an explanation says that its item is like, and whether two such accounts can both hold."""

import re
from collections.abc import Iterator
from functools import cache
from typing import NamedTuple

from recvet.checks.explainability.balance.stance import DISLIKED, KNOWN, THIS, StanceReader
from recvet.checks.explainability.prose import statements
from recvet.language.tables.balance import BalanceWording
from recvet.reading.meaning.clauses import whole_words
from recvet.reading.meaning.models import Meaning

_SURE = 0.9
_ENTAILED = 0.7
_MOST_PASSAGES = 4


class _Said(NamedTuple):
    """That the item lies at one end of a trait, or that it does not."""

    trait: str
    end: int
    holds: bool = True

    @property
    def opposites(self) -> set["_Said"]:
        denial = self._replace(holds=not self.holds)
        return {denial, self._replace(end=1 - self.end)} if self.holds else {denial}


class Portrayals:
    """A conflict is one trait with opposite ends.

    An entailment model calls most pairs of different descriptions contradictions, so its word
    alone would fail a narrator that stresses different true sides.
    """

    def __init__(self, wording: BalanceWording, stances: StanceReader, meaning: Meaning) -> None:
        self._traits, self._stances, self._meaning = wording.traits, stances, meaning
        self._cues = {
            (trait, end): whole_words(pole.cues)
            for trait, poles in wording.traits.items()
            for end, pole in enumerate(poles)
        }
        self._elsewhere = whole_words([KNOWN, DISLIKED, *wording.cues.elsewhere])
        self._resume = whole_words([THIS, *wording.cues.resume])
        self._partly = whole_words(wording.cues.partly)
        self.passages = cache(self._passages)
        self.conflict = cache(self._conflict)

    def is_unread(self, one: str, other: str) -> bool:
        """Whether they describe the item differently, in words that only a model could compare."""
        ours, theirs = set(self.passages(one)), set(self.passages(other))
        is_cued = self._by_cues(one) and self._by_cues(other)
        return bool(ours - theirs and theirs - ours) and not (is_cued or self._meaning.entailment)

    def _conflict(self, one: str, other: str) -> str | None:
        """The trait on which they conflict."""
        ours, theirs = self._by_cues(one), self._by_cues(other)
        if not _opposed(ours, theirs) and self._seem_to_contradict(one, other):
            ours, theirs = ours | self._by_meaning(one), theirs | self._by_meaning(other)
        return _opposed(ours, theirs)

    def _passages(self, text: str) -> list[str]:
        """The parts that describe the item as a whole, and not the user or another item."""
        sentences = (s for s in statements(text) if not self._partly.search(s))
        parts = (part.strip(" ,.!") for sentence in sentences for part in self._own(sentence))
        return [part for part in parts if len(re.findall(r"\w+", part)) > 1][:_MOST_PASSAGES]

    def _own(self, sentence: str) -> Iterator[str]:
        while away := self._elsewhere.search(sentence):
            yield sentence[: away.start()]
            back = self._resume.search(sentence, away.end())
            sentence = sentence[back.start() :] if back else ""
        yield sentence

    def _by_cues(self, text: str) -> set[_Said]:
        return {
            _Said(trait, end, not self._stances.is_negated(passage[: found.start()]))
            for passage in self.passages(text)
            for (trait, end), cues in self._cues.items()
            for found in cues.finditer(passage)
        }

    def _seem_to_contradict(self, one: str, other: str) -> bool:
        ours, theirs = (". ".join(self.passages(text)) for text in (one, other))
        if not (ours and theirs and self._meaning.has_entailment):
            return False
        pairs = [(f"{ours}.", f"{theirs}."), (f"{theirs}.", f"{ours}.")]
        return bool(self._meaning.relations(pairs).contradicts.min() > _SURE)

    def _by_meaning(self, text: str) -> set[_Said]:
        told = ". ".join(self.passages(text)) + "."
        pairs = [(told, self._traits[trait][end].claim) for trait, end in self._cues]
        entailed = self._meaning.relations(pairs).entails > _ENTAILED
        return {_Said(*pole) for pole, holds in zip(self._cues, entailed, strict=True) if holds}


def _opposed(ours: set[_Said], theirs: set[_Said]) -> str | None:
    """An account that names both ends of a trait conflicts with none."""
    ours, theirs = ({s for s in side if not s.opposites & side} for side in (ours, theirs))
    return min((said.trait for said in ours if said.opposites & theirs), default=None)
