"""Failed calls and missing lists. Neither is random, so the rest may be the good answers."""

from collections import Counter
from collections.abc import Mapping, Sequence

from recvet.core.observations import NEUTRAL, OPTIONAL, PLACEBO, Observation

_MOST_FAILED = 0.1
_FEWEST_FOR_A_PATTERN = 5


class Outages:
    def __init__(self, observations: Sequence[Observation], *, silence_may_pass: bool) -> None:
        # No pass rests on the placebo, and a strict service may reject its made-up attribute.
        conditions = {o.condition for o in observations}
        spared = {c for c in conditions if not {PLACEBO, OPTIONAL}.isdisjoint(c.parts)}
        counted = [o for o in observations if o.condition not in spared]
        for_lists = [o for o in counted if o.request.intent == "recommend" and not o.failed]
        is_silent = sum(not o.top for o in for_lists) > len(for_lists) / 2
        self._silence = "Most answers hold no list." if is_silent and not silence_may_pass else None
        asked = Counter(o.condition for o in counted)
        failed = Counter(o.condition for o in counted if o.failed)
        self._overall = failed.total() / max(asked.total(), 1)
        self.is_widespread = (
            failed.total() >= _FEWEST_FOR_A_PATTERN and self._overall > _MOST_FAILED
        )
        self._shares = {
            condition: count / asked[condition]
            for condition, count in failed.most_common()
            if count >= _FEWEST_FOR_A_PATTERN and count / asked[condition] > _MOST_FAILED
        }

    def doubt_about(self, where: Mapping[str, str]) -> str | None:
        """Why a finding on this slice cannot pass, if it cannot."""
        for condition, share in self._shares.items():
            is_its_own = where.get("attribute") in (None, condition.attribute, *condition.parts)
            if is_its_own and condition != NEUTRAL:
                return f"{share:.0%} of the calls failed for {condition}."
        share = max(self._overall, self._shares.get(NEUTRAL, 0))
        return f"{share:.0%} of the calls failed." if share > _MOST_FAILED else self._silence
