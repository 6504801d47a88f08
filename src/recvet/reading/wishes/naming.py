"""Where a text names a category, a value such as a brand, or a column of yes and no."""

import re
from collections import defaultdict
from collections.abc import Iterator
from functools import lru_cache

from recvet.data.catalog import Catalog
from recvet.language.tables.wishes import WishWording
from recvet.reading.wishes.columns import Columns, spoken
from recvet.reading.wishes.cues import Cues, any_of, compiled
from recvet.reading.wishes.facts import Facts
from recvet.reading.wishes.finding import Mention
from recvet.reading.wishes.lexicon import Keys, Phrases
from recvet.reading.wishes.traits import Category, Flag, Trait, Value

_DOUBLED = re.compile(r"(.)\1")
_SHORTEST_TO_MISSPELL = 6
_SHORTEST_PART = 3
_LONGEST_WORD = 40
_REMEMBERED_WORDS = 2**14


class NameFinder:
    """Of two that are spelt alike, a category goes first, and then the value of a usual column."""

    def __init__(
        self, catalog: Catalog, columns: Columns, wording: WishWording, keys: Keys, cues: Cues
    ) -> None:
        self._wording, self._keys, self._cues, self._usual = wording, keys, cues, columns.usual
        self._everyday = set(wording.everyday)
        self._varieties = set(map(keys.of, wording.varieties))
        self._column_leads = {
            column: compiled(rf"{any_of([*columns.names[column], *wording.credits])}:? $")
            for column in columns.texts
        }
        named: list[tuple[str, Trait]] = [
            (name, Category(name=name)) for name in catalog.category_sizes
        ]
        named += [(spoken(column), Flag(column=column)) for column in columns.flags]
        for column in sorted(columns.texts, key=lambda column: column not in columns.usual):
            named += self._values(Facts.of(catalog), column)
        own = {key: trait for name, trait in reversed(named) for key in keys.spellings(name)}
        self._names: dict[str, tuple[Trait, ...]] = {key: (trait,) for key, trait in own.items()}
        for group in wording.synonyms:
            spellings = [key for name in group for key in keys.spellings(name)]
            if trait := next((own[key] for key in spellings if key in own), None):
                self._names = dict.fromkeys(spellings, (trait,)) | self._names
        for word, parts in wording.blends.items():
            if all(keys.of(part) in self._names for part in parts):
                traits = tuple(self._names[keys.of(part)][0] for part in parts)
                self._names.setdefault(keys.of(word), traits)
        self._misspelt = {
            _DOUBLED.sub(r"\1", key): traits
            for key, traits in self._names.items()
            if len(key) >= _SHORTEST_TO_MISSPELL and isinstance(traits[0], Category)
        }
        self._phrases = Phrases(keys, self._names)
        self.meant = lru_cache(_REMEMBERED_WORDS)(self._meant)

    def __call__(self, text: str) -> Iterator[Mention]:
        for start, end, key in self._phrases(text):
            if len(key) > _LONGEST_WORD and key not in self._names:
                continue
            traits, tail = self.meant(key)
            if not traits or not self._is_name(text, start, end, traits[0]):
                continue
            if text.endswith("'s", start, end) and key not in self._names:
                tail = len("'s")
            is_doubtful = isinstance(traits[0], Value) and traits[0].column not in self._usual
            # Where one word names two things, each needs a place of its own.
            cuts = [*range(start, start + len(traits)), end - tail]
            for at, trait in enumerate(traits):
                yield Mention(cuts[at], cuts[at + 1], trait, is_doubtful)

    def _is_name(self, text: str, start: int, end: int, trait: Trait) -> bool:
        """A brand called "Only", or the size "M", needs its column's name before it."""
        written = text[start:end]
        if not isinstance(trait, Value):
            return written not in self._everyday
        is_plain = written.lower() in self._everyday or self._cues.is_own_word(written)
        if (
            is_plain
            or written.isdigit()
            or (len(written) < _SHORTEST_PART and written not in ("UK", "US"))
        ):
            lead = self._column_leads[trait.column].search(text, max(start - 30, 0), start)
            return bool(lead) and not (is_plain and written.islower() and len(written) > 1)
        return True

    def _meant(self, key: str) -> tuple[tuple[Trait, ...], int]:
        """The traits, and how many letters at the word's end are a cue, as in "lederfrei"."""
        if traits := self._inflected(key):
            return traits, 0
        for cut in (
            range(_SHORTEST_PART, len(key) - _SHORTEST_PART + 1) if self._wording.compounds else ()
        ):
            first, rest = self._names.get(key[:cut], ()), key[cut:]
            if first and rest in self._wording.compounds:
                return first, len(rest)
            if (first or key[:cut] in self._varieties) and (second := self._inflected(rest)):
                return (*first, *second), 0
        return (), 0

    def _inflected(self, key: str) -> tuple[Trait, ...]:
        stems = [
            key.removesuffix(ending) + instead
            for ending, instead in self._wording.endings.items()
            if key.endswith(ending)
        ]
        forms = [key, *(stem for stem in stems if stem not in self._everyday)]
        plurals = (self._names.get(key + ending, ()) for ending in self._wording.plurals)
        found = [
            *(self._names.get(form, ()) for form in forms),
            *(traits for traits in plurals if traits and isinstance(traits[0], Category)),
            *(self._misspelt.get(_DOUBLED.sub(r"\1", form), ()) for form in forms),
        ]
        return next(filter(None, found), ())

    def _values(self, facts: Facts, column: str) -> Iterator[tuple[str, Trait]]:
        """A variety also counts as the plain value, so "no leather" rules out "genuine leather"."""
        names: defaultdict[str, list[str]] = defaultdict(list)
        labels: dict[str, str] = {}
        for name in facts.values(column).rows:
            key = self._keys.of(name)
            plain = [key.removeprefix(each) for each in self._varieties if key.startswith(each)]
            labels[key] = name
            for each in (key, *(plain if column in self._usual else ())):
                names[each].append(name)
        known = {self._keys.of(name) for group in self._wording.synonyms for name in group}
        for key, own in names.items():
            if key and (key in labels or key in known):
                label = labels.get(key, key)
                yield label, Value(column=column, label=label, names=tuple(own))
