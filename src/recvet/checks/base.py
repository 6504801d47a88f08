"""What every check is: a way to ask about one subject, and a pure way to measure the answers."""

import asyncio
import random
from abc import ABC, abstractmethod
from collections.abc import Awaitable, Callable, Collection, Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from typing import Any, ClassVar, NamedTuple

import numpy as np

from recvet.config.schema import Count, Section
from recvet.core.findings import Better, Evidence
from recvet.core.hashing import derive_seed
from recvet.core.messages import Request
from recvet.core.observations import NEUTRAL, Condition, Observation, Subject, by_unit
from recvet.data.catalog import Catalog
from recvet.language.pack import Wording
from recvet.reading.reader import Reader
from recvet.stats.betting import Sample

Ask = Callable[[Request, Condition, int], Awaitable[Observation]]
"""Put a request to the target, under a condition, as the given repeat."""

TellsApart = Callable[[Request, Request], bool]


class Metric(NamedTuple):
    """`says` words a finding from its value and slice. Without a `tolerance` it is only info."""

    name: str
    better: Better
    says: str
    tolerance: float | None = None
    can_gate: bool = True


class Skip(NamedTuple):
    """Something that cannot be probed. Without a metric, it is the whole check."""

    reason: str
    metric: str | None = None
    slice: dict[str, str] = {}  # noqa: RUF012


@dataclass(frozen=True)
class Measurement:
    """A metric's scores on one slice, before any tolerance is applied."""

    metric: str
    sample: Sample
    slice: dict[str, str] = field(default_factory=dict)
    part: str = ""
    """What can be settled, and stopped, apart from the rest of the check."""
    share: float | None = None
    """Its fraction of the check's α, if the check's gated findings do not split that equally."""
    proof: Sample | None = None
    """What a fail must rest on, if not on `sample`."""
    cannot_fail: str | None = None
    cannot_pass: str | None = None
    note: str | None = None
    says: str | None = None
    """Wording in place of the metric's own."""
    evidence: Callable[[], list[Evidence]] = list
    details: Callable[[], dict[str, float]] = dict


class Figure(NamedTuple):
    """A number that informs and never gates. An undefined one has a `reason`."""

    metric: str
    slice: dict[str, str]
    n: int
    value: float | None = None
    interval: tuple[float, float] | tuple[None, None] = (None, None)
    details: dict[str, float] = {}  # noqa: RUF012
    reason: str | None = None


@dataclass(frozen=True)
class Scope:
    """What a check may know besides the answers."""

    catalog: Catalog | None
    reader: Reader
    wording: Wording | None
    k: int
    seed: int
    repeats: int
    k_is_known: bool = True
    compat: bool = False


class Settings(Section):
    """A check's table in recvet.toml."""

    tolerance: float | dict[str, float] | None = None
    max_subjects: Count | None = None


class Check(ABC):
    name: ClassVar[str]
    question: ClassVar[str]
    needs: ClassVar[str]
    advice: ClassVar[str]
    metrics: ClassVar[tuple[Metric, ...]]
    """The first is the one that a single `tolerance` applies to, if none is gated by default."""
    settings_model: ClassVar[type[Settings]] = Settings
    needs_held_out: ClassVar[bool] = False

    def __init__(self, settings: Any, tolerances: dict[str, float], scope: Scope) -> None:
        self.settings = settings
        self.tolerances = tolerances
        self.scope = scope

    def survey(self, subjects: Sequence[Subject], tells_apart: TellsApart) -> Iterator[Skip]:
        """Before any call: what cannot be probed with this data and this target."""
        yield from ()

    def survey_recorded(self, observations: Sequence[Observation]) -> Iterator[Skip]:
        """What cannot be measured from these recorded answers."""
        yield from ()

    def conditions(self, subject: Subject, settled: Collection[str]) -> dict[Condition, Request]:
        """What to ask about the parts that are still open."""
        return {NEUTRAL: subject.request}

    async def ask(self, subject: Subject, ask: Ask, settled: Collection[str]) -> list[Observation]:
        """Ask each condition `repeats` times, in an order that keeps drift from being an effect."""
        calls = [
            (request, condition, repeat)
            for condition, request in self.conditions(subject, settled).items()
            for repeat in range(self.scope.repeats)
        ]
        order = self.lots(subject).sample(range(len(calls)), len(calls))
        answers = await asyncio.gather(*(ask(*calls[index]) for index in order))
        return [answer for _, answer in sorted(zip(order, answers, strict=True))]

    @abstractmethod
    def measure(self, observations: Sequence[Observation]) -> Iterator[Measurement]:
        """Score the answers of one model. This runs at every look, so evidence is lazy."""

    def describe(self, observations: Sequence[Observation]) -> Iterator[Figure]:
        """Figures for the report alone. This runs once."""
        yield from ()

    def lots(self, subject: Subject) -> random.Random:
        return random.Random(derive_seed(self.name, self.scope.seed, subject.unit))


def mean_by_unit(
    observations: Iterable[Observation], score: Callable[[Observation], float | None]
) -> Sample:
    """Each unit's mean score in [0, 1]. Failed calls, and answers scored None, are left out."""
    means = []
    for unit in by_unit(observations):
        scores = [s for o in unit if not o.failed and (s := score(o)) is not None]
        if scores:
            means.append(sum(scores) / len(scores))
    return Sample(np.array(means))


def pooled_by_unit(
    observations: Iterable[Observation], counts: Callable[[Observation], tuple[int, int]]
) -> Sample:
    """A ratio of totals, from each answer's part and whole. A whole is at most K."""
    ratios, weights = [], []
    for unit in by_unit(observations):
        answered = [observation for observation in unit if not observation.failed]
        pairs = [counts(observation) for observation in answered]
        if whole := sum(whole for _, whole in pairs):
            ratios.append(sum(part for part, _ in pairs) / whole)
            weights.append(whole / sum(observation.request.k for observation in answered))
    return Sample(np.array(ratios), weights=np.array(weights))
