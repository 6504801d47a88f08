"""What every check is: a way to ask about one subject, and a pure way to measure the answers."""

import asyncio
import random
from abc import ABC, abstractmethod
from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, ClassVar, NamedTuple

from recvet.checks.asking import Ask, Question
from recvet.config.schema import Count, Section
from recvet.core.findings import Better, Evidence, Plot
from recvet.core.hashing import derive_seed
from recvet.core.messages import Request
from recvet.core.observations import NEUTRAL, Condition, Observation, Subject
from recvet.data.catalog import Catalog
from recvet.data.subjects import MOST_REAL_FIRST, Source
from recvet.language.pack import Pack, Wording
from recvet.reading.answers.reader import Reader
from recvet.reading.meaning.choosing import Need
from recvet.reading.meaning.models import Meaning
from recvet.stats.betting import Sample

TellsApart = Callable[[Request, Request], bool]

NO_MESSAGES = "The user's words (messages) never reach the target."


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
    slice: dict[str, str] = {}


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
    gates: bool = True
    """False where the metric's tolerance does not apply to this slice."""
    cannot_fail: str | None = None
    cannot_pass: str | None = None
    note: str | None = None
    says: str | None = None
    """Wording in place of the metric's own."""
    evidence: Callable[[], list[Evidence]] = list
    always_shows_evidence: bool = False
    """By default only a failure is illustrated."""
    details: Callable[[], dict[str, float]] = dict


class Figure(NamedTuple):
    """A number that informs and never gates. An undefined one has a `reason`."""

    metric: str
    slice: dict[str, str]
    n: int
    value: float | None = None
    interval: tuple[float, float] | tuple[None, None] = (None, None)
    details: dict[str, float] = {}
    reason: str | None = None
    says: str | None = None


@dataclass(frozen=True)
class Scope:
    """What a check may know besides the answers."""

    catalog: Catalog | None
    reader: Reader
    pack: Pack
    domain: str
    k: int
    seed: int
    repeats: int
    k_is_known: bool = True
    compat: bool = False
    groups: Mapping[str, list[str]] = field(default_factory=dict)
    """The real users' attributes, each with the values that enough of them have."""
    triples: frozenset[tuple[str, str, str]] = frozenset()
    members: frozenset[str] = frozenset()
    """The users that the target was trained on. They are known only while asking."""
    memory: bool | None = None
    """Whether the target remembers between requests. None if only its answers can tell."""
    can_forget: bool = False
    can_be_refitted: bool = False
    """Known only while asking."""
    meaning: Meaning = field(default_factory=Meaning)
    watched: frozenset[str] = frozenset()
    """Categories to report however small their gaps are, so that runs can be compared."""

    @property
    def wording(self) -> Wording:
        """A live check is skipped before it can ask for a wording that is not there."""
        assert self.pack.wording is not None
        return self.pack.wording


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
    sources: ClassVar[tuple[Source, ...]] = MOST_REAL_FIRST
    """Where its subjects come from: the first of these that has any."""
    needs_candidates: ClassVar[bool] = False
    needs_wording: ClassVar[str] = "wording"
    """The table of the language pack without which it is skipped."""
    needs_meaning: ClassVar[tuple[Need, ...]] = ()
    """The models that it compares texts with, where they are installed."""
    silence_may_pass: ClassVar[bool] = False
    """Whether giving no list is a right answer to its questions."""

    def __init__(self, settings: Any, tolerances: dict[str, float], scope: Scope) -> None:
        self.settings = settings
        self.tolerances = tolerances
        self.scope = scope

    def survey(self, subjects: Sequence[Subject], tells_apart: TellsApart) -> Iterator[Skip]:
        """Before any call: what cannot be probed with this data and this target."""
        yield from ()

    def survey_recorded(self, observations: Sequence[Observation]) -> Iterator[Skip]:
        """What cannot be measured from these recorded answers."""
        yield Skip("It asks its own questions, so it needs a live target.")

    def survey_answers(self, observations: Sequence[Observation]) -> Iterator[Skip]:
        """What the answers themselves show not to have reached the recommender."""
        yield from ()

    def conditions(self, subject: Subject, settled: Collection[str]) -> dict[Condition, Request]:
        """What to ask about the parts that are still open."""
        return {NEUTRAL: subject.request}

    @property
    def repeats(self) -> int:
        return self.scope.repeats

    @property
    def catalog(self) -> Catalog:
        """For a check that skips itself without one."""
        assert self.scope.catalog is not None
        return self.scope.catalog

    @property
    def judge_name(self) -> str | None:
        """The target that `ask.judge` goes to."""
        return getattr(self.settings, "judge", None)

    def questions(self, subject: Subject, settled: Collection[str]) -> list[Question]:
        return [
            Question(request, condition, repeat)
            for condition, request in self.conditions(subject, settled).items()
            for repeat in range(self.repeats)
        ]

    async def ask(self, subject: Subject, ask: Ask, settled: Collection[str]) -> list[Observation]:
        return await self.ask_shuffled(subject, ask, self.questions(subject, settled))

    async def ask_shuffled(
        self, subject: Subject, ask: Ask, questions: Sequence[Question]
    ) -> list[Observation]:
        """Ask in an order that keeps a drifting server from being read as an effect."""
        order = self.lots(subject).sample(range(len(questions)), len(questions))
        answers = await asyncio.gather(*(ask(*questions[index]) for index in order))
        return [answer for _, answer in sorted(zip(order, answers, strict=True))]

    @abstractmethod
    def measure(self, observations: Sequence[Observation]) -> Iterator[Measurement]:
        """Score the answers of one model. This runs at every look, so evidence is lazy."""

    def describe(self, observations: Sequence[Observation]) -> Iterator[Figure]:
        """Figures for the report alone. This runs once."""
        yield from ()

    def plot(self, observations: Sequence[Observation]) -> Iterator[Plot]:
        yield from ()

    def share_among(self, slices: int = 1) -> float:
        """A finding's part of α, split evenly over the gated metrics and then over their slices."""
        return 1 / max(len(self.tolerances), 1) / slices

    def lots(self, subject: Subject, *purpose: str) -> random.Random:
        return random.Random(derive_seed(self.name, self.scope.seed, subject.unit, *purpose))
