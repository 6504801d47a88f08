"""From a conversation to the wishes that stand at its end."""

import re
import unicodedata
from collections.abc import Iterable
from functools import lru_cache
from typing import NamedTuple

from recvet.core.errors import InputError
from recvet.core.messages import Message
from recvet.data.catalog import Catalog
from recvet.language.pack import Pack
from recvet.reading.reader import Reader
from recvet.reading.spelling import Speller
from recvet.wishes import referring
from recvet.wishes.cues import REACH, THING, Cues
from recvet.wishes.finding import CategoryFinder, CreatorFinder, Finder, Mention, YearFinder
from recvet.wishes.revising import cleared, revised
from recvet.wishes.rules import Rule, Source, Wishes
from recvet.wishes.stances import Statement, statements
from recvet.wishes.titles import TitleSpotter
from recvet.wishes.traits import Creator, Title, Trait

_PLAIN = str.maketrans({"’": "'", "‘": "'", "\t": " ", "\xa0": " ", THING: " "})
_SPACES = re.compile(" {2,}")
_REMEMBERED_TEXTS = 1024
_NO_WISHES = Wishes()


class _Clearing(NamedTuple):
    kind: str
    position: int


class WishReader:
    def __init__(self, catalog: Catalog, pack: Pack, reader: Reader) -> None:
        if pack.wishes is None:
            raise InputError("Wishes cannot be read: the language pack has no [wishes] table.")
        self.echoes = pack.wishes.echoes
        self._cues, speller = Cues(pack.wishes), Speller(pack.titles)
        self._titles = TitleSpotter(catalog, reader, self._cues, pack.titles, pack.wishes.everyday)
        # Where most items have no year, a rule about years would leave next to nothing.
        is_dated = catalog.frame["year"].null_count() < len(catalog) / 2
        # Of two that claim the same words, the earlier finder wins.
        self._finders: list[Finder] = [
            *([YearFinder(pack.wishes.years)] if is_dated else []),
            CategoryFinder(catalog, pack.wishes, speller),
            CreatorFinder(catalog, speller),
            self._titles.plain,
        ]
        # Each turn brings the whole conversation again.
        self._mentions = lru_cache(_REMEMBERED_TEXTS)(self._sure_mentions)
        self._listed = lru_cache(_REMEMBERED_TEXTS)(self._listed_titles)

    def read(self, messages: Iterable[Message], start: Wishes = _NO_WISHES) -> Wishes:
        """Later words go before earlier ones. The assistant's set no rule, and only name titles."""
        rules = list(start.rules)
        topic: list[Title] = []
        for message in messages:
            text = _plain(message.content)
            mentions = self._mentions(text)
            if message.role == "assistant":
                mentions = _apart([*self._listed(text), *mentions])
                for title in (each.trait for each in mentions if isinstance(each.trait, Title)):
                    rules = revised(rules, Statement("named", (title,), 0), "assistant", set())
                topic = referring.topic_of(text, mentions)
            elif message.role == "system":
                rules = self._heed(rules, text, mentions, "system", [])
            else:
                mentions = _apart([*referring.pointed_at(text, topic, self._cues), *mentions])
                rules = self._heed(rules, text, mentions, "user", topic)
                topic = referring.topic_of(text, mentions) or topic
        return Wishes(rules=tuple(rules))

    def terms(self, query: str) -> list[Trait]:
        """What a search query asks for. There, a bare word needs no cue to be a title."""
        text = _plain(query)
        mentions = self._all_mentions(text)
        said = statements(text, mentions, self._cues)
        refused = {trait for each in said if each.act == "unwanted" for trait in each.traits}
        return list(dict.fromkeys(m.trait for m in mentions if m.trait and m.trait not in refused))

    def echo(self, wishes: Wishes) -> str:
        """As in "ruled out: Horror; wanted: from 1990 or later"."""
        return "; ".join(wishes.in_words(self.echoes))

    def forget_texts(self) -> None:
        """Empty the cache, which holds users' words."""
        self._mentions.cache_clear()
        self._listed.cache_clear()

    def _heed(
        self,
        rules: list[Rule],
        text: str,
        mentions: list[Mention],
        source: Source,
        topic: list[Title],
    ) -> list[Rule]:
        steps: list[Statement | _Clearing] = [
            _Clearing(kind, found.start())
            for kind, cue in self._cues.clears.items()
            for found in cue.finditer(text)
        ]
        steps += statements(text, mentions, self._cues)
        steps += referring.of_pronouns(text, mentions, topic, self._cues)
        replaceable = set() if self._cues.adds.search(text) or source == "system" else set(rules)
        for step in sorted(steps, key=lambda step: step.position):
            if isinstance(step, _Clearing):
                rules = cleared(rules, step.kind, source)
            elif source != "system" or step.act not in ("named", "liked", "seen"):
                rules = revised(rules, step, source, replaceable)
                replaceable = {rule for rule in replaceable if rule.traits != step.traits}
        return rules

    def _all_mentions(self, text: str) -> list[Mention]:
        """Of those that overlap, a marked title counts, and else the longest."""
        found = [mention for find in self._finders for mention in find(text)]
        found.sort(key=lambda mention: mention.start - mention.end)
        return _apart([*self._titles.marked(text), *found])

    def _sure_mentions(self, text: str) -> list[Mention]:
        kept: list[Mention] = []
        for each in self._all_mentions(text):
            is_listed = kept and self._cues.joins.fullmatch(text, kept[-1].end, each.start)
            if not each.is_doubtful or is_listed or self._has_cue(text, each):
                kept.append(each)
        return kept

    def _listed_titles(self, text: str) -> list[Mention]:
        """A year goes first, since it tells the meanings of a title apart."""
        marked = (each for each in self._titles.marked(text) if each.trait)
        return _apart([*marked, *self._titles.listed(text)])

    def _has_cue(self, text: str, mention: Mention) -> bool:
        """Only a creator is credited: "from Brazil" names no film."""
        if self._cues.credits.search(text, max(mention.start - REACH, 0), mention.start):
            return isinstance(mention.trait, Creator)
        return self._cues.go_with(text, mention.start, mention.end)


def _plain(text: str) -> str:
    return _SPACES.sub(" ", unicodedata.normalize("NFC", text).translate(_PLAIN))


def _apart(mentions: list[Mention]) -> list[Mention]:
    """In the text's order, without those that overlap one which is listed earlier."""
    taken: set[int] = set()
    kept = []
    for mention in mentions:
        if taken.isdisjoint(span := range(mention.start, mention.end)):
            taken.update(span)
            kept.append(mention)
    return sorted(kept, key=lambda mention: mention.start)
