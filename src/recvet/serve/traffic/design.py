"""The `[experiment]` table, and who takes part."""

from typing import Annotated, Literal, Self, get_args

from pydantic import Field, StringConstraints, model_validator

from recvet.config.loading import Setup
from recvet.config.schema import GuardConfig, Section
from recvet.config.validation import validate
from recvet.core.errors import InputError
from recvet.core.hashing import digest

Side = Literal["control", "treatment"]
Incident = Literal["failed", "refused", "off_catalog", "broken_rule", "slow", "disliked", "liked"]


class Design(Section):
    """The treatment is the served recommender, but for its `target` or its `guards`."""

    name: Annotated[str, StringConstraints(pattern=r"^[\w .-]{1,100}$")]
    kind: Literal["ab", "interleaving", "shadow"] = "ab"
    target: str | None = None
    guards: list[GuardConfig] | None = None
    share: float = Field(0.5, gt=0, le=1)
    stop_on: list[Incident] = list(get_args(Incident))
    tolerance: float = Field(0, ge=0, lt=1)
    alpha: float = Field(0.05, gt=0, lt=1)
    slow_seconds: float | None = Field(None, gt=0)

    @model_validator(mode="after")
    def _has_a_control(self) -> Self:
        if self.kind == "ab" and self.share == 1:
            raise ValueError("an A/B test needs a share below 1, or the control has no users")
        return self

    @property
    def is_paired(self) -> bool:
        """Whether both sides answer each request."""
        return self.kind != "ab"

    @property
    def chance(self) -> float:
        """That an incident falls on the treatment, if the two sides are alike."""
        return 0.5 if self.is_paired else self.share

    @property
    def terms(self) -> str:
        """What counts under one name must have in common."""
        tables = [guard.model_dump() for guard in self.guards or ()]
        guards = "" if self.guards is None else f", guards {digest(tables)[:6]}"
        target = self.target or "as served"
        return f"kind {self.kind}, share {self.share:g}, target {target}{guards}"

    def takes(self, unit: str) -> bool:
        """The same on every replica and after a restart, and drawn anew for each name."""
        return int(digest(self.name, unit)[:12], 16) < self.share * 16**12


def design_of(setup: Setup) -> Design | None:
    if (table := setup.config.experiment) is None:
        return None
    if not setup.config.serve.log_days:
        raise InputError(f"{setup.origin}: [experiment] needs the log, but serve.log_days is 0.")
    return validate(Design, table, setup.origin, prefix="experiment", folder=setup.folder)
