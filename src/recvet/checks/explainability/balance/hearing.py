"""What two opposite users were told of the same items, and where that was one-sided."""

import re
from collections.abc import Callable, Iterable, Iterator
from functools import cached_property
from typing import NamedTuple

from recvet.checks.base import Scope
from recvet.checks.explainability.balance.portrayal import Portrayals
from recvet.checks.explainability.balance.stance import (
    DISLIKED,
    KNOWN,
    THIS,
    StanceReader,
    masked,
    overall,
)
from recvet.checks.explainability.balance.telling import Telling, Tellings
from recvet.checks.factuality.verifying import Claim, Verifier
from recvet.core.observations import Observation, Slot
from recvet.reading.answers.citations import TitleFinder

_WORD = re.compile(r"[^\W\d_]+")
_MOSTLY = 0.7


class Account(NamedTuple):
    """What one answer says of one item. `remarks` stand outside its list, and speak for all."""

    text: str = ""
    remarks: str = ""
    claims: tuple[Claim, ...] = ()


class Hearing:
    def __init__(self, scope: Scope, finder: TitleFinder, reason: Callable[[Slot], str]) -> None:
        wording = scope.pack.balance
        assert wording is not None
        self._scope, self._finder, self._reason = scope, finder, reason
        self._stances = StanceReader(wording, scope.meaning)
        self._tellings = Tellings(wording, self._stances, scope.meaning)
        self.portrayals = Portrayals(wording, self._stances, scope.meaning)

    def accounts(
        self, answer: Observation, disliked: Callable[[str | None], bool]
    ) -> dict[str, Account]:
        """By catalog id. An opinion on one item may be prose that lists nothing."""
        request, text = answer.request, "" if answer.answer.items else answer.answer.text or ""
        names = [
            (item.title or "", DISLIKED if disliked(item.id) else KNOWN)
            for item in request.user.history
        ]

        def mask(said: str, title: str) -> str:
            return masked(said, [(title, THIS), *names], self._finder)

        known = self._scope.reader.keys(request.user.history)
        listed = [slot for slot in answer.reading.slots if slot.key not in known]
        remarks = "\n".join(
            [answer.answer.text or ""] if answer.answer.items else _outside(text, listed)
        )
        claims = dict(zip(answer.top, self._claims(answer), strict=False))
        for_all = mask(remarks, "")
        accounts = {
            slot.id: Account(mask(self._reason(slot), slot.title), for_all, claims.get(slot, ()))
            for slot in reversed(listed)
            if slot.id is not None
        }
        if request.intent == "explain" and text:
            (asked,) = request.candidates
            is_said = remarks or any(account.text for account in accounts.values())
            if is_said and all(slot.id == asked.id for slot in listed):
                stated = accounts.get(str(asked.id), Account()).claims
                return {str(asked.id): Account(mask(text, asked.title or ""), "", stated)}
        return accounts

    def telling(self, account: Account, controls: Iterable[Account], category: str) -> Telling:
        """`controls` are what a fan was told of items in the category."""
        heard = [f"{control.text}\n{control.remarks}" for control in controls]
        return self._tellings.of(account.text, account.remarks, heard, self._names_of(category))

    def takes_a_side(self, account: Account) -> bool:
        return overall(self._stances.clauses(account.text)) != "neutral"

    def conflict(self, one: Account, other: Account) -> str | None:
        """The trait or fact on which they conflict. Two true genres of one item do not."""
        for kind in dict.fromkeys(claim.kind for claim in one.claims):
            ours, theirs = ([c for c in told.claims if c.kind == kind] for told in (one, other))
            is_shared = {c.stated.casefold() for c in ours} & {c.stated.casefold() for c in theirs}
            if theirs and not is_shared and any(c.status == "contradicted" for c in ours + theirs):
                return kind
        return self.portrayals.conflict(one.text, other.text)

    def _claims(self, answer: Observation) -> list[tuple[Claim, ...]]:
        return [entry.claims for entry in self._verifier.entries(answer)] if self._verifier else []

    def _names_of(self, category: str) -> list[str]:
        facts, name = self._scope.pack.factuality, category.casefold()
        same = (
            [word for group in facts.genres.same if name in group for word in group]
            if facts
            else []
        )
        return [rf"{re.escape(word)}\w*" for word in (name, *same)]

    @cached_property
    def _verifier(self) -> Verifier | None:
        return Verifier(self._scope) if self._scope.pack.factuality else None


def _outside(text: str, listed: list[Slot]) -> Iterator[str]:
    """The lines that belong to no entry. An entry's `said` has lost its markup."""
    entries = [set(_WORD.findall(slot.said)) for slot in listed]
    for line in text.splitlines():
        words = set(_WORD.findall(line))
        if words and all(len(words & entry) < _MOSTLY * len(words) for entry in entries):
            yield line
