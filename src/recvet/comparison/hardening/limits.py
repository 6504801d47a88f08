"""Holding an audit to the hard limits of [harden]."""

import math

from recvet.checks.samples import paired_gap
from recvet.comparison.hardening.results import Limit
from recvet.comparison.hardening.stages import Staged
from recvet.comparison.outcomes import ACCURACY
from recvet.config.schema import HardenConfig
from recvet.core.errors import InputError
from recvet.runs.plan import Plan

_LUCKY_ERRORS = 1.645


def require_measurable(plan: Plan) -> None:
    limits, where = plan.setup.config.harden, plan.setup.origin
    if limits.max_accuracy_loss is not None and ACCURACY not in (t.check.name for t in plan.tasks):
        why = next(iter(plan.skips.get(ACCURACY, ())), None)
        raise InputError(
            f"{where}: harden.max_accuracy_loss cannot be held, since {ACCURACY} cannot run. "
            + (why.reason if why else "It needs data.interactions.")
        )
    called = (plan.target, *plan.target.helpers().values())
    if limits.max_cost_per_request is not None and any(t.config.price is None for t in called):
        raise InputError(
            f"{where}: harden.max_cost_per_request needs the price of the target, and of any LLM "
            "that it calls, as in price = { input = 0.15, output = 0.60 }."
        )


def held_to(
    limits: HardenConfig, staged: Staged, before: Staged, *, allows_for_luck: bool = False
) -> list[Limit]:
    """On a search's few users, a loss of accuracy counts only beyond what chance would give."""
    loss = paired_gap(staged.ndcg.by_unit(), before.ndcg.by_unit())
    luck = _LUCKY_ERRORS * float(loss.scores.std()) / math.sqrt(len(loss)) if loss else 0.0
    pace = staged.audited.pace
    values = {
        "max_accuracy_loss": loss.mean if loss else None,
        "max_fallback_share": staged.audited.fallback_share,
        "max_seconds": pace.median_seconds if pace else None,
        "max_cost_per_request": pace.cost_per_request if pace else None,
        "max_calls_per_request": pace.calls_per_request if pace else None,
    }
    slack = {"max_accuracy_loss": luck if allows_for_luck else 0.0}
    return [
        Limit(
            key=key,
            most=most,
            value=value,
            is_met=value is not None and value <= most + slack.get(key, 0.0) + 1e-12,
        )
        for key, value in values.items()
        if (most := getattr(limits, key)) is not None
    ]
