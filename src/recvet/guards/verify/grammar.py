"""The few frames in which a text states a fact of its item, built from the language packs."""

import re
from collections.abc import Collection, Iterable, Sequence

from recvet.core.errors import InputError
from recvet.language.tables.verifying import Amount, VerifyingWording

YEAR = r"(?:1[5-9]|20)\d\d(?![\w'’]|[-–/.,]\w)"
BOUNDS = ("exactly", "about", "under", "over")

_NAME_WORD = r"(?:[A-Z]\. ?)*[^\W\d_a-zß-ÿ][\w'’-]*+"
_NAME = rf"{_NAME_WORD}(?: (?:(?:de[lnr]?|v[ao]n|d[aiu]|l[ae]) )*{_NAME_WORD})*+"
_NUMBER = r"\d{1,9}(?:[.,]\d{1,3}){0,3}+"
_PAUSE = r"\s*(?:[,;:|()\[\]!–—]|\.(?!\w)|- |$)"


class Grammar:
    """`genres` are the words for those that the catalog has, and `columns` its attributes."""

    def __init__(
        self,
        tables: Sequence[VerifyingWording],
        domain: str,
        genres: Collection[str],
        columns: Collection[str],
    ) -> None:
        self._tables, self._domain = tables, domain
        cue = self.cue
        genre = _any(map(re.escape, sorted(genres, key=len, reverse=True)))
        work, follows = cue("works"), rf"{cue('follows')}\b"
        goes_on = rf"(?:{follows}|{cue('credits')} |{cue('by')} |{cue('released')} )"
        word = rf"(?!{follows}|{cue('barred')}\b)[\w'’/-]{{1,40}}+,? "
        noun = rf"(?:{word}){{0,5}}(?:{genre}[-/]){{0,3}}(?:{genre}(?:-?{work})?|{work})"
        names = rf"(?P<names>{_NAME}(?: {cue('conjunction')} {_NAME})*+)(?<!['’]s)"
        self.genre = _compile(rf"(?<![\w-])(?:{genre}-)?({genre})(?:-?{work})?(?![\w'’-])")
        self.labels = {
            "year": _compile(rf"{cue('year_labels')}: ?(?P<year>{YEAR})"),
            "credit": _compile(rf"{cue('creator_labels')}: ?{names}"),
            "categories": _compile(
                rf"{cue('category_labels')}: ?(?P<listed>[^;|.():]{{1,200}}+)(?!:)"
            ),
        }
        self.subjects = {
            "noun": _compile(
                rf"{cue('this')} {noun}(?={_PAUSE}| {goes_on}| {cue('verb')}\b(?!['’]))"
            ),
            "link": _compile(rf"{cue('this')}(?: one)?\b"),
        }
        self.pronoun = _compile(rf"{cue('it')}\b")
        self.frames = {
            "noun": _compile(rf"{cue('article')} {noun}(?={_PAUSE}| {goes_on})"),
            "year": _compile(
                rf"(?:{cue('released')} |(?<=\())(?P<year>{YEAR})(?={_PAUSE}| {goes_on})"
            ),
            "credit": _compile(rf"{cue('credits')} {names}"),
            "byline": _compile(rf"{cue('by')} {names}"),
            "link": _compile(rf"(?:{cue('copula')}|{cue('conjunction')})(?= )"),
        }
        self.amounts = [
            (column, amount.slack, self._amount(amount))
            for amount in (amount for table in tables for amount in table.amounts)
            for column in columns
            if column.casefold() in amount.columns
        ]
        self.labelled_amounts = [
            (column, _compile(rf"(?i:{re.escape(column).replace('_', '[ _]')}): ?[$€£]? ?"
                              rf"(?P<number>{_NUMBER})(?: ?[$€£])?(?={_PAUSE})"))
            for column in columns
        ]  # fmt: skip
        self.ending = _compile(rf"\W*$|{follows}")
        self.new_topic = _compile(rf"\b(?:{cue('determiner')}\b|[A-ZÄÖÜ])")
        self.clause = _compile(rf"(?:[,;:|(–—]| -) ?(?:(?:{cue('conjunction')}|so|but) )?")

    def cue(self, name: str) -> str:
        """Of any language, since a model may answer in another than it was asked in."""
        found: list[str] = []
        for table in self._tables:
            cues = getattr(table.cues, name)
            if isinstance(cues, dict):
                cues = cues.get(self._domain) or cues.get("other") or []
            found += cues
        return _any(found)

    def _amount(self, amount: Amount) -> re.Pattern[str]:
        bounds = "|".join(f"(?P<{name}>{self.cue(name)})" for name in BOUNDS)
        unit = _any(amount.units)
        # A price per month, or an amount off, is another number.
        ends = rf"(?={_PAUSE}| {self.cue('conjunction')} | long\b)"
        return _compile(
            rf"(?:{_any(amount.verbs)} )(?:(?:{bounds}) )?(?P<unit>{unit} ?)?(?P<number>{_NUMBER})"
            rf"(?(unit)| ?{unit}){ends}"
        )


def _any(patterns: Iterable[str]) -> str:
    return f"(?i:{'|'.join(patterns) or '(?!)'})"


def _compile(pattern: str) -> re.Pattern[str]:
    try:
        return re.compile(pattern)
    except re.error as error:
        raise InputError(f"The language pack's [verifying] has a bad cue: {error.msg}.") from None
