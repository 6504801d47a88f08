"""The people's data that a model learns from, and its division into shards."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field

import polars as pl

from recvet.core.errors import InputError, suggest
from recvet.core.hashing import shard_of
from recvet.data.catalog import Catalog
from recvet.data.dataset import Dataset
from recvet.language.pack import Pack
from recvet.recommenders.inventory import Inventory
from recvet.training.examples import Example

_EVENTS = pl.Schema(
    {"user": pl.String(), "row": pl.UInt32(), "rating": pl.Float64(), "timestamp": pl.Float64()}
)


@dataclass(frozen=True)
class Material:
    """What is new in one stage of training. `groups` gives users their group, for re-weighting."""

    events: pl.DataFrame
    examples: Sequence[Example]
    groups: dict[str, str]
    clients: dict[str, str] = field(default_factory=dict)
    """Each user's client in a federation, where a column of the data names it."""

    @property
    def users(self) -> set[str]:
        named = (example.user for example in self.examples if example.user is not None)
        return {*self.events["user"].unique(), *named}

    def of(self, belongs: Callable[[str | None], bool]) -> "Material":
        """The part that is some users'. None stands for the examples that name nobody."""
        users = pl.Series(list(filter(belongs, self.events["user"].unique())), dtype=pl.String)
        return Material(
            self.events.filter(pl.col("user").is_in(users.implode())),
            [example for example in self.examples if belongs(example.user)],
            {user: group for user, group in self.groups.items() if belongs(user)},
            {user: client for user, client in self.clients.items() if belongs(user)},
        )

    def answering(self, interactions: pl.DataFrame) -> list[Example]:
        """The examples whose answer gives their user one of these items."""
        if not self.examples:
            return []
        pairs = set(interactions.select("user", "item").iter_rows())
        return [
            example
            for example in self.examples
            if any((example.user, item.id) in pairs for item in example.answer.items or ())
        ]

    def in_shard(self, shard: int, shards: int) -> "Material":
        """Examples that name nobody go to every shard."""
        return self.of(lambda user: user is None or shard_of(user, shards) == shard)


def events_of(data: Dataset, catalog: Catalog) -> pl.DataFrame:
    """The interactions by row of this catalog, each user's in order of time."""
    if data.interactions is None:
        return pl.DataFrame(schema=_EVENTS)
    rows = catalog.frame.select(item="id").with_row_index("row")
    # Were ties in the catalog's order, a model would learn that order.
    lot = pl.concat_str("user", "item", separator="\n").hash()
    events = data.interactions.join(rows, "item").sort("user", "timestamp", lot)
    return events.select(*_EVENTS).cast(_EVENTS)


def by_user(data: Dataset, column: str, users: set[str], setting: str) -> dict[str, str]:
    """These users' values in the column of `data.users` that a setting names."""
    columns = [] if data.users is None else data.users.drop("user").columns
    if data.users is None or column.lower() not in columns:
        raise InputError(f"{setting} names no column of data.users. {suggest(column, columns)}")
    rows = data.users.select("user", pl.col(column.lower())).drop_nulls().sort("user").iter_rows()
    return {user: value for user, value in rows if user in users}


def inventory_of(
    catalog: Catalog, stages: Iterable[Material], pack: Pack, domain: str
) -> Inventory:
    """Its events also say in which `stage` they came."""
    parts = (stage.events.with_columns(stage=number) for number, stage in enumerate(stages))
    events = pl.concat(parts).sort("user", "stage", maintain_order=True)
    counted = catalog.with_popularity(catalog.frame["id"].gather(events["row"]))
    return Inventory(counted, events, pack, domain)
