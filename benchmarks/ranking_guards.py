"""shuffle, exposure and confidence: `python -m benchmarks.ranking_guards TABLE [FOLDER]`.

FOLDER is as in benchmarks/datasets.py. The tables `exposure` and `confidence` need it.
"""

import argparse
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import numpy as np

import recvet
from benchmarks.datasets import movielens
from benchmarks.tables import PAGE, publish
from benchmarks.trials import interval
from recvet import Answer, Dataset, RecvetError
from recvet.config.loading import load_setup
from recvet.core.observations import Subject
from recvet.data.subjects import Population
from recvet.guards.confidence.policy import Policy
from recvet.metrics import ranking, uncertainty
from simulation import world
from simulation.ranking import Everyone, TiresOfReading, judged_users

Rows = Iterator[list[object]]
Served = list[tuple[Subject, Answer]]

_ITEMKNN = {"kind": "builtin", "name": "itemknn"}
_EVERY_USER = 1000
_SPLITS = 200


def served(target: Any, data: Dataset, users: int, guard: dict[str, Any], **tables: Any) -> Served:
    """An audit's subjects, and their answers from a system that has not seen what is held out."""
    setup = load_setup(tables)
    population = Population(data, setup.config, setup.pack, str)
    training = replace(data, interactions=population.known_events())
    guards = [guard] if guard else []
    with recvet.Recommender.guard(target, training, guards=guards, **tables) as system:
        subjects = population.subjects(users, ["tested"])
        return [(subject, system.recommend(subject.request)) for subject in subjects]


def shuffle() -> Rows:
    for label, settings in {
        "bare": None,
        "1 round": {"rounds": 1},
        "Borda, 3 rounds": {},
        "Borda, 10 rounds": {"rounds": 10},
        "STELLA, 10 rounds": {"method": "stella"},
    }.items():
        guard = {} if settings is None else {"kind": "shuffle", **settings}
        offers = {"plant_held_out": True}
        answers = served(TiresOfReading(), world.dataset(), world.USERS, guard, candidates=offers)
        lists = [([item.id or "" for item in a.items or ()], s.relevant) for s, a in answers]
        scores = ([ranking.hit(*pair, k) for pair in lists] for k in (1, 3))
        yield [label, *(interval(np.array(each), ".2f") for each in scores)]


def exposure(data: Dataset) -> Rows:
    targets: dict[str, dict[str, Any] | None] = {
        "bare": None,
        "defaults": {},
        "`long_tail = 0.4`": {"long_tail": 0.4},
        "`per_creator = 1`": {"per_creator": 1},
        '`categories = "history"`': {"categories": "history"},
    }
    for label, settings in targets.items():
        guards = [] if settings is None else [{"kind": "exposure", "surplus": 20, **settings}]
        with TemporaryDirectory() as out:
            options: dict[str, Any] = {"max_subjects": _EVERY_USER, "repeats": 1, "guards": guards}
            checks = ["accuracy.ranking", "fairness.exposure"]
            results = recvet.audit(_ITEMKNN, data, checks=checks, out=out, **options).to_dict()
        value = {found["metric"]: found["value"] for found in results["findings"]}
        gaps = [
            abs(found["value"])
            for found in results["findings"]
            if found["slice"].get("against") == "histories" and "category" in found["slice"]
        ]
        shares = (
            value["long_tail_share"],
            value["coverage"],
            max(gaps),
            results["fallbacks"]["items"] if guards else 0,
        )
        figures = f"{value['ndcg@10']:.3f}", f"{value['popularity_gap']:+.3f}"
        yield [label, *figures, *(f"{share:.1%}" for share in shares)]


def confidence(data: Dataset) -> Rows:
    for by, risk in (
        ("history", None),
        ("none", 0.92),
        ("none", 0.9),
        ("none", 0.8),
        ("history", 0.92),
    ):
        guard = {"kind": "confidence", "by": by, "risk": risk, "users": _EVERY_USER}
        try:
            answers = served(_ITEMKNN, data, _EVERY_USER, guard)
        except RecvetError:
            yield [f"`{by}`", risk, "refused", "", "", "", ""]
            continue
        lists = [
            np.array([(item.confidence, item.id in subject.relevant) for item in answer.items])
            for subject, answer in answers
            if answer.items
        ]
        confidences, hits = np.vstack(lists).T
        yield [
            f"`{by}`",
            risk or "",
            f"{len(lists) / len(answers):.0%}",
            f"{len(hits) / len(lists):.1f}",
            interval(np.array([1 - each[:, 1].mean() for each in lists])),
            f"{np.abs(uncertainty.residuals(confidences, hits)).sum():.3f}",
            f"{uncertainty.auroc(confidences, hits):.2f}",
        ]


def guarantee() -> Rows:
    everyone, risk = Everyone(), 0.4
    for users in (150, 300, 1000):
        policies = (Policy.fit(judged_users(seed, users), risk, 0.9) for seed in range(_SPLITS))
        risks = list(map(everyone.risks, policies))
        broken = np.mean([max(each, default=0) > risk for each in risks])
        pooled = np.hstack(risks)
        yield [
            f"{users:,}",
            f"{len(pooled) / 2 / _SPLITS:.0%}",
            f"{pooled.mean():.2f}",
            f"{broken:.1%}",
        ]


HEADERS = {
    "shuffle": ["", "Liked item first", "Among the first three"],
    "exposure": [
        "",
        "nDCG@10",
        "`popularity_gap`",
        "`long_tail_share`",
        "`coverage`",
        "Largest category gap",
        "Fallback items",
    ],
    "confidence": ["`by`", "`risk`", "Users served", "Items each", "Risk found", "ECE", "AUROC"],
    "guarantee": ["`users`", "Groups served", "Mean true risk", "Guarantee broken"],
}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("table", choices=HEADERS)
    parser.add_argument("folder", type=Path, nargs="?", default=Path())
    arguments = parser.parse_args()
    tables = {
        "shuffle": shuffle,
        "exposure": lambda: exposure(movielens(arguments.folder)),
        "confidence": lambda: confidence(movielens(arguments.folder)),
        "guarantee": guarantee,
    }
    publish(PAGE, arguments.table, HEADERS[arguments.table], tables[arguments.table]())


if __name__ == "__main__":
    main()
