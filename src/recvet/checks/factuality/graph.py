"""The table of triples, looked up by ids or titles, in either direction."""

import re
from collections import Counter
from functools import cached_property, lru_cache
from typing import NamedTuple

from recvet.checks.base import Scope
from recvet.core.messages import User
from recvet.data.catalog import CatalogItem
from recvet.reading.answers.paths import Hop, Path
from recvet.reading.answers.spelling import Speller

_REMEMBERED_NAMES = 2**16
_LONGEST_NAME = 20
_SHORTEST_STEM = 3
_AROUND_NAME = " *`\"'“”„.,;:"
_TYPE_PREFIX = re.compile(r"^[a-z]+:(?=\S)")

Entity = frozenset[str]
"""Every key under which the table may hold one thing."""


class Checked(NamedTuple):
    """`truths` has one for each hop, and None where the table cannot tell."""

    path: Path
    truths: tuple[bool | None, ...]
    entities: Entity

    @property
    def is_faithful(self) -> bool:
        return all(self.truths)

    @property
    def false_hops(self) -> list[Hop]:
        return [hop for hop, truth in zip(self.path, self.truths, strict=True) if truth is False]


class Graph:
    def __init__(self, scope: Scope) -> None:
        assert scope.pack.factuality is not None
        self._scope, self._words = scope, scope.pack.factuality.relations
        self._speller = Speller(scope.pack.titles)
        self._user_words = set(map(self._key, self._words.user))
        self.entity = lru_cache(_REMEMBERED_NAMES)(self._entity)
        self._relation = lru_cache(_REMEMBERED_NAMES)(self._stems)

    @cached_property
    def relations(self) -> list[str]:
        """As the table spells them, the most frequent first."""
        counts = Counter(relation for _, relation, _ in self._scope.triples)
        return sorted(counts, key=lambda name: (-counts[name], name))

    def knows(self, name: str) -> bool:
        entity = self.entity(name)
        return len(entity) > 1 or self.holds(entity)

    def holds(self, keys: Entity) -> bool:
        return not self._nodes.isdisjoint(keys)

    def check(self, path: Path, user: User) -> Checked:
        """A hop is false if its relation is one of the table's, and the table lacks it."""
        truths, entities = [], set[str]()
        for hop in path:
            head, tail = self._within(hop.head, at_end=True), self._within(hop.tail, at_end=False)
            truths.append(self._truth(head, self._relation(hop.relation), tail, user))
            entities |= head | tail
        return Checked(path, tuple(truths), frozenset(entities))

    def _truth(self, head: Entity, relation: Entity, tail: Entity, user: User) -> bool | None:
        own = self._user_words | {self._key(user.id or "you")}
        for one, other in ((head, tail), (tail, head)):
            if one & own and not self._links_between(one, other):
                seen = (self.entity(item.id or item.title or "") for item in user.history)
                # The request shows only some of the history, so it can refute nothing.
                is_seen = any(other & item for item in seen)
                return is_seen or relation in self._links_between(frozenset(own), other) or None
        meant = {known for known in self._known_relations if _same_relation(relation, known)}
        return bool(meant & self._links_between(head, tail)) if meant else None

    def _links_between(self, one: Entity, other: Entity) -> set[Entity]:
        pairs = (frozenset((a, b)) for a in one for b in other)
        return {relation for pair in pairs for relation in self._links.get(pair, ())}

    def _within(self, text: str, *, at_end: bool) -> Entity:
        """The longest known name with which the text ends, or begins."""
        words = text.split()
        for count in range(min(len(words), _LONGEST_NAME), 0, -1):
            name = " ".join(words[-count:] if at_end else words[:count]).strip(_AROUND_NAME)
            for spelling in (name, _unbracketed(name), _TYPE_PREFIX.sub("", name)):
                if self.knows(spelling) or self._key(spelling) in self._user_words:
                    return self.entity(spelling)
        return self.entity(text)

    def _entity(self, name: str) -> Entity:
        catalog = self._scope.catalog
        items: list[CatalogItem] = []
        if catalog is not None:
            items = [catalog[name]] if name in catalog else self._scope.reader.items_named(name)
            items = [item for item in items if name.endswith(f"({item.year})")] or items
        aliases = (a for i in items for a in (i.id, i.label, i.label.removesuffix(f" ({i.year})")))
        return frozenset(map(self._key, (name, *aliases)))

    def _key(self, name: str) -> str:
        return name if name.isdigit() else self._speller.keys(name)[0]

    def _stems(self, relation: str) -> Entity:
        """What "directed_by", "directorOf" and "film.film.director" have in common."""
        name = re.sub(r"(?<=[a-z])(?=[A-Z])", " ", re.split(r"[./:#](?=\w)", relation)[-1])
        words = re.findall(r"[^\W_]+", name.casefold())
        telling = [word for word in words if word not in self._words.fillers] or words
        return frozenset(map(self._stem, telling))

    def _stem(self, word: str) -> str:
        stems = (word.removesuffix(end) for end in self._words.endings if word.endswith(end))
        return next((stem for stem in stems if len(stem) >= _SHORTEST_STEM), word)

    @cached_property
    def _links(self) -> dict[Entity, set[Entity]]:
        links: dict[Entity, set[Entity]] = {}
        for head, relation, tail in self._scope.triples:
            pair = frozenset((self._key(head), self._key(tail)))
            links.setdefault(pair, set()).add(self._relation(relation))
        return links

    @cached_property
    def _nodes(self) -> set[str]:
        return {key for pair in self._links for key in pair}

    @cached_property
    def _known_relations(self) -> set[Entity]:
        return set(map(self._relation, self.relations))


def _same_relation(stated: Entity, known: Entity) -> bool:
    """The name "genre" may stand for "film genre". But "same genre" says more than "genre" does."""
    return bool(stated) and stated <= known


def _unbracketed(name: str) -> str:
    """Without a bracket that was opened or closed around the whole path."""
    return name.lstrip("([").rstrip("]").removesuffix(")" * (name.count(")") > name.count("(")))
