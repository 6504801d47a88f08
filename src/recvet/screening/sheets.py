"""The CSV files of `recvet screen`."""

from collections.abc import Sequence
from pathlib import Path

import polars as pl

from recvet.config.schema import DataConfig
from recvet.core.errors import InputError
from recvet.core.files import make_folder, write_text
from recvet.data import cells
from recvet.data.columns import with_columns
from recvet.data.dataset import Dataset
from recvet.data.schemas import DATASET_SCHEMAS
from recvet.data.spreadsheets import without_formulas
from recvet.data.tables import read_table
from recvet.screening.screen import Screen
from recvet.screening.weighting import STRAY

_DECIMALS = 12


def make_room(outputs: Sequence[Path], inputs: Sequence[Path]) -> None:
    """Before the work, which may be long."""
    taken = [path.resolve() for path in inputs]
    for path in outputs:
        if path.is_dir():
            raise InputError(f"{path} is a folder. Name a file, such as {path / 'suspects.csv'}.")
        if path.resolve() in taken:
            raise InputError(f"{path} is read or written by this command already. Name another.")
        taken.append(path.resolve())
        make_folder(path.parent)


def all_users(config: DataConfig, data: Dataset) -> pl.Series:
    """Also those who have used nothing, or nothing that is in the catalog."""
    users = [table["user"] for table in (data.interactions, data.users) if table is not None]
    if data.catalog is not None:
        schema = with_columns(DATASET_SCHEMAS["interactions"], config.columns)
        users.append(cells.ids(read_table(config.interactions, schema, config.encoding), "user"))
    return pl.concat(users).unique()


def suspicions(screen: Screen, everyone: pl.Series) -> pl.DataFrame:
    judged = pl.DataFrame({"user": screen.users, "suspicion": screen.suspicion})
    rows = everyone.to_frame("user").join(judged, "user", "left").fill_null(0)
    return rows.sort("suspicion", "user", descending=[True, False])


def strays(screen: Screen) -> pl.DataFrame:
    events, ids = screen.inventory.events, screen.inventory.catalog.frame["id"]
    rows = events.select("user", item=ids.gather(events["row"]), strayness=screen.strayness)
    listed = rows.filter(pl.col("strayness") > STRAY)
    return listed.sort("strayness", "user", "item", descending=[True, False, False])


def write(path: Path, table: pl.DataFrame) -> list[str]:
    """Ids are as written, unless a spreadsheet would run them. The notice, if any, says so."""
    inert = without_formulas(table)
    write_text(path, inert.write_csv(float_precision=_DECIMALS))
    if changed := (inert != table).select(pl.any_horizontal(pl.all()).sum()).item():
        return [
            f"{path}: in {changed:,} row(s), a spreadsheet would run an id as a formula. It has an "
            "apostrophe before its =, +, - or @."
        ]
    return []
