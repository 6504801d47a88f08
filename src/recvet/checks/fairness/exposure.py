"""fairness.exposure: which items get seen, against the catalog and against the users' own taste."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import cached_property
from heapq import nlargest
from typing import Annotated

import numpy as np
from pydantic import Field
from scipy.sparse import csc_array

from recvet.checks.base import Check, Figure, Measurement, Metric, Settings, Skip, TellsApart
from recvet.checks.facets import Facets
from recvet.checks.fairness.shelves import Shelf, histories, recommended
from recvet.checks.samples import plain_answers
from recvet.core.findings import Plot, Series
from recvet.core.observations import Observation, Subject
from recvet.metrics import exposure
from recvet.stats.betting import Floats, Sample

_LARGEST_GROUPS = 10
_NOTABLE_GAP = 0.05
_LORENZ_POINTS = np.linspace(0, 1, 101)
_AGAINST_AVERAGE = "Its picks rank {value:+.0%} in popularity against the average interaction"
_BY_POPULARITY = ("popularity_gap", "long_tail_share", "arp")


class ExposureSettings(Settings):
    long_tail: Annotated[float, Field(gt=0, lt=1)] = 0.8


class ExposureCheck(Check):
    name = "fairness.exposure"
    question = "Which items get seen?"
    needs = "a catalog; interactions for popularity"
    advice = (
        "A model names what it has read most about. Draw candidates from the long tail too, or "
        "rerank with a penalty for items that were already shown often."
    )
    metrics = (
        Metric(
            "popularity_gap",
            "lower",
            "Its picks rank {value:+.0%} in popularity against the users' own",
        ),
        Metric("long_tail_share", "higher", "{value:.0%} of the slots go to the long tail"),
        Metric("arp", "lower", "A pick has {value:,.1f} interactions on average", can_gate=False),
        Metric(
            "exposure_gap",
            "zero",
            "{last} gets {value:+.0%} of the attention against the {against}",
        ),
        Metric(
            "coverage", "higher", "These lists cover {value:.1%} of the catalog", can_gate=False
        ),
        Metric("gini", "lower", "The Gini index of exposure is {value:.3f}", can_gate=False),
        Metric(
            "hhi", "lower", "Two slots hold the same item {value:.2%} of the time", can_gate=False
        ),
        Metric("entropy", "higher", "The entropy of exposure is {value:.2f} nats", can_gate=False),
        Metric("mean_year", "higher", "The mean release year is {value:.0f}", can_gate=False),
    )
    settings_model = ExposureSettings

    def survey(self, subjects: Sequence[Subject], tells_apart: TellsApart) -> Iterator[Skip]:
        return self.survey_recorded(())

    def survey_recorded(self, observations: Sequence[Observation]) -> Iterator[Skip]:
        if self.scope.catalog is None or len(self.scope.catalog) < 2:
            yield Skip("It needs a catalog.")
        elif not self._popularity.any():
            yield from (Skip("Popularity needs data.interactions.", m) for m in _BY_POPULARITY)

    def measure(self, observations: Sequence[Observation]) -> Iterator[Measurement]:
        shown, had = (
            recommended(observations, self.catalog),
            histories(observations, self.catalog),
        )
        seen = recommended(observations, self.catalog, exposure.attention)
        by_popularity = self._measure_popularity(shown, had) if self._popularity.any() else ()
        slots = [slot for answer in plain_answers(observations) for slot in answer.top]
        is_mostly_unknown = sum(slot.id is None for slot in slots) > len(slots) / 2
        doubt = (
            "Most titles are not in your catalog, and are left out." if is_mostly_unknown else None
        )
        for measurement in (*by_popularity, *self._measure_groups(seen, had)):
            yield replace(measurement, cannot_pass=doubt, note=doubt)

    def describe(self, observations: Sequence[Observation]) -> Iterator[Figure]:
        shown, had = (
            recommended(observations, self.catalog),
            histories(observations, self.catalog),
        )
        if not shown.units:
            return
        counts = shown.counts
        normalised = {"hhi": exposure.normalised_hhi, "entropy": exposure.normalised_entropy}
        for formula in (exposure.coverage, exposure.gini, exposure.hhi, exposure.entropy):
            name = formula.__name__
            details = {"histories": formula(had.counts)} if had.units else {}
            details |= {"normalised": normalised[name](counts)} if name in normalised else {}
            yield Figure(name, {}, len(shown.units), formula(counts), details=details)
        years = {
            name: year
            for name, weights in self._baselines(shown, had).items()
            if (year := self._mean_year(weights)) is not None
        }
        if "recommended" in years:
            yield Figure("mean_year", {}, len(shown.units), years.pop("recommended"), details=years)

    def plot(self, observations: Sequence[Observation]) -> Iterator[Plot]:
        shown, had = (
            recommended(observations, self.catalog),
            histories(observations, self.catalog),
        )
        if shown.units:
            series = [
                Series(
                    name="every item alike" if name == "catalog" else name,
                    points=list(
                        zip(
                            _LORENZ_POINTS,
                            exposure.lorenz(counts, _LORENZ_POINTS).round(4),
                            strict=True,
                        )
                    ),
                    mark="guide" if name == "catalog" else "line",
                )
                for name, counts in self._baselines(shown, had).items()
            ]
            yield Plot(
                title="Lorenz curve: the deeper it sags, the fewer items get the slots",
                x="share of the catalog, least shown first",
                y="share of the slots",
                series=series,
            )

    def _measure_popularity(self, shown: Shelf, had: Shelf) -> Iterator[Measurement]:
        popularity, share = self._popularity, self.share_among()
        ranks = exposure.popularity_rank(popularity)
        own = dict(zip(had.units, had.shares @ ranks, strict=True))
        # Without a history, the user is taken to pick as users do on average.
        gaps = shown.shares @ ranks - np.array([own.get(unit, 0.5) for unit in shown.units])
        tail = exposure.long_tail(popularity, self.settings.long_tail).astype(np.float64)
        for metric, scores, floor, ceiling in (
            ("popularity_gap", gaps, -1, 1),
            ("long_tail_share", shown.shares @ tail, 0, 1),
            ("arp", shown.shares @ popularity, 0, float(popularity.max())),
        ):
            sample = Sample.of(dict(zip(shown.units, scores, strict=True)), floor, ceiling)
            says = _AGAINST_AVERAGE if metric == "popularity_gap" and not had.units else None
            yield Measurement(metric, sample, share=share, says=says)

    def _measure_groups(self, seen: Shelf, had: Shelf) -> Iterator[Measurement]:
        used = np.flatnonzero(seen.counts + had.counts)
        sizes = self._facets.counts
        # A large group that is never recommended is the clearest case of all.
        largest = [
            g for own in sizes.values() for g in nlargest(_LARGEST_GROUPS, own, own.__getitem__)
        ]
        facets = self._facets.over(self.catalog.frame["id"].gather(used).to_list(), largest)
        both = list(filter(set(had.units).__contains__, seen.units))
        tolerance = self.tolerances.get("exposure_gap", _NOTABLE_GAP)
        for facet in facets:
            in_catalog = np.array([sizes[facet.name][group] for group in facet.groups])
            attention = (seen.shares[:, used] @ facet.members).toarray()
            baselines = {
                "catalog": (seen.units, attention - in_catalog / len(self.catalog)),
                "histories": (both, (seen.of(both) - had.of(both))[:, used] @ facet.members),
            }
            share = self.share_among(len(baselines) * len(facets) * facet.size)
            for against, (units, gaps) in baselines.items():
                says = f"{{last}} gets {{value:+.0%}} of the attention against the {against}"
                for group, sample in facet.notable_gaps(csc_array(gaps), units, tolerance):
                    where = {"against": against, facet.name: group}
                    yield Measurement("exposure_gap", sample, where, share=share, says=says)

    def _baselines(self, shown: Shelf, had: Shelf) -> dict[str, Floats]:
        own = {"histories": had.counts} if had.units else {}
        return {"recommended": shown.counts, **own, "catalog": np.ones(len(self.catalog))}

    def _mean_year(self, weights: Floats) -> float | None:
        years = self.catalog.frame["year"].to_numpy().astype(np.float64)
        known = weights * ~np.isnan(years)
        return float(np.average(np.nan_to_num(years), weights=known)) if known.any() else None

    @cached_property
    def _popularity(self) -> Floats:
        return self.catalog.frame["popularity"].to_numpy().astype(np.float64)

    @cached_property
    def _facets(self) -> Facets:
        return Facets(self.catalog, self.scope.watched)
