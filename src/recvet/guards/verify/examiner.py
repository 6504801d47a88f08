"""One explanation, sentence by sentence, against what is known of its item and its user."""

import re
from collections.abc import Sequence
from typing import NamedTuple

from recvet.core.messages import Candidate, Request
from recvet.data.catalog import TRAILING_YEAR
from recvet.guards.kit import Kit
from recvet.guards.sentences import Span, sentences
from recvet.guards.verify.claims import Claim, ClaimReader
from recvet.guards.verify.facts import Facts
from recvet.guards.verify.history import KnownPast, Recollections
from recvet.language.tables.verifying import VerifyingWording
from recvet.reading.answers.spelling import Speller

_TOPICS = {"credit": "creator", "byline": "creator", "genres": "category", "categories": "category"}
_TRAILING_YEAR = re.compile(TRAILING_YEAR)


class Falsehood(NamedTuple):
    """`about` is "year", "creator", "category", "history" or the name of an attribute."""

    sentence: Span
    about: list[str]


class Examiner:
    def __init__(self, kit: Kit, tables: Sequence[VerifyingWording], years_off: int) -> None:
        self._kit, self.speller = kit, Speller(kit.setup.pack.titles)
        catalog, domain = kit.inventory.catalog, kit.setup.config.domain
        self._facts = Facts(catalog, tables, domain, self.speller, years_off)
        self._reader = ClaimReader(self._facts.grammar)
        self._recollections = Recollections(self._facts)

    def falsehoods(
        self, text: str, row: int | None, offered: Candidate | None, past: KnownPast
    ) -> list[Falsehood]:
        """What the request said of a candidate, such as today's price, is true as well."""
        witnesses = [] if row is None else [self._kit.candidate(row)]
        if witnesses and offered is not None and offered is not witnesses[0]:
            given = {name: value for name, value in offered if value}
            witnesses.append(witnesses[0].model_copy(update=given))
        spans = sentences(text)
        said = [text[start:end] for start, end in spans]
        found = []
        for span, sentence, claims in zip(spans, said, self._claims(said, row), strict=True):
            about = {
                _topic(claim)
                for claim in claims
                if all(self._facts.contradict(claim, item, sentence) for item in witnesses)
            }
            if self._recollections.is_false(sentence, row, past):
                about.add("history")
            if about:
                found.append(Falsehood(span, sorted(about)))
        return found

    def grounds(self, text: str, row: int, request: Request) -> set[tuple[str, object]]:
        """What it rests on, however that is worded: history items, genres and kinds of fact."""
        titles = [item.title or "" for item in request.user.history]
        cited = self._kit.reasons.finder.cited(text, titles, self._kit.inventory[row].label)
        said = [text[start:end] for start, end in sentences(text)]
        topics = {_topic(claim) for claims in self._claims(said, row) for claim in claims}
        return {
            *(("history", citation.title) for citation in cited),
            *(("category", genre) for genre in self._facts.genres_in(text)),
            *((topic, None) for topic in topics - {"category"}),
        }

    def _claims(self, said: list[str], row: int | None) -> list[list[Claim]]:
        if row is None:
            return [[] for _ in said]
        name = _TRAILING_YEAR.sub("", self._kit.inventory[row].title or "")
        bare = self.speller.without_article(name).strip()
        names = [each for each in (name, f"The {bare}", bare) if bare]
        return list(self._reader.read(said, names))


def _topic(claim: Claim) -> str:
    return claim.column or _TOPICS.get(claim.kind, claim.kind)
