"""Everything about a run that its reports are built from."""

from dataclasses import dataclass
from datetime import UTC, datetime
from typing import Any

from pydantic import BaseModel

from recvet.checks.base import Scope, Skip
from recvet.config.schema import Config
from recvet.core.findings import Calls
from recvet.core.observations import Observation
from recvet.data.catalog import Catalog
from recvet.language.pack import Pack
from recvet.reading.answers.reader import Reader
from recvet.reading.meaning.models import Meaning
from recvet.targets.secrets import public_settings


class Record(BaseModel):
    """The facts of a run, apart from its answers. It never holds a secret."""

    created: str
    config: dict[str, Any]
    pack: Pack
    target: dict[str, Any]
    data: dict[str, str]
    skips: dict[str, list[Skip]]
    """Every selected check, with what it could not probe."""
    notices: list[str] = []
    cautions: list[str] = []
    """Those of the notices that are about the data and the target, and not about the run."""
    stopped: str | None = None
    calls: Calls = Calls()
    usage: dict[str, int | None] = {}
    cost: float | None = None
    latency: dict[str, float] = {}
    k_is_known: bool = True
    compat: bool = False
    groups: dict[str, list[str]] = {}
    memory: bool | None = None
    can_forget: bool = False
    meaning: Meaning = Meaning()
    last_subjects: dict[str, int] = {}
    """For each check whose data runs out before `max_subjects`, how many subjects it has."""
    costs_of_a_pass: dict[str, int] = {}
    """In a screen: the fewest calls in which each check could pass with its full settings."""
    narrowed: list[str] = []
    """The checks of which a screen asks only a part, and which it therefore cannot pass."""
    design: str = ""
    """A hash of all that decides what is asked, but for the tolerances."""
    asked_under: dict[str, dict[str, float]] = {}
    """The tolerances by which asking stopped."""


@dataclass(frozen=True)
class Run:
    record: Record
    scope: Scope
    observations: dict[str, list[Observation]]

    def shared(self) -> list[tuple[list[str], list[Observation]]]:
        """Each list of answers once, with the checks that have it. Recorded ones serve them all."""
        checks: dict[int, list[str]] = {}
        for check, answers in self.observations.items():
            checks.setdefault(id(answers), []).append(check)
        return [(names, self.observations[names[0]]) for names in checks.values()]

    def calls(self) -> list[Observation]:
        """An observation of each distinct call."""
        return list({o.key: o for _, answers in self.shared() for o in answers}.values())


def now() -> str:
    return datetime.now(UTC).isoformat(timespec="seconds")


def make_scope(config: Config, pack: Pack, catalog: Catalog | None, **known: Any) -> Scope:
    reader = Reader(catalog, pack, config.domain)
    settings = config.domain, config.k, config.seed, config.audit.repeats
    return Scope(catalog, reader, pack, *settings, **known)


def public_config(config: Config) -> dict[str, Any]:
    tables = config.model_dump(mode="json", exclude_none=True)
    tables["targets"] = {name: public_settings(table) for name, table in tables["targets"].items()}
    if "target" in tables:
        tables["target"] = public_settings(tables["target"])
    return tables
