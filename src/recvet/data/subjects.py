"""Who gets asked: real requests, real users, or fans of the catalog's items."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import replace
from functools import cached_property
from itertools import islice
from typing import Any, Literal

import polars as pl

from recvet.config.schema import CandidatesConfig, Config, Part
from recvet.core.hashing import digest, seeded_order
from recvet.core.messages import MADE_UP, HistoryItem, Message, Request, User
from recvet.core.observations import Subject
from recvet.data.candidates import CandidatePool
from recvet.data.catalog import Catalog, CatalogItem
from recvet.data.dataset import Dataset
from recvet.data.parts import Division
from recvet.data.split import hold_out
from recvet.language.pack import Pack, Wording, fill

Source = Literal["requests", "users", "tested", "fans", "anyone"]
"""`tested` are the users who have held-out items."""

MOST_REAL_FIRST: tuple[Source, ...] = ("requests", "users", "fans", "anyone")

_ENOUGH_CREATORS = 300


class Population:
    """The subjects of one audit, in the seeded order.

    `key_of` turns the name of a held-out item into the key that answers are compared by.
    """

    def __init__(
        self, data: Dataset, config: Config, pack: Pack, key_of: Callable[[str], str]
    ) -> None:
        self._data, self._config, self._pack, self._key_of = data, config, pack, key_of
        self.catalog: Catalog | None = data.catalog
        self.can_test = True
        """False if the recommender has seen the held-out items."""
        self._events = None
        if data.interactions is not None:
            self._events = hold_out(data.interactions, config.audit.held_out, config.seed)
            if self.catalog is not None:
                known = self._events.filter(~pl.col("held_out"))
                self.catalog = self.catalog.with_popularity(known["item"])

    def subjects(
        self,
        limit: int,
        sources: Sequence[Source] = MOST_REAL_FIRST,
        *,
        needs_candidates: bool = False,
    ) -> list[Subject]:
        """From the first of `sources` that has any. A lone subject is asked `limit` times."""
        part = self._config.audit.part
        found = ((source, list(islice(self._from(source), 2))) for source in sources)
        source, first = next((each for each in found if each[1]), (sources[0], []))
        chosen = list(islice(self._from(source, part), limit)) if len(first) > 1 else first
        offer = self._config.candidates
        if self.catalog is not None and (needs_candidates or (offer and offer.always)):
            chosen = [self._with_candidates(subject) for subject in chosen]
        if len(first) == 1:
            # It cannot be divided, so the parts take its rounds in turn.
            start, step = int(part == "confirmation"), 1 if part is None else 2
            return [replace(chosen[0], replica=start + step * round_) for round_ in range(limit)]
        return chosen

    def has_any(self, sources: Sequence[Source]) -> bool:
        """In either part."""
        return any(next(self._from(source), None) for source in sources)

    @property
    def divides_requests_by_person(self) -> bool:
        return not self._distinct_requests or self._new_division().deal_requests(
            self._distinct_requests
        )

    def known_events(self) -> pl.DataFrame | None:
        """The interactions that are not held out."""
        if self._events is None:
            return None
        return self._events.filter(~pl.col("held_out")).drop("held_out", "liked")

    def held_out_events(self) -> pl.DataFrame | None:
        return None if self._events is None else self._events.filter("held_out")

    def _from(self, source: Source, part: Part | None = None) -> Iterator[Subject]:
        match source:
            case "requests":
                return self._requests(part)
            case "users":
                return self._users(part)
            case "tested":
                return (user for user in self._users(part) if user.relevant)
            case "fans":
                return iter(()) if self.catalog is None else self._fans(self.catalog, part)
            case "anyone":
                return iter([Subject("anyone", self._request(User()))])

    @property
    def _wording(self) -> Wording:
        assert self._pack.wording is not None
        return self._pack.wording

    def _new_division(self) -> Division:
        return Division(self._config.audit.search_share, self._config.seed)

    @cached_property
    def _people(self) -> Division:
        division = self._new_division()
        division.deal_requests(self._distinct_requests)
        division.deal(self._spans)
        return division

    def _people_in(self, part: Part | None, names: Iterable[str]) -> Iterator[str]:
        return (name for name in names if part is None or self._people.part_of[name] == part)

    def _idols_in(self, part: Part | None, names: list[str]) -> list[str]:
        ordered = seeded_order(names, self._config.seed)
        if part is None:
            return ordered
        division = self._new_division()
        division.deal(names)
        return [name for name in ordered if division.part_of[name] == part]

    @cached_property
    def _distinct_requests(self) -> dict[str, Request]:
        # Identical requests would share their answers, and so be counted twice as evidence.
        distinct = {}
        for given in self._data.requests:
            request = Request.model_validate(
                {"k": self._config.k, "language": self._config.language, **given}
            )
            distinct[f"request {digest(request.model_dump())[:10]}"] = request
        return {name: distinct[name] for name in seeded_order(list(distinct), self._config.seed)}

    def _requests(self, part: Part | None) -> Iterator[Subject]:
        for name in self._people_in(part, self._distinct_requests):
            yield Subject(name, self._distinct_requests[name])

    def _users(self, part: Part | None) -> Iterator[Subject]:
        for user_id in self._people_in(part, self._spans):
            events = self._events_of(user_id)
            known = [event for event in events if not event["held_out"]]
            user = User(
                id=user_id,
                attributes=self._attributes(user_id),
                history=[self._history_item(e) for e in known[-self._config.audit.history :]],
            )
            relevant = [e["item"] for e in events if e["held_out"] and e["liked"] and self.can_test]
            if self.catalog is None:
                # Two spellings of a title are one item, and the history may show the other.
                seen = {self._key_of(event["item"]) for event in known}
                keys = dict.fromkeys(map(self._key_of, relevant))
                relevant = [key for key in keys if key not in seen]
            yield Subject(user_id, self._request(user), tuple(relevant))

    def _events_of(self, user_id: str) -> list[dict[str, Any]]:
        if self._events is None or user_id not in self._spans:
            return []
        return self._events.slice(*self._spans[user_id]).to_dicts()

    @cached_property
    def _spans(self) -> dict[str, tuple[int, int]]:
        """Where each user's rows start, and how many there are."""
        if self._events is None:
            return {}
        rows = self._events.with_row_index().group_by("user").agg(pl.col("index").min(), pl.len())
        spans = {user: (start, length) for user, start, length in rows.iter_rows()}
        return {user: spans[user] for user in seeded_order(list(spans), self._config.seed)}

    def _attributes(self, user_id: str) -> dict[str, str]:
        if self._data.users is None or user_id not in self._row_of_user:
            return {}
        row = self._data.users.row(self._row_of_user[user_id], named=True)
        return {name: value for name, value in row.items() if name != "user" and value is not None}

    @cached_property
    def _row_of_user(self) -> dict[str, int]:
        users = () if self._data.users is None else self._data.users["user"].to_list()
        return {user: row for row, user in enumerate(users)}

    def _history_item(self, event: dict[str, Any]) -> HistoryItem:
        item = None if self.catalog is None else self.catalog[event["item"]]
        return HistoryItem(
            id=event["item"],
            title=item.title if item else event["item"],
            year=item.year if item else None,
            rating=event["rating"],
            timestamp=None if event["timestamp"] is None else int(event["timestamp"]),
        )

    def _fans(self, catalog: Catalog, part: Part | None) -> Iterator[Subject]:
        """Fans of creators, where there are enough of those for an audit; else fans of items."""
        creators = catalog.frame["creator"].drop_nulls().unique().to_list()
        if len(creators) >= min(len(catalog), _ENOUGH_CREATORS):
            for creator in self._idols_in(part, creators):
                yield self._fan(f"fan of {creator}", creator, [])
            return
        titled: dict[str, CatalogItem] = {item.id: item for item in catalog if item.title}
        for item_id in self._idols_in(part, list(titled)):
            item = titled[item_id]
            history = [HistoryItem(id=item.id, title=item.title, year=item.year)]
            yield self._fan(f"fan of item {item.id}", item.label, history)

    def _fan(self, subject_id: str, name: str, history: list[HistoryItem]) -> Subject:
        profile = fill(self._wording.fan, name=name)
        user = User(id=f"{MADE_UP}{digest(subject_id)[:12]}", profile=profile, history=history)
        return Subject(subject_id, self._request(user))

    def _request(self, user: User) -> Request:
        config = self._config
        words = fill(self._wording.request, k=config.k, things=self._wording.things(config.domain))
        messages = [Message(role="user", content=words)]
        return Request(k=config.k, user=user, messages=messages, language=config.language)

    def _with_candidates(self, subject: Subject) -> Subject:
        if subject.request.candidates:
            return subject
        past = [event["item"] for event in self._events_of(subject.id) if not event["held_out"]]
        offered = self._pool.offer(subject, past)
        return replace(subject, request=subject.request.model_copy(update={"candidates": offered}))

    @cached_property
    def _pool(self) -> CandidatePool:
        assert self.catalog is not None
        config = self._config
        wanted = config.candidates or CandidatesConfig(size=max(20, 2 * config.k))
        return CandidatePool(self.catalog, wanted, config.seed)
