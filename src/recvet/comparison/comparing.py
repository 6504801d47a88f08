"""From run folders to their comparison."""

from collections.abc import Sequence
from importlib.metadata import version
from pathlib import Path

from recvet.comparison import caveats
from recvet.comparison.comparable import refusal, require_comparable, shared_checks, shared_models
from recvet.comparison.loading import Stored
from recvet.comparison.maps import shared_maps
from recvet.comparison.outcomes import ACCURACY, changes
from recvet.comparison.pairing import Pairing
from recvet.comparison.results import Compared, Comparison, worst_first
from recvet.core.errors import InputError, examples
from recvet.runs.record import now
from recvet.stats.verdicts import AUDIT_ALPHA


def compare(folders: Sequence[Path], tolerance: float | None = None) -> Comparison:
    """Hold each run against the first. `tolerance` replaces that of every gated metric."""
    if len(folders) < 2:
        raise InputError("Name two or more run folders, the baseline first.")
    if tolerance is not None and not 0 <= tolerance <= 1:
        raise InputError("--tolerance must lie between 0 and 1. For 5%, write 0.05.")
    baseline, *others = map(Stored.load, folders)
    pairings = [_pair(baseline, other) for other in others]
    gating = sum(_can_regress(pairing) for found in pairings for pairing in found)
    alpha = AUDIT_ALPHA / max(gating, 1)
    runs = [
        _conclude(baseline, other, found, alpha, tolerance)
        for other, found in zip(others, pairings, strict=True)
    ]
    return Comparison(
        recvet=version("recvet"),
        created=now(),
        baseline=baseline.about,
        runs=runs,
        maps=shared_maps([baseline, *others]),
    )


def _pair(baseline: Stored, other: Stored) -> list[Pairing]:
    require_comparable(baseline, other)
    pairings = [
        Pairing.of(baseline, other, check, model)
        for check in shared_checks(baseline, other)
        for model in shared_models(baseline, other)
    ]
    if not any(pairing.before.shared for pairing in pairings):
        cause = f"they share no subject. {_subjects_of(baseline)}; {_subjects_of(other)}"
        cure = "Use the same subjects and conditions in both, and resume a run that has stopped."
        raise refusal(baseline, other, cause, cure)
    for pairing in pairings:
        if name := _held_out_differently(pairing):
            cause = f"the held-out items of the subject {examples([name])} differ"
            raise refusal(baseline, other, cause, "Score both with the same --relevant.")
    return pairings


def _held_out_differently(pairing: Pairing) -> str | None:
    """A subject whose lists would be scored against other items, if there is one."""
    sides = pairing.before, pairing.after
    ours, theirs = ({o.subject.id: set(o.subject.relevant) for o in side.shared} for side in sides)
    if not (any(ours.values()) and any(theirs.values())):
        return None
    return next((name for name in ours if ours[name] != theirs[name]), None)


def _subjects_of(stored: Stored) -> str:
    answers = stored.run.observations.values()
    names = dict.fromkeys(o.subject.id for found in answers for o in found)
    return f"{stored.name} has {examples(names) or 'none'}"


def _can_regress(pairing: Pairing) -> bool:
    checks = (side.stored.checks[pairing.check] for side in (pairing.before, pairing.after))
    return pairing.check == ACCURACY or any(check.tolerances for check in checks)


def _conclude(
    baseline: Stored, other: Stored, pairings: list[Pairing], alpha: float, tolerance: float | None
) -> Compared:
    found = worst_first(
        change
        for pairing in pairings
        if pairing.before.shared
        for change in changes(pairing, alpha, tolerance, caveats.new_silence(pairing))
    )
    return Compared(
        **dict(other.about),
        warnings=list(caveats.warnings(baseline, other, pairings, found)),
        notices=list(caveats.notices(baseline, other, pairings)),
        changes=found,
    )
