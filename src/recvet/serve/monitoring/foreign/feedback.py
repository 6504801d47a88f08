"""What the user made of an answer, from an event, a rating, a thumb, or a Feedback."""

from typing import get_args

import polars as pl

from recvet.config.validation import validate
from recvet.core.errors import InputError, suggest
from recvet.data import cells
from recvet.serve.traffic.records import Event, Feedback

_EVENTS: dict[str, Event | None] = {
    **{event: event for event in get_args(Event)},
    **dict.fromkeys(["true", "yes", "up", "thumbs_up", "positive"], "like"),
    **dict.fromkeys(["down", "thumbs_down", "negative", "-1"], "dislike"),
    **dict.fromkeys(["false", "no", "0", ""]),
    "0.5": "dislike",
}


def with_ones_as_likes(column: pl.Series) -> pl.Series:
    """Beside 0 or -1, a 1 is a thumb. Beside higher numbers it is one star."""
    written = cells.present(column).str.replace(r"\.0+$", "").str.to_lowercase()
    return written if (cells.as_numbers(written) > 1).any() else written.replace("1", "like")


def given(cell: str, is_clicked: bool, where: str) -> list[Feedback]:
    return [*_in_cell(cell, where), *([Feedback(event="click")] if is_clicked else [])]


def _in_cell(cell: str, where: str) -> list[Feedback]:
    if cell in _EVENTS:
        return [Feedback(event=_EVENTS[cell])] if _EVENTS[cell] else []
    if isinstance(written := cells.nested(cell), dict | list):
        entries = written if isinstance(written, list) else [written]
        return [validate(Feedback, each, where, prefix="feedback") for each in entries]
    try:
        return [Feedback(rating=float(cell.replace(",", ".")))]
    except ValueError:
        raise InputError(
            f"{where}: the feedback {cell[:60]!r} is no rating from 1 to 5, and no event. "
            + suggest(cell, filter(None, _EVENTS))
        ) from None
