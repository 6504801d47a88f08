"""Who is surely ahead of whom in one check, paired subject by subject."""

from collections.abc import Iterator, Mapping, Sequence
from itertools import combinations

from recvet.comparison.harm import Harm
from recvet.comparison.leaderboard.measuring import Measured
from recvet.comparison.leaderboard.results import Board, Column, Row, Score, Standing, TradeOff
from recvet.comparison.outcomes import ACCURACY
from recvet.report.fronts import undominated
from recvet.stats.verdicts import AUDIT_ALPHA


class _Contest:
    """The targets that have a score for each subject in one check."""

    def __init__(self, column: Column, measured: Sequence[Measured]) -> None:
        self.column, check = column, column.check
        entered = [each for each in measured if each.samples.get(check)]
        self._samples = {each.row.target: each.samples[check] for each in entered}
        self._scores = {each.row.target: each.row.scores[check] for each in entered}

    def standings(self) -> Iterator[tuple[str, Standing]]:
        """Any of its rivals may put the truly best behind by chance, so α is split over those."""
        trusted = [name for name, score in self._scores.items() if not score.doubt]
        if not trusted or len(self._scores) < 2:
            return
        best, alpha = min(trusted, key=self._badness), AUDIT_ALPHA / (len(self._scores) - 1)
        for name in self._scores:
            if self._beats(best, name, alpha):
                yield name, "behind"
            elif name in trusted:
                yield name, "best" if self._badness(name) == self._badness(best) else "close"

    def surely_beats(self, one: str, other: str) -> bool:
        """This may be asked of every pair, either way round, so α is split over all of those."""
        entrants = len(self._scores)
        if one not in self._scores or other not in self._scores:
            return False
        return self._beats(one, other, AUDIT_ALPHA / (entrants * (entrants - 1)))

    def _beats(self, one: str, other: str, alpha: float) -> bool:
        """The other's worst slice, which was picked from several, is worse than each of one's."""
        if self._scores[one].doubt or self._badness(one) >= self._badness(other):
            return False
        theirs = self._samples[other]
        harms = (Harm.between(ours, theirs[0], self.column.better) for ours in self._samples[one])
        return all(harm and harm.at_least(alpha / len(theirs)) > 0 for harm in harms)

    def _badness(self, name: str) -> float:
        return round(self.column.badness(self._samples[name][0].mean), 12)


def rank(dataset: str, measured: Sequence[Measured], leads: Mapping[str, Column]) -> Board:
    rows = {each.row.target: each.row.model_copy(deep=True) for each in measured}
    contests = [_Contest(leads[check], measured) for check in measured[0].row.scores]
    for contest in contests:
        for name, standing in contest.standings():
            rows[name].scores[contest.column.check].standing = standing
    columns = [
        contest.column.model_copy(update={"front": _front(leads, contest.column, [*rows.values()])})
        for contest in contests
    ]
    trade_offs = list(_trade_offs(list(rows), contests))
    return Board(dataset=dataset, columns=columns, rows=[*rows.values()], trade_offs=trade_offs)


def _trade_offs(targets: list[str], contests: list[_Contest]) -> Iterator[TradeOff]:
    for one, other in combinations(targets, 2):
        wins = [c.column.check for c in contests if c.surely_beats(one, other)]
        losses = [c.column.check for c in contests if wins and c.surely_beats(other, one)]
        if ACCURACY in losses:
            yield TradeOff(target=other, other=one, better_in=losses, worse_in=wins)
        elif losses:
            yield TradeOff(target=one, other=other, better_in=wins, worse_in=losses)


def _front(leads: Mapping[str, Column], column: Column, rows: list[Row]) -> list[str]:
    """Those whom no other equals or beats in both estimates, the most accurate first."""
    if column.check == ACCURACY or ACCURACY not in rows[0].scores:
        return []
    axes = leads[ACCURACY], column
    points = {
        row.target: [axis.badness(row.scores[axis.check].value or 0) for axis in axes]
        for row in rows
        if all(_is_trusted(row.scores[axis.check]) for axis in axes)
    }
    return undominated(points)


def _is_trusted(score: Score) -> bool:
    return score.value is not None and not score.doubt
