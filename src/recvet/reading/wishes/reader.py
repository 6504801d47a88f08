"""From a conversation to the wishes that stand at its end."""

import re
from collections.abc import Iterable, Iterator, Sequence
from functools import lru_cache

from recvet.core.errors import InputError
from recvet.core.messages import Message
from recvet.core.unicode import normalize
from recvet.data.catalog import Catalog
from recvet.language.pack import Pack
from recvet.reading.answers.reader import Reader
from recvet.reading.wishes import referring
from recvet.reading.wishes.clearing import ClearingFinder
from recvet.reading.wishes.counting import Counter
from recvet.reading.wishes.cues import THING, Cues
from recvet.reading.wishes.figures import FIGURE
from recvet.reading.wishes.revising import settled
from recvet.reading.wishes.rules import Source, Wishes
from recvet.reading.wishes.spotting import REMEMBERED_TEXTS, Spotter, apart
from recvet.reading.wishes.stances import Stances
from recvet.reading.wishes.steps import Clearing, Statement, Turn
from recvet.reading.wishes.traits import Title, Trait, Variety

# The dotted I is the one letter whose lower case is longer.
_PLAIN = str.maketrans("’‘´`İ\t\r\xa0\u202f" + THING + FIGURE, "''''I      ")
_SPACES = re.compile(r" {2,}| (?=[,.!?](?:\s|$))")
_TIGHT_COMMA = re.compile(r",(?=[^\W\d])")
_NO_WISHES = Wishes()


class WishReader:
    """Only with `quotas` does it give rules that count. Otherwise "at most two" is read as none."""

    def __init__(self, catalog: Catalog, pack: Pack, reader: Reader, quotas: bool = False) -> None:
        if pack.wishes is None:
            raise InputError("Wishes cannot be read: the language pack has no [wishes] table.")
        self.echoes, self._has_quotas = pack.wishes.echoes, quotas
        self._cues = Cues(pack.wishes)
        self._spotter = Spotter(catalog, reader, pack.wishes, pack.titles, self._cues)
        self._stances = Stances(self._cues, Counter(pack.wishes))
        self._clearings = ClearingFinder(pack.wishes, self._spotter.columns)
        self._turn = lru_cache(REMEMBERED_TEXTS)(self._read_turn)

    def read(self, messages: Iterable[Message], start: Wishes = _NO_WISHES) -> Wishes:
        """Later words go before earlier ones. The assistant's set no rule, and only name titles."""
        return settled(self.turns(list(messages), of_assistant=True), start)

    def turns(
        self, messages: Sequence[Message], shown: Sequence[Title] = (), of_assistant: bool = False
    ) -> Iterator[Turn]:
        """What each message does. `shown` is the list that came before the first."""
        earlier: list[tuple[Source, str]] = []
        for message in messages:
            role, text = message.role, _plain(message.content)
            if role != "assistant":
                refers = role == "user" and self._cues.refers.search(text)
                yield self._turn(text, role, self._topic(earlier, shown) if refers else ())
            elif of_assistant:
                titles = (each.trait for each in self._spotter.offered(text))
                named = (Statement("named", (t,), 0) for t in titles if isinstance(t, Title))
                yield Turn(source=role, steps=tuple(named))
            earlier.append((role, text))

    def terms(self, query: str) -> list[Trait]:
        """What a search query asks for. There, a bare word needs no cue to be a title."""
        text = _plain(query)
        mentions = self._spotter.every(text)
        said = self._stances(text, mentions)
        refused = {trait for each in said if each.act == "unwanted" for trait in each.traits}
        return list(dict.fromkeys(m.trait for m in mentions if m.trait and m.trait not in refused))

    def echo(self, wishes: Wishes) -> str:
        """As in "ruled out: Horror; wanted: from 1990 or later"."""
        return "; ".join(wishes.in_words(self.echoes))

    def forget_texts(self) -> None:
        """Empty the caches, which hold users' words."""
        self._turn.cache_clear()
        self._spotter.forget_texts()

    def _topic(
        self, earlier: list[tuple[Source, str]], shown: Sequence[Title]
    ) -> tuple[Title, ...]:
        """The titles that came up last."""
        for role, text in reversed(earlier):
            if role == "assistant":
                return tuple(referring.topic_of(text, self._spotter.offered(text)))
            if role == "user" and (topic := referring.topic_of(text, self._spotter.sure(text))):
                return tuple(topic)
        return tuple(shown)

    def _read_turn(self, text: str, source: Source, topic: tuple[Title, ...]) -> Turn:
        mentions = self._spotter.sure(text)
        if topic:
            mentions = apart([*referring.pointed_at(text, topic, self._cues), *mentions])
        said = self._stances(text, mentions)
        said += referring.of_pronouns(text, mentions, topic, self._cues, self._stances)
        if source == "system":
            said = [
                each for each in said if each.act not in ("named", "requested", "liked", "seen")
            ]
        if not self._has_quotas:
            said = list(_without_quotas(said))
        clearings = self._clearings(text)
        # In "scratch that, horror is fine", the user says which rule is meant.
        if any(each.act in ("allowed", "accepted", "withdrawn") for each in said):
            clearings = [each for each in clearings if each.subject != "last"]
        steps: list[Statement | Clearing] = [*clearings, *said]
        steps.sort(key=lambda step: step.position)
        adds = bool(said and self._cues.adds.search(text))
        return Turn(source=source, steps=tuple(steps), adds=adds)


def _without_quotas(said: Iterable[Statement]) -> Iterator[Statement]:
    for each in said:
        if each.quota and each.quota.least is None and not isinstance(each.traits[0], Variety):
            kinds = [(trait,) for trait in each.traits] if each.is_either else [each.traits]
            yield from (Statement("unwanted", traits, each.position) for traits in kinds)
        elif not (each.quota or each.act == "rest"):
            yield each


def _plain(text: str) -> str:
    text = normalize("NFC", text).translate(_PLAIN)
    return _SPACES.sub(lambda spaces: spaces[0][1:2], _TIGHT_COMMA.sub(", ", text))
