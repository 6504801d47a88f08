"""The plan of each audit: its guards, its checks, and its part of the subjects."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import replace

from recvet.checks import presets
from recvet.comparison.hardening.remedies import Table
from recvet.comparison.outcomes import ACCURACY
from recvet.config.loading import Setup
from recvet.config.schema import GuardConfig, Part
from recvet.data.dataset import load_data
from recvet.runs.plan import Plan, would_refit_unasked
from recvet.targets.kinds import build_target, guarded
from recvet.targets.silent import SilentTarget


class Planner:
    """Without `divides`, every audit draws on all subjects, which is sound without a search."""

    def __init__(self, setup: Setup, target: str | None, *, divides: bool = True) -> None:
        self.setup, self._target, self._divides = setup, setup.target(target), divides
        self._data = load_data(setup)
        config, names = presets.resolve(setup.config)
        # Each plan names its checks in full, which would pass for the user's own word.
        names = [n for n in names if not would_refit_unasked(setup.config, self._target, n)]
        self._preset = config.audit.preset
        can_rank = self._data.interactions is not None
        self._checks = list(dict.fromkeys([*names, *[ACCURACY] * can_rank]))
        self._subjects = {
            name: config.checks.get(name, {}).get("max_subjects", config.audit.max_subjects)
            for name in self._checks
        }

    def trial(self, guards: Sequence[Table]) -> Plan:
        few = self.setup.config.harden.search_subjects
        return self._plan(guards, "search", self._capped(few))

    def before(self) -> Plan:
        """An open verdict on what is being replaced is worth few calls. Accuracy needs them all."""
        own = [table.model_dump() for table in self.setup.config.guards]
        few = self.setup.config.harden.before_subjects
        return self._plan(own, "confirmation", self._capped(few, but=[ACCURACY]))

    def after(self, guards: Sequence[Table]) -> Plan:
        return self._plan(guards, "confirmation", self._subjects)

    def fallback_alone(self, after: Plan, without: Collection[str] = ()) -> Plan | None:
        """`ground` is added, since it brings in the fallback. Checks with a judge are not free."""
        free = [task.check.name for task in after.tasks if task.check.judge_name is None]
        if self._data.catalog is None or not free:
            return None
        tables = {table.kind: table.model_dump() for table in after.setup.config.guards}
        tables["ground"] = tables.get("ground", {"kind": "ground"}) | {"fill": True}
        subjects = {name: self._subjects[name] for name in free}
        guards = [table for kind, table in tables.items() if kind not in without]
        return self._plan(guards, "confirmation", subjects, is_silent=True)

    def _capped(self, most: int, but: Collection[str] = ()) -> dict[str, int]:
        # A wrong setting is left as it is, for the plan to explain.
        return {
            name: min(own, most) if isinstance(own, int) and name not in but else own
            for name, own in self._subjects.items()
        }

    def _plan(
        self,
        guards: Sequence[Table],
        part: Part,
        subjects: Mapping[str, int],
        *,
        is_silent: bool = False,
    ) -> Plan:
        given = self.setup.config
        audit = {
            "checks": list(subjects),
            "preset": self._preset,
            "part": part if self._divides else None,
            # Trials are compared by their estimates, so they must have the same subjects.
            "early_stop": given.audit.early_stop and part != "search",
        }
        tables = {n: given.checks.get(n, {}) | {"max_subjects": s} for n, s in subjects.items()}
        changes = {
            "audit": given.audit.model_copy(update=audit),
            "checks": given.checks | tables,
            "guards": list(map(GuardConfig.model_validate, guards)),
        }
        setup = replace(self.setup, config=given.model_copy(update=changes))
        model = build_target(self._target, setup)
        return Plan(setup, self._data, guarded(SilentTarget(model) if is_silent else model, setup))
