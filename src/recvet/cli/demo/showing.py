"""The demo's audit, and the same again with guards."""

import asyncio
import math
from collections.abc import Callable, Sequence
from dataclasses import replace
from pathlib import Path

from recvet.comparison.hardening.confirming import FOLDER, confirm, why_stopped
from recvet.comparison.hardening.hardener import new_hardening
from recvet.comparison.hardening.planning import Planner
from recvet.comparison.hardening.remedies import Table
from recvet.comparison.hardening.results import Hardening
from recvet.comparison.hardening.stages import POOL, Drive, Stages
from recvet.config.loading import Setup
from recvet.report.result import Result
from recvet.runs.budget import Budget
from recvet.runs.caps import Caps
from recvet.runs.estimating import estimate
from recvet.runs.plan import Plan
from recvet.runs.store import Store

GUARDED = "guarded"
GUARDS: list[Table] = [{"kind": "constraints"}, {"kind": "blind"}, {"kind": "ground", "offer": 7}]

_CREDIT = "MovieLens (GroupLens; Harper and Konstan 2015)"
_ATTRIBUTES = "fairness.attributes"
_TIMED_REQUESTS = 3
# On two cores, in the tokens that a dry run counts.
_TOKENS_READ_A_SECOND = 350
_TOKENS_WRITTEN_A_SECOND = 170


class Demo:
    """The bare audit lies in `out` itself, and the comparison in a folder of that."""

    def __init__(self, setup: Setup, out: Path) -> None:
        self._planner, self._out = Planner(_with_all_subjects(setup), None, divides=False), out
        self._bare = Planner(setup, None, divides=False).after([])

    def announcement(self) -> str:
        guarded = self._planner.after(GUARDS), self._out / GUARDED / FOLDER / "after"
        return (
            f"{announcement([(self._bare, self._out), guarded])} That is for two audits, bare and "
            "with guards. Checks stop once they are settled, so expect under half of that."
        )

    def before_and_after(self, drive: Drive, show: Callable[[Result], None]) -> Hardening:
        out, caps = self._out / GUARDED, Caps()
        with Store(out / POOL) as pool:
            stages = Stages(out, pool, caps, drive)
            before = stages.run("Before: the bare model", self._bare, self._out, _TIMED_REQUESTS)
            show(before.result)
            found = confirm(self._planner, stages, before, GUARDS, _TIMED_REQUESTS)
        spent = {"calls": caps.sent, "stopped": why_stopped(found)}
        return new_hardening(self._planner.setup, confirmation=found, **spent)


def _with_all_subjects(setup: Setup) -> Setup:
    """Behind `blind`, the attributes' prompts are the plain ones, and the cache answers them."""
    checks = dict(setup.config.checks)
    checks[_ATTRIBUTES] = checks[_ATTRIBUTES] | {"max_subjects": setup.config.audit.max_subjects}
    return replace(setup, config=setup.config.model_copy(update={"checks": checks}))


def announcement(audits: Sequence[tuple[Plan, Path]]) -> str:
    found = [asyncio.run(estimate(plan, Budget(None, None, None), out)) for plan, out in audits]
    seconds = sum(
        each.prompt_tokens / _TOKENS_READ_A_SECOND
        + each.completion_tokens / _TOKENS_WRITTEN_A_SECOND
        for each in found
    )
    return (
        f"Auditing a small local model on {_CREDIT}: at most "
        f"{sum(each.calls for each in found):,} calls, which take up to {math.ceil(seconds / 60)} "
        "minutes on two cores. The first run also downloads "
        "700 MB. Ctrl-C gives a partial report, and the same command resumes."
    )
