"""Signs that a log does not mean what it was read as."""

from collections import Counter
from collections.abc import Iterator
from statistics import fmean

from recvet.core.errors import clip
from recvet.serve.monitoring.measuring import Rows

_LARGE_SHARE = 0.2
_MANY_REQUESTS = 50
_NEARLY_ALL = 0.9
_IF_NEARLY_ALL = {
    "off_catalog": "Nearly no item is in the catalog. See in the evidence whether the lists were "
    "read rightly, and whether this is their catalog.",
    "refused": "Nearly no answer holds a list. See in the evidence whether the right column was "
    "read.",
}


def doubts_about(rows: Rows) -> Iterator[str]:
    for score, doubt in _IF_NEARLY_ALL.items():
        if fmean([row.scores[score] for row in rows if score in row.scores] or [0]) > _NEARLY_ALL:
            yield doubt
    ((unit, requests),) = Counter(row.unit for row in rows).most_common(1)
    if requests > max(_MANY_REQUESTS, _LARGE_SHARE * len(rows)):
        yield (
            f"{requests / len(rows):.0%} of the requests are of {clip(unit, 40)!r}, who counts as "
            "one user. If that id stands for many people, leave it empty."
        )
    if nameless := sum(row.unit == row.id for row in rows):
        yield (
            f"{nameless:,} of {len(rows):,} requests name no user or session, so each counts as a "
            "user. If few people sent them, the intervals are too narrow."
        )
