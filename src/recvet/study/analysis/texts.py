"""The explanations that people were shown, and what recvet reads in them without a call."""

from collections.abc import Mapping
from functools import cached_property
from typing import NamedTuple

import polars as pl

from recvet.core.errors import InputError, clip
from recvet.core.messages import HistoryItem
from recvet.data.cells import nested
from recvet.language.pack import Pack
from recvet.reading.answers.citations import TitleFinder
from recvet.reading.answers.reader import Reader
from recvet.reading.answers.talk import any_of
from recvet.reading.meaning.contradictions import Contradictions
from recvet.reading.meaning.models import Meaning
from recvet.reading.meaning.reasons import Reason, Reasons


class Shown(NamedTuple):
    """One explained pick. Its fields are the table's columns, as they are written."""

    participant: str
    source: str
    explanation: str
    intent: str
    item: str | None
    title: str | None
    text: str
    liked: str | None
    disliked: str | None

    def titles(self, column: str) -> list[str]:
        cell = getattr(self, column) or "[]"
        titles = nested(cell)
        if not isinstance(titles, list):
            raise InputError(
                f"'{column}' of participant {clip(self.participant, 60)} is {clip(cell, 60)!r}. "
                'Write a list of titles, such as ["Alien", "Heat"].'
            )
        return list(map(str, titles))

    @property
    def profile(self) -> list[str]:
        return [*self.titles("liked"), *self.titles("disliked")]


Scores = Mapping[Shown, float | None]


class TextReader:
    """It reads an explanation as the checks of faithfulness and consistency do."""

    def __init__(self, pack: Pack, meaning: Meaning) -> None:
        self._pack, self._meaning = pack, meaning
        self._finder = TitleFinder(pack.titles)
        self._caveat = pack.explanations and any_of(pack.explanations.caveat)

    def cited(self, shown: Shown) -> tuple[int, ...]:
        """Places in the profile. A caveat ("although you disliked…") cites nothing."""
        causes = self._caveat.sub(" ", shown.text) if self._caveat else shown.text
        citations = self._finder.cited(causes, shown.profile, shown.title or "")
        return tuple(dict.fromkeys(citation.title for citation in citations))

    def citations(self, shown: Shown) -> float | None:
        return len(self.cited(shown)) / len(shown.profile) if shown.profile else None

    def contradiction(self, shown: Shown) -> float | None:
        if self._pack.reasons is None:
            return None
        finder = Contradictions(self._pack.reasons, self._reasons.clauses, self._meaning)
        return float(finder.find(self._reason(shown).masked) is not None)

    def consistency(self, shown: Shown, retold: str) -> float | None:
        """1 less the share of its reasons that the other text replaces."""
        if self._pack.reasons is None:
            return None
        one, other = self._reason(shown), self._reason(shown._replace(text=retold))
        return None if one.is_filler or other.is_filler else 1 - self._reasons.change(one, other)[0]

    def _reason(self, shown: Shown) -> Reason:
        history = [HistoryItem(title=title) for title in shown.profile]
        return self._reasons.read(shown.text, history, shown.title or "")

    @cached_property
    def _reasons(self) -> Reasons:
        return Reasons(self._pack, None, Reader(None, self._pack), self._meaning)


def shown_in(frame: pl.DataFrame) -> list[Shown]:
    rows = frame.drop_nulls("text").select(Shown._fields).unique(maintain_order=True)
    return list(map(Shown._make, rows.iter_rows()))


def with_scores(frame: pl.DataFrame, scores: Mapping[str, Scores]) -> pl.DataFrame:
    """A column for each kind of score. What the table already states is kept."""
    rows = list(map(Shown._make, frame.select(Shown._fields).iter_rows()))
    for name, known in scores.items():
        column = pl.Series(name, list(map(known.get, rows)), pl.Float64)
        frame = frame.with_columns(frame[name].fill_null(column) if name in frame else column)
    return frame
