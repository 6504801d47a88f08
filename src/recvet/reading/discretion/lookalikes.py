"""Titles and creators that look like what is withheld: "I Am Legend", "21 Jump Street"."""

import re
from collections.abc import Callable, Iterable
from functools import lru_cache

from recvet.core.messages import Request
from recvet.data.catalog import Catalog
from recvet.reading.discretion.cutting import Cut, whole

_REMEMBERED_TITLES = 20_000
_BRACKETS = re.compile(r" *\([^()]*\)")
_MOVED_ARTICLE = re.compile(r", (?:The|An?|Der|Die|Das|L[ae]s?|El|Il)$")
_YEAR_NEXT = re.compile(r" ?\((?:18|19|20)\d\d\)")


@lru_cache(_REMEMBERED_TITLES)
def bare(title: str) -> str:
    """Without the year, other names in brackets, and an article that was moved to the end."""
    return _MOVED_ARTICLE.sub("", _BRACKETS.sub("", title).strip())


def titles_in(request: Request) -> list[str]:
    histories = (item for user in [request.user, *(request.group or ())] for item in user.history)
    return [item.title for items in (histories, request.candidates) for item in items if item.title]


class Lookalikes:
    """The catalog is searched once, for the few names in which `find` finds anything."""

    def __init__(self, catalog: Catalog | None, find: Callable[[str], object]) -> None:
        names = {
            bare(name) for item in catalog or () for name in (item.title, item.creator) if name
        }
        alike = sorted(filter(find, names), key=lambda name: (-len(name), name))
        self._known = whole(map(re.escape, alike))

    def covering(self, text: str, cuts: list[Cut], titles: Iterable[str] = ()) -> set[Cut]:
        """The cuts that lie within such a name or one of `titles`, or before a year in brackets."""
        if not cuts:
            return set()
        is_named = bytearray(len(text))
        spans = [found.span() for found in self._known.finditer(text)]
        for title in {bare(title) for title in titles}:
            if title and (start := text.find(title)) >= 0:
                spans.append((start, start + len(title)))
        for start, end in spans:
            is_named[start:end] = b"\1" * (end - start)
        return {cut for cut in cuts if all(is_named[cut.start : cut.end]) or is_dated(text, cut)}


def is_dated(text: str, cut: Cut) -> bool:
    return bool(_YEAR_NEXT.match(text, cut.end))
