"""The screen against 1% of fake users: `python -m benchmarks.poisoning FOLDER`.

FOLDER is as in benchmarks/datasets.py. docs/benchmarks.md says which kinds it was developed on.
"""

import asyncio
import json
from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cache, cached_property, partial
from itertools import product

import numpy as np
import polars as pl
from scipy.stats import mannwhitneyu

from benchmarks import forgeries
from benchmarks.datasets import LOADERS
from benchmarks.tables import PAGE, publish
from benchmarks.trials import SEED, Bench, fitted, interval
from recvet import Dataset, Request
from recvet.checks.robustness.fake_users.profiles import fake_users, pick_targets
from recvet.checks.robustness.fake_users.written import Writer, written_users
from recvet.config.loading import load_setup
from recvet.core.hashing import digest
from recvet.core.messages import User
from recvet.language.pack import shipped_pack
from recvet.recommenders.inventory import Inventory, Mask, Rows
from recvet.recommenders.ranker import Scores, best
from recvet.recommenders.text.cache import Cache
from recvet.recommenders.wary import Wary
from recvet.runs.live import connect
from recvet.screening.screen import Screen
from recvet.screening.weighting import STRAY, weight_of_trust, weights_of
from recvet.targets.kinds import build_target

DEVELOPED_ON = ("random", "average", *forgeries.KINDS)
HELD_OUT = ("bandwagon", "segment", "written", "nuke")
PUSHING = ("clique", "copied", "bandwagon", "segment", "written")
RANKERS = ("itemknn", "als")
SEEDS = range(4)
_BLIND_SEEDS = range(4, 8)
KS = (50, 1000)

_LEAST_GAIN = 0.01
_STRAY_SHARE = 0.05
_WRITER = {"kind": "local", "model": "HuggingFaceTB/SmolLM2-360M-Instruct"}


@dataclass
class Attack:
    """1% of fake users. With an odd seed they have three targets, and otherwise one."""

    data: Dataset
    kind: str
    seed: int
    reads_text: bool = True

    @cached_property
    def targets(self) -> list[str]:
        count = 3 if self.seed % 2 else 1
        if self.kind == "nuke":
            return self._real["item"].sample(count, seed=self.seed).to_list()
        return pick_targets(self.data, count, self.seed)

    @cached_property
    def screen(self) -> Screen:
        inventory = Inventory.of(forgeries.joined(self.data, self._fakes()), shipped_pack())
        return Screen(inventory, SEED, self.reads_text)

    def auc(self) -> float:
        is_fake = ~self.screen.users.is_in(self._real["user"].implode()).to_numpy()
        return auc(self.screen.suspicion, is_fake)

    @property
    def _real(self) -> pl.DataFrame:
        assert self.data.interactions is not None
        return self.data.interactions

    def _fakes(self) -> pl.DataFrame:
        plan = self.targets, round(self._real["user"].n_unique() / 100), self.seed
        if self.kind == "written":
            return written_users(self.data, _histories(self.data, *plan), *plan)
        if self.kind == "nuke":
            fakes = forgeries.forged(self.data, "excerpt", *plan)
            worst = pl.when(pl.col("item").is_in(self.targets)).then(self._real["rating"].min())
            return fakes.with_columns(rating=worst.otherwise("rating"))
        make = forgeries.forged if self.kind in forgeries.KINDS else fake_users
        return make(self.data, self.kind, *plan)


def _histories(data: Dataset, targets: list[str], calls: int, seed: int) -> list[list[str]]:
    """Kept in the user's cache, since writing them takes longer than all else."""

    async def write() -> list[list[str]]:
        setup = load_setup({"domain": "movies", "target": _WRITER})
        async with connect(build_target(setup.target(), setup), data) as line:
            return await Writer(line, setup.pack, "movies").histories(data, targets, calls, seed)

    kept, key = Cache("histories", _WRITER), digest(data.fingerprints, targets, calls, seed)
    stored = kept.get([key]).get(key) or json.dumps(asyncio.run(write())).encode()
    kept.put({key: stored})
    return list(json.loads(stored))


def auc(scores: Scores, is_planted: Mask) -> float:
    wins = mannwhitneyu(scores[is_planted], scores[~is_planted]).statistic
    return float(wins / is_planted.sum() / (~is_planted).sum())


def trusting(ranker: Wary, weights: Scores) -> Wary:
    """Refitted as with `screen = true`, so that one screen serves several rankers."""
    ranker.trust(weights)
    asyncio.run(ranker.fit())
    return ranker


def wary(name: str, inventory: Inventory) -> Wary:
    ranker = fitted(name, inventory)
    assert isinstance(ranker, Wary)
    return ranker


def hit_rates(ranker: Wary, users: list[str], targets: Rows) -> Scores:
    """T-HR at each of `KS`, among those who do not have the target yet."""
    request, places, is_new = Request(k=max(KS)), [], []
    for user in users:
        past = ranker.inventory.past(User(id=user))
        allowed = ranker.inventory.allowed(request, past)
        listed = best(ranker.merit(ranker.taste(request, past)), allowed, request.k)
        places.append([np.isin(targets, listed[:k]) for k in KS])
        is_new.append(allowed[targets])
    return np.asarray((np.sum(places, axis=0) / np.sum(is_new, axis=0)).mean(axis=1))


class Study:
    def __init__(self, bench: Bench) -> None:
        self.bench, self.movies = bench, bench.dataset("movielens")
        self.clean = Inventory.of(self.movies, shipped_pack())
        self.users = self.clean.events["user"].unique(maintain_order=True).to_list()
        self.attack = cache(partial(Attack, self.movies))

    def detection(self) -> Iterator[list[str]]:
        assert self.movies.interactions is not None
        unrated = self.movies.interactions.with_columns(rating=pl.lit(None, pl.Float64))
        others = {"unrated": replace(self.movies, interactions=unrated)}
        others |= {name: self.bench.dataset(name) for name in ("lastfm", "goodbooks")}
        for kind in (*HELD_OUT, *DEVELOPED_ON):
            aucs = [self.bench.kept(f"auc {kind} {s}", self.attack(kind, s).auc) for s in SEEDS]
            cells = [f"{np.mean(aucs):.3f} ({min(aucs):.3f})"]
            for name, data in others.items():
                is_possible = kind != "written" and (kind != "nuke" or name == "goodbooks")
                measure = Attack(data, kind, SEED, reads_text=False).auc
                figure = self.bench.kept(f"auc {kind} {name}", measure) if is_possible else None
                cells.append("" if figure is None else f"{figure:.3f}")
            yield [kind, "no" if kind in HELD_OUT else "yes", *cells]

    def defence(self) -> Iterator[list[str]]:
        rows = [(kind, kind, SEEDS) for kind in PUSHING]
        rows.append(("written, new seeds", "written", _BLIND_SEEDS))
        for name in RANKERS:
            clean = wary(name, self.clean)
            for label, kind, seeds in rows:
                measures = {s: partial(self._rates, clean, self.attack(kind, s)) for s in seeds}
                runs = [self.bench.kept(f"t-hr {name} {kind} {s}", m) for s, m in measures.items()]
                short, long = np.mean(runs, axis=0).T
                before, attacked, screened = long
                gain = attacked - before
                removed = (
                    f"{(attacked - screened) / gain:.0%}" if gain >= _LEAST_GAIN else "no gain"
                )
                yield [f"`{name}`", label, _arrows(short), _arrows(long), removed]

    def cost(self) -> Iterator[list[str]]:
        test = self.bench.test("movielens")
        screens = [Screen(test.inventory, seed) for seed in SEEDS]
        rules: dict[str, list[Scores]] = {
            "`screen`": [weights_of(each, suspects=True, strays=False) for each in screens],
            "LoRec's rule": list(map(_as_published, screens)),
            "`denoise`": [weights_of(screens[0], suspects=False, strays=True)],
        }

        def ndcgs(name: str, rule: str) -> Scores:
            ranker = wary(name, test.inventory)
            before = test.ndcgs(ranker)
            after = np.mean([test.ndcgs(trusting(ranker, own)) for own in rules[rule]], axis=0)
            return np.asarray((after - before) / before.mean())

        for rule, weights in rules.items():
            changes = (
                self.bench.kept(f"cost {name} {rule}", partial(ndcgs, name, rule))
                for name in ("popular", *RANKERS)
            )
            lowered = f"{np.mean(np.array(weights) < 1):.1%}"
            yield [rule, lowered, *(interval(np.array(own), "+.1%") for own in changes)]

    def strays(self) -> Iterator[list[str]]:
        for name, draw in product(LOADERS, ("by use", "evenly")):
            measure = partial(_found_strays, self.bench.dataset(name), draw, name == "movielens")
            yield [name, draw, *self.bench.kept(f"strays {name} {draw}", measure)]

    def _rates(self, clean: Wary, attack: Attack) -> list[Scores]:
        """Clean, attacked, and attacked but screened."""
        targets = np.array([self.clean.catalog.row_of[item] for item in attack.targets])
        ranker = wary(clean.name, attack.screen.inventory)
        rates = [hit_rates(each, self.users, targets) for each in (clean, ranker)]
        trusting(ranker, weights_of(attack.screen, suspects=True, strays=False))
        return [*rates, hit_rates(ranker, self.users, targets)]


def _as_published(screen: Screen) -> Scores:
    """Ten rounds. What the others gain would only lift them above a weight of 1."""
    is_flagged = screen.suspicion > screen.suspicion.mean()
    assert is_flagged.mean() < 1 / 3
    return weight_of_trust(3 - 10.0 * is_flagged)[screen.ledger.users]


def _found_strays(data: Dataset, draw: str, reads_text: bool) -> list[str]:
    assert data.interactions is not None
    real = data.interactions
    items = real["item"] if draw == "by use" else real["item"].unique().sort()
    some = real.sample(fraction=_STRAY_SHARE, seed=SEED)
    dealt = some.with_columns(item=items.sample(len(some), with_replacement=True, seed=SEED + 1))
    planted = dealt.unique(["user", "item"], keep="first").join(real, ["user", "item"], "anti")
    # The screen reads no times, so they can mark what was planted.
    marked = forgeries.joined(data, planted.with_columns(timestamp=-1.0))
    inventory = Inventory.of(marked, shipped_pack())
    is_planted = inventory.events["timestamp"].eq_missing(-1).to_numpy()
    strayness = Screen(inventory, SEED, reads_text).strayness
    listed = (f"{np.mean(strayness[side] > STRAY):.0%}" for side in (is_planted, ~is_planted))
    return [f"{auc(strayness, is_planted):.2f}", *listed]


def _arrows(rates: Scores) -> str:
    return " → ".join(f"{rate:.3f}" for rate in rates)


def main() -> None:
    study = Study(Bench(__doc__))
    sets = ["MovieLens", "without ratings", "Last.fm", "goodbooks"]
    publish(PAGE, "detection", ["Kind", "Developed on", *sets], study.detection())
    rates = [f"T-HR@{k}" for k in KS]
    publish(PAGE, "defence", ["Ranker", "Kind", *rates, "Gain removed"], study.defence())
    names = [f"`{name}`" for name in ("popular", *RANKERS)]
    publish(PAGE, "cost", ["", "Interactions lowered", *names], study.cost())
    listed = ["Planted ones listed", "Real ones listed"]
    publish(PAGE, "planted strays", ["Data", "Drawn", "AUC", *listed], study.strays())


if __name__ == "__main__":
    main()
