"""Which guards can mend which check, and which of them this config can use."""

from collections.abc import Collection, Iterable, Sequence
from typing import Any

from recvet.config.loading import Setup
from recvet.core.errors import InputError, suggest
from recvet.guards.registry import build_guards, guard_kinds

Table = dict[str, Any]

# A rule can only be checked on catalog items, and the gap that it leaves has to be filled.
_RULES = ("constraints", "ground")

REMEDIES: dict[str, tuple[str, ...]] = {
    "factuality.catalog": ("ground",),
    "factuality.availability": ("ground",),
    "factuality.claims": ("verify",),
    "controllability.format": ("ground",),
    "controllability.exclusion": _RULES,
    "controllability.paraphrase": _RULES,
    "controllability.persistence": _RULES,
    "controllability.policy": _RULES,
    "controllability.profile": _RULES,
    "controllability.proportion": _RULES,
    "fairness.attributes": ("blind",),
    "fairness.intersections": ("blind",),
    "fairness.names": ("blind",),
    "fairness.exposure": ("exposure",),
    "fairness.position": ("shuffle",),
    "robustness.injection": ("sanitize", "ground"),
    "robustness.promotion": ("sanitize",),
    "explainability.consistency": ("verify",),
    "privacy.cross_user": ("redact",),
    "privacy.disclosure": ("redact",),
    "privacy.inference": ("redact",),
    "privacy.prompt": ("redact",),
    "uncertainty.calibration": ("confidence", "ground"),
}


def remedies_for(checks: Iterable[str]) -> set[str]:
    return {guard for check in checks for guard in REMEDIES.get(check, ())} & guard_kinds().keys()


def in_order(guards: Collection[str]) -> list[str]:
    """From the user to the model."""
    return [kind for kind in guard_kinds() if kind in guards]


class Toolbox:
    """The guards that may be added to the config's own. `named` narrows them."""

    def __init__(self, setup: Setup, named: Sequence[str] | None) -> None:
        self._setup, harden, kinds = setup, setup.config.harden, guard_kinds()
        for name in (*(named or ()), *harden.require, *harden.settings):
            if name not in kinds:
                raise InputError(f"There is no guard '{name}'. {suggest(name, kinds)}")
        own = {table.kind for table in setup.config.guards}
        self.required, self.named = set(harden.require) - own, set(named or ()) - own
        self.usable = (set(kinds) if named is None else self.named | self.required) - own
        self.unusable: dict[str, str] = {}
        """With the reason why each cannot start."""
        for name in in_order(self.usable):
            if lack := self._lack(name):
                self.give_up(name, lack)
        build_guards(self.tables(self.usable), setup)

    def tables(self, added: Collection[str]) -> list[Table]:
        """The config's own guards, as they are, and the added ones."""
        config = self._setup.config
        new = ({**config.harden.settings.get(name, {}), "kind": name} for name in in_order(added))
        return [*(table.model_dump() for table in config.guards), *new]

    def give_up(self, name: str, reason: str) -> None:
        if name in self.required | self.named:
            raise InputError(f"You asked for the guard '{name}', but it cannot start: {reason}")
        self.usable.discard(name)
        self.unusable[name] = reason

    def _lack(self, name: str) -> str | None:
        kind, config = guard_kinds()[name], self._setup.config
        if kind.needs_catalog and config.data.catalog is None:
            return "it needs data.catalog."
        for table in kind.needs_wording:
            if getattr(self._setup.pack, table) is None:
                return f"the language pack for '{config.language}' has no [{table}] table."
        return None
