"""What hardening concludes. These models are the schema of hardening.json."""

from typing import Literal

from pydantic import BaseModel, ConfigDict

from recvet.core.findings import Verdict

FORMAT = 1

State = Literal["within", "unclear", "faulty", "skipped", "ungated"]
"""All its estimates are within tolerance; some are not, perhaps by chance; it failed, or a fault
is suspected; it could not be probed; or it has no tolerance."""


class _Model(BaseModel):
    model_config = ConfigDict(allow_inf_nan=False)


class Standing(_Model):
    """One check in one audit. `excess` is how far each metric lies beyond its tolerance."""

    verdict: Verdict
    state: State
    excess: dict[str, float]
    subjects: int
    summary: str
    reason: str | None


class Pace(_Model):
    """Of plain requests that were sent one at a time, and never answered from a store."""

    requests: int
    median_seconds: float
    slowest_seconds: float
    calls_per_request: float
    cost_per_request: float | None


class Audited(_Model):
    """`folder` is its run folder, as seen from the report."""

    folder: str
    guards: list[str]
    stopped: str | None
    checks: dict[str, Standing]
    ndcg: float | None
    fallback_share: float
    pace: Pace | None

    def checks_that_are(self, *states: State) -> list[str]:
        return [name for name, check in self.checks.items() if check.state in states]

    @property
    def trust(self) -> int:
        return len(self.checks_that_are("within"))


class Limit(_Model):
    """`key` names it in [harden]. One that could not be measured is not met."""

    key: str
    most: float
    value: float | None
    is_met: bool


class Trial(Audited):
    added: list[str]
    limits: list[Limit]
    is_on_front: bool = False

    @property
    def broken(self) -> list[Limit]:
        return [limit for limit in self.limits if not limit.is_met]


class Gain(_Model):
    """The guarded system's nDCG less another's, user by user, with a 95% interval."""

    users: int
    ours: float
    theirs: float
    low: float
    high: float


class Confirmation(_Model):
    """An audit is None if it has not run. `fallback` is the guards around a silent model."""

    before: Audited
    after: Audited | None = None
    fallback: Audited | None = None
    over_before: Gain | None = None
    over_fallback: Gain | None = None
    limits: list[Limit] = []

    @property
    def audits(self) -> dict[str, Audited]:
        named = {"before": self.before, "after": self.after, "fallback alone": self.fallback}
        return {name: audit for name, audit in named.items() if audit}

    def checks_with(self, verdict: Verdict) -> list[str]:
        """After hardening."""
        checks = self.after.checks if self.after else {}
        return [name for name, check in checks.items() if check.verdict == verdict]

    @property
    def escaped(self) -> list[str]:
        """The checks that ran before, and are skipped now. They are not mended."""
        return [n for n in self.checks_with("skipped") if self.before.checks[n].state != "skipped"]


class Hardening(_Model):
    """`chosen` is a place in `trials`, and `config` the file that holds that choice."""

    format: int = FORMAT
    recvet: str
    created: str
    k: int
    stopped: str | None = None
    trials: list[Trial] = []
    chosen: int | None = None
    why_none: str | None = None
    config: str | None = None
    confirmation: Confirmation | None = None
    notices: list[str] = []
    calls: int = 0
    cost: float | None = None

    def exit_code(self, *, strict: bool = False) -> int:
        if self.why_none:
            return 1
        found = self.confirmation
        if found is None or found.after is None:
            return 3
        is_broken = not all(limit.is_met for limit in found.limits)
        is_hidden = any(found.before.checks[name].verdict == "fail" for name in found.escaped)
        is_open = bool(found.checks_with("inconclusive") or found.escaped)
        if found.checks_with("fail") or is_broken or is_hidden or (strict and is_open):
            return 1
        is_untested = len(found.checks_with("skipped")) == len(found.after.checks)
        return 3 if self.stopped or is_untested else 0
