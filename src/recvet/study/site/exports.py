"""The researcher's tables."""

import json
from collections.abc import Sequence

import polars as pl

from recvet.study.design import KNOWN
from recvet.study.site.records import Participant

_STANDING = dict.fromkeys(["finished", "attentive"], pl.Boolean)
_TASTE = dict.fromkeys(["liked", "disliked"], pl.String)
_RATINGS = {
    **dict.fromkeys(["participant", "source", "explanation", "question"], pl.String),
    "rating": pl.Int64,
    "known": pl.Boolean,
    "position": pl.Int64,
    **dict.fromkeys(["intent", "item", "title", "text"], pl.String),
    **_TASTE,
    **_STANDING,
    "fallback": pl.Boolean,
}
_PARTICIPANTS = {
    **dict.fromkeys(["participant", "day"], pl.String),
    **_STANDING,
    "rated": pl.Int64,
    **_TASTE,
    "comment": pl.String,
}


def ratings(everyone: Sequence[Participant]) -> pl.DataFrame:
    """A row for each answer, as `recvet study analyze` reads it."""
    rows = []
    for participant in everyone:
        about = _about(participant)
        for position, pick in enumerate(participant.picks, 1):
            answers = {q.name: q.answer for q in pick.questions if q.expected is None}
            known = answers.pop(KNOWN, None)
            shown = pick.model_dump(exclude={"item", "questions"}) | {"position": position}
            shown |= {"item": pick.item.id, "title": pick.item.label}
            shown |= {"known": None if known is None else bool(known)}
            rows += [
                about | shown | {"question": question, "rating": rating}
                for question, rating in answers.items()
                if pick.is_rated
            ]
    return pl.DataFrame(rows, _RATINGS)


def participants(everyone: Sequence[Participant]) -> pl.DataFrame:
    rows = [
        _about(each)
        | {"day": each.day, "comment": each.comment or None}
        | {"rated": sum(pick.is_rated for pick in each.picks)}
        for each in everyone
    ]
    return pl.DataFrame(rows, _PARTICIPANTS).sort("day", "participant")


def conditions(rated: pl.DataFrame) -> pl.DataFrame:
    """A row for each condition, with the plain means of those who count."""
    keys = ["intent", "source", "explanation"]
    picks = rated.unique(["participant", "position"])
    counts = picks.group_by(keys).agg(picks=pl.len(), fallbacks=pl.sum("fallback"))
    counted = rated.filter("finished", "attentive", ~pl.col("fallback"))
    if not counted.is_empty():
        named = counted.with_columns(question="mean " + pl.col("question"))
        means = named.pivot("question", index=keys, values="rating", aggregate_function="mean")
        counts = counts.join(means.with_columns(pl.exclude(keys).round(2)), keys, "left")
    return counts.sort(keys, descending=[True, False, False])


def _about(participant: Participant) -> dict[str, object]:
    taste = {
        side: json.dumps([title.label for title in getattr(participant, side)], ensure_ascii=False)
        for side in _TASTE
    }
    standing = {"finished": participant.has_finished, "attentive": participant.is_attentive}
    return {"participant": participant.id, **standing, **taste}
