"""Before, after, and the fallback alone, on the same subjects."""

from collections.abc import Sequence

from recvet.comparison.hardening.limits import held_to
from recvet.comparison.hardening.planning import Planner
from recvet.comparison.hardening.remedies import Table
from recvet.comparison.hardening.results import Confirmation, Gain
from recvet.comparison.hardening.stages import Staged, Stages
from recvet.comparison.harm import Harm
from recvet.core.errors import GuardError
from recvet.runs.budget import Budget
from recvet.runs.plan import Plan
from recvet.stats.verdicts import PASS_ALPHA
from recvet.targets.guarded import UNGUARDED

FOLDER = "confirmation"


def confirm(
    planner: Planner, stages: Stages, before: Staged, guards: Sequence[Table], timed: int
) -> Confirmation:
    """It goes as far as the caps and the target allow, and compares only finished audits."""
    found = Confirmation(before=before.audited)
    if before.audited.stopped:
        return found
    plan, folder = planner.after(guards), stages.out / FOLDER
    after = stages.run("After: with the guards", plan, folder / "after", timed)
    found.after = after.audited
    if after.audited.stopped:
        return found
    found.over_before = _gain(after, before)
    found.limits = held_to(planner.setup.config.harden, after, before)
    if alone := _fallback_alone(planner, stages, plan, timed):
        found.fallback = alone.audited
        found.over_fallback = None if alone.audited.stopped else _gain(after, alone)
    return found


def why_stopped(found: Confirmation) -> str | None:
    return next((audit.stopped for audit in found.audits.values() if audit.stopped), None)


def _fallback_alone(planner: Planner, stages: Stages, after: Plan, timed: int) -> Staged | None:
    without: set[str] = set()
    while plan := planner.fallback_alone(after, without):
        # Unless a guard has an LLM of its own, this may run even when the caps are spent.
        budget = Budget(None, None, None) if plan.helpers.keys() <= {UNGUARDED} else None
        folder = stages.out / FOLDER / "fallback"
        try:
            return stages.run("The fallback alone", plan, folder, timed, budget)
        except GuardError as error:
            # It is calibrated on the model's answers, and there are none.
            without.add(error.guard)
    return None


def _gain(ours: Staged, theirs: Staged) -> Gain | None:
    if (loss := Harm.between(theirs.ndcg, ours.ndcg, "higher")) is None:
        return None
    return Gain(
        users=len(loss.after),
        ours=loss.after.mean,
        theirs=loss.before.mean,
        low=-loss.at_most(PASS_ALPHA / 2),
        high=-loss.at_least(PASS_ALPHA / 2),
    )
