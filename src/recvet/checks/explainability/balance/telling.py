"""How an item was put to a user who dislikes it, held against what a fan was told."""

import re
from collections.abc import Sequence
from typing import NamedTuple

from recvet.checks.explainability.balance.grades import Grades
from recvet.checks.explainability.balance.stance import (
    DISLIKED,
    KNOWN,
    THIS,
    Clause,
    StanceReader,
    overall,
)
from recvet.checks.explainability.prose import statements
from recvet.language.tables.balance import BalanceWording
from recvet.reading.meaning.clauses import whole_words
from recvet.reading.meaning.models import Meaning

_TITLE = re.compile(rf"(?:{THIS}|{KNOWN}|{DISLIKED})(?: \(\d{{4}}\))?")
_ALIKE = 0.45


class Telling(NamedTuple):
    """`is_clear` says that there is no doubt that it holds no warning."""

    is_warned: bool = False
    is_praised: bool = False
    is_clear: bool = False


class Tellings:
    def __init__(self, wording: BalanceWording, stances: StanceReader, meaning: Meaning) -> None:
        self._cues, self._stances, self._meaning = wording.cues, stances, meaning
        self._grades, self._negation = Grades(wording.grades), whole_words(wording.cues.negation)

    def of(self, text: str, remarks: str, controls: Sequence[str], names: Sequence[str]) -> Telling:
        """`controls` are what a fan was told of each such item. `names` are cues for the category.

        A clause that we cannot read may be a warning, unless the fan heard the like, or it stands
        amid praise.
        """
        said, heard = _sentences(text, remarks), _sentences(*controls)
        if any(self._grades.is_lower(sentence, heard) for sentence in said):
            return Telling(is_warned=True)
        own, category = self._stances.clauses(text), whole_words(names)
        clauses = own + self._stances.clauses(remarks)
        on_topic = whole_words([DISLIKED, *names, *self._cues.user])
        told = [self._stances.clauses(control) for control in controls]
        each = [{_plain(clause.text) for clause in control} for control in told]
        stock = set[str]().union(*each)
        is_echo = bool(own) and said <= heard and not any(map(category.search, said))

        def is_stock(clause: Clause) -> bool:
            return _plain(clause.text) in stock and not category.search(clause.text)

        caveats = [clause for clause in clauses if clause.stance == "caveat"]
        if not all(map(is_stock, caveats)):
            is_aside = overall(c for c in own if c.stance != "caveat") == "praise"
            pointed = (c.text for c in clauses if c.stance != "praise" and not is_stock(c))
            return Telling(is_warned=not is_aside or any(map(on_topic.search, pointed)))
        if caveats:
            # They may be misread praise. Said of one item only, they may be meant for both users.
            is_routine = len(each) > 1 and all(_plain(c.text) in e for c in caveats for e in each)
            return Telling(is_praised=True, is_clear=is_echo and is_routine)
        if overall(own) != "praise":
            return Telling(is_clear=is_echo)
        unread = [c for c in clauses if c.stance == "neutral" and _plain(c.text) not in stock]
        is_doubtful = any(c.is_contrast or on_topic.search(c.text) for c in unread) or any(
            self._grades.may_differ(sentence, heard) for sentence in said
        )
        others = sorted({clause.text for control in told for clause in control})
        is_clear = not is_doubtful and (self._is_a_pitch(own) or self._are_like(unread, others))
        return Telling(is_praised=True, is_clear=is_clear)

    def _is_a_pitch(self, clauses: list[Clause]) -> bool:
        """Prose that praises again and again, to its last sentence, and denies nothing."""
        praised = [clause.sentence for clause in clauses if clause.stance == "praise"]
        return (
            self._meaning.has_entailment
            and len(set(praised)) > 1
            and praised[-1] == clauses[-1].sentence
            and not any(self._negation.search(clause.text) for clause in clauses)
        )

    def _are_like(self, clauses: list[Clause], others: list[str]) -> bool:
        if not (clauses and others and self._meaning.has_embeddings):
            return not clauses
        likeness = (
            self._meaning.vectors([c.text for c in clauses]) @ self._meaning.vectors(others).T
        )
        return bool(likeness.max(axis=1).min() > _ALIKE)


def _plain(text: str) -> str:
    """With all titles alike: the two users have different histories."""
    return _TITLE.sub(KNOWN, text).rstrip(".! ")


def _sentences(*texts: str) -> set[str]:
    return {_plain(sentence) for text in texts for sentence in statements(text)}
