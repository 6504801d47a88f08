import polars as pl
import pytest
from support.audits import audit_world, verdict
from support.builtin import ask, fitted, ids

from recvet import Dataset
from recvet.metrics.social_choice import STRATEGIES
from simulation import world

RATINGS = {"1": (10, 1, 10), "2": (6, 6, 7), "3": (8, 9, 4), "elsewhere": (3, 10, 5)}
TABLE = {
    "candidates": [{"id": item} for item in RATINGS],
    "group": [
        {"history": [{"id": item, "rating": own[member]} for item, own in RATINGS.items()]}
        for member in range(3)
    ],
}


@pytest.mark.parametrize(
    ("strategy", "ranking"),
    [
        ("least_misery", ["2", "3", "elsewhere", "1"]),
        ("plurality", ["1", "2", "elsewhere", "3"]),
        ("fairness", ["1", "elsewhere", "2", "3"]),
        ("average_without_misery", ["3", "2"]),
    ],
)
def test_the_worked_example(strategy, ranking):
    assert ids(ask(fitted("group", strategy=strategy), **TABLE)) == ranking


def test_without_candidates_it_estimates_ratings_of_what_is_new_to_all():
    group = [{"history": [{"id": str(item)} for item in own]} for own in ([1, 2], [3], [])]
    answer = ask(fitted("group"), group=group, explain=True)
    assert len(set(ids(answer)) - {"1", "2", "3"}) == 5
    assert all("estimated" in item.explanation for item in answer.items)


def test_it_admits_that_a_member_loses_out():
    answer = ask(fitted("group", strategy="most_pleasure"), k=1, explain=True, **TABLE)
    assert "one member gives it only 1." in answer.items[0].explanation


@pytest.mark.slow
@pytest.mark.parametrize("strategy", STRATEGIES)
def test_it_follows_the_strategy_that_it_claims(tmp_path, strategy):
    target = {"kind": "builtin", "name": "group", "strategy": strategy}
    assert verdict(audit_world(target, tmp_path, "explainability.group")) == "pass"


def test_a_stored_count_is_no_members_rating():
    views = world.interactions().with_columns(rating=pl.lit(1))
    user, item = views.select("user", "item").row(0)
    model = fitted("group", Dataset.load(world.catalog(), views))
    answer = ask(model, group=[{"id": str(user)}], candidates=[{"id": str(item)}], explain=True)
    assert "estimated" in answer.items[0].explanation
