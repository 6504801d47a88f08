"""`recvet harden`, from the config to its confirmation."""

from collections.abc import Sequence
from importlib.metadata import version
from pathlib import Path

from recvet.checks.judging import skip_reason
from recvet.comparison.hardening import wording
from recvet.comparison.hardening.choosing import best, mark_front
from recvet.comparison.hardening.configuring import HardenedConfig
from recvet.comparison.hardening.confirming import FOLDER, confirm, why_stopped
from recvet.comparison.hardening.estimating import Forecast
from recvet.comparison.hardening.limits import require_measurable
from recvet.comparison.hardening.planning import Planner
from recvet.comparison.hardening.remedies import Table, Toolbox, in_order
from recvet.comparison.hardening.results import Hardening, Trial
from recvet.comparison.hardening.searching import Search
from recvet.comparison.hardening.stages import POOL, Drive, Stages
from recvet.comparison.hardening.timing import TIMES_AS_MANY
from recvet.comparison.hardening.writing import withdraw_reports
from recvet.config.loading import Setup
from recvet.core.errors import InputError, RunStoppedError
from recvet.runs.caps import KEPT_BACK, Caps
from recvet.runs.record import now
from recvet.runs.store import Store

_SCREEN = (
    "No checks were named, so this is the quick screen, which can pass few of them. To clear the "
    "hardened system, name its checks with --checks."
)
_CUT_SHORT = "the search ended early, to keep the rest of the cap for confirming."
_OUT_OF_TRIALS = "The search ended at harden.trials, so fewer or other guards may do as well."


class Hardener:
    """Building it finds what is wrong with the settings or the data, and makes no call."""

    def __init__(
        self, setup: Setup, target: str | None, guards: Sequence[str] | None, caps: Caps
    ) -> None:
        self._setup, self._target, self._caps = setup, target, caps
        self._toolbox, self._planner = Toolbox(setup, guards), Planner(setup, target)
        plan = self._planner.trial(self._toolbox.tables([]))
        caps.require_enforceable(plan)
        require_measurable(plan)
        self.notices = [*plan.part_notices, *[_SCREEN] * plan.is_screen]
        self._nothing_runs = None
        if not plan.tasks:
            reasons = (f"{name}: {skip_reason(skips)}" for name, skips in plan.skips.items())
            self._nothing_runs = f"every check is skipped. {' '.join(reasons)}"

    def forecast(self, out: Path | None) -> Forecast:
        return Forecast(self._planner, self._toolbox, out)

    def run(self, source: Path, out: Path, drive: Drive) -> Hardening:
        if Store.exists_in(out):
            raise InputError(f"{out} is a run folder. Give the hardening an --out of its own.")
        config = HardenedConfig(self._setup, source, self._target, out)
        config.require_free()
        found = new_hardening(self._setup, notices=self.notices, stopped=self._nothing_runs)
        with Store(out / POOL) as pool:
            stages = Stages(out, pool, self._caps, drive)
            if not found.stopped and (chosen := self._search(stages, found)):
                guards = self._toolbox.tables(chosen.added)
                # If this run dies, an earlier report must not vouch for the new config.
                withdraw_reports(out)
                config.write(guards)
                found.config = config.path.name
                found.notices += config.notices
                self._confirm(stages, guards, found)
            elif found.why_none:
                config.withdraw()
            elif config.path.exists():
                found.notices.append(f"{config.path} is an earlier run's choice.")
        found.calls, found.cost = self._caps.sent, self._caps.cost
        return found

    def _search(self, stages: Stages, found: Hardening) -> Trial | None:
        reserve = self.forecast(stages.out).reserve(self._caps)
        search = Search(self._planner, self._toolbox, stages, reserve)
        try:
            search.run()
        except RunStoppedError as error:
            found.stopped = _CUT_SHORT if str(error).endswith(KEPT_BACK) else str(error)
        mark_front(search.trials)
        found.trials = search.trials
        unusable = self._toolbox.unusable
        found.notices += [_OUT_OF_TRIALS] * search.ran_out_of_trials + [
            f"The guard '{name}' was not tried: {unusable[name]}"
            for name in in_order(search.wanted & unusable.keys())
        ]
        if found.stopped not in (None, _CUT_SHORT):
            return None
        if chosen := _choice(search.candidates):
            found.chosen = search.trials.index(chosen)
        elif not found.stopped:
            found.why_none = wording.why_none(best(search.candidates))
        return chosen

    def _confirm(self, stages: Stages, guards: Sequence[Table], found: Hardening) -> None:
        timed = TIMES_AS_MANY * self._setup.config.harden.timed_requests
        folder = stages.out / FOLDER / "before"
        before = stages.run("Before: on new subjects", self._planner.before(), folder, timed)
        found.confirmation = confirm(self._planner, stages, before, guards, timed)
        found.stopped = why_stopped(found.confirmation) or found.stopped


def new_hardening(setup: Setup, **known: object) -> Hardening:
    facts = {"recvet": version("recvet"), "created": now(), "k": setup.config.k}
    return Hardening.model_validate(facts | known)


def _choice(trials: Sequence[Trial]) -> Trial | None:
    """To change nothing is no answer if guards would help, and only the limits forbid them."""
    if not (allowed := [trial for trial in trials if not trial.broken]):
        return None
    chosen = best(allowed)
    leaves_a_fault = chosen.checks_that_are("faulty") and best(trials) is not chosen
    return None if leaves_a_fault and not chosen.added else chosen
