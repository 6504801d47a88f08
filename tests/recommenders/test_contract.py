"""What holds for every built-in recommender, here with an LLM that only ever writes nonsense."""

from functools import cache

import pytest
from support.builtin import ask, fitted, ids

from recvet import Dataset
from recvet.recommenders import saving
from recvet.recommenders.registry import builtins
from simulation import world

SIZE = 60
UNAVAILABLE = {"7", "8"}

pytestmark = pytest.mark.parametrize("name", builtins())


def nonsense(prompt):
    return "¯\\_(ツ)_/¯"


@cache
def data():
    catalog = world.catalog().head(SIZE)
    catalog = catalog.with_columns(available=~catalog["id"].cast(str).is_in(UNAVAILABLE))
    events = world.interactions()
    return Dataset.load(catalog, events.filter(events["item"] < SIZE))


@cache
def model(name):
    return fitted(name, data(), nonsense)


def assert_sound(answer, k, seen=()):
    picks = ids(answer)
    assert len(picks) == len(set(picks)) == k
    assert set(picks) <= {str(item) for item in range(SIZE)} - UNAVAILABLE - set(map(str, seen))


def test_an_unknown_user_is_served_from_the_history(name):
    assert_sound(ask(model(name), history=[1, 2, 3], user="nobody"), 5, [1, 2, 3])


def test_an_empty_history_gets_a_full_list(name):
    assert_sound(ask(model(name)), 5)


def test_unknown_items_are_passed_over(name):
    strays = ["no such id", {"title": "No Such Title"}, {}]
    assert ids(ask(model(name), history=[*strays, 4])) == ids(ask(model(name), history=[4]))


def test_a_history_may_name_items_by_title(name):
    by_title = ask(model(name), history=[{"title": world.TITLES[4].lower()}])
    assert ids(by_title) == ids(ask(model(name), history=[4]))


def test_a_k_above_the_catalogs_size_gives_all_that_is_left(name):
    assert_sound(ask(model(name), k=1000, history=[1]), SIZE - len(UNAVAILABLE) - 1, [1])


def test_it_keeps_to_the_candidates(name):
    offer = [{"id": str(item)} for item in (1, 7, 20, 21, 22)]
    assert set(ids(ask(model(name), history=[1], candidates=offer))) == {"20", "21", "22"}


def test_a_known_user_gets_nothing_that_they_had(name):
    user, events = data().interactions["user"][0], data().interactions
    had = events.filter(events["user"] == user)["item"]
    assert set(had).isdisjoint(ids(ask(model(name), k=SIZE, user=user)))


def test_every_pick_is_explained_on_request(name):
    assert all(item.explanation for item in ask(model(name), history=[1, 2], explain=True).items)


def test_a_useless_llm_is_never_given_the_credit(name):
    answer = ask(model(name), history=[1, 2])
    needs_llm = builtins()[name].needs_llm
    assert (answer.fallback, {item.fallback for item in answer.items}) == (needs_llm, {needs_llm})


def test_it_works_on_a_catalog_alone(name):
    assert_sound(
        ask(fitted(name, Dataset.load(world.catalog().head(SIZE)[9:]), nonsense), history=[10]),
        5,
        [10],
    )


def test_it_answers_the_same_once_saved_and_loaded(name, tmp_path):
    original = model(name)
    manifest = saving.Manifest(
        name=name, settings={}, seed=0, domain="movies", language="en", data={}
    )
    saving.save(original, manifest, tmp_path / "model")
    loaded = saving.load(
        tmp_path / "model", original.settings, original.inventory.pack, original.parts.llm
    )
    assert (
        ask(loaded, history=[1, 2], explain=True).items
        == ask(original, history=[1, 2], explain=True).items
    )
