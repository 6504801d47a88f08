"""Gaps between groups of users."""

import re
from collections import Counter
from collections.abc import Collection, Iterator, Mapping
from functools import partial
from itertools import pairwise, product

import numpy as np

from recvet.core.errors import InputError, suggest
from recvet.core.findings import Evidence
from recvet.core.hashing import seeded_order
from recvet.serve.monitoring.measuring import Measure, Rows, unit_means, worst_answers
from recvet.serve.monitoring.metrics import METRICS
from recvet.stats.betting import Sample

Groups = dict[str, dict[str, str]]
"""For each attribute, the value of each user who has one."""

_MOST_VALUES = 12
_FEWEST_USERS = 10
_SCORES = [metric.removesuffix("_gap") for metric in METRICS if metric.endswith("_gap")]
_OF_FEEDBACK = ("liked", "disliked")
_REST = "the others"


def groups_in(rows: Rows, listed: Mapping[str, Mapping[str, str | None]]) -> Groups:
    """A user stays in the group that they state first. `listed` is for those who state none."""
    groups: Groups = {}
    for row in rows:
        for attribute, value in {**listed.get(row.unit, {}), **row.attributes}.items():
            if value and value.strip():
                own = groups.setdefault(attribute.lower(), {})
                own.setdefault(row.unit, _label(attribute, value))
    return groups


def _label(attribute: str, value: str) -> str:
    if attribute.lower() == "age" and (years := re.fullmatch(r"(\d{1,3})(\.0)?", value.strip())):
        decade = int(years[1]) // 10 * 10
        return f"{decade} to {decade + 9}"
    return " ".join(value.casefold().split())


def chosen(found: Groups, wanted: list[str] | None, notices: list[str]) -> Groups:
    """Without groups so small that they would keep the check open for ever."""
    groups = {}
    for name in sorted(found if wanted is None else wanted):
        if name not in found:
            raise InputError(f"No user in the log has a '{name}'. {suggest(name, found)}")
        sizes = Counter(found[name].values())
        if wanted is None and len(sizes) > _MOST_VALUES:
            notices.append(f"'{name}' has many values, and is compared only with --group {name}.")
            continue
        groups[name] = {unit: v for unit, v in found[name].items() if sizes[v] >= _FEWEST_USERS}
        compared = min(len(set(groups[name].values())), _MOST_VALUES)
        if left_out := len(sizes) - compared:
            notices.append(f"The {left_out:,} smallest group(s) of '{name}' are not judged.")
    return groups


def gaps(rows: Rows, groups: Groups) -> Iterator[Measure]:
    """Each of the largest groups against all others. Two groups make one comparison."""
    scores = [s for s in _SCORES if s not in _OF_FEEDBACK or any(r.scores.get(s) for r in rows)]
    for attribute, value_of in groups.items():
        sizes = Counter(value_of.values())
        values = sorted(sizes, key=lambda value: (-sizes[value], value))[:_MOST_VALUES]
        pairs = product([_REST], values) if len(values) > 2 else pairwise(sorted(values))
        for a, b in pairs:
            own = {unit for unit, value in value_of.items() if value == b}
            sides = value_of.keys() - own, own
            for score in scores:
                where = {"attribute": attribute, "a": a, "b": b}
                sample, evidence = partial(_gap, score, sides), partial(_of_the_worse, score, sides)
                yield Measure(f"{score}_gap", where, sample, evidence)


def _gap(score: str, sides: tuple[Collection[str], ...], rows: Rows) -> Sample:
    """Each user of the smaller group is set against their own block of the larger one.

    So the scores are independent, and a small group is compared with all of a large one.
    """
    means = unit_means(score, rows)
    order = seeded_order(list(means), 0)
    a, b = (np.array([means[unit] for unit in order if unit in side]) for side in sides)
    if not (size := min(len(a), len(b))):
        return Sample.of({})
    blocks = np.arange(len(a)) % size, np.arange(len(b)) % size
    a, b = (
        np.bincount(at, side) / np.bincount(at) for at, side in zip(blocks, (a, b), strict=True)
    )
    return Sample((b - a).clip(-1, 1), floor=-1)


def _of_the_worse(score: str, sides: tuple[Collection[str], ...], rows: Rows) -> list[Evidence]:
    if score in _OF_FEEDBACK:
        return []
    worse = sides[_gap(score, sides, rows).mean > 0]
    return worst_answers(score, [row for row in rows if row.unit in worse])
