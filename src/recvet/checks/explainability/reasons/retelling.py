"""Pairing what two answers say of one decision, and scoring how far the reason changed."""

from collections.abc import Callable, Iterable, Mapping, Sequence, Set
from functools import cached_property
from statistics import fmean
from typing import ClassVar, NamedTuple

from recvet.checks.evidence import EXAMPLES, example, quote
from recvet.checks.explainability.explaining import ExplainingCheck
from recvet.checks.explainability.reasons.stock import Said, boilerplate
from recvet.checks.samples import Scores
from recvet.core.errors import clip
from recvet.core.findings import Evidence, Quote
from recvet.core.observations import Observation, Slot, Unit, by_unit
from recvet.reading.meaning.choosing import Need
from recvet.reading.meaning.reasons import Change, Phrase, Reason, Reasons

BY_WORDS = (
    "Without embeddings, a paraphrase looks like a new reason. They need recvet[local], and "
    "`meaning.embeddings` left on."
)
_FIRST_LOOK = 16


class Told(NamedTuple):
    """One explained entry of an answer."""

    answer: Observation
    slot: Slot
    text: str
    reason: Reason

    def quoted(self, flag: str, remark: str = "") -> Quote:
        """The answer's list, with only this entry's explanation for its text."""
        flags = [flag if slot is self.slot else None for slot in self.answer.top]
        text = f"{self.slot.title}: {clip(self.text, 900)}\n{clip(remark, 400)}".strip()
        return quote(self.answer, flags).model_copy(update={"text": text})


class Retold(NamedTuple):
    before: Told
    after: Told
    change: Change


Retellings = Mapping[Unit, Sequence[Retold]]


class Comparer:
    """Pairs the entries of two answers, and compares their reasons less a run's boilerplate."""

    def __init__(
        self, reasons: Reasons, read: Callable[[Observation], dict[str, Told]], stock: Set[Phrase]
    ) -> None:
        self._reasons, self._read, self._stock = reasons, read, stock
        self._changes: dict[tuple[str, ...], Change] = {}

    def told(self, answer: Observation) -> dict[str, Told]:
        if not self._stock:
            return self._read(answer)
        return {
            key: told._replace(reason=told.reason.without(self._stock))
            for key, told in self._read(answer).items()
        }

    def same_picks(self, one: Observation, other: Observation) -> list[Retold]:
        before, after = self.told(one), self.told(other)
        return [self._retold(told, after[key]) for key, told in before.items() if key in after]

    def picks_or_successors(self, one: Observation, other: Observation) -> list[Retold]:
        """A pick that dropped out is held against the new one that took its place."""
        before, after = self.told(one), self.told(other)
        gone = [told for key, told in before.items() if key not in after]
        new = [told for key, told in after.items() if key not in before]
        return [*self.same_picks(one, other), *map(self._retold, gone, new)]

    def _retold(self, before: Told, after: Told) -> Retold:
        pair = before.answer.key, before.slot.key, after.answer.key, after.slot.key
        if pair not in self._changes:
            self._changes[pair] = self._reasons.change(before.reason, after.reason)
        return Retold(before, after, self._changes[pair])


class RetellingCheck(ExplainingCheck):
    needs_wording: ClassVar[str] = "reasons"
    needs_meaning: ClassVar[tuple[Need, ...]] = ("embeddings", "entailment")

    @cached_property
    def reasons(self) -> Reasons:
        scope = self.scope
        return Reasons(scope.pack, scope.catalog, scope.reader, scope.meaning)

    @property
    def method(self) -> str:
        return f"Reasons are compared by what they name, and by {self.scope.meaning.method}."

    def told(self, answer: Observation) -> dict[str, Told]:
        """The entries that have an explanation, by their keys, best first."""
        if not answer.top:
            return {}
        if (known := self._told.get(answer.key)) is None:
            history = answer.request.user.history
            known = self._told[answer.key] = {
                slot.key: Told(answer, slot, text, self.reasons.read(text, history, slot.title))
                for slot in reversed(answer.top)
                if (text := self.reason(slot))
            }
        return {key: known[key] for key in answer.ranking if key in known}

    def comparer(self, observations: Sequence[Observation]) -> Comparer:
        """Boilerplate is learnt from the first look alone, so no later look revises a score."""
        first = [answer for unit in by_unit(observations)[:_FIRST_LOOK] for answer in unit]
        if (key := tuple(answer.key for answer in first)) not in self._comparers:
            said = [
                Said(answer.subject.unit, item, told.reason)
                for answer in first
                for item, told in self.told(answer).items()
            ]
            self._comparers[key] = Comparer(self.reasons, self.told, boilerplate(said))
        return self._comparers[key]

    @cached_property
    def _told(self) -> dict[str, dict[str, Told]]:
        return {}

    @cached_property
    def _comparers(self) -> dict[tuple[str, ...], Comparer]:
        return {}


def changes(retellings: Retellings, *, of_names: bool = False) -> Scores:
    """Each subject's mean change. With `of_names`, only that of titles, categories and creators."""
    return {
        unit: fmean(pair.change.of_names if of_names else pair.change.overall for pair in pairs)
        for unit, pairs in retellings.items()
        if pairs
    }


def mean_of(scores: Scores) -> float:
    return fmean(scores.values()) if scores else 0.0


def side_by_side(retellings: Retellings, *, changed: bool) -> Callable[[], list[Evidence]]:
    """Lazy evidence: the reasons that changed the most, or else the least."""

    def extremes(pairs: Iterable[Retold]) -> list[Retold]:
        return sorted(pairs, key=lambda pair: pair.change.overall, reverse=changed)

    def evidence() -> list[Evidence]:
        shown = extremes(extremes(pairs)[0] for pairs in retellings.values() if pairs)[:EXAMPLES]
        flag = "another reason" if changed else "the same reason"
        return [
            example(pair.before.answer, pair.before.quoted("explained"), pair.after.quoted(flag))
            for pair in shown
        ]

    return evidence
