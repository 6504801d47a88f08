"""The sentences and table cells that the terminal and the page share."""

from collections import Counter
from collections.abc import Iterator

from recvet.comparison.hardening.remedies import REMEDIES
from recvet.comparison.hardening.results import Audited, Confirmation, Gain, Hardening, Limit, Trial
from recvet.report.wording import duration

TRUST = "checks within tolerance"

_LIMITS = {
    "max_accuracy_loss": ("the loss of nDCG", "{:.3f}".format),
    "max_fallback_share": ("the share of items from the fallback", "{:.0%}".format),
    "max_seconds": ("the median latency", duration),
    "max_cost_per_request": ("the cost of a request", "${:.3g}".format),
    "max_calls_per_request": ("the number of calls a request", "{:.3g}".format),
}
_OVER_BEFORE = {
    1: "The guards raise accuracy.",
    -1: "The guards cost accuracy.",
    0: "These users do not show that the guards raise or lower accuracy.",
}
_OVER_FALLBACK = {
    1: "The model earns its calls: it is more accurate than the fallback alone.",
    -1: "The model costs accuracy: the fallback alone does better, and makes no call.",
    0: "The model is not shown to be more accurate than the fallback alone, which makes no call.",
}


def headline(hardening: Hardening) -> str:
    found = hardening.confirmation
    if hardening.why_none:
        return "No guards were chosen."
    if found is None or found.after is None or found.after.stopped:
        return "Nothing is confirmed yet."
    guards = f"With {_listed(found.after.guards)}" if found.after.guards else "With no guard"
    broken = "" if all(limit.is_met for limit in found.limits) else " A hard limit is broken."
    return f"{guards}: {_tally(found.after)}. Before: {_tally(found.before)}.{broken}"


def figures(audit: Audited, k: int) -> dict[str, str]:
    pace = audit.pace
    cost = pace.cost_per_request if pace else None
    return {
        f"nDCG@{k}": "–" if audit.ndcg is None else f"{audit.ndcg:.3f}",
        "items from fallback": f"{audit.fallback_share:.0%}",
        "latency": duration(pace.median_seconds if pace else None),
        "calls a request": f"{pace.calls_per_request:.3g}" if pace else "–",
        "$ per 1,000 requests": "unknown" if cost is None else f"{1000 * cost:,.3f}",
    }


def trial_name(trial: Trial) -> str:
    return "+ " + ", ".join(trial.added) if trial.added else "as configured"


def trust(trial: Trial) -> str:
    return f"{trial.trust} of {len(trial.checks) - len(trial.checks_that_are('ungated'))}"


def trial_remark(hardening: Hardening, place: int) -> str:
    trial = hardening.trials[place]
    marks = [
        *["chosen"] * (place == hardening.chosen),
        *["on the front"] * trial.is_on_front,
        *(f"breaks {limit.key}" for limit in trial.broken),
    ]
    return ", ".join(marks)


def accuracy(found: Confirmation, k: int) -> Iterator[tuple[str, str]]:
    """Each comparison in plain words, and in figures."""
    gains = (found.over_before, _OVER_BEFORE), (found.over_fallback, _OVER_FALLBACK)
    for (gain, says), other in zip(gains, ("before", "from the fallback alone"), strict=True):
        if gain is not None:
            yield says[(gain.low > 0) - (gain.high < 0)], _in_figures(gain, k, other)


def limit_sentence(limit: Limit) -> str:
    what, shown = _LIMITS[limit.key]
    value = "could not be measured" if limit.value is None else f"is {shown(limit.value)}"
    return f"{what} {value}, and {limit.key} is {limit.most:g}"


def why_none(best: Trial) -> str:
    broken = "; ".join(map(limit_sentence, best.broken))
    return (
        f"No trial that helps meets the hard limits. In the best one ({trial_name(best)}), "
        f"{broken}. Change that limit in [harden], or the guards' settings in [harden.settings]."
    )


def remaining(found: Confirmation) -> Iterator[tuple[str, str, str]]:
    """What is not mended: its verdict, the check, and why."""
    if found.after is None or found.after.stopped:
        return
    checks = found.after.checks
    for name in found.checks_with("fail"):
        yield (
            "fail",
            name,
            checks[name].summary + ("" if name in REMEDIES else " No guard mends it."),
        )
    for name in found.escaped:
        yield "skipped", name, f"It ran before, and is not mended. {checks[name].summary}"
    for name in found.checks_with("inconclusive"):
        said = dict.fromkeys(filter(None, [checks[name].summary, checks[name].reason]))
        yield "inconclusive", name, " ".join(said)


def _in_figures(gain: Gain, k: int, other: str) -> str:
    return (
        f"nDCG@{k} is {gain.ours:.3f} after and {gain.theirs:.3f} {other}: "
        f"{gain.ours - gain.theirs:+.3f} [{gain.low:+.3f}, {gain.high:+.3f}] on the same "
        f"{gain.users:,} users."
    )


def _tally(audit: Audited) -> str:
    counts = Counter(check.verdict for check in audit.checks.values())
    told = [f"{counts['pass']} passed", f"{counts['fail']} failed"]
    rest = (f"{counts[each]} {each}" for each in ("inconclusive", "skipped") if counts[each])
    return ", ".join([*told, *rest])


def _listed(names: list[str]) -> str:
    return " and ".join(filter(None, [", ".join(names[:-1]), names[-1]]))
