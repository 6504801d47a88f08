"""Everything that the user knows about their items and people."""

import hashlib
import json
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

import polars as pl

from recvet.config.loading import Setup
from recvet.core.errors import InputError, examples
from recvet.core.hashing import digest
from recvet.data import cells
from recvet.data.catalog import Catalog, build_catalog
from recvet.data.columns import Columns, require_columns, require_known_roles, with_columns
from recvet.data.requests import build_requests
from recvet.data.schemas import DATASET_SCHEMAS
from recvet.data.tables import Source, Table, read_table
from recvet.data.times import timestamps

_SMALLEST_GROUP = 0.05


@dataclass(frozen=True, repr=False, eq=False)
class Dataset:
    """A catalog, interactions, users and real requests, each optional. Make one with `load`."""

    catalog: Catalog | None = None
    interactions: pl.DataFrame | None = None
    users: pl.DataFrame | None = None
    requests: list[dict[str, Any]] = field(default_factory=list)
    notices: list[str] = field(default_factory=list)
    triples: pl.DataFrame | None = None
    members: pl.DataFrame | None = None

    @classmethod
    def load(
        cls,
        catalog: Source = None,
        interactions: Source = None,
        users: Source = None,
        requests: Source = None,
        *,
        triples: Source = None,
        members: Source = None,
        columns: Columns | None = None,
        encoding: str | None = None,
        date_format: str | None = None,
    ) -> "Dataset":
        """Read each from a path, a pandas or polars frame, or a list of dicts.

        `triples` are facts (head, relation, tail), and `members` the users that the recommender
        was trained on.

        `columns` maps our names to yours where the usual ones do not apply: `{"title": "label"}`,
        or for one table only, `{"catalog": {"title": "label"}}`.
        """
        sources = (catalog, interactions, users, requests, triples, members)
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
                _compare_users(people, events, tables, notices)
        asked = build_requests(tables["requests"], notices) if "requests" in tables else []
        facts, trained_on = (_ids(tables.get(name), name) for name in ("triples", "members"))
        if trained_on is not None and events is not None:
            _compare_members(trained_on["user"], events["user"], tables, notices)
        return cls(items, events, people, asked, notices, facts, trained_on)

    def __repr__(self) -> str:
        parts = {name: getattr(self, name) for name in DATASET_SCHEMAS}
        sizes = (f"{name}={len(part):,}" for name, part in parts.items() if part is not None)
        return f"Dataset({', '.join(sizes)})"

    def ranked_catalog(self) -> Catalog | None:
        """The catalog with popularity from all interactions, for when none is held out."""
        if self.catalog is None or self.interactions is None:
            return self.catalog
        return self.catalog.with_popularity(self.interactions["item"])

    @cached_property
    def facts(self) -> frozenset[tuple[str, str, str]]:
        return frozenset(() if self.triples is None else self.triples.iter_rows())

    @cached_property
    def member_ids(self) -> frozenset[str]:
        return frozenset(() if self.members is None else self.members["user"])

    @cached_property
    def groups(self) -> dict[str, list[str]]:
        """The users' attributes that divide them into groups large enough to compare."""
        if self.users is None:
            return {}
        groups = {}
        for column in self.users.drop("user"):
            sizes = Counter(column.drop_nulls())
            least = max(_SMALLEST_GROUP * sizes.total(), 2)
            values = [value for value in sorted(sizes) if sizes[value] >= least]
            if len(values) > 1 and sum(sizes[value] for value in values) >= sizes.total() / 2:
                groups[column.name] = values
        return groups

    @cached_property
    def fingerprints(self) -> dict[str, str]:
        """Hashes of the content, so that saving a file in another format changes nothing."""
        frames = {
            "catalog": None if self.catalog is None else self.catalog.frame,
            "interactions": self.interactions,
            "users": self.users,
            "triples": self.triples,
            "members": self.members,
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
    sources: Sequence[Source], columns: Columns, encoding: str | None
) -> dict[str, Table]:
    require_known_roles(columns)
    tables = {
        name: read_table(source, with_columns(schema, columns), encoding)
        for (name, schema), source in zip(DATASET_SCHEMAS.items(), sources, strict=True)
        if source is not None
    }
    require_columns(columns, tables)
    return tables


def _ids(table: Table | None, schema: str) -> pl.DataFrame | None:
    """The distinct rows of a table that holds nothing but names."""
    if table is None:
        return None
    columns = {
        role: cells.ids(table, role).str.replace_all(r"\s+", " ")
        for role in DATASET_SCHEMAS[schema].roles
    }
    return pl.DataFrame(columns).unique().sort(pl.all())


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
    in_order = events.sort("user", "item", "timestamp", "rating", nulls_last=True)
    return in_order.unique(["user", "item"], keep="first", maintain_order=True)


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


def _compare_users(
    people: pl.DataFrame, events: pl.DataFrame, tables: Mapping[str, Table], notices: list[str]
) -> None:
    source, active = tables["users"].source, events["user"].unique(maintain_order=True)
    require_shared_ids((source, people["user"]), (tables["interactions"].source, active))
    if absent := active.filter(~active.is_in(people["user"].implode())).to_list():
        notices.append(
            f"{source} has no row for {len(absent):,} of {len(active):,} users with interactions "
            f"({examples(absent)}). They are asked without attributes."
        )


def _compare_members(
    members: pl.Series, active: pl.Series, tables: Mapping[str, Table], notices: list[str]
) -> None:
    source = tables["members"].source
    require_shared_ids((source, members), (tables["interactions"].source, active))
    if strays := members.filter(~members.is_in(active.implode())).to_list():
        notices.append(
            f"{source}: {len(strays):,} id(s) have no interactions ({examples(strays)})."
        )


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
    attributes = {name: cells.without_point_zero(c) for name, c in table.attributes().items()}
    attributes.pop("user", None)
    people = pl.DataFrame({"user": cells.ids(table, "user"), **attributes})
    is_first = people.select(pl.struct(pl.all()).is_first_distinct()).to_series()
    table.refuse(
        "user",
        is_first & ~people["user"].is_first_distinct(),
        "the user {} has an earlier row with other values. Keep one row for each user.",
    )
    return people.filter(is_first).sort("user")


def load_data(setup: Setup) -> Dataset:
    return Dataset.load(**dict(setup.config.data))
