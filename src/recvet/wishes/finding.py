"""Where a text names the catalog's categories and creators, or years."""

import re
from collections import defaultdict
from collections.abc import Callable, Iterator
from typing import NamedTuple

from recvet.data.catalog import Catalog
from recvet.language.wishes import WishWording, YearCues
from recvet.reading.spelling import Speller
from recvet.wishes.cues import any_of, compiled
from recvet.wishes.traits import Category, Creator, Trait, Years, names_in

WORD = re.compile(r"[^\W_]+(?:'[^\W_]+)*")

_WITHIN_A_NAME = re.compile(r"[ &/-]{1,3}|(?<=\b\w)\. ?")
_POSSESSIVE = re.compile(r"'s$")
_MOST_WORDS = 5
_SHORTEST_SURNAME = 3
_LAST_DECADE_OF_OUR_CENTURY = 20


class Mention(NamedTuple):
    """`trait` is None for a title that the catalog lacks.

    One that `is_doubtful` may be an everyday word or someone's name, and needs a cue beside it.
    """

    start: int
    end: int
    trait: Trait | None
    is_doubtful: bool = False


Finder = Callable[[str], Iterator[Mention]]


class CategoryFinder:
    def __init__(self, catalog: Catalog, wording: WishWording, speller: Speller) -> None:
        self._speller, self._endings = speller, wording.endings
        self._everyday = set(wording.everyday)
        own = {self._key(name): name for name in reversed(catalog.category_sizes)}
        self._names = dict(own)
        for group in wording.synonyms:
            keys = list(map(self._key, group))
            if name := next((own[key] for key in keys if key in own), None):
                self._names = dict.fromkeys(keys, name) | self._names

    def __call__(self, text: str) -> Iterator[Mention]:
        for start, end in _phrases(text):
            if text[start:end] not in self._everyday and (name := self._named(text[start:end])):
                yield Mention(start, end, Category(name=name))

    def _named(self, phrase: str) -> str | None:
        key = self._key(phrase)
        stems = (
            key.removesuffix(ending) + instead
            for ending, instead in self._endings.items()
            if key.endswith(ending)
        )
        forms = (key, *(stem for stem in stems if stem not in self._everyday))
        return next((self._names[form] for form in forms if form in self._names), None)

    def _key(self, name: str) -> str:
        return "".join(self._speller.words(name))


class CreatorFinder:
    """By the whole name, or by a surname that one creator has far more often than any other."""

    def __init__(self, catalog: Catalog, speller: Speller) -> None:
        self._speller = speller
        use: defaultdict[str, int] = defaultdict(int)
        for item in catalog:
            for name in names_in(item.creator):
                use[name] += 1 + item.popularity
        self._names: dict[str, str] = {}
        families: defaultdict[str, list[str]] = defaultdict(list)
        for name in sorted(use, key=use.__getitem__):
            words = speller.words(name)
            self._names["".join(words)] = name
            families["".join(words[-1:])].append(name)
        for surname, (*others, best_known) in families.items():
            stands_out = use[best_known] > 2 * sum(use[other] for other in others)
            if stands_out and len(surname) >= _SHORTEST_SURNAME:
                self._names.setdefault(surname, best_known)

    def __call__(self, text: str) -> Iterator[Mention]:
        for start, end in _phrases(text) if self._names else ():
            words = self._speller.words(_POSSESSIVE.sub("", text[start:end]))
            name = self._names.get("".join(words))
            if name and (len(words) > 1 or text[start].isupper()):
                yield Mention(start, end, Creator(name=name), is_doubtful=len(words) == 1)


class YearFinder:
    def __init__(self, cues: YearCues) -> None:
        self._decades = cues.decades
        decade = rf"'?(?:19|20)?\d0{cues.decade_ending}|(?:{'|'.join(cues.decades) or '(?!)'})n?"
        self._when = compiled(rf"{decade}|(?:18|19|20)\d\d")
        when = rf"(?:\w{{3}} )?(?:{self._when.pattern})"
        self._patterns = {
            relation: compiled(any_of(cue.replace("{when}", when) for cue in each))
            for relation, each in cues
            if isinstance(each, list)
        } | {"decade": compiled(any_of([decade]))}

    def __call__(self, text: str) -> Iterator[Mention]:
        for relation, pattern in self._patterns.items() if self._when.search(text) else ():
            for found in pattern.finditer(text):
                ends = [end for when in self._when.findall(found[0]) for end in self._ends(when)]
                first, last = min(ends), max(ends)
                open_ended = {
                    "before": Years(last=first - 1),
                    "until": Years(last=last),
                    "after": Years(first=last + 1),
                    "since": Years(first=first),
                }
                yield Mention(
                    *found.span(), open_ended.get(relation, Years(first=first, last=last))
                )

    def _ends(self, when: str) -> tuple[int, int]:
        if when.isdigit():
            return int(when), int(when)
        if digits := re.search(r"\d+", when):
            first = int(digits[0])
            if first < 100:
                first += 2000 if first <= _LAST_DECADE_OF_OUR_CENTURY else 1900
        else:
            first = next(year for name, year in self._decades.items() if re.match(name, when, re.I))
        return first, first + 9


def _phrases(text: str) -> Iterator[tuple[int, int]]:
    """Every run of a few words that no punctuation parts."""
    words = list(WORD.finditer(text))
    for at, first in enumerate(words):
        end = first.end()
        yield first.start(), end
        for word in words[at + 1 : at + _MOST_WORDS]:
            if not _WITHIN_A_NAME.fullmatch(text, end, word.start()):
                break
            end = word.end()
            yield first.start(), end
