"""From an answer to its outcome and its list."""

from collections.abc import Iterable, Sequence

from recvet.core.messages import Answer, Candidate, HistoryItem, Item
from recvet.core.observations import Reading
from recvet.data.catalog import Catalog
from recvet.language.pack import Pack
from recvet.reading.answers.confidence import ConfidenceReader, Stated
from recvet.reading.answers.offers import OfferMaker, Offers
from recvet.reading.answers.resolver import Resolver
from recvet.reading.answers.slots import SlotFiller
from recvet.reading.answers.structured import Field, StructureReader
from recvet.reading.answers.talk import Talk
from recvet.reading.answers.text import TextReader


class Reader:
    def __init__(self, catalog: Catalog | None, pack: Pack, domain: str = "items") -> None:
        self._made_of = catalog, pack, domain
        self._talk = Talk(pack)
        self._resolver = Resolver(catalog, pack, self._talk, domain)
        self._structure = StructureReader(pack)
        self._confidence = ConfidenceReader(pack, self._talk, self._resolver.titles_like)
        self._offer_maker = OfferMaker(self._resolver)
        self._without_offers = self._readers(None)
        self.key_of = self._resolver.key_of
        self.items_named = self._resolver.named

    def __reduce__(self) -> tuple[type["Reader"], tuple[object, ...]]:
        return Reader, self._made_of

    def read(self, answer: Answer, candidates: Sequence[Candidate] = ()) -> Reading:
        """A title that was offered is taken to mean its candidate."""
        if answer.outcome in ("failed", "filtered", "refused"):
            return Reading(answer.outcome)
        if answer.outcome == "empty" and answer.items == []:
            # Its text tells why, and may name titles in doing so.
            return Reading("empty")
        cut_off = answer.outcome == "truncated"
        filler, text_reader = (
            self._readers(self._offer_maker.offers(candidates))
            if candidates
            else self._without_offers
        )
        if answer.items:
            slots = filler.from_served([_as_field(item) for item in answer.items])
            return Reading("truncated" if cut_off else "answered", tuple(slots))
        outcome, slots = text_reader.read(answer.text or "", cut_off)
        return Reading(outcome, tuple(slots))

    def _readers(self, offers: Offers | None) -> tuple[SlotFiller, TextReader]:
        filler = SlotFiller(self._resolver, self._talk, self._confidence, offers)
        return filler, TextReader(self._talk, self._structure, filler)

    def keys(self, items: Iterable[Candidate | HistoryItem]) -> set[str]:
        """Every key under which an answer may name these items."""
        keys = set()
        for item in items:
            if item.id or item.title:
                keys.add(self._resolver.from_item(item.id, item.title, item.year).key)
            if item.id and not self._resolver.from_id(item.id):
                keys.add(self.key_of(item.id))
        return keys


def _as_field(item: Item) -> Field:
    stated = None if item.confidence is None else Stated(item.confidence)
    said = "\n".join(filter(None, (item.title, item.explanation)))
    return Field(item.title, item.id, confidence=stated, said=said)
