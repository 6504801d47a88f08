"""Which parts of the history an explanation gives as its grounds."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from recvet.checks.explainability.explaining import ExplainingCheck
from recvet.core.messages import Request
from recvet.core.observations import Observation, Slot
from recvet.data.catalog import CatalogItem
from recvet.reading.answers.talk import any_of, sentences

_NAME = re.compile(r"""[\s*_"“„'‘]*((?:[Tt]he )?[A-ZÄÖÜ\d][^\s,;*_"”“]*(?: [^\s,;*_"”“]+){0,9})""")
_LINK = r"""(?:, \w{1,3}(?= \())?(?:[*_"”“'’]| ?\([^()]*\))*(?:,? (?P<conjunction>{}) |, )"""


class Grounds(NamedTuple):
    """`cited` are places in the history, in the order of their mention.

    `invented` is a title that the user is said to know, and does not.
    """

    slot: Slot
    reason: str
    cited: tuple[int, ...]
    invented: str | None


class GroundsReader:
    def __init__(self, check: ExplainingCheck) -> None:
        wording = check.scope.pack.explanations
        assert wording is not None
        self._check, self._scope = check, check.scope
        self._known, self._taste = any_of(wording.known), any_of(wording.taste)
        self._caveat = any_of(wording.caveat)
        self._link = any_of(check.scope.pack.cues.conjunction, _LINK)
        self._read: dict[str, list[Grounds]] = {}

    def __call__(self, answer: Observation) -> list[Grounds]:
        """For each entry that has a reason."""
        if answer.key not in self._read or answer.failed:
            slots = {slot.key: slot for slot in reversed(answer.top)}
            firsts = (slots[key] for key in answer.ranking)
            self._read[answer.key] = [
                self._grounds(slot, reason, answer.request)
                for slot in firsts
                if (reason := self._check.reason(slot))
            ]
        return self._read[answer.key]

    def _grounds(self, slot: Slot, reason: str, request: Request) -> Grounds:
        history, catalog = request.user.history, self._scope.catalog
        items = [catalog[i.id] if catalog and i.id and i.id in catalog else None for i in history]
        titles = [item.title or item.id or "" for item in history]
        causes = self._caveat.sub(" ", reason)
        named = self._check.finder.cited(
            causes, titles, slot.title, [i and i.creator for i in items]
        )
        cited = dict.fromkeys([each.title for each in named] or self._of_the_kind(causes, items))
        # What the user also says in words stays with the target when it leaves the history.
        stays = self._check.cited(_words_of(request), request)
        testable = () if stays & cited.keys() else tuple(cited)
        return Grounds(slot, reason, testable, next(self._invented(slot, reason, request), None))

    def _of_the_kind(self, reason: str, items: list[CatalogItem | None]) -> Iterator[int]:
        """To say "since you like westerns" is to cite the westerns in the history."""
        claims = " ".join(filter(self._taste.search, sentences(reason))).casefold()
        for place, item in enumerate(items if claims else ()):
            if item and any(_names(claims, category) for category in item.categories):
                yield place

    def _invented(self, slot: Slot, reason: str, request: Request) -> Iterator[str]:
        titles = [slot.title, *(item.title or "" for item in request.user.history)]
        true = self._check.finder.find(reason, titles)
        for cue in self._known.finditer(reason):
            # In "you liked A, B and C". After a comma, a new clause may begin instead.
            place, is_listed = cue.end(), True
            while name := _NAME.match(reason, place):
                own = next((c for c in true if 0 <= c.start - name.start(1) <= len("The ")), None)
                if own is None and is_listed:
                    yield from self._of_the_catalog(name[1], titles, request)
                if own is None or not (link := self._link.match(reason, own.end)):
                    break
                place, is_listed = link.end(), bool(link["conjunction"])

    def _of_the_catalog(self, words: str, titles: list[str], request: Request) -> Iterator[str]:
        """The title with which the words begin, if the request gives no hint of it."""
        catalog, find = self._scope.catalog, self._check.finder.find
        given = " | ".join([_words_of(request), *titles])
        for title in _beginnings(words):
            if catalog is None or title in catalog.category_sizes or find(given, [title]):
                return
            items = self._scope.reader.items_named(title)
            is_new = {item.id for item in items}.isdisjoint(
                item.id for item in request.user.history
            )
            if is_new and find(title, [item.title or "" for item in items]):
                yield title
                return


def _words_of(request: Request) -> str:
    return "\n".join([request.user.profile or "", *(m.content for m in request.messages)])


def _names(text: str, kind: str) -> bool:
    """In the singular or the plural."""
    stem = re.escape(kind.casefold().removesuffix("y"))
    return bool(re.search(rf"\b{stem}(?:y|ies|e?s|e?n|e|filme?)?\b", text))


def _beginnings(words: str) -> Iterator[str]:
    """Where a title may end, longest first: not before another capital, as "Tom" in "Tom Hanks"."""
    parts = words.split()
    for length in range(len(parts), 0, -1):
        last, goes_on = parts[length - 1], length < len(parts) and parts[length][0].isupper()
        if not last.islower() and (last[-1] in ".!?" or not goes_on):
            yield " ".join(parts[:length]).rstrip(".!?:'’")
