"""What the changes cannot show: a run that went silent, stopped early or lost a check."""

from collections.abc import Iterable, Iterator, Sequence
from statistics import fmean

from recvet.comparison.loading import Stored
from recvet.comparison.pairing import Pairing
from recvet.comparison.results import Change
from recvet.core.errors import examples
from recvet.core.observations import Observation

_MOST_NEW_SILENCE = 0.2
_MOST_NAMES = 4


def new_silence(pairing: Pairing) -> str | None:
    """Most metrics skip answers without a list, so saying less would pass for doing better."""
    before, after = _silent_share(pairing.before.shared), _silent_share(pairing.after.shared)
    if after - before <= _MOST_NEW_SILENCE:
        return None
    return f"{after:.0%} of the calls failed or gave no list, against {before:.0%} in the baseline."


def warnings(
    baseline: Stored, other: Stored, pairings: Sequence[Pairing], changes: Sequence[Change]
) -> Iterator[str]:
    """Why the run is not clean, even without a regression."""
    yield from _by_cause({_title(p): _trouble(p) for p in pairings})
    lost = [name for name in baseline.checks if name not in other.checks]
    if unselected := [name for name in lost if name not in other.skipped]:
        yield f"Ran in the baseline, and not selected now: {', '.join(unselected)}."
    for name in (name for name in lost if name in other.skipped):
        yield f"{name} ran in the baseline, and is skipped now. {other.skipped[name]}"
    if gone := _own_models(baseline, other):
        yield f"Only the baseline has the model(s) {examples(gone, 10)}."
    for name, stored in (("This run", other), ("The baseline", baseline)):
        if stopped := stored.run.record.stopped:
            yield f"{name} is incomplete: {stopped}"
    yield from _unexplained(changes)


def notices(baseline: Stored, other: Stored, pairings: Sequence[Pairing]) -> Iterator[str]:
    if added := [name for name in other.checks if name not in baseline.checks]:
        yield f"Not compared, since the baseline has no results for them: {', '.join(added)}."
    if added := _own_models(other, baseline):
        yield f"Not compared, since the baseline lacks them: the model(s) {examples(added, 10)}."
    retuned = [
        name
        for name, check in baseline.checks.items()
        if name in other.checks and check.tolerances != other.checks[name].tolerances
    ]
    if retuned:
        yield f"The runs have different tolerances for {', '.join(retuned)}."
    if other.is_recorded and other.run.record.data == baseline.run.record.data:
        yield "Both runs hold the same answers."
    if other.is_recorded:
        yield from _unmatched(baseline, other, pairings)


def _unmatched(baseline: Stored, other: Stored, pairings: Sequence[Pairing]) -> Iterator[str]:
    """Every check of a scored run has all its answers, so one check tells."""
    check = pairings[0].check
    sides = [side for p in pairings if p.check == check for side in (p.before, p.after)]
    for stored in (baseline, other):
        rows = len(stored.run.observations[check])
        if left_out := rows - sum(len(side.whole) for side in sides if side.stored is stored):
            yield f"{left_out:,} of the {rows:,} answers in {stored.name} have no counterpart."


def _unexplained(changes: Sequence[Change]) -> Iterator[str]:
    """What went wrong in the run's own audit, and shows as no regression."""
    regressed = {change.check for change in changes if change.outcome == "regression"}
    failed = {change.check for change in changes if change.verdict_before == "fail"}
    failing = [c.check for c in changes if c.verdict_after == "fail"]
    if names := [name for name in failing if name not in regressed | failed]:
        yield f"{_listed(names)}: It fails its audit now, though no regression is shown."
    gated = (change for change in changes if change.tolerance is not None)
    if lost := [c.metric for c in gated if c.before is not None and c.after is None]:
        yield f"No longer measured, in all or in part: {_listed(lost)}."


def _by_cause(causes: dict[str, str | None]) -> Iterator[str]:
    for cause in dict.fromkeys(filter(None, causes.values())):
        yield f"{_listed(name for name in causes if causes[name] == cause)}: {cause}"


def _listed(names: Iterable[str]) -> str:
    distinct = list(dict.fromkeys(names))
    more = distinct[_MOST_NAMES:]
    return ", ".join(distinct[:_MOST_NAMES]) + (f" and {len(more)} more" if more else "")


def _trouble(pairing: Pairing) -> str | None:
    if not pairing.before.shared:
        return "Not compared, since the runs share no subject."
    return new_silence(pairing)


def _title(pairing: Pairing) -> str:
    return f"{pairing.check} of {examples([pairing.model])}" if pairing.model else pairing.check


def _own_models(one: Stored, other: Stored) -> list[str]:
    if len(one.models) == 1:
        return []
    return [model for model in one.models if model not in other.models]


def _silent_share(observations: Sequence[Observation]) -> float:
    return fmean(observation.failed or not observation.top for observation in observations)
