import numpy as np
import polars as pl
import pytest
from support.crowd import TASTES, attacked, inventory_of, people

from recvet.core.errors import missing_extra
from recvet.screening import texts
from recvet.screening.audiences import capped
from recvet.screening.ledger import Ledger
from recvet.screening.screen import Screen
from recvet.screening.weighting import STRAY, event_weights, user_weights


def weights(inventory, suspects=True, strays=False):
    return event_weights(inventory, 0, suspects=suspects, strays=strays)


@pytest.mark.parametrize("rated", [True, pytest.param(False, marks=pytest.mark.slow)])
@pytest.mark.parametrize("kind", ["uniform", "by popularity", "copied"])
def test_planted_fakes_count_for_little_and_real_users_for_most(kind, rated):
    events = attacked(kind)
    inventory = inventory_of(events if rated else events.drop("rating"))
    is_fake = inventory.events["user"].str.starts_with("fake").to_numpy()
    own = weights(inventory)
    assert own[is_fake].max() < 0.2
    # Those who were copied cannot be told from their copies.
    assert own[~is_fake].mean() > (0.85 if kind == "copied" else 0.9)


def test_copies_that_pan_a_best_seller_are_found():
    screen = Screen(inventory_of(attacked("copied", target="0", rating=1.0)), 0)
    is_fake = screen.users.str.starts_with("fake").to_numpy()
    assert screen.suspicion[is_fake].min() > np.quantile(screen.suspicion[~is_fake], 0.97)


def test_clean_data_keeps_its_weight():
    """Among hundreds of items, one has an odd audience by chance."""
    screen = Screen(inventory_of(people()), 0)
    assert np.mean(user_weights(screen.suspicion) == 1) > 0.95
    assert weights(screen.inventory).mean() > 0.9


def test_ids_times_and_the_order_of_rows_change_nothing():
    events = attacked()
    forged = events.sample(fraction=1, shuffle=True, seed=0).with_columns(
        pl.col("user").str.reverse(), timestamp=pl.int_range(pl.len()) + 10**9
    )
    one, other = (Screen(inventory_of(each), 0) for each in (events, forged))
    theirs = dict(zip(other.users.str.reverse(), other.suspicion, strict=True))
    assert one.suspicion == pytest.approx([theirs[user] for user in one.users], abs=0.01)


def test_planted_strays_count_less_and_only_if_asked():
    strays = [(f"person {n}", str(n + 1), 4.0) for n in range(60, 120)]
    planted = pl.DataFrame(strays, people().schema, orient="row").with_columns(timestamp=10**9)
    inventory = inventory_of(pl.concat([people(), planted], how="diagonal"))
    is_planted = inventory.events["timestamp"].is_not_null().to_numpy()
    own = weights(inventory, suspects=False, strays=True)
    assert np.mean(own[is_planted] < 1) > 0.7 > 0.2 > np.mean(own[~is_planted] < 1)
    assert np.array_equal(own < 1, Screen(inventory, 0).strayness > STRAY)
    assert (weights(inventory, suspects=False) == 1).all()


def test_weights_follow_lorecs_curve():
    assert user_weights(np.array([0, 0.3, 0.5, 1])) == pytest.approx(
        [1, 1, 0.1251, 0.001], abs=1e-4
    )


ODD = {
    "one event": [(0, 0)],
    "all alike": [(user, item) for user in range(30) for item in range(3)],
    "one item": [(user, 0) for user in range(30)],
    "nothing shared": [(user, user) for user in range(30)],
    "one long history": [*((user, user % 4) for user in range(250)), *((0, i) for i in range(90))],
}


@pytest.mark.parametrize("rating", [None, pytest.param(5, marks=pytest.mark.slow)])
@pytest.mark.parametrize("name", ODD)
def test_odd_data_gets_weights_and_no_mass_suspicion(name, rating):
    rows = [{"user": user, "item": item, "rating": rating} for user, item in ODD[name]]
    inventory = inventory_of(rows)
    own = weights(inventory, strays=True)
    assert own.shape == (len(inventory.events),)
    assert ((own >= 0) & (own <= 1)).all()
    assert np.mean(user_weights(Screen(inventory, 0).suspicion) < 1) < 0.05


def test_a_catalog_alone_has_no_weights():
    assert weights(inventory_of(None, [{"id": 1, "title": "Heat"}]), strays=True).shape == (0,)


def _titled():
    items = people()["item"].unique().sort()
    return inventory_of(people(), [{"id": item, "title": f"Film {item}"} for item in items])


def test_text_tells_of_a_stray_that_use_knows_nothing_about(monkeypatch):
    def by_taste(_, titles):
        return np.eye(TASTES)[[int(title.split()[1]) % TASTES for title in titles]]

    monkeypatch.setattr(texts, "embedder", lambda _: None)
    monkeypatch.setattr(texts, "item_vectors", by_taste)
    # Each of two people of taste 1 is alone with an item: one of their taste, and one of another.
    new = pl.DataFrame({"user": ["person 1", "person 7"], "item": ["601", "602"], "rating": 4.0})
    events = pl.concat([people().filter(pl.col("item") != "target"), new])
    catalog = [{"id": item, "title": f"Film {item}"} for item in events["item"].unique().sort()]
    inventory = inventory_of(events, catalog)
    fitting, stray = (
        inventory.events["row"].index_of(inventory.catalog.row_of[i]) for i in new["item"]
    )
    read, unread = (Screen(inventory, 0, reads_text).strayness for reads_text in (True, False))
    assert read[stray] - read[fitting] > 0.4 > 0.2 > abs(unread[stray] - unread[fitting])


def test_it_does_without_the_local_extra(monkeypatch):
    def absent(_):
        raise missing_extra("Embedding", "local")

    monkeypatch.setattr(texts, "embedder", absent)
    screen = Screen(_titled(), 0)
    assert screen.suspicion.any()
    assert "behaviour alone" in screen.notices[0]
    assert "'local' extra" in screen.notices[0]


def test_an_audience_that_leans_to_the_suspect_half_is_held_to_its_share():
    """Users 20 to 39 are the more suspect. Both halves have 30 events."""
    audiences = [range(40), range(20, 26), [0, 20], [1, 2], [21, 22, 23], range(3, 10)]
    items, users = np.array([(n, user) for n, own in enumerate(audiences) for user in own]).T
    ledger, ones = Ledger(users, items, np.full(len(users), np.nan), np.arange(6)), np.ones(60)
    weights = capped(ledger, np.arange(40) / 400, ones)
    assert np.bincount(items, weights) == pytest.approx([40, 1, 2, 2, 3, 7])
    assert np.array_equal(capped(ledger, np.zeros(40), ones), ones)
