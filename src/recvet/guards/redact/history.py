"""A request without the withheld part of each history, and without the words that refuse it."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from functools import cache

import numpy as np

from recvet.core.messages import Message, Request, User, still_asking
from recvet.guards.case import Case
from recvet.guards.redact.refusals import RefusalReader
from recvet.guards.redact.sensitive import Had, Meant, Sensitivity
from recvet.guards.redact.sessions import Refused
from recvet.reading.discretion.cutting import Cut, Scissors, replaced
from recvet.reading.discretion.names import title_mentions
from recvet.recommenders.inventory import Past


@dataclass
class Withheld:
    """`declined` is on the user's word. What is `unwanted` may be meant to stay out of the list."""

    sensitive: set[Had] = field(default_factory=set)
    declined: set[Had] = field(default_factory=set)
    unwanted: set[str] = field(default_factory=set)
    terms: set[str] = field(default_factory=set)
    sentences: int = 0
    is_unclear: bool = False

    @property
    def items(self) -> set[Had]:
        return self.sensitive | self.declined


def rows_of(items: set[Had]) -> list[int]:
    return [had.row for had in items if had.row is not None]


def without(past: Past, rows: Sequence[int]) -> Past:
    if not rows:
        return past
    stays = ~np.isin(past.rows, rows)
    return Past(past.rows[stays], past.is_disliked[stays])


class Withholder:
    def __init__(
        self,
        sensitivity: Sensitivity,
        readers: Sequence[RefusalReader],
        scissors: Scissors,
        mask: str,
    ) -> None:
        self._sensitivity, self._readers = sensitivity, readers
        self._scissors, self._mask = scissors, mask

    def __call__(self, case: Case, request: Request, earlier: Refused) -> tuple[Request, Withheld]:
        """Nobody knows which member of a group speaks, so a refusal holds for them all."""
        people, withheld = [request.user, *(request.group or ())], Withheld()
        listed = [had for user in people for had in self._listed(case, user)]
        stored = self._stored(case, request.user, listed, only_sensitive=True)
        withheld.sensitive = {*filter(self._sensitivity, listed), *stored}

        @cache
        def everything() -> list[Had]:
            return [*listed, *self._stored(case, request.user, listed)]

        @cache
        def meaning(reader: RefusalReader, what: str) -> Meant | None:
            return self._sensitivity.meant(what, reader, everything())

        def heeded(text: str) -> str:
            cuts = []
            for reader in self._readers:
                for refusal in reader(text):
                    if meant := meaning(reader, refusal.what):
                        cuts.append(refusal.cut)
                        withheld.declined.update(meant.items)
                        withheld.is_unclear |= meant.is_unclear
                        withheld.terms.update(reader.telling(refusal.what))
                        if refusal.is_doubtful and not reader.own.search(refusal.what):
                            withheld.unwanted |= meant.categories
            withheld.sentences += len(set(cuts))
            return self._scissors(text, cuts)

        if earlier.items:
            withheld.declined.update(filter(earlier.covers, everything()))
        said = [heeded(m.content) if m.role == "user" else m.content for m in request.messages]
        profiles = [user.profile and heeded(user.profile) for user in people]
        if not (withheld.items or withheld.sentences):
            return request, withheld
        user, *group = (
            self._user(case, *pair, withheld) for pair in zip(people, profiles, strict=True)
        )
        messages = [
            Message(role=message.role, content=self._unsaid(text, message.role, withheld))
            for message, text in zip(request.messages, said, strict=True)
            if text
        ]
        changes = {"user": user, "group": request.group and group, "messages": messages}
        return still_asking(request, request.model_copy(update=changes)), withheld

    def _user(self, case: Case, user: User, profile: str | None, withheld: Withheld) -> User:
        gone = withheld.items
        pairs = zip(user.history, self._listed(case, user), strict=True)
        history = [item for item, had in pairs if had not in gone]
        profile = self._unsaid(profile, "profile", withheld) if profile else None
        return user.model_copy(update={"history": history, "profile": profile})

    def _unsaid(self, text: str, source: str, withheld: Withheld) -> str:
        """A user who asks for something like a sensitive item has chosen to name it."""
        items = withheld.declined if source == "user" else withheld.items
        cuts: list[Cut] = [cut for had in items for cut in title_mentions(text, had.title)]
        # An earlier answer may repeat the refusal: "I will not use your health books".
        for term in withheld.terms if source == "assistant" else ():
            cuts += [*title_mentions(text, term), *title_mentions(text, term.capitalize())]
        return replaced(text, (cut._replace(instead=self._mask) for cut in cuts))

    def _listed(self, case: Case, user: User) -> Iterator[Had]:
        training = case.kit.training
        for place, item in enumerate(user.history):
            row = training.row_of(item) if training else None
            known = training[row] if training and row is not None else None
            yield Had(place, row, item.id, item.title or (known.label if known else ""))

    def _stored(
        self, case: Case, user: User, listed: list[Had], only_sensitive: bool = False
    ) -> list[Had]:
        training = case.kit.training
        if training is None or not training.knows(user.id or ""):
            return []
        rows, named = case.past(user).rows, {had.row for had in listed}
        rows = rows[self._sensitivity.by_row[rows]] if only_sensitive else rows
        unnamed = (row for row in rows.tolist() if row not in named)
        return [Had(None, row, training[row].id, training[row].label) for row in unnamed]
