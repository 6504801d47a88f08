"""Reading a table of ratings, from the study site or from anywhere else."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, replace
from itertools import pairwise

import polars as pl

from recvet.core.errors import InputError, clip, examples
from recvet.data import cells
from recvet.data.schemas import Schema
from recvet.data.tables import Source, Table, read_named
from recvet.study.design import PLANTED

SCORES = ("faithfulness", "consistency")

_FURTHER = ("intent", "item", "title", "text", "liked", "disliked", *SCORES)
_SCHEMA = Schema(
    "ratings",
    {
        "participant": ("participant", "participantid", "subject", "respondent", "user", "userid"),
        "source": ("source", "recommender"),
        "explanation": ("explanation", "explanationtype"),
        "question": ("question",),
        "rating": ("rating", "response", "answer", "score"),
        **{name: (name,) for name in ("known", "finished", "attentive", "fallback", *_FURTHER)},
    },
    required=("participant", "source", "question", "rating"),
    cure="Each row is one answer to one question. Name the column with --column {role}=YOURS.",
)
_INTENTS = ("recommend", "avoid")
_YES_OR_NO = {"yes": "1", "true": "1", "ja": "1", "wahr": "1"}
_YES_OR_NO |= {"no": "0", "false": "0", "nein": "0", "falsch": "0"}
_MOST_LEVELS = 20
_STRAY_STEPS = 3

Scale = tuple[float, float]


@dataclass(frozen=True)
class Ratings:
    """The rows that count. A condition that is not given is "", and other blanks are null."""

    frame: pl.DataFrame
    notices: list[str]
    scale: Scale | None = None


def read_ratings(
    source: Source,
    columns: dict[str, str] | None = None,
    encoding: str | None = None,
    scale: Scale | None = None,
) -> Ratings:
    table = read_named(source, _SCHEMA, columns or {}, encoding)
    frame = pl.DataFrame(
        {
            "participant": cells.ids(table, "participant"),
            "source": _conditions(table, "source"),
            "explanation": _conditions(table, "explanation"),
            "question": _one_spelling(cells.without_point_zero(table.require("question"))),
            "rating": _ratings(table),
            "intent": _intents(table),
            **{
                name: cells.flags(table, name)
                for name in ("known", "finished", "attentive", "fallback")
            },
            **{name: table.column(name) for name in ("item", "title", "text", "liked", "disliked")},
            **{name: _scores(table, name) for name in SCORES},
        }
    )
    notices = list(table.notices)
    frame = _counted(frame, notices)
    if scale:
        frame = _on_the_scale(frame, scale, notices)
    if frame.is_empty():
        raise InputError(f"{table.source} has no rating to analyse. {' '.join(notices)}")
    # Sorted, so that no figure depends on the order of the file.
    frame = frame.sort("participant", "source", "explanation", "question", "rating")
    return Ratings(frame, [*(() if scale else _strays(frame)), *notices], scale)


def _conditions(table: Table, column: str) -> pl.Series:
    written = table.column(column)
    # "none" is a condition in many studies, and "NA" is what R writes for a blank.
    is_blank = cells.present(written).is_null() & (written.str.to_lowercase() != "none")
    levels = _one_spelling(cells.without_point_zero(cells.blank(written, is_blank)))
    if (count := levels.drop_nulls().n_unique()) > _MOST_LEVELS:
        raise InputError(
            f"{table.source}: '{column}' has {count} different values, such as "
            f"{examples(levels.drop_nulls().unique(maintain_order=True), 2)}. It must name a "
            f"condition, of which there may be {_MOST_LEVELS}. The explanation that was shown "
            "goes in a 'text' column."
        )
    if column == "source":
        levels = levels.set((levels.str.to_lowercase() == PLANTED).fill_null(False), PLANTED)
    return levels.fill_null("")


def _one_spelling(names: pl.Series) -> pl.Series:
    """Names that differ only in case, spacing or a full stop become the commonest of them."""
    names = names.str.normalize("NFKC").str.replace_all(r"\s+", " ")
    uses = Counter(names.drop_nulls())
    usual = {name.casefold().rstrip("."): name for name in sorted(uses, key=lambda n: (uses[n], n))}
    return names.replace({name: usual[name.casefold().rstrip(".")] for name in uses})


def _ratings(table: Table) -> pl.Series:
    written = table.frame["rating"]
    digits = written.str.to_lowercase().replace_strict(_YES_OR_NO, default=written)
    return cells.numbers(replace(table, frame=table.frame.with_columns(rating=digits)), "rating")


def _intents(table: Table) -> pl.Series:
    intents = table.column("intent").str.to_lowercase().fill_null(_INTENTS[0])
    table.refuse("intent", ~intents.is_in(_INTENTS), "the intent {} is not recommend or avoid.")
    return intents


def _scores(table: Table, column: str) -> pl.Series:
    scores = cells.numbers(table, column)
    table.refuse(column, ~scores.is_between(0, 1), f"the {column} {{}} is not between 0 and 1.")
    return scores


def _counted(frame: pl.DataFrame, notices: list[str]) -> pl.DataFrame:
    for column, fault in (
        ("attentive", "failed an attention check"),
        ("finished", "did not finish"),
    ):
        kept = frame.filter(pl.col(column).all().over("participant"))
        if gone := frame["participant"].n_unique() - kept["participant"].n_unique():
            notices.append(f"Left out: {gone:,} participant(s) who {fault}.")
        frame = kept
    for is_lost, which in (
        (pl.col("fallback"), "of picks from a fallback, which are not the source's work"),
        (pl.col("rating").is_null(), "without a rating"),
    ):
        if len(lost := frame.filter(is_lost)):
            counts = Counter(lost.select("source", "explanation").rows()).most_common(4)
            where = "; ".join(f"{' '.join(condition)}: {n:,}" for condition, n in sorted(counts))
            notices.append(f"Left out: {len(lost):,} row(s) {which} ({where}).")
        frame = frame.remove(is_lost)
    return frame


def _on_the_scale(frame: pl.DataFrame, scale: Scale, notices: list[str]) -> pl.DataFrame:
    """A question that is answered with yes or no has a scale of its own."""
    rating = pl.col("rating")
    kept = frame.filter(rating.is_between(*scale) | rating.is_in([0.0, 1.0]).all().over("question"))
    if lost := len(frame) - len(kept):
        notices.append(f"Left out: {lost:,} rating(s) outside {scale[0]:g} to {scale[1]:g}.")
    return kept


def _strays(frame: pl.DataFrame) -> Iterator[str]:
    """Survey tools write 99 or -9 for "no answer". That leaves a gap wider than the scale."""
    for (question,), rows in sorted(frame.partition_by("question", as_dict=True).items()):
        values = rows["rating"].unique().sort().to_list()
        gaps = [(b - a, a, b) for a, b in pairwise(values)]
        if not gaps:
            continue
        widest, below, above = max(gaps)
        if widest > _STRAY_STEPS * min(gaps)[0] and widest > (values[-1] - values[0]) / 2:
            yield (
                f"The ratings of {clip(question, 60)} jump from {below:g} to {above:g}. "
                "If some mean 'no answer', the results are wrong: add --scale."
            )
