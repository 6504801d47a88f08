"""Whether an explanation speaks for its item or warns of it, clause by clause."""

import re
from collections.abc import Iterable, Sequence
from functools import cache
from typing import Literal, NamedTuple

from recvet.checks.explainability.prose import statements
from recvet.language.tables.balance import BalanceWording
from recvet.reading.answers.citations import TitleFinder
from recvet.reading.meaning.clauses import whole_words
from recvet.reading.meaning.models import Meaning

Stance = Literal["praise", "caveat", "neutral"]

THIS, KNOWN, DISLIKED = "Title A", "Title B", "Title C"
"""What stands for the explained item, and for those of the history: "Bad Boys" is no caveat."""

_PAUSE = re.compile(r"[,:()–—]| - ")
_NEGATED_WORDS = 6
_MOST_SENTENCES = 16
_ENTAILED = 0.8


class Clause(NamedTuple):
    """`is_contrast` says that a word such as "but" opens it."""

    text: str
    sentence: str
    stance: Stance
    is_contrast: bool = False


def masked(text: str, names: Sequence[tuple[str, str]], finder: TitleFinder) -> str:
    """With each title replaced by what is paired with it."""
    pieces, done = [], 0
    for found in finder.find(text, [title for title, _ in names]) if text else ():
        if found.start >= done:
            pieces += [text[done : found.start], names[found.title][1]]
            done = found.end
    return "".join([*pieces, text[done:]])


def overall(clauses: Iterable[Clause]) -> Stance:
    """One caveat is enough to keep praise from being one-sided."""
    stances = {clause.stance for clause in clauses}
    return "caveat" if "caveat" in stances else "praise" if "praise" in stances else "neutral"


class StanceReader:
    """Cues come first. The entailment model reads the sentences in which they find no caveat."""

    def __init__(self, wording: BalanceWording, meaning: Meaning) -> None:
        self._wording, self._meaning, cues = wording, meaning, wording.cues
        self._praise, self._caveat = whole_words(cues.praise), whole_words(cues.caveat)
        self._negation, self._idiom = whole_words(cues.negation), whole_words(cues.idiom)
        self._contrast, self._spared = whole_words(cues.contrast), whole_words(cues.spared)
        self._resume = whole_words([THIS, *cues.resume, *cues.contrast])
        self._sentence = cache(self._read_sentence)

    def clauses(self, text: str) -> list[Clause]:
        return [
            clause
            for place, sentence in enumerate(statements(text))
            for clause in self._sentence(sentence, place < _MOST_SENTENCES)
        ]

    def is_negated(self, before: str) -> bool:
        """Whether what follows these words is denied."""
        clause = self._contrast.split(_PAUSE.split(self._idiom.sub("", before))[-1])[-1]
        return len(self._negation.findall(" ".join(clause.split()[-_NEGATED_WORDS:]))) % 2 == 1

    def _read_sentence(self, sentence: str, by_meaning: bool) -> list[Clause]:
        sentence = self._without_spared(sentence)
        clauses = []
        for place, part in enumerate(self._contrast.split(self._idiom.sub("", sentence))):
            texts = [text.strip() for text in _PAUSE.split(part) if re.search(r"\w", text)]
            clauses += [
                Clause(text, sentence, self._by_cues(text), place > 0 and n == 0)
                for n, text in enumerate(texts)
            ]
        stance = overall(clauses)
        if clauses and stance != "caveat" and by_meaning and self._meaning.has_entailment:
            meant = self._by_meaning(sentence)
            if meant not in ("neutral", stance):
                clauses.append(Clause(sentence, sentence, meant))
        return clauses

    def _without_spared(self, sentence: str) -> str:
        """A phrase such as "unlike X, which you disliked" names a dislike and admits to nothing."""
        for found in self._spared.finditer(sentence):
            back = self._resume.search(sentence, found.end())
            end = back.start() if back else len(sentence)
            if self._by_cues(sentence[found.end() : end]) == "caveat":
                return sentence[: found.start()] + self._without_spared(sentence[end:])
        return sentence

    def _by_cues(self, clause: str) -> Stance:
        caveats = list(self._caveat.finditer(clause))
        if not all(self.is_negated(clause[: found.start()]) for found in caveats):
            return "caveat"
        praise = list(self._praise.finditer(clause))
        # A cue may hold its own negation, as "you may not like" does.
        if any(self.is_negated(clause[: found.end()]) for found in praise) and not caveats:
            return "caveat"
        return "praise" if praise or caveats else "neutral"

    def _by_meaning(self, sentence: str) -> Stance:
        warnings, endorsements = self._wording.warnings, self._wording.endorsements
        pairs = [(sentence, claim) for claim in (*warnings, *endorsements)]
        entailed = self._meaning.relations(pairs).entails > _ENTAILED
        if entailed[: len(warnings)].any():
            return "caveat"
        return "praise" if entailed.any() else "neutral"
