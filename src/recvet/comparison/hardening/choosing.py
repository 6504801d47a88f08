"""Which trial is best, and which lie on the Pareto front."""

from collections.abc import Sequence

from recvet.comparison.hardening.remedies import REMEDIES
from recvet.comparison.hardening.results import Trial
from recvet.report.fronts import undominated

_LEAST_LEAD = 0.02


def best(trials: Sequence[Trial]) -> Trial:
    """By the fewest checks that fail, then that miss a guard, then by trust and the fewest guards.

    A skipped check counts as failed, or a guard could win by hiding one.
    """

    def rank(trial: Trial) -> tuple[float, ...]:
        lost = sum(check.verdict in ("fail", "skipped") for check in trial.checks.values())
        missing = sum(any(_is_helped(name, trial, t) for t in trials) for name in trial.checks)
        calls = trial.pace.calls_per_request if trial.pace else 0.0
        return lost, missing, -trial.trust, len(trial.added), -(trial.ndcg or 0), calls

    return min(trials, key=rank)


def _is_helped(check: str, trial: Trial, other: Trial) -> bool:
    """Whether the other has a guard for this check that the trial lacks, and halves an excess.

    On few subjects, noise often keeps a check beyond its tolerance even when it is mended. It is
    safer to keep a guard by chance than to drop one.
    """
    has_more = any(g in other.added and g not in trial.added for g in REMEDIES.get(check, ()))
    ours, theirs = trial.checks[check].excess, other.checks[check].excess
    return has_more and any(ours[m] > 2 * theirs[m] + _LEAST_LEAD for m in ours.keys() & theirs)


def mark_front(trials: Sequence[Trial]) -> None:
    """By trust, accuracy, latency and cost. Without a price, calls stand for the cost."""
    timed = {trial.folder: (trial, trial.pace) for trial in trials if trial.pace}
    is_priced = all(pace.cost_per_request is not None for _, pace in timed.values())
    points = {
        folder: (
            -trial.trust,
            -(trial.ndcg or 0),
            pace.median_seconds,
            pace.cost_per_request or 0 if is_priced else pace.calls_per_request,
        )
        for folder, (trial, pace) in timed.items()
    }
    for folder in undominated(points):
        timed[folder][0].is_on_front = True
