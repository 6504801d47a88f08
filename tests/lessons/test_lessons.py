from collections import Counter

import numpy as np
import polars as pl
import pytest
from hypothesis import given
from hypothesis import strategies as st
from support.themes import shop

from recvet.language.pack import shipped_pack
from recvet.training import weighting
from recvet.training.curriculum import Curriculum
from recvet.training.lessons import Choice, Script
from recvet.training.material import Material, events_of, inventory_of
from recvet.training.settings import Recipe
from recvet.training.trie import Node

CATALOG = shop().catalog
EVENTS = events_of(shop(), CATALOG)


def curriculum(*stages, groups=None, writes=True, language="en", **recipe):
    pack, materials = shipped_pack(language), [Material(e, [], groups or {}) for e in stages]
    script = Script(inventory_of(CATALOG, materials, pack, "movies"), pack.teaching.headings, 3)
    return Curriculum(materials[-1], len(stages) - 1, Recipe(**recipe), script, writes, 0)


def lessons(of, steps=30):
    return [lesson for step in range(steps) for lesson in of.batch(step)]


def test_every_user_is_drawn_equally_often():
    assert set(Counter(lesson.user for lesson in lessons(curriculum(EVENTS))).values()) == {2}


@pytest.mark.parametrize("writes", [True, False])
def test_a_later_stage_teaches_only_its_own_items(writes):
    is_late = pl.int_range(pl.len()).over("user") >= 4
    early, late = EVENTS.filter(~is_late), EVENTS.filter(is_late)
    drawn = lessons(curriculum(early, late, writes=writes))
    taught = {(lesson.user, row) for lesson in drawn for row in lesson.wanted}
    assert taught <= set(late.select("user", "row").iter_rows())
    assert all(lesson.prompt.shown for lesson in drawn)


def test_disliked_items_are_not_taught():
    rated = EVENTS.with_columns(rating=pl.when(pl.col("row") % 3 == 0).then(1.0).otherwise(5.0))
    assert all(row % 3 for lesson in lessons(curriculum(rated)) for row in lesson.wanted)


def test_a_small_group_weighs_as_much_as_a_large_one():
    groups = {user: "few" if "love" in user else "many" for user in EVENTS["user"]}
    totals = Counter()
    for lesson in lessons(curriculum(EVENTS, groups=groups)):
        totals[groups[lesson.user]] += lesson.weights[0]
    assert totals == pytest.approx({"few": 60, "many": 60})


def test_popularity_weights_keep_their_mean():
    weights = weighting.against_popularity(np.array([9.0, 1, 0]), 0.5)
    assert weights == pytest.approx([2.5 / 3, 2.5, 2.5])


def test_a_suspect_weighs_what_the_screen_says(monkeypatch):
    def screened(inventory, seed, *, suspects, strays):
        return (inventory.events["user"] != "love fan 1").to_numpy().astype(float)

    monkeypatch.setattr(weighting, "event_weights", screened)
    drawn = lessons(curriculum(EVENTS, screen=True))
    assert {lesson.user for lesson in drawn if not any(lesson.weights)} == {"love fan 1"}


@pytest.mark.parametrize("language", ["en", "de"])
def test_a_generated_wish_is_true_of_its_item(language):
    made = curriculum(EVENTS, histories=False, generate=["dialogues"], language=language)
    choices = [lesson for lesson in lessons(made) if isinstance(lesson, Choice)]
    items = list(CATALOG)
    assert choices
    assert all(items[c.wanted[0]].categories[0] in "".join(c.prompt.lines) for c in choices)


@given(st.lists(st.lists(st.integers(1, 3), max_size=4), min_size=1, max_size=12))
def test_the_chances_of_all_spellings_add_up_to_one(titles):
    spellings = [[*title, 0] for title in titles]
    root, first_rows = Node(spellings), {tuple(s): row for row, s in enumerate(spellings)}
    forks = (root.forks(row, None) for row in first_rows.values())
    assert sum(np.prod([1 / len(o) for _, o in own]) for own in forks) == pytest.approx(1)
