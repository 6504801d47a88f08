"""A small world, and a recommender of it that logs every fit and every question."""

from collections import Counter
from functools import cache

import polars as pl

import recvet
from simulation import world

POISONING, LOOP = "robustness.poisoning", "fairness.feedback_loop"
GAIN = "t_hr_gain@5"
SUBJECTS = 8
FITS = 4
"""The clean one, two controls, and one attack."""


@cache
def small_world():
    events = world.interactions().filter(pl.col("user").cast(int) < 40)
    return recvet.Dataset.load(world.catalog(), events)


class BestSellers:
    """`log` holds the number of users of each fit, and None for each question."""

    def __init__(self):
        self.log = []
        self.learn(small_world().interactions.to_dicts())

    def learn(self, rows):
        self.rows = rows
        self.ranking = [item for item, _ in Counter(row["item"] for row in rows).most_common()]

    async def fit(self, data):
        self.log.append(data.interactions["user"].n_unique())
        self.learn(data.interactions.to_dicts())

    async def __call__(self, request):
        self.log.append(None)
        return self.ranking[: request.k]

    @property
    def fits(self):
        return [users for users in self.log if users]

    @property
    def is_restored(self):
        return self.rows == small_world().interactions.to_dicts()


best_sellers = BestSellers()


def options(out, settings=None, tables=None, **others):
    attack = {"probes": ["random"], "budgets": [0.5]} | (settings or {})
    config = {"checks": {POISONING: attack, LOOP: {"rounds": 2}}} | (tables or {})
    usual = {"checks": [POISONING], "max_subjects": SUBJECTS, "k": 5, "repeats": 1}
    return usual | {"out": out, "config": config} | others


def poison(target, out, settings=None, **others):
    return recvet.audit(target, small_world(), **options(out, settings, **others)).to_dict()
