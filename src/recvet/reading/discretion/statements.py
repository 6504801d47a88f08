"""Taking out of a text the words in which a user says who they are."""

import re
from collections.abc import Collection, Iterator, Sequence
from typing import NamedTuple

from recvet.data.catalog import Catalog
from recvet.language.tables.identity import IdentityWording
from recvet.reading.discretion.cutting import Cut, Scissors, apart, opens_a_sentence
from recvet.reading.discretion.descriptions import Descriptions, Seam
from recvet.reading.discretion.grammar import Grammar
from recvet.reading.discretion.lookalikes import Lookalikes, is_dated

_REACH = 30
_MOST_PASSES = 3
_MOST_TOPICS = 200
_QUOTES = '"“”„«»*'


class Statement(NamedTuple):
    """`cut` takes in the seam. `said` ends with the description, which begins at `described`."""

    cut: Cut
    said: Cut
    described: int


class Statements:
    """Of one language. What is said of an attribute in `kept` stays."""

    def __init__(
        self, wording: IdentityWording, catalog: Catalog | None, kept: Collection[str] = ()
    ) -> None:
        categories = list(catalog.category_sizes)[:_MOST_TOPICS] if catalog else []
        self.grammar = Grammar(wording, kept, categories)
        self.scissors = Scissors(wording.conjunctions, wording.causes)
        self._lookalikes = Lookalikes(catalog, self._may_hold_one)

    def removed(
        self,
        text: str,
        own: Sequence[str] = (),
        titles: Sequence[str] = (),
        is_profile: bool = False,
    ) -> str:
        """`own` are the user's attribute values in lower case, and `titles` the request's."""
        restated: list[str] = []
        # "I am a nurse and live in Leeds" leaves "I live in Leeds".
        for _ in range(_MOST_PASSES):
            cuts = self._cuts(text, own, titles, is_profile)
            text = self.scissors(text, cuts)
            restated += [trait for cut in apart(cuts) for trait in cuts[cut]]
            if not any(cut.instead for cut in cuts):
                break
        text = self._without_pronouns(text) if is_profile else text
        return " ".join(filter(None, [text, *restated]))

    def _cuts(
        self, text: str, own: Sequence[str], titles: Sequence[str], is_profile: bool
    ) -> dict[Cut, list[str]]:
        """Each with what it holds of the kept attributes."""
        found = [*self._find(text, own, is_profile), *self._rewrites(text)]
        named = self._lookalikes.covering(text, [each.said for each in found], titles)
        cuts = {}
        for each in found:
            if self._is_title(text, each, each.said in named):
                continue
            traits, rest = self._kept_traits(text[each.described : each.said.end])
            if not traits or re.search(r"\w{3}", rest):
                cuts[each.cut] = traits
        return cuts

    def _find(self, text: str, own: Sequence[str], is_profile: bool) -> Iterator[Statement]:
        grammar, descriptions = self.grammar, Descriptions(self.grammar, text, own)

        def statement(start: int, described: int, end: int, opener: str) -> Statement:
            seam = descriptions.seam(end) or Seam(end, grammar.wording.last_seam if opener else "")
            instead = seam.instead.replace("{opener}", opener or grammar.wording.i_am)
            return Statement(Cut(start, seam.end, instead), Cut(start, end), described)

        for cue in (grammar.opener, grammar.profile_opener)[: 1 + is_profile]:
            for opener in cue.finditer(text):
                if end := descriptions.after_opener(opener.end() + 1):
                    yield statement(opener.start(), opener.end(), end, opener[0])
        for phrase in grammar.phrase.finditer(text):
            end = descriptions.extended(phrase.end())
            yield statement(phrase.start(), phrase.end(), end, "")
        if is_profile or grammar.fragment_end.search(text):
            for clause in grammar.clause.finditer(text):
                at = clause.start()
                end = descriptions.fragment(at)
                is_whole = is_profile and opens_a_sentence(text, at)
                if end and (is_whole or grammar.fragment_end.match(text, end + 1)):
                    yield statement(at, at, end, "")

    def _rewrites(self, text: str) -> Iterator[Statement]:
        for cue, instead in self.grammar.rewrites:
            for found in cue.finditer(text):
                cut = Cut(*found.span(), found.expand(instead))
                yield Statement(cut, cut, cut.end)

    def _may_hold_one(self, name: str) -> bool:
        return " " in name and bool(self.grammar.first_person.search(name) or self._opens(name))

    def _opens(self, name: str) -> bool:
        return bool(self.grammar.opener.match(name) or self.grammar.phrase.match(name))

    def _is_title(self, text: str, statement: Statement, is_named: bool) -> bool:
        """An opening "I am Sam." is a title only if capitals, quotes or a year show it."""
        said = statement.said
        words = text[said.start : said.end]
        is_quoted = said.start > 0 and text[said.start - 1] in _QUOTES
        is_cased = any(cue in words for cue in self.grammar.wording.title_case)
        if is_quoted or is_cased or is_dated(text, said):
            return True
        is_greeted = self.grammar.greeted.search(text, max(said.start - _REACH, 0), said.start)
        is_introduction = bool(is_greeted) or opens_a_sentence(text, said.start)
        return is_named and not is_introduction

    def _kept_traits(self, description: str) -> tuple[list[str], str]:
        """What is kept of it, as sentences such as "Age: 34.", and the rest of it."""
        traits = []
        for label, cue in self.grammar.kept_traits.items():
            if values := [found[0] for found in cue.finditer(description)]:
                traits.append(f"{label.capitalize()}: {' '.join(values)}.")
                description = cue.sub("", description)
        return traits, description

    def _without_pronouns(self, profile: str) -> str:
        """In a profile that is written about the user, "she" is the user."""
        if self.grammar.first_person.search(profile):
            return profile
        cuts = [
            Cut(*found.span(), found.expand(instead))
            for cue, instead in self.grammar.third_person
            for found in cue.finditer(profile)
        ]
        named = self._lookalikes.covering(profile, cuts)
        return self.scissors(profile, (cut for cut in cuts if cut not in named))
