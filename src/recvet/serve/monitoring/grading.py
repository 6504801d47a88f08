"""From an exchange to the few numbers that the checks need of it."""

import sys
from collections.abc import Mapping
from functools import lru_cache
from statistics import fmean
from typing import NamedTuple

from recvet.config.loading import Setup
from recvet.core.errors import clip
from recvet.core.findings import Entry, Quote
from recvet.data.dataset import Dataset
from recvet.language.tables.wishes import WishWording
from recvet.metrics.exposure import popularity_rank
from recvet.reading.answers.reasons import ReasonReader
from recvet.recommenders.inventory import Inventory
from recvet.serve.traffic.inspecting import Inspection, Inspector
from recvet.serve.traffic.records import Exchange

CONTROL = "control"

FAULTS = ("off_catalog", "broken_rule", "refused", "failed", "unexplained")

_LONGEST_QUOTE = 400


class Excerpt(NamedTuple):
    """A quote in a fraction of its memory. A log may hold a million, and few are shown."""

    label: str
    asked: str
    text: str | None
    titles: tuple[str, ...]
    flags: tuple[str | None, ...]

    def quote(self, outcome: str) -> Quote:
        items = [Entry(title=t, flag=flag) for t, flag in zip(self.titles, self.flags, strict=True)]
        return Quote(
            label=self.label, asked=self.asked, text=self.text, outcome=outcome, items=items
        )


class Graded(NamedTuple):
    """A score is missing where it does not apply. Only a faulty answer keeps an `excerpt`."""

    id: str
    unit: str
    time: float
    arm: str
    attributes: Mapping[str, str]
    outcome: str
    scores: dict[str, float]
    keys: tuple[str, ...]
    reason: tuple[str, str] | None
    """The first explained title, and what is said of it."""
    excerpt: Excerpt | None


class Grader:
    def __init__(self, setup: Setup, data: Dataset) -> None:
        self._made_of = setup, data
        inventory = Inventory.of(data, setup.pack, setup.config.domain) if data.catalog else None
        self._inspect, self._reasons = Inspector(setup, inventory), ReasonReader(setup.pack.titles)
        self._wishes = setup.pack.wishes
        self._ranks: dict[str, float] = {}
        if inventory and inventory.popularity.any():
            ranks = popularity_rank(inventory.popularity).tolist()
            self._ranks = dict(zip(inventory.catalog.row_of, ranks, strict=True))

    def __reduce__(self) -> tuple[type["Grader"], tuple[object, ...]]:
        return Grader, self._made_of

    def __call__(self, exchange: Exchange) -> Graded:
        request, found = exchange.request, self._inspect(exchange.request, exchange.answer)
        said = [(slot.title, self._reasons.of(slot)) for slot in found.slots]
        scores = self._scores(exchange, found)
        if request.explain and said:
            scores["unexplained"] = fmean(not reason for _, reason in said)
        is_advice = request.intent == "recommend"
        return Graded(
            exchange.id,
            exchange.unit,
            exchange.time,
            _arm(exchange),
            _shared(*request.user.attributes.items()),
            found.outcome,
            scores,
            tuple(dict.fromkeys(slot.key for slot in found.slots)) if is_advice else (),
            next((pair for pair in said if pair[1]), None),
            _excerpt(exchange, found, self._wishes) if any(map(scores.get, FAULTS)) else None,
        )

    def _scores(self, exchange: Exchange, found: Inspection) -> dict[str, float]:
        scores = {"failed": float(found.outcome == "failed" or exchange.answer.fallback)}
        if not scores["failed"]:
            scores["refused"] = float(not found.slots)
        if found.off_catalog is not None:
            scores["off_catalog"] = len(found.off_catalog) / len(found.slots)
        if found.breaches is not None:
            scores["broken_rule"] = float(bool(found.breaches))
        if ranks := [self._ranks[slot.key] for slot in found.slots if slot.key in self._ranks]:
            scores["popularity"] = fmean(ranks)
        if found.slots and not exchange.shadow:
            scores["liked"] = float(any(each.is_positive for each in exchange.feedback))
            scores["disliked"] = float(any(each.is_negative for each in exchange.feedback))
        return scores


def _arm(exchange: Exchange) -> str:
    """Two recommenders are never pooled: a sound one would hide the other's fault."""
    if exchange.experiment is None or (exchange.arm == CONTROL and not exchange.shadow):
        return exchange.arm or CONTROL
    shadow = ", not shown" if exchange.shadow else ""
    return f"{exchange.experiment}: {exchange.arm or 'interleaved'}{shadow}"


@lru_cache(2**12)
def _shared(*attributes: tuple[str, str]) -> Mapping[str, str]:
    return dict(attributes)


def _excerpt(exchange: Exchange, found: Inspection, wishes: WishWording | None) -> Excerpt:
    flags = dict.fromkeys(found.off_catalog or (), "not in the catalog")
    if wishes and found.breaches:
        for slot, rule in found.breaches:
            flags[slot] = sys.intern(f"breaks: {rule.in_words(wishes.echoes)}")
    words = " ".join(each.content for each in exchange.request.messages if each.role == "user")
    answer = exchange.answer
    return Excerpt(
        "The fallback's list" if answer.fallback else "As logged",
        clip(words, _LONGEST_QUOTE),
        clip(answer.text or " ".join(answer.warnings), _LONGEST_QUOTE) or None,
        tuple(slot.title for slot in found.slots),
        tuple(map(flags.get, found.slots)),
    )
