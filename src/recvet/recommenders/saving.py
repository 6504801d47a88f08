"""A fitted recommender as a folder of JSON, Parquet and plain arrays. Loading runs no code."""

import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np
import polars as pl
from pydantic import BaseModel

from recvet.core.errors import InputError
from recvet.core.folders import explaining, replacing
from recvet.core.hashing import digest
from recvet.data.catalog import Catalog
from recvet.language.pack import Pack
from recvet.recommenders.base import FITTED, Builtin, Parts, Settings
from recvet.recommenders.inventory import Inventory
from recvet.recommenders.llm import Llm
from recvet.recommenders.registry import builtin_named

FORMAT = 1
_MANIFEST = "recommender.json"
FILES = re.compile(r"recommender\.json|(catalog|events)\.parquet|learned\.npz")


class Manifest(BaseModel):
    """`data` holds the fingerprints of what it was fitted on."""

    format: int = FORMAT
    name: str
    settings: dict[str, Any]
    seed: int
    domain: str
    language: str
    data: dict[str, str]

    @property
    def fingerprint(self) -> str:
        return digest(self.model_dump())


def save(model: Builtin, manifest: Manifest, folder: Path) -> None:
    """An earlier model in that folder is replaced only once the new one is whole."""
    require_free(folder)
    write(model, manifest, folder)


def write(model: Builtin, manifest: Manifest, folder: Path) -> None:
    problem = f"The recommender cannot be saved in {folder}"
    with explaining(problem), replacing(folder, FILES) as draft:
        model.inventory.catalog.frame.write_parquet(draft / "catalog.parquet")
        model.inventory.events.write_parquet(draft / "events.parquet")
        arrays: dict[str, Any] = dict(model.learned())
        np.savez_compressed(draft / "learned.npz", allow_pickle=False, **arrays)
        (draft / _MANIFEST).write_text(manifest.model_dump_json(indent=2), "utf-8")


def require_free(folder: Path) -> None:
    with explaining(f"The recommender cannot be saved in {folder}"):
        names = {file.name for file in folder.iterdir()} if folder.exists() else set()
        # Without a manifest, a catalog.parquet is the user's own.
        if names and not (_MANIFEST in names and all(map(FILES.fullmatch, names))):
            raise InputError(f"{folder} holds other files. Name a new or empty folder.")


def read_manifest(folder: Path) -> Manifest:
    with explaining(f"{folder} is no saved recommender"):
        manifest = Manifest.model_validate_json((folder / _MANIFEST).read_bytes())
    if manifest.format > FORMAT:
        raise InputError(f"{folder} was written by a newer recvet. Upgrade this one.")
    return manifest


def require_as_fitted(settings: Settings, manifest: Manifest, where: str) -> None:
    """A change that only a fit can make would otherwise be reported, and have no effect."""
    given = settings.model_dump(mode="json")
    for name, field in type(settings).model_fields.items():
        wanted, saved = (table.get(name, field.default) for table in (given, manifest.settings))
        if FITTED in field.metadata and wanted != saved:
            raise InputError(
                f"{where}: the saved recommender was fitted with another '{name}'. Leave the "
                "setting out, or fit it again."
            )


def load(
    folder: Path, settings: Settings, pack: Pack, llm: Llm | None, *, is_audited: bool = False
) -> Builtin:
    manifest = read_manifest(folder)
    with explaining(f"The recommender in {folder} is damaged"):
        catalog, events = _frames(folder)
        inventory = Inventory(Catalog(catalog), events, pack, manifest.domain)
        parts = Parts(inventory, llm, manifest.seed, is_audited)
        model = builtin_named(manifest.name)(settings, parts)
        with np.load(folder / "learned.npz", allow_pickle=False) as arrays:
            model.restore(dict(arrays))
    return model


def holds_any(folder: Path, interactions: pl.DataFrame) -> bool:
    """Whether any of these pairs of a user and an item is in the saved histories."""
    with explaining(f"The recommender in {folder} is damaged"):
        catalog, events = _frames(folder)
        pairs = events.select("user", item=catalog["id"].gather(events["row"]))
    return not interactions.join(pairs, ["user", "item"], "semi").is_empty()


def users_in(folder: Path) -> set[str]:
    with explaining(f"The recommender in {folder} is damaged"):
        _, events = _frames(folder)
        return set(events["user"])


def _frames(folder: Path) -> Iterator[pl.DataFrame]:
    return (pl.read_parquet(folder / f"{n}.parquet", glob=False) for n in ("catalog", "events"))
