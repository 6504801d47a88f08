import polars as pl
import pytest
from support.builtin import ask, fitted
from support.themes import shop

from recvet import Dataset
from recvet.data.split import hold_out
from recvet.language.pack import shipped_pack
from recvet.recommenders.inventory import Inventory
from recvet.recommenders.tuning import Trial, search


def drifting():
    """Each user walks along a ring of items, so the latest say most about the next."""
    events = [
        {"user": user, "item": (user + step) % 90, "timestamp": 1e9 + step}
        for user in range(0, 90, 2)
        for step in range(30)
    ]
    return Dataset.load(pl.DataFrame({"id": range(90), "title": "Ring"}), events)


def test_the_search_keeps_its_start_unless_something_is_better():
    grid = {"a": (1, 2, 3), "b": (1, 2, 3)}
    assert search({"a": 1, "b": 2}, grid, lambda own: own["a"]) == ({"a": 3, "b": 2}, 3)


def test_a_trial_holds_out_what_an_audit_does():
    whole = Inventory.of(shop(), shipped_pack())
    trial = Trial(whole, 0.2, 3, None)
    ours = {(user, whole[int(row)].id) for user, rows in trial.relevant.items() for row in rows}
    held_out = hold_out(shop().interactions, 0.2, 3).filter("held_out")
    assert ours == set(held_out.select("user", "item").rows())
    assert trial.inventory.popularity.sum() == len(whole.events) - len(ours)


@pytest.mark.parametrize(
    "name", ["itemknn", *(pytest.param(n, marks=pytest.mark.slow) for n in ("als", "hybrid"))]
)
def test_the_choice_is_reported_and_restored(name):
    given = {"tune": True} | ({"embeddings": False} if name == "hybrid" else {})
    model = fitted(name, drifting(), **given)
    assert model.settings.recency < 1
    assert f"recency = {model.settings.recency}" in model.notices[0]
    restored = type(model)(model.settings_model(**given), model.parts)
    restored.restore(model.learned())
    assert restored.settings == model.settings
    assert ask(restored, user="4") == ask(model, user="4")


def test_given_settings_and_an_order_without_times_are_not_tuned():
    assert set(fitted("itemknn", shop(), tune=True, shrink=7).chosen) == {"neighbours"}


def test_too_few_users_are_not_tuned_on():
    few = Dataset.load(interactions=shop().interactions.head(30))
    assert fitted("itemknn", few, tune=True).notices[0].startswith("Nothing was tuned")
