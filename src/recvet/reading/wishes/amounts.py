"""Where a text sets a limit on a column of numbers: "under 20 euros", "rated 7 or more"."""

import re
from collections.abc import Iterator, Sequence

from recvet.language.tables.wishes import WishWording
from recvet.reading.wishes.columns import Scale
from recvet.reading.wishes.cues import REACH, Cues, any_of, compiled
from recvet.reading.wishes.facts import YES, Facts
from recvet.reading.wishes.figures import Comparer, Limit, Numbers
from recvet.reading.wishes.finding import Mention
from recvet.reading.wishes.traits import Amount

_LONGEST_LIST = 20
"""A larger bare number is hardly a count of items."""
_A_YEAR = re.compile(r"(?:19|20)\d\d")
_MINUTES_AN_HOUR = 60


class AmountFinder:
    def __init__(
        self, facts: Facts, scales: Sequence[Scale], wording: WishWording, cues: Cues
    ) -> None:
        amounts, self._facts, self._cues = wording.amounts, facts, cues
        self._numbers, self._comparer = Numbers(amounts), Comparer(amounts, amounts.of_measures)
        self._ones = set(amounts.ones)
        self._default = next((scale for scale in scales if scale.measure.is_default), None)
        self._units = [
            (compiled(unit), scale, size / scale.unit)
            for scale in scales
            for unit, size in (scale.measure.units or dict.fromkeys(scale.measure.names, 1)).items()
        ]
        self._names = [(compiled(any_of(scale.measure.names)), scale) for scale in scales]
        self._ages = compiled(rf"{any_of(amounts.ages)} $")
        # Units without a column count too, or "under 20 minutes" could be taken for a price.
        units = [unit for measure in amounts.measures.values() for unit in measure.units]
        unit = "|".join([*units, *(each.pattern for each, _, _ in self._units)])
        number, letter = self._numbers.pattern, r"[^\W\d]"
        self._figure = compiled(
            rf"(?<!\w)(?<!\d[.,:])(?:(?P<sign>[$€£]|eur|usd|chf) ?)?(?P<number>{number})(?:,-+)?"
            rf"(?:(?P<plus>\+)?[ -]?(?P<unit>{unit})(?!{letter})(?P<half>{self._numbers.half})?"
            rf"(?:(?P<minutes>[0-5]\d)(?: ?m(?:in)?)?"
            rf"|(?: {cues.connector.pattern})? (?P<more>{number})"
            rf" ?(?P<lesser>{any_of(['min[a-z]*', 'cents?'])}))?)?(?!\w)"
        )

    def __call__(self, text: str) -> Iterator[Mention]:
        figures = [
            found
            for found in self._figure.finditer(text)
            if found["unit"] or found["number"].lower() not in self._ones
        ]
        for limit in self._comparer.limits(text, figures):
            if limit.figures[0]["plus"]:
                limit = limit._replace(relation="least")
            if (scale := self._scale(text, limit)) and (amount := self._amount(limit, scale)):
                yield Mention(limit.start, limit.end, amount)

    def _scale(self, text: str, limit: Limit) -> Scale | None:
        """By the unit, or else by a name close by, or else the default one."""
        if unit := next(filter(None, map(_unit_of, limit.figures)), None):
            return next((scale for cue, scale, _ in self._units if cue.fullmatch(unit)), None)
        lead = text[max(limit.start - REACH, 0) : limit.start]
        near = (
            " ".join(re.split(r"[.,;!?\d]", lead)[-1].split()[-5:])
            + text[limit.start - 1 : limit.end]
        )
        ends_here = bool(self._cues.phrase_end.match(text, limit.end))
        is_year = any(_A_YEAR.fullmatch(figure[0]) for figure in limit.figures)
        for cue, scale in self._names:
            if cue.search(near) and (scale.measure.units or cue.search(lead[-20:])):
                is_at_hand = cue.search(text, max(limit.start - 10, 0), limit.end)
                if (ends_here or is_at_hand) and (scale.measure.is_default or not is_year):
                    return scale
            elif limit.relation and cue.match(text, limit.end + 1):
                return scale
        is_large = self._numbers.value(limit.figures[-1]["number"]) > _LONGEST_LIST
        is_limit = limit.relation in ("under", "over") or is_large
        is_bare = is_limit and ends_here and not (is_year or self._ages.search(lead))
        return self._default if is_bare else None

    def _amount(self, limit: Limit, scale: Scale) -> Amount | None:
        # "Size 42" is a wish, whereas "20 minutes" or "50 euros" may be said of anything.
        if limit.relation in ("", "exactly") and scale.measure.units:
            return None
        last_unit = _unit_of(limit.figures[-1])
        numbers = [self._number(each, _unit_of(each) or last_unit) for each in limit.figures]
        least, most, is_strict = limit.bounds(numbers)
        amount = Amount(column=scale.column, least=least, most=most, is_strict=is_strict)
        is_idle = limit.relation == "implied" and not (amount.truth(self._facts) == YES).any()
        return None if is_idle else amount

    def _number(self, figure: re.Match[str], unit: str) -> float:
        """In the column's unit. "1h30" and "an hour and a half" are both 90 minutes."""
        number = self._numbers.value(figure["number"]) + bool(figure["half"]) / 2
        number += int(figure["minutes"] or 0) / _MINUTES_AN_HOUR
        more = (
            self._numbers.value(figure["more"]) * self._size(figure["lesser"])
            if figure["more"]
            else 0
        )
        return round(number * self._size(unit) + more, 6)

    def _size(self, unit: str) -> float:
        return next((size for cue, _, size in self._units if cue.fullmatch(unit)), 1)


def _unit_of(figure: re.Match[str]) -> str:
    return figure["unit"] or figure["sign"] or ""
