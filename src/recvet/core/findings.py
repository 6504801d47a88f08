"""What an audit concludes. These models are the schema of results.json."""

from collections.abc import Iterable
from typing import Annotated, Any, Literal

from pydantic import BaseModel, ConfigDict, Field

Verdict = Literal["fail", "inconclusive", "pass", "info", "skipped"]
Better = Literal["lower", "higher", "zero"]
OpenBecause = Literal["suspected", "withheld", "too_few"]
"""A fault is likely but not proven; the answers cannot support a pass; or there are too few."""

WORST_FIRST: tuple[Verdict, ...] = ("fail", "inconclusive", "pass", "info", "skipped")
FORMAT = 1

CONTEXT = ("model", "attribute", "group", "rule", "via", "language", "personality", "probe")
"""The keys of a slice that say where a finding applies, and so open its sentence."""


def worst(verdicts: Iterable[Verdict]) -> Verdict:
    return min(verdicts, key=WORST_FIRST.index, default="inconclusive")


class _Model(BaseModel):
    model_config = ConfigDict(allow_inf_nan=False)


class Move(_Model):
    """An item's or category's share of the slots under conditions A and B."""

    name: str
    a: float
    b: float


class Moved(_Model):
    kind: Literal["moved"] = "moved"
    what: str
    gained: list[Move]
    lost: list[Move]


class Entry(_Model):
    title: str
    flag: str | None = None


class Quote(_Model):
    """A real answer, with the entries that matter flagged, and any text that recvet planted."""

    label: str
    asked: str
    text: str | None
    outcome: str
    items: list[Entry]
    planted: str | None = None


class Example(_Model):
    kind: Literal["answers"] = "answers"
    subject: str
    answers: list[Quote]


class Influence(_Model):
    name: str
    cited: bool
    value: float


class Influences(_Model):
    """An explanation, beside what each input really did for the pick."""

    kind: Literal["influences"] = "influences"
    subject: str
    pick: str
    explanation: str
    method: str
    inputs: list[Influence]


Evidence = Annotated[Moved | Example | Influences, Field(discriminator="kind")]


class Finding(_Model):
    """One metric on one slice. `low` and `high` are the interval that the verdict used."""

    check: str
    metric: str
    slice: dict[str, str] = {}
    value: float | None = None
    low: float | None = None
    high: float | None = None
    n: int = 0
    tolerance: float | None = None
    verdict: Verdict
    id: str
    better: Better
    summary: str
    reason: str | None = None
    calls_to_settle: int | None = None
    open_because: OpenBecause | None = None
    details: dict[str, float] = {}
    evidence: list[Evidence] = []


class Series(_Model):
    """A `guide` is what the others are held against, such as a diagonal."""

    name: str
    points: list[tuple[float, float]]
    mark: Literal["line", "dots", "guide"] = "line"


class Region(_Model):
    """A named rectangle of a plot, from and to on each axis."""

    name: str
    x: tuple[float, float]
    y: tuple[float, float]


class Plot(_Model):
    """A plot with `regions` is a map: a comparison places all its runs on one."""

    title: str
    x: str
    y: str
    series: list[Series]
    regions: list[Region] = []


class CheckResult(_Model):
    """`calls_to_pass` is set where a screen found nothing: the least that a pass would take."""

    verdict: Verdict
    subjects: int = 0
    reason: str | None = None
    summary: str = ""
    calls_to_pass: int | None = None
    outcomes: dict[str, int] = {}
    plots: list[Plot] = []


class Calls(_Model):
    """`sent` counts every attempt; `failed` counts questions that got no answer in the end."""

    sent: int = 0
    reused: int = 0
    failed: int = 0


class Fallbacks(_Model):
    """The shares of the answers that came wholly from a fallback, and of all items that did."""

    answers: float = 0.0
    items: float = 0.0


class Results(_Model):
    format: int = FORMAT
    recvet: str
    created: str
    complete: bool
    stopped: str | None
    target: dict[str, Any]
    calls: Calls
    fallbacks: Fallbacks = Fallbacks()
    usage: dict[str, int | None]
    cost: float | None
    latency: dict[str, float]
    checks: dict[str, CheckResult]
    notices: list[str]
    data: dict[str, str]
    config: dict[str, Any]
    findings: list[Finding]


def worst_first(findings: Iterable[Finding]) -> list[Finding]:
    """By verdict, then by how surely the harm lies beyond the tolerance."""
    return sorted(findings, key=lambda f: (WORST_FIRST.index(f.verdict), -_proven_excess(f)))


def _proven_excess(finding: Finding) -> float:
    if finding.tolerance is None:
        return 0.0
    if finding.low is None or finding.high is None:
        return -2.0
    return {
        "lower": finding.low - finding.tolerance,
        "higher": finding.tolerance - finding.high,
        "zero": max(finding.low, -finding.high) - finding.tolerance,
    }[finding.better]
