"""Scoring explanations by the features that they name, each alone and all together."""

from collections.abc import Callable, Sequence
from statistics import fmean
from typing import NamedTuple

from recvet.checks.explainability.balance.stance import masked
from recvet.checks.explainability.quality.features import Vocabulary
from recvet.core.errors import clip
from recvet.core.messages import HistoryItem
from recvet.core.observations import Observation, Slot
from recvet.data.catalog import Catalog
from recvet.metrics import explanations as formulas
from recvet.reading.answers.citations import TitleFinder


class Explained(NamedTuple):
    """`named` are the features in the reason, and `truth` those of the item."""

    slot: Slot
    reason: str
    named: frozenset[str]
    truth: frozenset[str]
    scores: dict[str, float | None]


class Specifics:
    def __init__(
        self,
        vocabulary: Vocabulary,
        catalog: Catalog | None,
        finder: TitleFinder,
        reason: Callable[[Slot], str],
    ) -> None:
        self.vocabulary = vocabulary
        self._catalog, self._finder, self._reason = catalog, finder, reason
        self._read: dict[object, list[Explained]] = {}

    def entries(self, answer: Observation) -> list[Explained]:
        """Those with a reason, each item once."""
        key = answer.subject.unit, answer.key, answer.top
        if key not in self._read:
            firsts = {slot.key: slot for slot in reversed(answer.top) if self._reason(slot)}
            self._read[key] = [self._entry(slot, answer) for slot in reversed(firsts.values())]
        return self._read[key]

    def mean(self, metric: str, answer: Observation) -> float | None:
        scores = [s for entry in self.entries(answer) if (s := entry.scores[metric]) is not None]
        return fmean(scores) if scores else None

    def scored_share(self, answer: Observation) -> float:
        return sum(bool(e.truth) for e in self.entries(answer)) / max(len(answer.ranking), 1)

    def flags(self, metric: str, answer: Observation) -> list[str | None]:
        poor = {e.slot: clip(e.reason, 200) for e in self.entries(answer) if e.scores[metric] == 0}
        return [f"scores 0: “{poor[slot]}”" if slot in poor else None for slot in answer.top]

    def variety(self, entries: Sequence[Explained]) -> dict[str, float | None]:
        texts, named = [entry.reason for entry in entries], [entry.named for entry in entries]
        values = {"usr": formulas.unique_ratio(texts)}
        values |= {f"distinct_{n}": formulas.distinct_n(texts, n) for n in (1, 2)}
        if not self.vocabulary.size:
            return values
        by_item: dict[str, list[frozenset[str]]] = {}
        for entry in entries:
            by_item.setdefault(entry.slot.key, []).append(entry.named)
        return values | {
            "fcr": formulas.feature_coverage(named, self.vocabulary.size),
            "div": formulas.feature_overlap(named),
            "cor": formulas.concept_overlap(by_item.values()),
        }

    def _entry(self, slot: Slot, answer: Observation) -> Explained:
        vocabulary, history, reason = (
            self.vocabulary,
            answer.request.user.history,
            self._reason(slot),
        )
        # In "Star Wars", war is no feature.
        titles = filter(None, [slot.title, *map(self._title, history)])
        bare = masked(reason, [(title, "_") for title in titles], self._finder)
        named, truth = vocabulary.mentioned(bare), vocabulary.of_items(slot.meanings)
        known = vocabulary.of_items(item.id for item in history)
        shared = truth & (vocabulary.of_items(answer.subject.relevant) or known)
        scores = {
            "fmr": formulas.feature_match(named, truth),
            "cmr": formulas.concept_match(named, truth | known) if truth else None,
            "aspect_score": formulas.aspect_score(vocabulary.meant(bare, shared), shared),
        }
        return Explained(slot, reason, named, truth, scores)

    def _title(self, item: HistoryItem) -> str | None:
        """A recorded subject's history holds only ids."""
        if item.title or self._catalog is None or item.id not in self._catalog:
            return item.title
        return self._catalog[str(item.id)].title
