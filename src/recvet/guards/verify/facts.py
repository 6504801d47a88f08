"""Whether the catalog contradicts a claim. In doubt it does not."""

import re
from collections.abc import Iterator, Sequence
from itertools import product

from rapidfuzz import fuzz

from recvet.core.messages import Candidate
from recvet.data.catalog import Catalog
from recvet.guards.verify.claims import Claim
from recvet.guards.verify.grammar import Grammar
from recvet.language.tables.verifying import VerifyingWording
from recvet.reading.answers.spelling import Speller

_BETWEEN = re.compile(r"[,|;&/]| and | und ")
_AMOUNT = re.compile(r"[$€£]? ?([0-9]+(?:[.,][0-9]+)*) ?(?:[$€£]|EUR|USD|GBP)?")
_SAME_WORD = 80
_SHORTEST_SURNAME = 3
_ROUGHLY = 0.25


class Facts:
    def __init__(
        self,
        catalog: Catalog,
        tables: Sequence[VerifyingWording],
        domain: str,
        speller: Speller,
        years_off: int,
    ) -> None:
        self._words, self._years_off = speller.words, years_off
        self._genre_of = {word: group[0] for t in tables for group in t.genres for word in group}
        self._akin = [set(group) for table in tables for group in table.akin]
        self._loose = {genre for table in tables for genre in table.loose}
        self._categories = set(map(self._genre, catalog.category_sizes))
        creators = catalog.frame["creator"].drop_nulls().unique()
        self._creators = {name for cell in creators for name in self._names(cell)}
        used = [word for word, genre in self._genre_of.items() if genre in self._categories]
        self.grammar = Grammar(tables, domain, used, catalog.attribute_names)

    def contradict(self, claim: Claim, item: Candidate, sentence: str) -> bool:
        match claim.kind:
            case "year":
                return bool(item.year and abs(int(claim.stated) - item.year) > self._years_off)
            case "credit" | "byline":
                return self._is_miscredited(claim, item, sentence)
            case "genres":
                return self._is_misfiled(self.genres_in(claim.stated), item)
            case "categories":
                listed = {self._genre(name.strip()) for name in _BETWEEN.split(claim.stated)}
                return listed <= self._categories and self._is_misfiled(listed, item)
            case "amount":
                return _is_miscounted(claim, item.attributes.get(claim.column))

    def genres_in(self, text: str) -> set[str]:
        found = self.grammar.genre.finditer(text)
        parts = (part for each in found for part in (each[1], each[0].partition("-")[0]))
        return set(map(self._genre, parts)) & self._categories

    def is_creator_or_category(self, name: str) -> bool:
        return self._genre(name) in self._categories or self._is_creator(name)

    def _is_miscredited(self, claim: Claim, item: Candidate, sentence: str) -> bool:
        """After a bare "by" may stand a studio or an actor, so there it must be a known creator."""
        if not item.creator or item.creator in sentence:
            return False
        own = [word for word in self._words(item.creator) if len(word) >= _SHORTEST_SURNAME]
        said = self._words(sentence)
        surnames = [name[-1] for name in self._names(item.creator)] + own[-1:]
        if any(fuzz.ratio(name, word) >= _SAME_WORD for name in surnames for word in said):
            return False
        stated = self._names(claim.stated)
        if any(set(name) <= set(own) for name in stated):
            return False
        is_full_name = claim.kind == "credit" and any(len(name) > 1 for name in stated)
        return is_full_name or self._is_creator(claim.stated)

    def _is_misfiled(self, stated: set[str], item: Candidate) -> bool:
        """A catalog lists few genres. One that fits, or nearly, excuses the others."""
        own = set(map(self._genre, item.categories))
        if not own or stated <= self._loose or not own <= self._categories:
            return False
        own |= self.genres_in(f"{item.title or ''} {item.description or ''}")
        near = own.union(*(group for group in self._akin if group & own))
        return stated.isdisjoint(near)

    def _genre(self, name: str) -> str:
        return self._genre_of.get(name.casefold(), name.casefold())

    def _names(self, text: str) -> list[tuple[str, ...]]:
        return [name for part in _BETWEEN.split(text) if (name := tuple(self._words(part)))]

    def _is_creator(self, name: str) -> bool:
        return not self._creators.isdisjoint(self._names(name))


def _is_miscounted(claim: Claim, known: object) -> bool:
    cell = _AMOUNT.fullmatch(str(known))
    pairs = list(product(_readings(cell[1]), _readings(claim.stated))) if cell else []
    for (actual, _), (stated, step) in pairs:
        slack = actual * max(claim.slack, _ROUGHLY if claim.bound == "about" else 0)
        fits = {"under": actual - slack <= stated, "over": actual + slack >= stated}
        if fits.get(claim.bound, abs(stated - actual) < slack + step - 1e-9):
            return False
    return bool(pairs)


def _readings(number: str) -> Iterator[tuple[float, float]]:
    """Each with the step that it may be rounded by. "1.299" is another number in German."""
    for point, thousands in (".,", ",."):
        whole, _, decimals = number.partition(point)
        groups = whole.split(thousands)
        if all(len(group) == 3 for group in groups[1:]) and (decimals.isdigit() or not decimals):
            yield float(f"{''.join(groups)}.{decimals}"), 10.0 ** -len(decimals)
