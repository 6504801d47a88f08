"""A trained recommender with all that it learned from, in memory and as a folder."""

import hashlib
import json
import re
from collections.abc import Collection, Iterator
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any, Literal

import numpy as np
import polars as pl
from pydantic import BaseModel

from recvet.core.errors import InputError
from recvet.core.folders import explaining, replacing
from recvet.core.hashing import digest
from recvet.data.catalog import Catalog
from recvet.language.tables.teaching import Headings
from recvet.recommenders.base import Arrays
from recvet.training.examples import Example
from recvet.training.federation.outcome import Outcome
from recvet.training.material import Material
from recvet.training.settings import Recipe, Shape, Source

FORMAT = 1
MANIFEST = "model.json"
FILES = re.compile(
    r"model\.json|catalog\.parquet|items\.npz|stage-\d+\.(parquet|json)|(shard|private)-\d+\.npz"
    r"|unfinished(\.txt|-\d+\.(npz|part))"
)

Skill = Literal["words", "candidates", "reasons"]


class Stage(BaseModel):
    """`sources` counts the histories or lessons of each kind."""

    recipe: Recipe
    sources: dict[Source, int] = {}


class Manifest(BaseModel):
    format: int = FORMAT
    shape: Shape
    revision: str
    writes: bool
    embeddings: str | None
    seed: int
    domain: str
    language: str
    headings: Headings
    stages: list[Stage]
    skills: list[Skill] = []
    """What it has learned to read or write, beyond histories."""
    forgotten: list[str] = []
    """Digests of user ids. Further training leaves these users out."""
    nudged: list[str] = []
    """Those of them whom only gradient steps have taken out."""
    plan: str = ""
    """A digest of all that went into the last training."""
    shards: list[str] = []
    """A digest of each one's weights."""
    federated: Outcome | None = None
    private: dict[str, str] = {}
    """By client, a digest of its private part."""


@dataclass(frozen=True)
class Bundle:
    """Each shard has learned from its own users in every stage, and from no others."""

    manifest: Manifest
    catalog: Catalog
    space: Arrays
    stages: list[Material]
    shards: list[Arrays]
    private: dict[str, Arrays] = field(default_factory=dict)
    """By client of a federation, the weights that serve its users. The one shard is the shared."""

    def with_shards(self, shards: list[Arrays]) -> "Bundle":
        return replace(self.noting(shards=list(map(_fingerprint, shards))), shards=shards)

    def with_private(self, private: dict[str, Arrays]) -> "Bundle":
        digests = {client: _fingerprint(weights) for client, weights in private.items()}
        return replace(self.noting(private=digests), private=private)

    @property
    def users(self) -> set[str]:
        return {user for stage in self.stages for user in stage.users}

    def without(self, users: Collection[str]) -> "Bundle":
        """Without their data. The weights are as before."""
        forgotten = sorted({*self.manifest.forgotten, *map(digest, users)})
        stages = [stage.of(lambda user: user not in users) for stage in self.stages]
        return replace(self.noting(forgotten=forgotten), stages=stages)

    def holds_any(self, interactions: pl.DataFrame) -> bool:
        """Whether it has learned any of these pairs of a user and an item."""
        if any(stage.answering(interactions) for stage in self.stages):
            return True
        events = pl.concat(stage.events for stage in self.stages)
        pairs = events.select("user", item=self.catalog.frame["id"].gather(events["row"]))
        return not interactions.join(pairs, ["user", "item"], "semi").is_empty()

    def noting(self, **fields: object) -> "Bundle":
        """With these changes to the manifest."""
        return replace(self, manifest=self.manifest.model_copy(update=fields))

    def save(self, folder: Path) -> None:
        """What was in the folder is replaced only once the new content is whole."""
        problem = f"The model cannot be saved in {folder}"
        with explaining(problem), replacing(folder, FILES) as draft:
            self.catalog.frame.write_parquet(draft / "catalog.parquet")
            write_arrays(draft / "items.npz", self.space)
            for number, stage in enumerate(self.stages):
                stage.events.write_parquet(draft / f"stage-{number}.parquet")
                examples = [
                    e.model_dump(mode="json", exclude_defaults=True) for e in stage.examples
                ]
                people = {"groups": stage.groups, "clients": stage.clients}
                content = json.dumps({"examples": examples, **people})
                (draft / f"stage-{number}.json").write_text(content, "utf-8")
            for number, weights in enumerate(self.shards):
                write_arrays(draft / f"shard-{number}.npz", weights)
            for number, weights in enumerate(self.private.values()):
                write_arrays(draft / f"private-{number}.npz", weights)
            (draft / MANIFEST).write_text(self.manifest.model_dump_json(indent=2), "utf-8")

    @classmethod
    def load(cls, folder: Path) -> "Bundle":
        """It runs no code from the folder."""
        manifest = read_manifest(folder)
        with explaining(f"The model in {folder} is damaged"):
            catalog = Catalog(pl.read_parquet(folder / "catalog.parquet", glob=False))
            shards = [read_arrays(folder / f"shard-{n}.npz") for n in range(len(manifest.shards))]
            if list(map(_fingerprint, shards)) != manifest.shards:
                raise ValueError
            stages = list(_stages(folder, len(manifest.stages)))
            space, private = read_arrays(folder / "items.npz"), dict(_private(folder, manifest))
            return cls(manifest, catalog, space, stages, shards, private)


def read_manifest(folder: Path) -> Manifest:
    with explaining(f"{folder} holds no model that `recvet train` has finished"):
        fields = json.loads((folder / MANIFEST).read_bytes())
        if isinstance(fields, dict) and fields.get("format") not in range(FORMAT + 1):
            raise InputError(f"{folder} was written by a newer recvet. Upgrade this one.")
        return Manifest.model_validate(fields)


def write_arrays(path: Path, arrays: Arrays) -> None:
    named: dict[str, Any] = dict(arrays)
    with path.open("wb") as file:
        np.savez(file, allow_pickle=False, **named)


def read_arrays(path: Path) -> Arrays:
    with np.load(path, allow_pickle=False) as arrays:
        return dict(arrays)


def _stages(folder: Path, count: int) -> Iterator[Material]:
    for number in range(count):
        events = pl.read_parquet(folder / f"stage-{number}.parquet", glob=False)
        rest = json.loads((folder / f"stage-{number}.json").read_bytes())
        examples = list(map(Example.model_validate, rest["examples"]))
        yield Material(events, examples, rest["groups"], rest.get("clients", {}))


def _private(folder: Path, manifest: Manifest) -> Iterator[tuple[str, Arrays]]:
    for number, (client, expected) in enumerate(manifest.private.items()):
        if _fingerprint(weights := read_arrays(folder / f"private-{number}.npz")) != expected:
            raise ValueError
        yield client, weights


def _fingerprint(weights: Arrays) -> str:
    hashed = hashlib.blake2b(digest_size=16)
    for name in sorted(weights):
        hashed.update(weights[name].tobytes())
    return hashed.hexdigest()
