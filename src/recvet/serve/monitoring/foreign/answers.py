"""What was answered, from a text, a list of items, an Answer, or an API's body."""

from collections.abc import Mapping
from typing import Any, get_args

import polars as pl

from recvet.core.messages import Outcome
from recvet.data import cells
from recvet.data.schemas import CATALOG
from recvet.data.tables import Table
from recvet.serve.monitoring.foreign.bodies import as_object, text_in

_FINE = r"^(ok|success(ful)?|succeeded|completed?|done|2\d\d)$"
_FAILED = r"^(error|failure|fallback|timeout|timed.out|[45]\d\d)$"
_AN_ID = r"[\w.:-]*\d[\w.:-]*"
_IDS = rf"^[{{(]? *{_AN_ID}([,; ]+{_AN_ID})* *[}})]?$"
_NOT_SET = ["false", "no", "0", "0.0", "[]", "{}"]


def fields(row: Mapping[str, Any]) -> dict[str, Any]:
    body, found = as_object(row.get("text")), {"text": row.get("text")}
    if (text := text_in(body)) or isinstance(body.get("items"), list):
        found = {"text": text, "items": body.get("items") or None}
    items = cells.elements(row["items"]) or found.get("items") or ()
    outcome = "failed" if body.get("error") else row["outcome"] or body.get("outcome")
    return found | {
        "items": [_item(each, row.get("explanation")) for each in items] or None,
        "outcome": outcome if outcome in get_args(Outcome) else None,
        "fallback": row["fallback"] or body.get("fallback") is True,
    }


def _item(item: object, reason: str | None) -> dict[str, Any]:
    """Its keys may be any that a catalog's columns have."""
    if not isinstance(item, dict):
        return {"id": item, "title": item, "explanation": reason}
    keys = CATALOG.match(list(map(str, item)))
    named = {role: item.get(keys.get(role)) for role in ("id", "title")}
    return named | {"explanation": item.get("explanation") or item.get("reason") or reason}


def separated(lists: pl.Series) -> pl.Series:
    """With "|" between the items. The column as a whole shows what else stood there."""
    written = cells.present(lists).drop_nulls().str
    if written.contains(r"^\[|\|").any():
        return lists
    if written.contains(rf"{_IDS}|^\{{\}}$").all():
        return lists.str.strip_chars("{()} ").str.replace_all("[,; ]+", "|")
    is_parted = written.contains("[;\n]").sum() > lists.count() / 2
    return lists.str.replace_all("[;\n]", "|") if is_parted else lists


def outcomes(table: Table) -> pl.Series:
    """An error, or a status that tells of one, is `failed`."""
    stated = cells.without_point_zero(cells.present(table.column("outcome"))).str.to_lowercase()
    has_failed = stated.str.contains(_FAILED).fill_null(False) | is_set(table.column("error"))
    return cells.blank(stated, stated.str.contains(_FINE)).set(has_failed, "failed")


def unknown_outcomes(table: Table) -> list[str]:
    return sorted(set(outcomes(table).drop_nulls()) - set(get_args(Outcome)))


def is_set(written: pl.Series) -> pl.Series:
    return ~cells.present(written).str.to_lowercase().is_in(_NOT_SET).fill_null(True)
