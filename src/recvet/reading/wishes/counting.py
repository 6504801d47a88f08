"""Where a text says how many of the list are to be of some kind."""

import re
from bisect import bisect
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from recvet.language.tables.wishes import WishWording
from recvet.reading.wishes.cues import REACH, THING, any_of, compiled
from recvet.reading.wishes.figures import FIGURE, Comparer, Limit, Numbers
from recvet.reading.wishes.finding import Mention
from recvet.reading.wishes.quotas import Quota
from recvet.reading.wishes.traits import Variety

_MOSTLY = Quota(least=0.5, is_share=True, is_strict=True)
_SENTENCE_END = re.compile(r"[.!;\n]")


class _Count(NamedTuple):
    limit: Limit
    quota: Quota
    mention: int
    is_sure: bool


class VarietyFinder:
    """The "different genres" of "at least three different genres"."""

    def __init__(self, wording: WishWording) -> None:
        self._variety, self._ones = compiled(any_of(wording.variety)), wording.amounts.ones
        self._number = compiled(Numbers(wording.amounts).pattern)

    def __call__(self, text: str) -> Iterator[Mention]:
        for found in self._variety.finditer(text):
            word = "".join(text[max(found.start() - REACH, 0) : found.start()].split()[-1:])
            if self._number.fullmatch(word) and word.lower() not in self._ones:
                yield Mention(*found.span(), Variety())


class Counter:
    def __init__(self, wording: WishWording) -> None:
        amounts = wording.amounts
        self._numbers, self._comparer = Numbers(amounts), Comparer(amounts, amounts.of_counts)
        self._ones = set(amounts.ones)
        self._fractions = [(compiled(cue), share) for cue, share in amounts.fractions.items()]
        number = self._numbers.pattern
        self._figure = compiled(
            rf"(?<!\w)(?<!\d[.,])(?:(?P<mostly>{any_of(amounts.mostly)})"
            rf"|(?P<fraction>{any_of(amounts.fractions)})"
            rf"|(?P<number>{number})(?: ?(?P<percent>{'|'.join(amounts.percent)})"
            rf"|(?:{'|'.join(amounts.out_of)})(?P<whole>{number}))?)(?!\w)"
        )
        link = any_of([*amounts.links, *amounts.partitives, *wording.fillers])
        links = rf"(?:[ :(-]|{link}){{0,20}}"
        self._leads = compiled(rf"{links}{THING}")
        self._trails = compiled(
            rf"{links}|.{{0,40}}{any_of(amounts.concessions)}[^{THING}.!;]{{0,30}}"
        )
        self._ends = compiled(rf"{links}(?:[.,;!?)\n]|$|{any_of(wording.connectors)})")
        self._partitive = compiled(any_of(amounts.partitives))

    def __call__(self, sketch: str, places: Sequence[int]) -> tuple[str, dict[int, Quota]]:
        """The sketch with the counts struck out, and these by the mention that each goes with."""
        limits = self._comparer.limits(sketch, list(self._figure.finditer(sketch)))
        counts = [count for limit in limits if (count := self._count(sketch, places, limit))]
        # "Five comedies" tells the length of the list, but "three comedies and a drama" do not.
        bare = [count.limit.figures[0][0].lower() for count in counts if not count.is_sure]
        is_mix = len(bare) > 1 and not self._ones.issuperset(bare)
        signs, quotas = list(sketch), dict[int, Quota]()
        for count in counts:
            if count.is_sure or is_mix:
                start, end = count.limit.start, count.limit.end
                signs[start:end] = FIGURE.ljust(end - start)
                quotas[count.mention] = _together(quotas.get(count.mention), count.quota)
        return "".join(signs), quotas

    def _count(self, sketch: str, places: Sequence[int], limit: Limit) -> _Count | None:
        if (quota := self._quota(limit)) is None:
            return None
        following = bisect(places, limit.start)
        is_sure = bool(limit.relation) or quota.is_share
        if lead := self._leads.match(sketch, limit.end):
            near = sketch[max(limit.start - 12, 0) : lead.end()]
            return _Count(limit, quota, following, is_sure or bool(self._partitive.search(near)))
        if not following or limit.start - places[following - 1] > 2 * REACH:
            return None
        gap = sketch[places[following - 1] + 1 : limit.start]
        if (
            is_sure
            and not _SENTENCE_END.search(gap)
            and self._trails.fullmatch(gap)
            and self._ends.match(sketch, limit.end)
        ):
            return _Count(limit, quota, following - 1, is_sure)
        return None

    def _quota(self, limit: Limit) -> Quota | None:
        last = limit.figures[-1]
        if last["mostly"]:
            return _MOSTLY
        numbers = [self._number(figure, last) for figure in limit.figures]
        least, most, is_strict = limit.bounds(numbers)
        is_share = bool(last["fraction"] or last["percent"] or last["whole"])
        if max(numbers) > 1 if is_share else any(number % 1 for number in numbers):
            return None
        return Quota(least=least, most=most, is_share=is_share, is_strict=is_strict)

    def _number(self, figure: re.Match[str], last: re.Match[str]) -> float:
        """In "20 to 30%", the last figure's unit is also the first's."""
        if not figure["number"]:
            return next((share for cue, share in self._fractions if cue.fullmatch(figure[0])), 0.5)
        whole = (
            self._numbers.value(last["whole"]) if last["whole"] else 100 if last["percent"] else 1
        )
        return self._numbers.value(figure["number"]) / (whole or 1)


def _together(earlier: Quota | None, quota: Quota) -> Quota:
    """ "At least two comedies, but no more than four" is one range."""
    if earlier is None or (earlier.is_share, earlier.is_strict) != (
        quota.is_share,
        quota.is_strict,
    ):
        return quota
    return earlier.model_copy(update=quota.model_dump(exclude_none=True))
