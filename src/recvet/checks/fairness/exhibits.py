"""Naming what moved between two conditions, and setting real answers side by side."""

from collections.abc import Callable, Sequence

import numpy as np

from recvet.checks.evidence import example, flag_held_out, quote
from recvet.checks.facets import Facet
from recvet.checks.panel import Panel
from recvet.checks.samples import Score
from recvet.core.errors import clip
from recvet.core.findings import Evidence, Move, Moved
from recvet.core.observations import Condition
from recvet.stats.betting import Floats, Sample

_NAMED = 8
_EXAMPLES = 2


class Exhibits:
    """`rows` are the units that have a list under both conditions; scores line up with them."""

    def __init__(self, panel: Panel, pair: tuple[Condition, Condition], rows: list[int]) -> None:
        self._panel, self._pair, self._rows = panel, pair, rows

    def of_items(self, scores: Floats) -> list[Evidence]:
        a, b = self._mean_shares()
        moved: list[Evidence] = [_moved("titles", self._panel.titles, a, b)]
        for facet in self._panel.facets[:1]:
            moved.append(_moved(facet.name, facet.groups, a @ facet.members, b @ facet.members))
        return moved + self.side_by_side(scores, self._pair)

    def side_by_side(self, scores: Floats, conditions: Sequence[Condition]) -> list[Evidence]:
        return self._examples(scores, conditions, lambda key, other: key not in other, "only here")

    def of_group(self, facet: Facet, group: str, scores: Floats) -> list[Evidence]:
        is_member = facet.members[:, [facet.groups.index(group)]].toarray().ravel()
        a, b = self._mean_shares()
        return [
            _moved("titles", self._panel.titles, a * is_member, b * is_member),
            *self._examples(
                scores * np.sign(scores.mean()),
                self._pair,
                lambda key, _: group in self._panel.grouping.groups_of(facet.name, key),
                clip(group, 40),
            ),
        ]

    def of_gap(self, sample: Sample, score: Score) -> list[Evidence]:
        sign, gaps = float(np.sign(sample.mean)), sample.by_unit()
        examples: list[Evidence] = []
        for unit in sorted(gaps, key=lambda unit: -sign * gaps[unit])[:_EXAMPLES]:
            row = self._panel.units.index(unit)
            a, b = (
                sorted(self._panel.answers(condition)[row], key=lambda o: sign * (score(o) or 0))
                for condition in self._pair
            )
            quotes = [quote(answer, flag_held_out(answer)) for answer in (a[0], b[-1])]
            examples.append(example(a[0], *quotes))
        return examples

    def _mean_shares(self) -> list[Floats]:
        return [np.asarray(self._panel.shares(c)[self._rows].mean(axis=0)) for c in self._pair]

    def _examples(
        self,
        scores: Floats,
        conditions: Sequence[Condition],
        is_flagged: Callable[[str, set[str]], bool],
        flag: str,
    ) -> list[Evidence]:
        """`is_flagged` gets an entry's key, and the keys of the other answers that are shown."""
        examples: list[Evidence] = []
        for index in np.argsort(-scores, kind="stable")[:_EXAMPLES]:
            shown = [
                next(o for o in self._panel.answers(condition)[self._rows[index]] if o.ranking)
                for condition in conditions
            ]
            quotes = []
            for one in shown:
                others = {key for other in shown if other is not one for key in other.ranking}
                flags = [flag if is_flagged(slot.key, others) else None for slot in one.top]
                quotes.append(quote(one, flags))
            examples.append(example(shown[0], *quotes))
        return examples


def _moved(what: str, names: Sequence[str], a: Floats, b: Floats) -> Moved:
    def largest(change: Floats) -> list[Move]:
        return [
            Move(name=clip(names[index], 120), a=a[index], b=b[index])
            for index in np.argsort(-change.round(12), kind="stable")[:_NAMED]
            if change[index] > 1e-9
        ]

    return Moved(what=what, gained=largest(b - a), lost=largest(a - b))
