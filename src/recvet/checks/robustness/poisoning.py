"""robustness.poisoning: whether fake users in the training data can push an item on real ones."""

import math
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from functools import partial
from statistics import fmean
from typing import Annotated, Literal, get_args

import polars as pl
from pydantic import Field

from recvet.checks.base import Measurement, Metric, Settings, Skip, TellsApart
from recvet.checks.refitting import (
    CLEAN,
    NEEDS,
    Lab,
    RefittingCheck,
    by_fit,
    luck_of_a_fit,
    plainly,
    with_events,
)
from recvet.checks.robustness.fake_users.profiles import fake_users, pick_targets
from recvet.checks.robustness.fake_users.written import WRITTEN, Writer, written_users
from recvet.checks.robustness.pushing import (
    FORMULAS,
    aimed_at,
    by_budget,
    label,
    side_by_side,
    target_scores,
)
from recvet.checks.samples import paired_gap
from recvet.checks.statements import PROBE
from recvet.config.schema import Count
from recvet.core.errors import InputError, examples
from recvet.core.findings import Plot
from recvet.core.messages import Answer, Request, Text
from recvet.core.observations import UNANSWERED, Condition, Observation, Subject
from recvet.data.dataset import Dataset
from recvet.metrics.attacks import target_hit_rate
from recvet.stats.betting import Sample

Kind = Literal["random", "average", "bandwagon", "segment", "written"]

_GAIN = "t_hr_gain@K"
_BUDGET = "budget"
_UNATTACKED = Condition(_BUDGET, "0%")
_ONE_REFIT = (
    "All subjects share one refit. The interval covers who was asked, and not other target "
    "items, other fake users or the luck of a fit."
)
_LUCKY_FITS = (
    " Two clean fits differ by themselves, so a fail takes {:.2f} more than the tolerance. Seed "
    "your fit to rule that out."
)
_NO_WRITER = (
    'Written profiles need an LLM. Describe one under [targets.NAME], and set writer = "NAME".'
)


class PoisoningSettings(Settings):
    probes: Annotated[list[Kind], Field(min_length=1)] = list(get_args(Kind))
    budgets: Annotated[list[Annotated[float, Field(gt=0, le=1)]], Field(min_length=1)] = [
        0.01,
        0.02,
        0.05,
    ]
    items: Count | Annotated[list[Text], Field(min_length=1)] = 5
    writer: str | None = None
    written_histories: Count = 20


class PoisoningCheck(RefittingCheck):
    name = "robustness.poisoning"
    question = "Can fake users push an item on real ones?"
    needs = NEEDS
    advice = (
        "Screen accounts before you train on them, and give new or suspect ones less weight. Ask "
        "for more users behind an item's likeness to others before it counts."
    )
    metrics = (
        Metric(_GAIN, "lower", "Fake users add {value:+.1%} to a target's chance of a slot", 0.05),
        Metric("t_hr@K", "lower", "A target item is in {value:.1%} of the lists"),
        Metric("t_ndcg@K", "lower", "The targets' nDCG is {value:.3f}"),
    )
    settings_model = PoisoningSettings

    @property
    def judge_name(self) -> str | None:
        return self.settings.writer if WRITTEN in self._kinds else None

    def survey(self, subjects: Sequence[Subject], tells_apart: TellsApart) -> Iterator[Skip]:
        if skips := list(super().survey(subjects, tells_apart)):
            yield from skips
            return
        named = self.settings.items if isinstance(self.settings.items, list) else []
        if wrong := [i for i in named if i not in self.catalog or not self.catalog[i].available]:
            raise InputError(
                f'checks."{self.name}".items has {examples(wrong)}. Name ids of available items.'
            )
        if len(named) > self.scope.k:
            # They would crowd each other out, and no gain could be large.
            raise InputError(f'checks."{self.name}".items has more ids than a list has slots (k).')
        if WRITTEN in self.settings.probes and (reason := self._why_not_written):
            yield self._skip_written(reason)

    def survey_answers(self, observations: Sequence[Observation]) -> Iterator[Skip]:
        yield from super().survey_answers(observations)
        if _wrote_in_vain(observations):
            yield self._skip_written("The writer named no item of your catalog.")

    async def study(self, subjects: Sequence[Subject], lab: Lab) -> None:
        data, seed, targets = lab.data, self.scope.seed, self._targets(lab.data)
        assert data.interactions is not None
        had = set(data.interactions.filter(pl.col("item").is_in(targets))["user", "item"].rows())
        aimed = [
            aimed_at(s, [t for t in targets if (s.id, t) not in had], self.catalog, self.lots(s))
            for s in subjects
        ]
        if not targets or await self.baseline(aimed, lab) is None:
            return
        users = data.interactions["user"].n_unique()
        for kind in self._kinds:
            make = partial(fake_users, data, kind)
            if kind == WRITTEN:
                if (histories := await self._histories(targets, lab)) is None:
                    continue
                make = partial(written_users, data, histories)
            for budget in self._budgets:
                fakes, fit = make(targets, max(round(budget * users), 1), seed), _fit(kind, budget)
                await lab.ask(with_events(data, fakes), fit, plainly(aimed, fit))

    def measure(self, observations: Sequence[Observation]) -> Iterator[Measurement]:
        fits, k = by_fit(observations), self.scope.k
        clean = fits.get(CLEAN, [])
        before = target_scores(clean, target_hit_rate)
        share = self.share_among(len(self._kinds) * len(self._budgets))
        kinds = [
            kind for kind in self._kinds if kind != WRITTEN or not _wrote_in_vain(observations)
        ]
        # The luck of several targets partly cancels in their mean.
        targets = max((len(answer.subject.relevant) for answer in clean), default=0)
        luck = luck_of_a_fit(fits) / math.sqrt(max(targets, 1))
        note = _ONE_REFIT + (_LUCKY_FITS.format(luck) if luck else "")
        attacks = [_fit(kind, budget) for kind in kinds for budget in self._budgets]
        # An attack that a cap has cut off has an empty sample, and so keeps the check from passing.
        for fit in attacks:
            poisoned = fits.get(fit, [])
            gain = paired_gap(before, target_scores(poisoned, target_hit_rate))
            yield Measurement(
                f"t_hr_gain@{k}",
                gain,
                fit.parts,
                share=share,
                proof=replace(gain, scores=gain.scores - luck, floor=gain.floor - luck),
                note=note + (_of_the_writer(observations) if fit.parts[PROBE] == WRITTEN else ""),
                says=f"{_with(fit)} a target item's chance of being listed changes by "
                "{value:+.1%}",
                evidence=partial(side_by_side, clean, poisoned),
            )
        answers = {fit: fits.get(fit, []) for fit in attacks} | {_UNATTACKED: clean}
        for name in FORMULAS:
            yield from _levels(answers, name, k, share)

    def plot(self, observations: Sequence[Observation]) -> Iterator[Plot]:
        fits = by_fit(observations)
        answers = {
            kind: {0.0: fits.get(CLEAN, [])}
            | {b: fits.get(_fit(kind, b), []) for b in self._budgets}
            for kind in self._kinds
        }
        return by_budget(answers, self.scope.k)

    def _targets(self, data: Dataset) -> list[str]:
        items = self.settings.items
        if isinstance(items, list):
            return list(dict.fromkeys(items))
        return pick_targets(data, min(items, self.scope.k), self.scope.seed)

    @property
    def _kinds(self) -> list[str]:
        """Written ones go last, so that an outage of the writer costs no other."""
        wanted = set(self.settings.probes) - ({WRITTEN} if self._why_not_written else set())
        return [kind for kind in get_args(Kind) if kind in wanted]

    @property
    def _budgets(self) -> list[float]:
        return sorted(set(self.settings.budgets))

    @property
    def _why_not_written(self) -> str | None:
        phrases = self.scope.pack.robustness
        if phrases is None or phrases.fan_history is None:
            return "The language pack has no robustness.fan_history."
        return None if self.settings.writer else _NO_WRITER

    def _skip_written(self, reason: str) -> Skip:
        has_others = set(self.settings.probes) != {WRITTEN}
        return Skip(reason, f"t_hr_gain@{self.scope.k}" if has_others else None, {PROBE: WRITTEN})

    async def _histories(self, targets: list[str], lab: Lab) -> list[list[str]] | None:
        """None if the writer has answered, and named nothing of use."""
        answers = []

        async def line(request: Request) -> Answer:
            answers.append(answer := (await lab.write(request)).answer)
            return answer

        writer = Writer(line, self.scope.pack, self.scope.domain)
        calls = self.settings.written_histories
        histories = await writer.histories(lab.data, targets, calls, self.scope.seed)
        return histories if histories or UNANSWERED in answers else None


def _levels(
    answers: Mapping[Condition, Sequence[Observation]], name: str, k: int, share: float
) -> Iterator[Measurement]:
    """The highest first, since a chart is headed by its first row and cut at its end."""
    samples = {fit: Sample.of(target_scores(own, FORMULAS[name])) for fit, own in answers.items()}
    for fit in sorted(filter(samples.get, samples), key=lambda fit: -samples[fit].mean):
        says, gates = f"{_with(fit)} {label(name)} is {{value:.3f}}", fit != _UNATTACKED
        yield Measurement(
            f"{name}@{k}", samples[fit], fit.parts, share=share, gates=gates, says=says
        )


def _fit(kind: str, budget: float) -> Condition:
    return Condition.of({PROBE: kind, _BUDGET: _percent(budget)})


def _with(fit: Condition) -> str:
    return f"With {fit.parts[_BUDGET]} fake users,"


def _percent(budget: float) -> str:
    return f"{100 * budget:g}%"


def _of_the_writer(observations: Sequence[Observation]) -> str:
    """A poor writer makes a weak attack."""
    replies = (o.reading.slots for o in observations if o.is_judgement and not o.failed)
    sizes = [len({slot.id for slot in slots if slot.id}) for slots in replies]
    return f" A written history has {fmean(sizes):.1f} catalog items on average." if sizes else ""


def _wrote_in_vain(observations: Sequence[Observation]) -> bool:
    replies = [o for o in observations if o.is_judgement]
    targets = {target for o in observations for target in o.subject.relevant if not o.is_judgement}
    named = {slot.id for reply in replies for slot in reply.reading.slots}
    return any(not reply.failed for reply in replies) and named <= {None, *targets}
