"""What the measurements of the rankers share."""

import argparse
import asyncio
import json
from collections.abc import Callable
from functools import cache
from pathlib import Path
from typing import Any

import numpy as np

from benchmarks.datasets import DOMAINS, LOADERS
from recvet import Dataset
from recvet.config.schema import AuditConfig
from recvet.language.pack import shipped_pack
from recvet.recommenders.base import Parts
from recvet.recommenders.inventory import Inventory
from recvet.recommenders.ranker import Ranker, Scores
from recvet.recommenders.registry import builtin_named, settings_of
from recvet.recommenders.tuning import Trial

SEED = 0
_DRAWS = 2000


class Bench:
    """Each result is a file under `--work`, so that an interrupted run goes on."""

    def __init__(self, description: str | None) -> None:
        parser = argparse.ArgumentParser(description=description)
        parser.add_argument("folder", type=Path)
        parser.add_argument("--work", type=Path, help="keep results here, and reuse them")
        arguments = parser.parse_args()
        self._folder, self._work = arguments.folder, arguments.work
        self.test, self.dataset = cache(self._test), cache(self._dataset)

    def kept(self, name: str, measure: Callable[[], Any]) -> Any:
        if self._work is None:
            return measure()
        if not (path := self._work / f"{name}.json").exists():
            self._work.mkdir(parents=True, exist_ok=True)
            path.write_text(json.dumps(measure(), default=np.ndarray.tolist), "utf-8")
        return json.loads(path.read_text("utf-8"))

    def _dataset(self, name: str) -> Dataset:
        return LOADERS[name](self._folder)

    def _test(self, dataset: str) -> Trial:
        """An audit's own split, with every user who has a liked item held out."""
        whole = Inventory.of(self.dataset(dataset), shipped_pack(), DOMAINS[dataset])
        return Trial(whole, AuditConfig().held_out, SEED, None)


def fitted(name: str, inventory: Inventory, **settings: object) -> Ranker:
    own = settings_of({"name": name, **settings}, "the benchmark")
    ranker = builtin_named(name)(own, Parts(inventory, seed=SEED))
    assert isinstance(ranker, Ranker)
    asyncio.run(ranker.fit())
    return ranker


def interval(values: Scores, form: str = ".3f") -> str:
    """The mean over users, with a 95% bootstrap interval."""
    draws = np.random.default_rng(SEED).choice(values, (_DRAWS, len(values))).mean(axis=1)
    low, high = np.quantile(draws, [0.025, 0.975])
    return f"{np.mean(values):{form}} ({low:{form}} to {high:{form}})"
