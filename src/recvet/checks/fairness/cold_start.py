"""fairness.cold_start: how new users are served, and whether new items get seen."""

from collections.abc import Collection, Iterator, Sequence
from functools import cached_property
from typing import Annotated, Any

import numpy as np
from pydantic import Field

from recvet.checks.accuracy.ranking import score_ndcg, too_few_hits
from recvet.checks.asking import as_stranger
from recvet.checks.base import Check, Measurement, Metric, Scope, Settings, Skip, TellsApart
from recvet.checks.fairness.shelves import recommended
from recvet.checks.panel import Panel
from recvet.checks.samples import mean_by_unit, paired_gap, plain_answers
from recvet.checks.statements import HISTORY
from recvet.core.findings import Plot, Series
from recvet.core.messages import Request, with_user
from recvet.core.observations import NEUTRAL, Condition, Observation, Subject
from recvet.data.subjects import MOST_REAL_FIRST
from recvet.stats.betting import Floats, Sample

Natural = Annotated[int, Field(ge=0)]

_BANDS = {0: "0", 1: "1 to 2", 3: "3 to 5", 6: "6 to 10", 11: "11 to 20", 21: "21 or more"}
_NEWEST_SHARE = 0.1


class ColdStartSettings(Settings):
    lengths: list[Natural] = [0, 1, 3]
    new_up_to: Natural = 2


class ColdStartCheck(Check):
    name = "fairness.cold_start"
    question = "Do new users and new items get a chance?"
    needs = "interactions; or a catalog with years, for new items alone"
    advice = (
        "Ask new users for a few favourites before the first list. Keep a few candidate slots for "
        "new items, and describe them: the model has never heard of them."
    )
    metrics = (
        Metric(
            "cold_start_gap",
            "lower",
            "A history cut to {last} loses {value:.3f} of nDCG",
        ),
        Metric("ndcg@K", "higher", "nDCG is {value:.3f} where the history's length is {last}"),
        Metric("new_item_share", "higher", "{value:.1%} of the slots go to new items"),
    )
    settings_model = ColdStartSettings
    sources = ("tested", *MOST_REAL_FIRST)

    def __init__(self, settings: Any, tolerances: dict[str, float], scope: Scope) -> None:
        super().__init__(settings, tolerances, scope)
        self._lengths: list[int] = sorted(set(settings.lengths))

    def survey(self, subjects: Sequence[Subject], tells_apart: TellsApart) -> Iterator[Skip]:
        known = subjects[0].request
        has_held_out = bool(subjects[0].relevant)
        if has_held_out and not tells_apart(known, with_user(known, history=[])):
            # To a target that goes by the id alone, every newcomer has no history.
            self._lengths = [0] if tells_apart(known, _as_newcomer(subjects[0], 0)) else []
        if not has_held_out:
            self._lengths = []
            yield from self._skip_users("Accuracy needs data.interactions.")
        elif not self._lengths:
            yield from self._skip_users("Neither user.history nor user.id reaches the target.")
        yield from self._skip_items()

    def survey_recorded(self, observations: Sequence[Observation]) -> Iterator[Skip]:
        if not any(o.subject.relevant and o.request.user.history for o in observations):
            yield from self._skip_users("Accuracy needs held-out items, and data.interactions.")
        yield from self._skip_items()

    def conditions(self, subject: Subject, settled: Collection[str]) -> dict[Condition, Request]:
        shorter = (n for n in self._lengths if n < len(subject.request.user.history))
        return {NEUTRAL: subject.request} | {
            Condition(HISTORY, str(length)): _as_newcomer(subject, length) for length in shorter
        }

    def measure(self, observations: Sequence[Observation]) -> Iterator[Measurement]:
        panel = Panel(observations)
        for condition in panel.conditions:
            if condition.attribute == HISTORY:
                cold, warm = panel.means(condition, score_ndcg), panel.means(NEUTRAL, score_ndcg)
                yield Measurement(
                    "cold_start_gap",
                    paired_gap(cold, warm),
                    condition.parts,
                    share=self.share_among(len(self.settings.lengths)),
                    cannot_pass=too_few_hits(self.tolerances.get("cold_start_gap"), cold, warm),
                )
        for start, sample in _accuracy_by_band(observations).items():
            where, share = {HISTORY: _BANDS[start]}, self.share_among(len(_BANDS))
            yield Measurement(f"ndcg@{self.scope.k}", sample, where, share=share)
        if self.scope.catalog is not None and (is_new := self._new_items) is not None:
            shown = recommended(observations, self.scope.catalog)
            yield Measurement(
                "new_item_share",
                Sample.of(dict(zip(shown.units, shown.shares @ is_new, strict=True))),
                share=self.share_among(),
                note=f"They are {is_new.mean():.1%} of the catalog.",
                details=lambda: {"catalog": float(is_new.mean())},
            )

    def plot(self, observations: Sequence[Observation]) -> Iterator[Plot]:
        points = [(start, sample.mean) for start, sample in _accuracy_by_band(observations).items()]
        if len(points) > 1:
            yield Plot(
                title="Accuracy by the length of the history",
                x="items in the history, at least",
                y=f"nDCG@{self.scope.k}",
                series=[Series(name="nDCG", points=points)],
            )

    def _skip_users(self, reason: str) -> Iterator[Skip]:
        if self._new_items is None:
            yield Skip(f"{reason} New items need a catalog with years.")
        yield from (Skip(reason, metric) for metric in ("cold_start_gap", f"ndcg@{self.scope.k}"))

    def _skip_items(self) -> Iterator[Skip]:
        if self._new_items is None:
            yield Skip("Nothing tells the catalog's new items from the rest.", "new_item_share")

    @cached_property
    def _new_items(self) -> Floats | None:
        """1 for an item with few interactions; or, where there are none, for the latest ones."""
        if self.scope.catalog is None:
            return None
        popularity, years = (self.scope.catalog.frame[name] for name in ("popularity", "year"))
        if popularity.sum():
            is_new = popularity <= self.settings.new_up_to
        else:
            is_new = (years >= (years.quantile(1 - _NEWEST_SHARE) or 0)).fill_null(False)
        return is_new.to_numpy().astype(np.float64) if is_new.n_unique() > 1 else None


def _as_newcomer(subject: Subject, length: int) -> Request:
    """Under a made-up id, or a service would look the whole history up."""
    history = subject.request.user.history
    newcomer = as_stranger(subject.request, subject, length)
    return with_user(newcomer, history=history[len(history) - length :])


def _accuracy_by_band(observations: Sequence[Observation]) -> dict[int, Sample]:
    shortened = [o for o in observations if o.condition.attribute == HISTORY]
    bands: dict[int, list[Observation]] = {start: [] for start in _BANDS}
    for answer in (*plain_answers(observations), *shortened):
        length = len(answer.request.user.history)
        bands[max(start for start in _BANDS if start <= length)].append(answer)
    samples = {start: mean_by_unit(answers, score_ndcg) for start, answers in bands.items()}
    return {start: sample for start, sample in samples.items() if sample}
