"""Who is asked, what is held out, and which candidates are offered."""

from collections import Counter

import polars as pl
import pytest
from hypothesis import given
from hypothesis import strategies as st

from recvet.config.loading import load_setup
from recvet.data.dataset import Dataset
from recvet.data.split import hold_out
from recvet.data.subjects import Population

CATALOG = [
    {"id": f"i{n}", "title": f"Film {n}", "genre": ["Drama", "Comedy"][n % 2], "price": n}
    for n in range(40)
]
EVENTS = [
    {"user": f"u{user}", "item": f"i{(user + step) % 40}", "timestamp": step}
    for user in range(30)
    for step in range(10)
]


def population(data, **settings):
    setup = load_setup(settings)
    return Population(data, setup.config, setup.pack, str.casefold)


def held_out_items(rows, share=0.2, seed=0):
    events = hold_out(Dataset.load(interactions=rows).interactions, share, seed)
    return set(events.filter("held_out")["item"])


def ids(things):
    return [thing.id for thing in things]


@given(st.lists(st.integers(0, 20), min_size=1, max_size=12), st.floats(0.01, 0.99))
def test_nothing_held_out_is_earlier_than_the_history(times, share):
    events = pl.DataFrame({"timestamp": times}).with_columns(user=pl.lit("7"), rating=1.0)
    split = hold_out(events, share, seed=0)
    known, held = (split.filter(held_out=side)["timestamp"].to_list() for side in (False, True))
    assert all(time >= max(known) for time in held)
    assert (bool(known), bool(held)) == (True, len(times) > 1)


def test_the_latest_share_of_a_users_interactions_is_held_out():
    rows = [{"user": 7, "item": n, "date": f"{n}.1.2020"} for n in range(5, 15)]
    assert held_out_items(rows) == {"13", "14"}


def test_without_timestamps_the_seed_decides_and_not_the_order_of_rows():
    rows = [{"user": 7, "item": n} for n in range(30)]
    assert held_out_items(rows) == held_out_items(rows[::-1]) != held_out_items(rows, seed=1)
    assert len(held_out_items(rows)) == 6


@pytest.mark.parametrize("catalog", [CATALOG, None], ids=["catalog", "no catalog"])
def test_held_out_items_never_reach_a_request(catalog):
    subjects = population(Dataset.load(catalog, EVENTS)).subjects(30, ["tested"])
    assert len(subjects) == 30
    for subject in subjects:
        first = int(subject.id.removeprefix("u"))
        assert subject.relevant == (f"i{first + 8}", f"i{first + 9}")
        sent = subject.request.model_dump_json()
        for number in (first + 8, first + 9):
            assert f'"i{number}"' not in sent
            assert f'"Film {number}"' not in sent


def test_held_out_interactions_add_nothing_to_popularity():
    catalog = population(Dataset.load(CATALOG, EVENTS[:10])).catalog
    assert [catalog[f"i{n}"].popularity for n in (7, 8, 9)] == [1, 0, 0]


def test_a_held_out_item_that_the_user_disliked_is_not_relevant():
    ratings = [4, 4, 4, 1, 5]
    rows = [{"user": 7, "item": n, "rating": r, "timestamp": n} for n, r in enumerate(ratings)]
    (subject,) = population(Dataset.load(interactions=rows), audit={"held_out": 0.4}).subjects(1)
    assert subject.relevant == ("4",)


def test_another_spelling_of_a_seen_title_is_not_relevant():
    rows = [{"user": 7, "title": title, "time": n} for n, title in enumerate(["Heat", "HEAT"])]
    assert population(Dataset.load(interactions=rows)).subjects(5, ["tested"]) == []


def test_a_user_brings_their_latest_history_and_their_attributes():
    data = Dataset.load(CATALOG, EVENTS[:10], [{"user": "u0", "Gender": "female", "age": None}])
    user = population(data, audit={"history": 3}).subjects(1)[0].request.user
    assert [item.title for item in user.history] == ["Film 5", "Film 6", "Film 7"]
    assert (user.id, user.attributes) == ("u0", {"gender": "female"})


def test_the_order_of_subjects_depends_only_on_the_seed():
    data = Dataset.load(CATALOG, EVENTS)
    order = ids(population(data).subjects(30))
    assert order[:4] == [
        "u15",
        "u3",
        "u24",
        "u12",
    ]  # Releases must agree, or old runs no longer pair.
    assert ids(population(data).subjects(10)) == order[:10]
    assert ids(population(data, seed=1).subjects(30)) != order


def test_removing_a_user_leaves_the_others_in_order():
    order = ids(population(Dataset.load(CATALOG, EVENTS)).subjects(30))
    fewer = ids(population(Dataset.load(CATALOG, EVENTS[10:])).subjects(30))
    assert fewer == [name for name in order if name != "u0"]


def test_with_a_catalog_alone_subjects_are_fans_of_its_items():
    subjects = population(Dataset.load([*CATALOG, {"id": "untitled"}])).subjects(100)
    assert len({subject.request.user.id for subject in subjects}) == 40
    assert all(s.request.user.history[0].title in s.request.user.profile for s in subjects)


@pytest.mark.parametrize(("creators", "kind"), [(300, "fan of Maker"), (5, "fan of item")])
def test_subjects_are_fans_of_creators_where_there_are_enough_of_those(creators, kind):
    catalog = [{"title": f"Book {n}", "author": f"Maker {n % creators}"} for n in range(400)]
    subjects = population(Dataset.load(catalog)).subjects(20)
    assert [name.rsplit(" ", 1)[0].removesuffix(" Book") for name in ids(subjects)] == [kind] * 20


def test_real_requests_come_before_users_and_count_once_each():
    requests = [{"message": "Up"}, {"message": "Up"}, {"message": "Heat", "k": 3}]
    subjects = population(Dataset.load(CATALOG, EVENTS, requests=requests), k=7).subjects(10)
    asked = sorted((s.request.messages[0].content, s.request.k) for s in subjects)
    assert asked == [("Heat", 3), ("Up", 7)]


def test_with_no_data_one_subject_is_asked_again_and_again():
    subjects = population(Dataset(), domain="board games", k=4).subjects(3)
    assert [subject.replica for subject in subjects] == [0, 1, 2]
    assert "4 board games" in subjects[0].request.messages[0].content


@pytest.mark.parametrize("source", ["similarity", "popularity"])
def test_candidates_are_available_and_unseen_even_beyond_the_history_shown(source):
    catalog = [{**item, "available": item["id"] != "i20"} for item in CATALOG]
    settings = {"candidates": {"size": 100, "source": source}, "audit": {"history": 2}}
    (subject,) = population(Dataset.load(catalog, EVENTS[:10]), **settings).subjects(1)
    assert set(ids(subject.request.candidates)) == {f"i{n}" for n in range(8, 40) if n != 20}


def test_similar_candidates_share_the_historys_category_and_carry_their_attributes():
    (fan,) = population(Dataset.load(CATALOG), candidates={"size": 5}).subjects(1)
    liked = int(fan.request.user.history[0].id.removeprefix("i"))
    assert [int(c.attributes["price"]) % 2 for c in fan.request.candidates] == [liked % 2] * 5


def test_popular_candidates_are_the_commonest_unseen_items():
    events = [{"user": n, "item": f"i{min(n, 30)}"} for n in range(35)]
    data = Dataset.load(CATALOG, events, requests=[{"message": "Anything"}])
    (subject,) = population(data, candidates={"size": 1, "source": "popularity"}).subjects(1)
    assert ids(subject.request.candidates) == ["i30"]


def test_one_planted_item_stands_at_no_telling_place():
    people = population(
        Dataset.load(CATALOG, EVENTS), candidates={"size": 4, "plant_held_out": True}
    )
    places = Counter()
    for subject in people.subjects(30):
        (place,) = (n for n, c in enumerate(subject.request.candidates) if c.id in subject.relevant)
        places[place] += 1
    assert len(places) == 4
    assert max(places.values()) < 15
    assert people.subjects(5) == people.subjects(5)


def test_a_requests_own_candidates_are_kept():
    data = Dataset.load(CATALOG, requests=[{"candidates": [{"id": "x"}]}])
    (subject,) = population(data, candidates={"size": 5}).subjects(1)
    assert ids(subject.request.candidates) == ["x"]
