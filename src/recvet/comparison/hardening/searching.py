"""Trying few combinations of guards: add what the checks call for, then take away what can go."""

from collections.abc import Callable, Collection, Iterator, Set
from typing import NamedTuple

from recvet.comparison.hardening.choosing import best
from recvet.comparison.hardening.limits import held_to
from recvet.comparison.hardening.planning import Planner
from recvet.comparison.hardening.remedies import Toolbox, in_order, remedies_for
from recvet.comparison.hardening.results import Standing, Trial
from recvet.comparison.hardening.stages import Staged, Stages
from recvet.core.errors import GuardError, RunStoppedError
from recvet.guards.registry import build_guards

AS_CONFIGURED = "as-configured"
_URGENT_FIRST: tuple[Callable[[Standing], bool], ...] = (
    lambda check: check.state == "faulty",
    lambda check: check.state == "unclear",
    lambda check: check.verdict == "inconclusive",
)


class Reserve(NamedTuple):
    """What the search must leave of the caps."""

    calls: int = 0
    cost: float = 0.0


class Search:
    def __init__(
        self, planner: Planner, toolbox: Toolbox, stages: Stages, reserve: Reserve
    ) -> None:
        self._planner, self._toolbox, self._stages = planner, toolbox, stages
        self._reserve, self._config = reserve, planner.setup.config.harden
        self._tried: dict[frozenset[str], Trial] = {}
        self._baseline: Staged | None = None
        self.wanted: set[str] = set()
        """The guards that the checks called for, whether or not they could be tried."""
        self.ran_out_of_trials = False

    @property
    def trials(self) -> list[Trial]:
        """The finished ones. The first is the target as configured."""
        return list(self._tried.values())

    @property
    def candidates(self) -> list[Trial]:
        return [trial for trial in self.trials if self._toolbox.required.issubset(trial.added)]

    def run(self) -> None:
        """Raises `RunStoppedError` if a trial cannot be finished."""
        self._try(set())
        added = self._grow()
        if not (guarded := [trial for trial in self.candidates if trial.added]):
            return
        self._prune(best(guarded))
        if all(trial.broken for trial in self.candidates if trial.added):
            for name in in_order(added & self._toolbox.usable):
                self._try(self._toolbox.required | {name})

    def _grow(self) -> set[str]:
        """A guard may bring a fault to light, as `ground` does by letting more checks run."""
        toolbox, added = self._toolbox, set(self._toolbox.required)
        for is_urgent in _URGENT_FIRST:
            while new := self._called_for(is_urgent) - added:
                added |= new
                self._try(added)
        added |= toolbox.named
        self._try(added)
        return added

    def _called_for(self, is_urgent: Callable[[Standing], bool]) -> set[str]:
        checks = (pair for trial in self.trials for pair in trial.checks.items())
        remedies = remedies_for(name for name, check in checks if is_urgent(check))
        self.wanted |= remedies
        return remedies & self._toolbox.usable

    def _prune(self, kept: Trial) -> None:
        """Leave each guard out in turn. It stays out if that is no worse, or meets more limits."""
        for name in self._dearest_first(set(kept.added) - self._toolbox.required):
            if (lighter := self._try(set(kept.added) - {name})) is None:
                continue
            more_broken = len(lighter.broken) - len(kept.broken)
            is_better = more_broken < 0 or (not more_broken and best([kept, lighter]) is lighter)
            kept = lighter if is_better and lighter.added else kept

    def _dearest_first(self, names: Collection[str]) -> Iterator[str]:
        guards = build_guards(self._toolbox.tables(names), self._planner.setup)
        guards.sort(key=lambda guard: -guard.calls_a_request)
        return (guard.name for guard in guards if guard.name in names)

    def _try(self, guards: Set[str]) -> Trial | None:
        added = frozenset(guards & self._toolbox.usable)
        if added not in self._tried:
            if len(self._tried) >= self._config.trials:
                self.ran_out_of_trials = True
                return None
            try:
                self._tried[added] = self._audit(in_order(added))
            except GuardError as error:
                if error.guard not in added:
                    raise
                if any(error.guard in trial for trial in self._tried):
                    # It cannot do without a guard that this trial leaves out.
                    return None
                self._toolbox.give_up(error.guard, str(error))
                return self._try(added)
        return self._tried[added]

    def _audit(self, added: list[str]) -> Trial:
        plan, stages = self._planner.trial(self._toolbox.tables(added)), self._stages
        # Until a guard has been tried there is nothing to confirm, and so nothing to keep back.
        reserve = self._reserve if len(self._tried) > 1 else Reserve()
        staged = stages.run(
            f"Trial {len(self._tried) + 1}: {', '.join(added) or 'as configured'}",
            plan,
            stages.out / "search" / ("+".join(added) or AS_CONFIGURED),
            self._config.timed_requests,
            stages.caps.rest_for(plan, *reserve),
        )
        if staged.audited.stopped:
            raise RunStoppedError(staged.audited.stopped)
        self._baseline = self._baseline or staged
        limits = held_to(self._config, staged, self._baseline, allows_for_luck=True)
        return Trial(**dict(staged.audited), added=added, limits=limits)
