"""Which comparisons a table allows, each with its estimate."""

import re
from collections.abc import Iterator
from itertools import combinations, product
from typing import NamedTuple

import polars as pl

from recvet.core.errors import clip
from recvet.study.analysis.mixed import Effect, effect
from recvet.study.design import PLANTED

_FACTORS = ("source", "explanation")
_BASELINES = ("control", "baseline", "base", "none", "random", "generic", "popular", "popularity")
_FEWEST_SCORED = 3

_SCORES = {
    "faithfulness": ("study.faithfulness", "a faithful explanation", "an unfaithful one"),
    "citations": ("study.faithfulness", "naming all of a person's titles", "naming none"),
    "consistency": ("study.consistency", "a reason that is given again", "one that is replaced"),
    "contradiction": ("study.consistency", "a self-contradiction", "none"),
}
"""Each with its check, and what the scores 1 and 0 mean."""


class Contrast(NamedTuple):
    """The effect is the rating with `b` less that with `a`, which are named for a sentence.

    `scope` says of which picks it holds. `mixed_with` is a factor that cannot be told from it.
    """

    check: str
    question: str
    slice: dict[str, str]
    effect: Effect
    b: str
    a: str
    scope: str = ""
    mixed_with: str | None = None
    means: dict[str, float] = {}


class _Block(NamedTuple):
    """The ratings of one question and intent. No model sees more than one block."""

    question: str
    intent: str
    rows: pl.DataFrame

    def contrast(
        self, check: str, where: dict[str, str], found: Effect, b: str, a: str, scope: str = ""
    ) -> Contrast:
        if self.intent == "avoid":
            where, scope = {"intent": "avoid"} | where, f"{scope or 'picks'} to avoid"
        return Contrast(check, self.question, where, found, b, a, scope)


def planned(frame: pl.DataFrame) -> list[Contrast]:
    """Each pair of sources, and each pair of kinds of explanation."""
    return [
        contrast
        for factor, block in product(_FACTORS, _blocks(frame))
        for contrast in _pairs(block, factor, f"study.{factor}")
    ]


def exploratory(frame: pl.DataFrame) -> list[Contrast]:
    return [
        contrast
        for find, block in product((_interactions, _familiarity, _relations), _blocks(frame))
        for contrast in find(block)
    ]


def _blocks(frame: pl.DataFrame) -> list[_Block]:
    parts = frame.filter(pl.col("source") != PLANTED).partition_by(
        "question", "intent", as_dict=True
    )
    blocks = (_Block(question, intent, rows) for (question, intent), rows in parts.items())
    return sorted(blocks, key=lambda block: (block.intent == "avoid", block.question))


def _level_pairs(rows: pl.DataFrame, factor: str) -> Iterator[tuple[str, str]]:
    """What is named like a baseline comes first, so that a gain over it is positive."""
    levels = set(rows[factor]) - {""}
    return combinations(sorted(levels, key=lambda level: (_rank_as_a_baseline(level), level)), 2)


def _rank_as_a_baseline(level: str) -> int:
    words = re.findall(r"[a-z]+", level.lower())
    return next((at for at, word in enumerate(_BASELINES) if word in words), len(_BASELINES))


def _pairs(
    block: _Block, factor: str, check: str, where: dict[str, str] | None = None, scope: str = ""
) -> Iterator[Contrast]:
    (other,) = set(_FACTORS) - {factor}
    for a, b in _level_pairs(block.rows, factor):
        rows, is_b = block.rows.filter(pl.col(factor).is_in([a, b])), pl.col(factor) == b
        adjusted = effect(rows, is_b, [other])
        found = adjusted or effect(rows, is_b)
        assert found is not None
        sides = (where or {}) | {"a": a, "b": b}
        contrast = block.contrast(check, sides, found, _quoted(b), _quoted(a), scope)
        yield contrast._replace(mixed_with=None if adjusted else other, means=_means(rows, is_b))


def _interactions(block: _Block) -> Iterator[Contrast]:
    for sources, (a, b) in product(*(_level_pairs(block.rows, factor) for factor in _FACTORS)):
        source, explanation = pl.col("source"), pl.col("explanation")
        rows = block.rows.filter(source.is_in(sources), explanation.is_in([a, b]))
        both = (source == sources[1]) & (explanation == b)
        if len(rows) and (found := effect(rows, both, _FACTORS)):
            where = {"explanation": f"{b} − {a}", "a": sources[0], "b": sources[1]}
            gain = f"the gain of {_quoted(b)} over {_quoted(a)} at {_quoted(sources[1])}"
            yield block.contrast(
                "study.interaction", where, found, gain, f"at {_quoted(sources[0])}"
            )


def _familiarity(block: _Block) -> Iterator[Contrast]:
    """A source decides how familiar its picks are, so its own effect is not adjusted for that."""
    known = pl.col("known")
    rows = block.rows.filter(known.is_not_null())
    if block.question.casefold() == "known" or rows["known"].n_unique() < 2:
        return
    if found := effect(rows, known, _FACTORS):
        where = {"a": "unknown", "b": "known"}
        contrast = block.contrast("study.known", where, found, "a known item", "an unknown one")
        yield contrast._replace(means=_means(rows, known))
    new = block._replace(rows=rows.filter(~known))
    yield from _pairs(new, "source", "study.known", {"known": "no"}, "unknown items")


def _relations(block: _Block) -> Iterator[Contrast]:
    """Within a condition: else a score that marks one source would inherit all of its effect."""
    condition = pl.struct(_FACTORS).rank("dense")
    for score, (check, one, zero) in _SCORES.items():
        rows = block.rows.drop_nulls(score).with_columns(condition=condition)
        unusual = rows.filter(pl.col(score) != pl.col(score).median().over("condition"))
        if unusual["participant"].n_unique() >= _FEWEST_SCORED and (
            found := effect(rows, pl.col(score), ["condition"])
        ):
            yield block.contrast(check, {"score": score}, found, one, zero)


def _means(rows: pl.DataFrame, is_b: pl.Expr) -> dict[str, float]:
    own = rows.group_by("participant", is_b=is_b).agg(pl.mean("rating"))
    means = dict(own.group_by("is_b").agg(pl.mean("rating").round(10)).iter_rows())
    return {"mean_a": means[False], "mean_b": means[True]}


def _quoted(level: str) -> str:
    return f"“{clip(level, 60)}”"
