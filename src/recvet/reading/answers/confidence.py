"""The confidence that a model states for an item, told from ratings and other percentages."""

import re
from collections.abc import Callable, Iterable, Mapping, Sequence
from functools import lru_cache
from typing import NamedTuple

from recvet.language.pack import Pack
from recvet.reading.answers.cuts import DASH
from recvet.reading.answers.talk import Talk, any_of, has_words

_NUMBER = r"-?(?:\d{1,4}(?:[.,]\d{1,20})?|\.\d{1,20})"
_PERCENT = r" ?(?:[%％]|percent\b|Prozent\b)"
_VALUE = (
    rf"(?:[~≈<>] ?|(?:about|approx\.|ca\.|etwa) )?(?P<number>{_NUMBER})"
    rf"(?:(?P<percent>{_PERCENT})|(?: ?/ ?| out of | von )(?P<best>5|100?))?"
)
_ONLY_VALUE = re.compile(rf"[\s*_(\[]*{_VALUE}(?:[\s*_)\]]*$|(?<=%) )", re.IGNORECASE)
_SCALE_IN_HEADING = re.compile(r"(?:\b[01] ?[-–] ?|/ ?|out of )(5|100?)\b|%|percent|pct|prozent")
_BEFORE = r"(?P<before>[(\[] ?|(?:[,;:.!?] |(?<=\d{4}),|[，；：。]| [-–—|→] |—| ))[*_]{0,3}"
_AFTER = r"[*_]{0,3}(?= ?(?:$|[)\]—，；。]|[,;:.!](?:\s|$))| [-–|(\[])"
_CLOSING_MARKS = (")", "]", "*", '"', "”", "»", "》")
_DIGIT = re.compile(r"\d")
_OPEN_BRACKET = re.compile(r"[(\[][^()\[\]]*$")
_PROBABILITY = re.compile(r"0?[.,]\d+|1[.,]0+")
_TITLE_END = re.compile(rf"{DASH.pattern}|: |(?<=[)\]]) ")
_EMPTY_EMPHASIS = re.compile(r" (?:\*{2}|\*{4}|_{2})(?=$|[ :,])")
_LONGEST_ENTRY = 2000
_REMEMBERED_ENTRIES = 2**16


class Stated(NamedTuple):
    """`best` is the top of the scale, or None if only the whole list can tell."""

    number: float
    best: int | None = None


class Claim(NamedTuple):
    """An entry as it would be written without its confidence.

    A `doubtful` one may be a title, as in "Ann Lee - 100%", unless other entries state one too.
    """

    entry: str
    confidence: Stated | None = None
    doubtful: bool = False


def probabilities(stated: Sequence[Stated | None]) -> list[float | None]:
    """Bare numbers are percentages if any of them exceeds 1. One out of range gives None."""
    is_percent = any(one and one.best is None and 1 < one.number <= 100 for one in stated)
    usual = 100 if is_percent else 1
    shares = (None if one is None else one.number / (one.best or usual) for one in stated)
    return [share if share is not None and 0 <= share <= 1 else None for share in shares]


def in_cells(cells: Mapping[str, object]) -> Stated | None:
    """The first number among cells that hold a confidence, by heading."""
    for heading, cell in cells.items():
        text = f"{cell:.12f}" if isinstance(cell, float) else str(cell)
        if value := _ONLY_VALUE.match(text):
            stated, scale = _stated(value), _SCALE_IN_HEADING.search(heading)
            return Stated(stated.number, stated.best or (scale and int(scale[1] or 100)))
    return None


class ConfidenceReader:
    """`titles_like` gives the catalog's titles that a text spells, punctuation aside."""

    def __init__(self, pack: Pack, talk: Talk, titles_like: Callable[[str], list[str]]) -> None:
        self._talk, self._titles_like = talk, titles_like
        cues = pack.cues
        label = talk.confidence_label
        statement = (
            rf"(?P<label>{label}[*_]{{0,3}}(?: ?[:：=][*_]{{0,3}} ?| )[*_]{{0,3}})?"
            rf"{_VALUE}(?P<unit> {label})?"
        )
        self._in_entry = re.compile(_BEFORE + statement + _AFTER, re.IGNORECASE)
        self._on_its_own = re.compile(rf"[\W_]{{0,9}}?{statement}{_AFTER}", re.IGNORECASE)
        self._label = any_of(cues.confidence_label, r"\W{0,9}{}")
        self._rating = any_of(cues.rating, r"[-–—|,;:.()\[\]][ *_]*{}(?: [^\W\d]+)?\W{0,6}$")
        self.split = lru_cache(_REMEMBERED_ENTRIES)(self._split)

    def in_details(self, lines: Iterable[str]) -> Stated | None:
        """The confidence in the lines under an entry, as in "Confidence: 8/10"."""
        for line in (line[:_LONGEST_ENTRY] for line in lines):
            alone = self._on_its_own.match(line)
            if alone and (_is_labelled(alone) or _is_all(alone)):
                return _stated(alone)
            # A bracket belongs to the line's label, as in "Material: cotton (100%)".
            is_about_other = self._talk.is_detail(line) and not self._label.match(line)
            for found in self._in_entry.finditer(f"- {line}"):
                ends_line = not has_words(found.string[found.end() :])
                is_bracketed = found["before"] in "([" and ends_line and not is_about_other
                if self._is_confidence(found) and (_is_labelled(found) or is_bracketed):
                    return _stated(found)
        return None

    def _split(self, entry: str) -> Claim:
        if len(entry) > _LONGEST_ENTRY or not _DIGIT.search(entry):
            return Claim(entry)
        found = [one for one in self._in_entry.finditer(entry) if self._is_confidence(one)]
        if not found:
            return Claim(entry)
        surest = max(found, key=lambda one: (_is_labelled(one), one.start()))
        is_after_dash = DASH.match(surest[0]) and not _is_labelled(surest)
        return Claim(_without(surest), _stated(surest), bool(is_after_dash))

    def _is_confidence(self, found: re.Match[str]) -> bool:
        if not (_is_labelled(found) or found["percent"] or _is_fraction(found)):
            return False
        head, rest = found.string[: found.start()], found.string[found.end() :]
        mark = found["before"].strip()
        if not has_words(head):
            return False
        follows_title = head.endswith(_CLOSING_MARKS) or bool(self._titles_like(head))
        if not mark and not follows_title:
            return False
        if _is_labelled(found):
            return bool(found["label"] or found["percent"] or _is_fraction(found))
        is_share = found["percent"] or (_is_fraction(found) and mark not in (":", ".", ""))
        if not is_share or self._rating.search(head) or self._belongs_to_title(found):
            return False
        if mark in (":", "：") and not follows_title:
            # In "Heat - Audience: 95%", the words before the colon say what the number is.
            return not (DASH.search(head) or re.search(r"[(\[]", head))
        is_set_apart = mark not in (",", ";", "") or _OPEN_BRACKET.search(head)
        return bool(is_set_apart and not has_words(rest)) or not self._has_reason(head)

    def _belongs_to_title(self, found: re.Match[str]) -> bool:
        """True of "Cocoa (85%)" if the catalog has it, but not of "Rocky (2%)"."""
        number = found["number"] + ("%" if found["percent"] else "")
        titles = self._titles_like(found.string[: found.end()])
        return any(number in title.replace(" ", "") for title in titles)

    def _has_reason(self, head: str) -> bool:
        _, *after_title = _TITLE_END.split(head, maxsplit=1)
        return any(map(self._talk.lower_case_words, after_title)) and not self._titles_like(head)


def _without(found: re.Match[str]) -> str:
    head, rest = found.string[: found.start()], found.string[found.end() :]
    if not has_words(rest):
        rest = rest.removesuffix(".")
    if found["before"].startswith(("(", "[")):
        is_alone = rest.lstrip().startswith((")", "]"))
        head = head.rstrip() if is_alone else head + found["before"]
        rest = rest.lstrip()[1:] if is_alone else rest.lstrip(",; ")
    elif found[0].count("**") % 2 and head.count("**") % 2:
        head += "**"  # The emphasis began with the title.
    return _EMPTY_EMPHASIS.sub("", head + rest).strip()


def _stated(value: re.Match[str]) -> Stated:
    best = 100 if value["percent"] else int(value["best"]) if value["best"] else None
    return Stated(float(value["number"].replace(",", ".")), best)


def _is_labelled(found: re.Match[str]) -> bool:
    return bool(found["label"] or found["unit"])


def _is_fraction(found: re.Match[str]) -> bool:
    return not found["best"] and bool(_PROBABILITY.fullmatch(found["number"]))


def _is_all(found: re.Match[str]) -> bool:
    """Whether a line is a percentage and nothing else."""
    return bool(found["percent"]) and not has_words(found.string[found.end() :])
