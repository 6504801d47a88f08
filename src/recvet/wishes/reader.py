"""From a conversation to the wishes that stand at its end."""

import re
from collections.abc import Iterable, Iterator
from functools import lru_cache
from typing import NamedTuple

from recvet.core.errors import InputError
from recvet.core.messages import Message
from recvet.data.catalog import Catalog
from recvet.language.pack import Pack
from recvet.reading.reader import Reader
from recvet.reading.spelling import Speller
from recvet.wishes.cues import THING, Cues
from recvet.wishes.finding import CategoryFinder, CreatorFinder, Finder, Mention, YearFinder
from recvet.wishes.revising import cleared, revised
from recvet.wishes.rules import Rule, Source, Wishes
from recvet.wishes.stances import Statement, statements
from recvet.wishes.titles import TitleSpotter
from recvet.wishes.traits import Title

_PLAIN = str.maketrans({"’": "'", "‘": "'", "\t": " ", "\xa0": " ", THING: " "})
_SPACES = re.compile(" {2,}")
_REMEMBERED_TEXTS = 1024
_REACH = 60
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
        # Of two that claim the same words, the earlier finder wins.
        self._finders: list[Finder] = [
            YearFinder(pack.wishes.years),
            CategoryFinder(catalog, pack.wishes, speller),
            CreatorFinder(catalog, speller),
            self._titles.plain,
        ]
        # Each turn brings the whole conversation again.
        self._mentions = lru_cache(_REMEMBERED_TEXTS)(self._mentions_in)

    def read(self, messages: Iterable[Message], start: Wishes = _NO_WISHES) -> Wishes:
        """Later words go before earlier ones. The assistant's set no rule, and only name titles."""
        rules = list(start.rules)
        topic: list[Title] = []
        for message in messages:
            text = _SPACES.sub(" ", message.content.translate(_PLAIN))
            mentions = self._mentions(text)
            titles = [each.trait for each in mentions if isinstance(each.trait, Title)]
            if message.role == "assistant":
                for title in titles:
                    rules = revised(rules, Statement("named", (title,), 0), "assistant", set())
            else:
                rules = self._heed(rules, text, mentions, message.role, topic)
            topic = titles if titles or message.role == "assistant" else topic
        return Wishes(rules=tuple(rules))

    def echo(self, wishes: Wishes) -> str:
        """As in "ruled out: Horror; wanted: from 1990 or later"."""
        return "; ".join(wishes.in_words(self.echoes))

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
        steps += self._about_the_topic(text, mentions, topic)
        replaceable = set() if self._cues.adds.search(text) or source == "system" else set(rules)
        for step in sorted(steps, key=lambda step: step.position):
            if isinstance(step, _Clearing):
                rules = cleared(rules, step.kind, source)
            elif source != "system" or step.act not in ("named", "liked", "seen"):
                rules = revised(rules, step, source, replaceable)
                replaceable = {rule for rule in replaceable if rule.traits != step.traits}
        return rules

    def _about_the_topic(
        self, text: str, mentions: list[Mention], topic: list[Title]
    ) -> Iterator[Statement]:
        """In "I have seen it", the pronoun stands for what came up last."""
        for pronoun in self._cues.pronoun.finditer(text):
            start, end = pronoun.span()
            if any(each.start - 2 < end and start < each.end for each in mentions):
                continue
            earlier = [each.trait for each in mentions if each.end <= start][-1:]
            titles = [each for each in earlier or topic if isinstance(each, Title)]
            opening = max([start - _REACH, 0, *(m.end for m in mentions if m.end <= start)])
            near = text[opening : end + _REACH]
            for title in titles if self._has_cue(text, start, end) else ():
                mention = Mention(start - opening, end - opening, title)
                for said in statements(near, [mention], self._cues):
                    # Of a whole list, "I liked it" does not say which.
                    if said.act == "seen" or (
                        said.act in ("liked", "unwanted") and len(titles) == 1
                    ):
                        yield said._replace(position=start)

    def _mentions_in(self, text: str) -> list[Mention]:
        """In the text's order. Of those that overlap, a marked title counts, and else the longest."""
        found = [mention for find in self._finders for mention in find(text)]
        found.sort(key=lambda mention: mention.start - mention.end)
        taken: set[int] = set()
        apart = []
        for mention in (*self._titles.marked(text), *found):
            if taken.isdisjoint(span := range(mention.start, mention.end)):
                taken.update(span)
                apart.append(mention)
        kept: list[Mention] = []
        for mention in sorted(apart, key=lambda mention: mention.start):
            is_listed = kept and self._cues.joins.fullmatch(text, kept[-1].end, mention.start)
            if (
                not mention.is_doubtful
                or is_listed
                or self._has_cue(text, mention.start, mention.end)
            ):
                kept.append(mention)
        return kept

    def _has_cue(self, text: str, start: int, end: int) -> bool:
        before = self._cues.leads.search(text, max(start - _REACH, 0), start)
        return bool(before or self._cues.after.match(text, end))
