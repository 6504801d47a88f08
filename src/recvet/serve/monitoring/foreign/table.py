"""Anyone's log: a table with a row for each answered request, or for each of its items."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import chain
from pathlib import Path

import polars as pl

from recvet.config.schema import DataConfig
from recvet.config.validation import validate
from recvet.core.errors import examples
from recvet.core.messages import Answer, Request
from recvet.data import cells
from recvet.data.frames import ROW
from recvet.data.schemas import INTERACTIONS, ITEM_ID_NAMES, RECORDED, USER_NAMES, Schema
from recvet.data.tables import Table, read_named
from recvet.data.times import timestamps
from recvet.serve.monitoring.foreign import answers, feedback, requests
from recvet.serve.traffic.records import Exchange

_SCHEMA = Schema(
    "log",
    {
        **{role: INTERACTIONS.roles[role] for role in ("timestamp", "time_of_day")},
        "user": USER_NAMES,
        "session": ("session", "sessionid", "conversationid"),
        "request_id": ("requestid",),
        "request": ("request", "messages", "message", "query", "prompt", "input"),
        "text": (*RECORDED.roles["text"], "reply"),
        "items": (*RECORDED.roles["items"], "itemids", "titles", *ITEM_ID_NAMES, "item", "title"),
        "explanation": ("explanation", "reason"),
        "feedback": ("feedback", "rating"),
        "clicked": ("clicked", "clicks", "click"),
        "arm": ("arm", "variant", "model"),
        "outcome": ("outcome", "status", "statuscode", "httpstatus"),
        **{role: (role,) for role in ("error", "fallback", "intent", "attributes")},
    },
    required=("timestamp",),
    verbatim=("text",),
    cure="Name it with --column {role}=YOURS. For lists of ids or titles, 'items' replaces 'text'.",
)
_YEAR_9999 = 253e9


def read_foreign(
    path: Path,
    columns: Mapping[str, str],
    groups: Sequence[str],
    data: DataConfig,
    notices: list[str],
) -> Iterable[Exchange]:
    """Of the further columns, those in `groups` become the user's attributes."""
    table = read_named(path, _SCHEMA, columns, data.encoding)
    if "text" not in table and "items" not in table:
        raise _SCHEMA.missing(table.source, "text", table.own_names)
    notices += [*table.notices, *_unread(table, groups)]
    exchanges = _exchanges(table, groups, data.date_format)
    if "items" not in table:
        return exchanges
    # They are held only until one shows that a row is a whole list.
    held = []
    for each in exchanges:
        held.append(each)
        if len(each.answer.items or ()) > 1:
            return chain(held, exchanges)
    joined = _joined(held, table.column("request_id"))
    if len(joined) < len(held):
        notices.append(f"Each row holds one item, and they were joined into {len(joined):,} lists.")
    return joined


def _exchanges(table: Table, groups: Sequence[str], date_format: str | None) -> Iterator[Exchange]:
    times = timestamps(table, date_format)
    problem = "the timestamp {} is no time. Correct it, or remove the row."
    table.refuse("timestamp", ~times.is_between(0, _YEAR_9999).fill_null(False), problem)
    further = table.attributes()
    stated = {name: cells.present(further[name]) for name in groups if name in further}
    frame = table.frame.with_columns(
        user=cells.without_point_zero(cells.present(table.column("user"))),
        session=cells.present(table.column("session")),
        items=answers.separated(table.column("items")),
        outcome=answers.outcomes(table),
        fallback=cells.flags(table, "fallback").fill_null(False),
        feedback=feedback.with_ones_as_likes(table.column("feedback")),
        clicked=answers.is_set(table.column("clicked")),
    )
    for index, row in enumerate(frame.iter_rows(named=True)):
        where, own = f"{table.source}, row {row[ROW]}", {n: c[index] for n, c in stated.items()}
        yield Exchange(
            id=f"row {row[ROW]}",
            time=times[index],
            request=validate(Request, requests.fields(row, own), where, prefix="request"),
            answer=validate(Answer, answers.fields(row), where),
            arm=row.get("arm"),
            feedback=feedback.given(row["feedback"] or "", row["clicked"], where),
        )


def _joined(exchanges: Sequence[Exchange], request_ids: pl.Series) -> list[Exchange]:
    """Without an id, the items of one request share their user and their time."""
    by_request: dict[object, list[Exchange]] = {}
    for each, request_id in zip(exchanges, request_ids, strict=True):
        by_request.setdefault((each.arm, request_id or (each.unit, each.time)), []).append(each)

    def whole(parts: list[Exchange]) -> Exchange:
        items = [item for part in parts for item in part.answer.items or ()]
        answer = parts[0].answer.model_copy(update={"items": items or None})
        given = [each for part in parts for each in part.feedback]
        return parts[0].model_copy(update={"answer": answer, "feedback": given})

    return list(map(whole, by_request.values()))


def _unread(table: Table, groups: Sequence[str]) -> Iterator[str]:
    if unused := [name for name in table.attributes() if name not in groups]:
        yield f"Columns that were not read: {examples(unused, 12)}. See --column and --group."
    if "explanation" in table and "items" not in table:
        yield "The column 'explanation' was not read: it goes with 'items', and not with 'text'."
    if strange := answers.unknown_outcomes(table):
        yield f"Outcomes such as {examples(strange)} are unknown, so the answer itself was judged."
