"""Everything that the user knows about their items and people."""

import hashlib
import json
from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

import polars as pl

from recvet.core.errors import InputError, examples, suggest
from recvet.core.hashing import digest
from recvet.data import cells
from recvet.data.catalog import Catalog, build_catalog
from recvet.data.delimited import ROW
from recvet.data.requests import build_requests
from recvet.data.schemas import CATALOG, INTERACTIONS, REQUESTS, USERS, Schema, plain
from recvet.data.tables import Source, Table, read_table
from recvet.data.times import timestamps

Columns = Mapping[str, str | Mapping[str, str]]

_SCHEMAS = {schema.name: schema for schema in (CATALOG, INTERACTIONS, USERS, REQUESTS)}


@dataclass(frozen=True, repr=False, eq=False)
class Dataset:
    """A catalog, interactions, users and real requests, each optional. Make one with `load`."""

    catalog: Catalog | None = None
    interactions: pl.DataFrame | None = None
    users: pl.DataFrame | None = None
    requests: list[dict[str, Any]] = field(default_factory=list)
    notices: list[str] = field(default_factory=list)

    @classmethod
    def load(
        cls,
        catalog: Source = None,
        interactions: Source = None,
        users: Source = None,
        requests: Source = None,
        *,
        columns: Columns | None = None,
        encoding: str | None = None,
        date_format: str | None = None,
    ) -> "Dataset":
        """Read each from a path, a pandas or polars frame, or a list of dicts.

        `columns` maps our names to yours where the usual ones do not apply: `{"title": "label"}`,
        or for one table only, `{"catalog": {"title": "label"}}`.
        """
        sources = dict(zip(_SCHEMAS, (catalog, interactions, users, requests), strict=True))
        tables = _read_tables(sources, columns or {}, encoding)
        notices = [notice for table in tables.values() for notice in table.notices]
        items = build_catalog(tables["catalog"], notices) if "catalog" in tables else None
        events = people = None
        if "interactions" in tables:
            events = build_interactions(tables["interactions"], date_format)
            if items is not None:
                events = _within_catalog(events, items, tables, notices)
        if "users" in tables:
            people = _build_users(tables["users"])
            if events is not None:
                require_shared_ids(
                    (tables["users"].source, people["user"]),
                    (tables["interactions"].source, events["user"]),
                )
        asked = build_requests(tables["requests"], notices) if "requests" in tables else []
        return cls(items, events, people, asked, notices)

    def __repr__(self) -> str:
        parts = {name: getattr(self, name) for name in _SCHEMAS}
        sizes = (f"{name}={len(part):,}" for name, part in parts.items() if part is not None)
        return f"Dataset({', '.join(sizes)})"

    def ranked_catalog(self) -> Catalog | None:
        """The catalog with popularity from all interactions, for when none is held out."""
        if self.catalog is None or self.interactions is None:
            return self.catalog
        return self.catalog.with_popularity(self.interactions["item"])

    @cached_property
    def fingerprints(self) -> dict[str, str]:
        """Hashes of the content, so that saving a file in another format changes nothing."""
        frames = {
            "catalog": None if self.catalog is None else self.catalog.frame,
            "interactions": self.interactions,
            "users": self.users,
        }
        found = {name: _fingerprint(frame) for name, frame in frames.items() if frame is not None}
        if self.requests:
            found["requests"] = digest(self.requests)
        return found


def _fingerprint(frame: pl.DataFrame) -> str:
    hashed = hashlib.blake2b(json.dumps(frame.columns).encode(), digest_size=16)
    for part in frame.iter_slices(100_000):
        hashed.update(part.write_ndjson().encode())
    return hashed.hexdigest()


def _read_tables(
    sources: Mapping[str, Source], columns: Columns, encoding: str | None
) -> dict[str, Table]:
    tables = {
        name: read_table(source, _with_columns(_SCHEMAS[name], columns), encoding)
        for name, source in sources.items()
        if source is not None
    }
    for key, choice in columns.items():
        if isinstance(choice, str):
            _require_column(key, choice, _SCHEMAS, tables)
        elif key not in _SCHEMAS:
            raise InputError(f"data.columns has no table '{key}'. {suggest(key, _SCHEMAS)}")
        else:
            for role, name in choice.items():
                _require_column(role, name, {key: _SCHEMAS[key]}, tables)
    return tables


def _with_columns(schema: Schema, columns: Columns) -> Schema:
    shared = {role: name for role, name in columns.items() if isinstance(name, str)}
    if "id" in shared:
        shared.setdefault("item", shared["id"])
    own = columns.get(schema.name, {})
    return schema.choosing({**shared, **({} if isinstance(own, str) else own)})


def _require_column(
    role: str, name: str, schemas: Mapping[str, Schema], tables: Mapping[str, Table]
) -> None:
    """A column that the user named and that is not there must not be passed over."""
    roles = {known for schema in schemas.values() for known in schema.roles}
    if role not in roles:
        raise InputError(
            f"data.columns has no key '{role}'; write our name on the left and yours on the "
            f"right. {suggest(role, roles)}"
        )
    able = [tables[n] for n, schema in schemas.items() if n in tables and role in schema.roles]
    if able and not any(plain(table.headers.get(role, "")) == plain(name) for table in able):
        has = [*able[0].headers.values(), *able[0].extras]
        raise InputError(f"{able[0].source} has no column '{name}'. {suggest(name, has)}")


def build_interactions(table: Table, date_format: str | None = None) -> pl.DataFrame:
    """One row for each user and item: the earliest, so a repeat is never held out as news."""
    events = pl.DataFrame(
        {
            "user": cells.ids(table, "user"),
            "item": cells.ids(table, "item"),
            "rating": cells.numbers(table, "rating"),
            "timestamp": timestamps(table, date_format),
        }
    )
    return events.sort("user", "item", "timestamp", "rating").unique(
        ["user", "item"], keep="first", maintain_order=True
    )


def _within_catalog(
    events: pl.DataFrame, catalog: Catalog, tables: Mapping[str, Table], notices: list[str]
) -> pl.DataFrame:
    source, known = tables["interactions"].source, catalog.frame["id"]
    require_shared_ids((source, events["item"]), (tables["catalog"].source, known))
    is_known = events["item"].is_in(known.implode())
    if strays := events["item"].filter(~is_known).to_list():
        notices.append(
            f"{source}: {len(strays):,} of {len(events):,} interactions name items that are not "
            f"in the catalog ({examples(dict.fromkeys(strays))}), and were left out."
        )
    return events.filter(is_known)


def require_shared_ids(*sides: tuple[str, pl.Series]) -> None:
    """Two files that share no id would silently score zero."""
    (one, ours), (other, theirs) = sides
    if not ours.is_in(theirs.implode()).any():
        raise InputError(
            f"{one} and {other} share no ids: the first has "
            f"{examples(ours.unique(maintain_order=True))} and the second "
            f"{examples(theirs.unique(maintain_order=True))}. Check for lost leading zeros, and "
            "that the right columns are read."
        )


def _build_users(table: Table) -> pl.DataFrame:
    attributes = {name.partition(":")[0].lower(): table.frame[name] for name in table.extras}
    people = pl.DataFrame({"user": cells.ids(table, "user"), **dict(sorted(attributes.items()))})
    is_first = people.select(pl.struct(pl.exclude(ROW)).is_first_distinct()).to_series()
    table.refuse(
        "user",
        is_first & ~people["user"].is_first_distinct(),
        "the user {} has an earlier row with other values. Keep one row for each user.",
    )
    return people.filter(is_first).sort("user")
