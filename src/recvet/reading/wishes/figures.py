"""Numbers in digits and words, and the comparisons around them."""

import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from recvet.language.tables.amounts import AmountWording, Comparisons
from recvet.reading.wishes.cues import REACH, any_of, compiled

FIGURE = "¤"
"""Stands for a number with its unit."""

_GROUPED = re.compile(r"[1-9]\d{0,2}(?:[.,]\d{3})+")
_DECIMALS = re.compile(r"(.*)[.,](\d+)")
_OPPOSITES = {"under": "least", "most": "over", "over": "most", "least": "under"}


class Limit(NamedTuple):
    """One figure or two, with the words that compare. `relation` is "" if there are none."""

    start: int
    end: int
    relation: str
    figures: Sequence[re.Match[str]]

    def bounds(self, numbers: Sequence[float]) -> tuple[float | None, float | None, bool]:
        """The least, the most, and whether they are left out themselves."""
        least = None if self.relation in ("under", "most", "implied") else min(numbers)
        most = None if self.relation in ("over", "least") else max(numbers)
        return least, most, self.relation in ("under", "over")


class Numbers:
    def __init__(self, wording: AmountWording) -> None:
        self._values = {word.casefold(): value for word, value in wording.numerals.items()}
        word = "|".join(map(re.escape, sorted(wording.numerals, key=len, reverse=True)))
        self._word = compiled(word)
        self.half = f"(?:{'|'.join(wording.and_a_half)})"
        self._half = compiled(self.half)
        digits = r"\d{1,9}(?:[.,]\d{1,3}){0,3}"
        self.pattern = rf"(?:{digits}|(?:{word})(?:{wording.joint}(?:{word})){{0,4}}){self.half}?"

    def value(self, written: str) -> float:
        written, halves = self._half.subn("", written)
        if written[0].isdigit():
            found = None if _GROUPED.fullmatch(written) else _DECIMALS.fullmatch(written)
            whole, part = found.groups() if found else (written, "0")
            return float(f"{re.sub('[.,]', '', whole)}.{part}") + halves / 2
        total = 0.0
        for word in self._word.findall(written):
            value = self._values.get(word.casefold(), 0)
            total = (total or 1) * value if value >= 100 else total + value
        return total + halves / 2


class Comparer:
    def __init__(self, wording: AmountWording, further: Comparisons) -> None:
        cues = {
            relation: any_of(
                cue.replace("{n}", FIGURE) for cue in (*own, *getattr(further, relation))
            )
            for relation, own in wording.comparisons
        }
        self._between = compiled(cues.pop("between"))
        relations = "|".join(f"(?P<{relation}>{cue})" for relation, cue in cues.items())
        self._compared = compiled(rf"({any_of(wording.negations)} )?(?:{relations})")

    def limits(self, text: str, figures: Sequence[re.Match[str]]) -> Iterator[Limit]:
        at, done = 0, 0
        while at < len(figures):
            pair = figures[at : at + 2]
            limit = self._range(text, pair, done) or self._single(text, pair, done)
            yield limit
            at, done = at + len(limit.figures), limit.end

    def _range(self, text: str, pair: Sequence[re.Match[str]], done: int) -> Limit | None:
        if len(pair) < 2 or pair[1].start() - pair[0].end() > REACH:
            return None
        lead = text[max(done, pair[0].start() - REACH) : pair[0].start()]
        found = self._between.search(FIGURE.join([lead, text[pair[0].end() : pair[1].start()], ""]))
        return found and Limit(
            pair[0].start() - len(lead) + found.start(), pair[1].end(), "between", pair
        )

    def _single(self, text: str, pair: Sequence[re.Match[str]], done: int) -> Limit:
        start, end = pair[0].span()
        lead = text[max(done, start - REACH) : start]
        # The next number stays in sight, so that a cue can leave to it the words that are its own.
        found = self._compared.search(lead + FIGURE + text[end : end + REACH])
        if found is None:
            return Limit(start, end, "", pair[:1])
        relation = found.lastgroup or ""
        relation = _OPPOSITES.get(relation, "") if found[1] else relation
        before, after = len(lead) - found.start(), found.end() - len(lead) - 1
        return Limit(start - before, end + after, relation, pair[:1])
