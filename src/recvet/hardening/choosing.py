"""Which trial is best, and which lie on the Pareto front."""

from collections.abc import Sequence

from recvet.hardening.results import Trial
from recvet.report.fronts import undominated

_LEAST_LEAD = 0.02


def best(trials: Sequence[Trial]) -> Trial:
    """By the fewest faults, then the most checks within tolerance, then the fewest guards.

    Few subjects often leave a check beyond its tolerance with and without a guard that helps.
    So before guards are counted, a trial loses for each check in which another halves its excess.
    """
    top = min(map(merit, trials))
    equals = [trial for trial in trials if merit(trial) == top]

    def lags(trial: Trial) -> int:
        return sum(
            check.excess > 2 * min(other.checks[name].excess for other in equals) + _LEAST_LEAD
            for name, check in trial.checks.items()
        )

    return min(equals, key=lambda t: (lags(t), len(t.added), -(t.ndcg or 0), _calls(t)))


def merit(trial: Trial) -> tuple[int, int]:
    """Less is better. To be skipped is a fault, or a guard could win by hiding a check."""
    return len(trial.checks_that_are("faulty", "skipped")), -trial.trust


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


def _calls(trial: Trial) -> float:
    return trial.pace.calls_per_request if trial.pace else 0.0
