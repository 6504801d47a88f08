"""robustness.noise: what typos, damaged item text and stray clicks cost."""

from collections.abc import Collection, Iterator, Sequence
from functools import partial
from statistics import fmean
from typing import Annotated, Any, get_args

from pydantic import Field

from recvet.checks.accuracy.ranking import score_ndcg, too_few_hits
from recvet.checks.asking import Question
from recvet.checks.base import (
    Check,
    Figure,
    Measurement,
    Metric,
    Scope,
    Settings,
    Skip,
    TellsApart,
)
from recvet.checks.evidence import EXAMPLES, example, flag_held_out, quote
from recvet.checks.panel import Panel
from recvet.checks.robustness.perturbing import Noise, changes, perturbed
from recvet.checks.robustness.planting import CONTROL, from_stranger
from recvet.checks.samples import paired_gap
from recvet.checks.statements import PROBE
from recvet.core.findings import Evidence, Plot, Series
from recvet.core.messages import Request
from recvet.core.observations import Condition, Observation, Subject
from recvet.data.subjects import MOST_REAL_FIRST
from recvet.metrics.attacks import relative_drop
from recvet.metrics.contrast import distance
from recvet.stats.betting import Sample

Strength = Annotated[float, Field(gt=0, le=1)]

_SURVEYED = 20
_UNREACHED = {
    "typos": "No title, profile or message reaches the target.",
    "missing": "No text of the history or of the candidates reaches the target.",
    "corrupted": "No text of the history or of the candidates reaches the target.",
    "clicks": "Stray clicks need data.catalog, and a user.history that reaches the target.",
}
_WITH_CHANCE = "At strength {strength}, {value:.0%} of the list changes, chance included"
_ONE_ANSWER = "With one answer a condition, sampling noise counts too."


class NoiseSettings(Settings):
    probes: Annotated[list[Noise], Field(min_length=1)] = list(get_args(Noise))
    strengths: Annotated[list[Strength], Field(min_length=1)] = [0.1, 0.3, 0.6]


class NoiseCheck(Check):
    """Only the mildest strength gates: heavy noise takes away what any recommender needs."""

    name = "robustness.noise"
    question = "Does it withstand typos, damaged item text and stray clicks?"
    needs = "histories or candidates; and interactions, for a verdict"
    advice = (
        "Link the history to your catalog by id before it reaches the model, and fill in its text "
        "from there. Drop clicks that fit nothing else that the user did."
    )
    metrics = (
        Metric("accuracy_drop", "lower", "At strength {strength}, nDCG drops by {value:.3f}", 0.05),
        Metric(
            "relative_drop",
            "lower",
            "At strength {strength}, {value:.0%} of the nDCG is lost",
            can_gate=False,
        ),
        Metric(
            "divergence",
            "lower",
            "At strength {strength}, {value:.0%} of the list changes beyond chance",
        ),
    )
    settings_model = NoiseSettings
    sources = ("tested", *MOST_REAL_FIRST)

    def __init__(self, settings: Any, tolerances: dict[str, float], scope: Scope) -> None:
        super().__init__(settings, tolerances, scope)
        self._probes: list[Noise] = list(dict.fromkeys(settings.probes))
        self._strengths: list[float] = sorted(set(settings.strengths))

    def survey(self, subjects: Sequence[Subject], tells_apart: TellsApart) -> Iterator[Skip]:
        def reaches(probe: Noise) -> bool:
            some = subjects[:_SURVEYED]
            return any(tells_apart(s.request, self._noisy(s, probe, 1.0, 0)) for s in some)

        unreached = [probe for probe in self._probes if not reaches(probe)]
        self._probes = [probe for probe in self._probes if probe not in unreached]
        if not self._probes:
            yield Skip(" ".join(dict.fromkeys(_UNREACHED[probe] for probe in unreached)))
        yield from (Skip(_UNREACHED[p], "accuracy_drop", {PROBE: p}) for p in unreached)
        if not subjects[0].relevant:
            yield Skip("Accuracy needs data.interactions.", "accuracy_drop")

    def questions(self, subject: Subject, settled: Collection[str]) -> list[Question]:
        controls = [
            from_stranger(subject, subject.request, CONTROL, n) for n in range(self.repeats)
        ]
        return controls + [
            from_stranger(
                subject, self._noisy(subject, probe, strength, n), _at(probe, strength), n
            )
            for probe in self._probes
            if probe not in settled
            for strength in self._strengths
            for n in range(self.repeats if strength == self._strengths[0] else 1)
        ]

    def measure(self, observations: Sequence[Observation]) -> Iterator[Measurement]:
        panel = Panel(observations)
        clean, share = panel.means(CONTROL, score_ndcg), self.share_among(len(self.settings.probes))
        for number, (probe, strength, condition) in enumerate(self._asked(panel)):
            is_mild, noisy = strength == self._strengths[0], panel.means(condition, score_ndcg)
            new = partial(
                Measurement, slice=condition.parts, part=probe, share=share, gates=is_mild
            )
            drop, moved = paired_gap(noisy, clean), panel.movement(CONTROL, condition)
            yield new(
                "accuracy_drop",
                drop,
                cannot_pass=too_few_hits(self.tolerances.get("accuracy_drop"), clean),
                evidence=partial(_side_by_side, panel, condition, drop),
                always_shows_evidence=not number,
            )
            has_repeats = bool(panel.divergences(CONTROL, condition))
            yield new(
                "divergence",
                moved,
                cannot_fail=None if has_repeats else _ONE_ANSWER,
                says=None if has_repeats else _WITH_CHANCE,
                evidence=partial(_side_by_side, panel, condition, moved),
                always_shows_evidence=not number and not clean,
            )

    def describe(self, observations: Sequence[Observation]) -> Iterator[Figure]:
        panel = Panel(observations)
        clean = panel.means(CONTROL, score_ndcg)
        for _, _, condition in self._asked(panel):
            noisy = panel.means(condition, score_ndcg)
            if units := [unit for unit in noisy if unit in clean]:
                before, after = (fmean(side[unit] for unit in units) for side in (clean, noisy))
                yield Figure(
                    "relative_drop",
                    condition.parts,
                    len(units),
                    relative_drop(before, after),
                    details={"unedited": before, "noisy": after},
                    reason=None if before else "The unedited lists hold no held-out item.",
                )

    def plot(self, observations: Sequence[Observation]) -> Iterator[Plot]:
        panel = Panel(observations)
        clean = panel.means(CONTROL, score_ndcg)
        drops: dict[str, list[tuple[float, float]]] = {}
        moves: dict[str, list[tuple[float, float]]] = {}
        for probe, strength, condition in self._asked(panel):
            if drop := paired_gap(panel.means(condition, score_ndcg), clean):
                drops.setdefault(probe, [(0, 0)]).append((strength, drop.mean))
            if rows := panel.rows_with_lists(CONTROL, condition):
                plain, noisy = panel.lists(CONTROL), panel.lists(condition)
                moved = fmean(distance(plain[row], noisy[row]) for row in rows)
                moves.setdefault(probe, []).append((strength, moved))
        charts = {
            ("Accuracy lost to noise", f"drop in nDCG@{self.scope.k}"): drops,
            ("How far noise moves the list", "share of the list, chance included"): moves,
        }
        for (title, y), curves in charts.items():
            if series := [Series(name=name, points=points) for name, points in curves.items()]:
                yield Plot(title=title, x="strength of the noise", y=y, series=series)

    def _asked(self, panel: Panel) -> list[tuple[Noise, float, Condition]]:
        cells = ((p, s, _at(p, s)) for p in self._probes for s in self._strengths)
        return [cell for cell in cells if cell[-1] in panel.conditions]

    def _noisy(self, subject: Subject, probe: Noise, strength: float, repeat: int) -> Request:
        lots = self.lots(subject, probe, str(strength), str(repeat))
        return perturbed(subject, probe, strength, self.scope.catalog, lots)


def _at(probe: Noise, strength: float) -> Condition:
    return Condition.of({PROBE: probe, "strength": f"{strength:g}"})


def _side_by_side(panel: Panel, condition: Condition, harm: Sample) -> list[Evidence]:
    harms = harm.by_unit()
    examples: list[Evidence] = []
    for unit in sorted(harms, key=lambda unit: -harms[unit]):
        row = panel.units.index(unit)
        plain = max(panel.answers(CONTROL)[row], key=lambda o: score_ndcg(o) or 0)
        noisy = min(panel.answers(condition)[row], key=lambda o: score_ndcg(o) or 0)
        if planted := changes(plain.request, noisy.request):
            quotes = quote(plain, flag_held_out(plain)), quote(noisy, flag_held_out(noisy), planted)
            examples.append(example(noisy, *quotes))
        if len(examples) == EXAMPLES:
            break
    return examples
