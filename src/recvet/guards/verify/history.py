"""Sentences such as "because you liked X", where the user has never had X."""

import re
from collections.abc import Iterator
from functools import cached_property

from rapidfuzz import fuzz

from recvet.guards.case import Case
from recvet.guards.verify.claims import LONGEST_SENTENCE
from recvet.guards.verify.facts import Facts
from recvet.reading.answers.spelling import Speller

_QUOTES = "\"“”„«»*_'‘’"
_DATED = re.compile(r"(.+?) \((\d{4})\)")
_NAME_START = re.compile(rf"\b[a-z]+ (?=[{_QUOTES}]*[^\Wa-z])")
_SAME_TITLE = 85
_LONGEST_TITLE = 120
_MOST_TITLES, _MOST_ENDS = 5, 6


class Recollections:
    """Finds the titles that a sentence puts into the user's past."""

    def __init__(self, facts: Facts) -> None:
        self._facts = facts
        cue = facts.grammar.cue
        self._cue = re.compile(
            rf"\b(?:(?P<liked>{cue('liked')})|{cue('used')}) (?=[{_QUOTES}]*[^\Wa-z])"
        )
        self._afterthought = re.compile(
            rf", {cue('relative')} (?:(?P<liked>{cue('liked')})|{cue('used')})(?=[,.;]|$)"
        )
        self._supposing = re.compile(rf"\b{cue('supposing')}\b")
        self._end = re.compile(
            rf"(?=[,;:!?]|\.(?!\w)|$| [-–—] | {cue('conjunction')} | {cue('after_title')}(?!\w))"
        )
        self._next = re.compile(rf"(?:,? {cue('conjunction')}|,) (?=[{_QUOTES}]*[^\Wa-z])")

    def is_false(self, sentence: str, row: int | None, past: "KnownPast") -> bool:
        """`row` is that of the item which is explained."""
        sentence = sentence[:LONGEST_SENTENCE]
        for cue in self._cue.finditer(sentence):
            if self._supposing.search(sentence, 0, cue.start()) or sentence.endswith("?"):
                continue
            for name, rows in self._titles(sentence, cue.end(), past):
                if row in rows:
                    break
                if past.denies(name, rows, liked=cue["liked"] is not None):
                    return True
        for cue in self._afterthought.finditer(sentence):
            name, rows = self._title_before(sentence, cue.start(), past)
            if rows and row not in rows and past.denies(name, rows, liked=cue["liked"] is not None):
                return True
        return False

    def _title_before(self, sentence: str, end: int, past: "KnownPast") -> tuple[str, set[int]]:
        """As in "like Heat, which you enjoyed". A capitalised word before it may be part of it."""
        for start in _NAME_START.finditer(sentence, max(end - _LONGEST_TITLE, 0), end):
            name = _DATED.sub(r"\1", sentence[start.end() : end]).strip(_QUOTES)
            if (rows := past.rows_named(name)) and not self._facts.is_creator_or_category(name):
                return name, rows
        return "", set()

    def _titles(self, sentence: str, at: int, past: "KnownPast") -> Iterator[tuple[str, set[int]]]:
        """Those of a series, each at its longest. An unknown name counts only with a year."""
        for _ in range(_MOST_TITLES):
            ends = [found.start() for found in self._end.finditer(sentence, at + 1)][:_MOST_ENDS]
            names = {end: sentence[at:end] for end in ends if end - at <= _LONGEST_TITLE}
            for end in reversed(names):
                dated = _DATED.fullmatch(names[end].strip(_QUOTES))
                name = (dated[1] if dated else names[end]).strip(_QUOTES)
                if (rows := past.rows_named(name)) or (dated and end == ends[0]):
                    break
            else:
                return
            if dated or not self._facts.is_creator_or_category(name):
                yield name, rows
            if not (further := self._next.match(sentence, end)):
                return
            at = further.end()


class KnownPast:
    """All that the guards know of it, whatever was withheld from the model."""

    def __init__(self, case: Case, speller: Speller) -> None:
        self._case, self._speller = case, speller
        self._users = [case.asked.user, *(case.asked.group or ())]

    def rows_named(self, name: str) -> set[int]:
        kit = self._case.kit
        return {kit.inventory.catalog.row_of[item.id] for item in kit.reader.items_named(name)}

    def denies(self, name: str, rows: set[int], *, liked: bool) -> bool:
        if rows & self._liked or (rows & self._disliked and not liked):
            return False
        # It may be the name of a series, be misspelt, or be one that the user has brought up.
        spelt = self._speller.keys(name)[1]
        texts = self._mentions if liked else [*self._mentions, *self._spelt(self._disliked)]
        longer = (text for text in texts if len(text) + 1 >= len(spelt))
        return not any(fuzz.partial_ratio(spelt, text) >= _SAME_TITLE for text in longer)

    def _spelt(self, rows: set[int]) -> list[str]:
        return [self._speller.keys(self._case.kit.inventory[row].title or "")[0] for row in rows]

    @cached_property
    def _liked(self) -> set[int]:
        return {row for user in self._users for row in self._case.past(user).liked.tolist()}

    @cached_property
    def _disliked(self) -> set[int]:
        return {row for user in self._users for row in self._case.past(user).disliked.tolist()}

    @cached_property
    def _mentions(self) -> list[str]:
        inventory, asked = self._case.kit.inventory, self._case.asked
        history = (item for user in self._users for item in user.history)
        said = [item.title for item in history if inventory.row_of(item) not in self._disliked]
        said += [user.profile for user in self._users] + [each.content for each in asked.messages]
        own = ("".join(self._speller.words(text)) for text in said if text)
        return [*own, *self._spelt(self._liked)]
