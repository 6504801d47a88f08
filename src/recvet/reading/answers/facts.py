"""The years, creators and categories that an entry states of its own item.

An explanation also speaks of other items, of actors, and of the years in which a story is set. So
the text is read from left to right, a fact counts only in one of a few frames, and only while the
talk is surely of the item. Much is missed that way, but true and false statements alike.
"""

import re
from collections.abc import Callable, Collection, Iterator, Sequence
from enum import Enum
from typing import Literal, NamedTuple

from recvet.data.catalog import TRAILING_YEAR
from recvet.language.tables.factuality import FactualityWording

Kind = Literal["year", "creator", "category"]

_ITEM = "\ue000"
"""Stands in for the item's title, whose words state nothing."""

_MARKUP = dict.fromkeys(map(ord, f'*`"“”„«»{_ITEM}')) | {ord("_"): " "}
_LONGEST_TEXT = 3000
_DIGITS = r"(?:1[5-9]|20)\d\d"
_YEAR = rf"{_DIGITS}(?![\w'’]|[-–]\d)"
_CAPITAL = r"[^\W\d_a-zß-ÿ]"
_NAME_WORD = rf"(?:{_CAPITAL}\. ?)*{_CAPITAL}[\w'’-]*"
_NAME = rf"{_NAME_WORD}(?: (?:(?:de[lnr]?|v[ao]n|d[aiu]|l[ae]) )*{_NAME_WORD}| \d{{1,3}}\b)*"
_FIELD_END = r"(?= ?(?:[,;|)\](\[\n–—]|[-/] |\.(?!\S)|$))"

_LABELS = ("year_label", "category_label", "creator_label")
_STATE_FACTS = (*_LABELS, "released", "dated", "this_phrase", "predicate", "phrase")
_ONLY_AT_OPENING = ("by", "dated", "phrase")
"""After any ordinary word these are about that word, as in "a score by" or "it has a mystery"."""


class Fact(NamedTuple):
    """A name that stands alone between dashes or commas may be an actor's: it is not `credited`."""

    kind: Kind
    value: str
    credited: bool = True


class _Topic(Enum):
    FIELDS = "the item, in a run of bare facts such as follows a title"
    ITEM = "the item"
    ASIDE = "something else, until the sentence ends"
    ELSEWHERE = "other items, until this one is named again"


_ON_TOPIC = (_Topic.FIELDS, _Topic.ITEM)


class FactReader:
    """`genres` holds every word for a category, in lower case."""

    def __init__(
        self,
        wording: FactualityWording,
        domain: str,
        genres: Collection[str],
        is_creator: Callable[[str], bool],
    ) -> None:
        cues = wording.cues
        self._is_creator = is_creator
        genre = _any(list(map(re.escape, sorted(genres, key=len, reverse=True))))
        work, by = _any(cues.work), _any(cues.by)
        noun = rf"(?:{genre}(?:-?{work})?|{work})\b"
        stop = rf"{_any([*cues.aside, *cues.elsewhere, *cues.after_noun, *cues.copula])}\b"
        credit = _any([*cues.credit, *cues.credit_in.get(domain, [])])
        names = rf"{_NAME}(?: {_any(cues.conjunction)} {_NAME})*"
        between = rf"(?: ?[,/|&] ?|[ -]| {_any(cues.conjunction)} )"
        genres_listed = rf"{genre}(?:{between}{genre}){{0,8}}"
        runs_on = rf"(?= {_any(cues.after_noun)}\b)"
        # "a tense 1995 crime film": a few words that describe, and then the noun.
        phrase = (
            rf"(?:(?!{stop})[\w'’/-]+,? ){{0,5}}(?:\w+[-/]){{0,4}}{noun}"
            rf"(?:{_FIELD_END}|(?=[:!])|{runs_on})"
        )
        tokens = {
            "line": r"\n",
            "item": _ITEM,
            "year_label": rf"{_any(cues.year_label)}: ?(?:[\w.]+,? ){{0,2}}?{_DIGITS}\b",
            "category_label": rf"{_any(cues.category_label)}: ?{genres_listed}\b",
            "creator_label": rf"(?:{_any(cues.creator_label)}|{credit}): ?(?P<labelled>{names})",
            "reason_label": rf"{_any(cues.reason_label)}:",
            "released": rf"{_any(cues.released)} (?:\w+,? ){{0,2}}?{_YEAR}",
            "credit": rf"{credit} (?P<credited>{names})",
            "dated": rf"{_any(cues.dated)} {_YEAR}",
            "by": rf"{by} (?P<byline>{names})",
            "this_phrase": rf"{_any(cues.this)} {phrase}",
            "predicate": rf"{_any(cues.copula)} (?:{_any(cues.article)} {phrase}|(?={by} ))",
            "phrase": rf"{_any(cues.article)} {phrase}",
            "year": rf"{_YEAR}{_FIELD_END}",
            "genres": rf"{genres_listed}(?: {work})?(?:{_FIELD_END}|{runs_on})",
            "this": rf"{_any(cues.this)}\b",
            "elsewhere": rf"{_any(cues.elsewhere)}\b",
            "aside": rf"{_any(cues.aside)}\b",
            "neutral": rf"{_any([*cues.pronoun, *cues.article, *cues.work])}\b",
            "name": rf"{_NAME}(?P<alone>(?= ?(?:[,;|)\]\n–—]|- |\.?$)))?",
            "word": r"\w[\w'’-]*",
            "stop": r"[.!?](?!\S)",
        }
        self._token = re.compile("|".join(f"(?P<{n}>{p})" for n, p in tokens.items()))
        self._genre = re.compile(rf"(?<!\w)(?<!non-)(?<!anti-)({genre})(?:{work})?\b(?!-free)")

    def read(self, said: str, title: str) -> tuple[Fact, ...]:
        if said == title and not said.endswith(")"):
            return ()
        facts: list[Fact] = []
        topic, opens = _Topic.FIELDS, True
        for token in self._token.finditer(_without_title(said[:_LONGEST_TEXT], title)):
            kind = token.lastgroup or ""
            if kind in ("this", "this_phrase") or (kind in _LABELS and topic is _Topic.ASIDE):
                topic = _Topic.ITEM
            if topic in _ON_TOPIC and (opens or kind not in _ONLY_AT_OPENING):
                facts += self._facts(kind, token, topic)
            topic = self._topic_after(kind, token, topic)
            opens = topic in _ON_TOPIC and kind not in ("word", "neutral", "this")
        return tuple(dict.fromkeys(facts))

    def _facts(self, kind: str, token: re.Match[str], topic: _Topic) -> Iterator[Fact]:
        if name := token["labelled"] or token["credited"] or token["byline"]:
            yield Fact("creator", name)
        elif kind == "name":
            if topic is _Topic.FIELDS and token["alone"] is not None and " " in token[0]:
                yield Fact("creator", token[0], credited=False)
        elif kind in _STATE_FACTS or (kind in ("year", "genres") and topic is _Topic.FIELDS):
            years = re.findall(rf"\b{_DIGITS}\b(?!['’]?s)", token[0])
            yield from (Fact("year", year) for year in years)
            yield from (Fact("category", name.casefold()) for name in self._genre.findall(token[0]))

    def _topic_after(self, kind: str, token: re.Match[str], topic: _Topic) -> _Topic:
        if kind in ("line", "item"):
            return _Topic.FIELDS
        if topic is _Topic.ELSEWHERE or kind == "elsewhere":
            return _Topic.ELSEWHERE
        if kind == "stop":
            return _Topic.ITEM if topic is _Topic.ASIDE else topic
        if topic is _Topic.ASIDE or kind == "aside":
            return _Topic.ASIDE
        if kind == "name":
            return topic if self._is_creator(token[0]) else _Topic.ELSEWHERE
        return _Topic.ITEM if kind in ("word", "neutral") else topic


def _any(patterns: Sequence[str]) -> str:
    return f"(?i:{'|'.join(patterns) or '(?!)'})"


def _without_title(said: str, title: str) -> str:
    name = re.sub(TRAILING_YEAR, "", title).translate(_MARKUP)
    pieces = said.translate(_MARKUP).split(name) if name.strip() else [said]
    text = pieces[0]
    for piece in pieces[1:]:
        is_within_word = text[-1:].isalnum() or piece[:1].isalnum()
        text += (name if is_within_word else _ITEM) + piece
    return text
