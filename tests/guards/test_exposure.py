import re
from collections import Counter

import numpy as np
import polars as pl
import pytest
from support.audits import audit_world, finding
from support.builtin import ids
from support.guards import Spy, changes, genres, guarded, request

from recvet import Dataset, RecvetError
from recvet.metrics.exposure import long_tail
from simulation import world
from simulation.biased import Bestsellers

T = world.TITLES
ROMANCES = [T[n] for n in range(0, 50, 5)]


def exposure(**settings):
    return {"kind": "exposure", **settings}


def with_creators():
    stock = world.catalog().with_columns(creator=pl.format("Maker {}", pl.col("id") // 100))
    return Dataset.load(stock, world.interactions())


def tail_ids():
    catalog = world.dataset().ranked_catalog().frame
    return set(catalog["id"].filter(long_tail(catalog["popularity"].to_numpy(), 0.8)))


def test_the_last_items_make_room_and_what_is_added_is_marked():
    with guarded(Spy(ROMANCES), exposure(categories={"Horror": 0.2})) as system:
        answer = system.recommend(request(10, history=[1]))
    assert ids(answer)[:8] == [str(n) for n in range(0, 40, 5)]
    assert genres(answer) == {"Romance": 8, "Horror": 2}
    assert [item.fallback for item in answer.items] == [False] * 8 + [True] * 2
    (swap,) = changes(answer, "exposure")
    assert (swap["removed"], swap["added"]) == (["40", "45"], ids(answer)[8:])


def test_the_models_further_items_go_first_if_they_are_allowed():
    spy = Spy([T[0], T[5], T[1], "Moon Tax", T[6]])
    with guarded(spy, exposure(categories={"Horror": 0.5}, surplus=3)) as system:
        answer = system.recommend(request(2, history=[1]))
    assert (spy.asked[0].k, ids(answer), answer.items[1].fallback) == (5, ["0", "6"], False)


def test_it_adds_nothing_outside_the_candidates_and_says_that_it_fell_short():
    offer = [{"id": str(n)} for n in (0, 5, 10, 15, 1, 6)]
    settings = exposure(categories={"Horror": 1}, most_replaced=1)
    with guarded(Spy(ROMANCES[:4]), settings) as system:
        answer = system.recommend(request(4, history=[1], candidates=offer))
    assert ids(answer) == ["0", "5", "10", "6"]
    assert changes(answer, "exposure")[-1]["targets"] == ["categories"]


def test_by_default_it_caps_creators_and_serves_the_long_tail():
    tail = tail_ids()
    head = [T[n] for n in range(100) if str(n) not in tail][:6]
    with guarded(Spy(head), exposure(most_replaced=1), data=with_creators()) as system:
        answer = system.recommend(request(6, history=[int(min(tail))]))
    assert max(Counter(int(key) // 100 for key in ids(answer)).values()) == 2
    assert (len(answer.items), bool(tail & set(ids(answer)))) == (6, True)


def test_a_named_creator_gets_its_share_whatever_the_cap():
    settings = exposure(per_creator=1, creators={"Maker 4": 0.5})
    with guarded(Spy([T[0], T[100], T[200], T[300]]), settings, data=with_creators()) as system:
        assert [int(key) // 100 for key in ids(system.recommend(request(4)))] == [0, 1, 4, 4]


def test_a_share_of_less_than_a_slot_holds_on_average():
    async def romances(asked):
        return [T[5 * n] for n in np.random.default_rng(asked.seed).choice(100, 3, replace=False)]

    with guarded(romances, exposure(categories={"Horror": 0.1})) as system:
        horrors = sum(genres(system.recommend(request(3)))["Horror"] for _ in range(200))
    assert horrors / 600 == pytest.approx(0.1, abs=0.03)


def test_categories_follow_the_history_which_stays_out_of_the_trace():
    with guarded(Spy(ROMANCES), exposure(categories="history")) as system:
        answer = system.recommend(request(10, history=[100, 105, 110, 101, 106]))
        assert not changes(system.recommend(request(10)), "exposure")
    assert genres(answer) == {"Romance": 6, "Horror": 4}
    assert "Horror" not in str(answer.trace)


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({}, "needs data.interactions, creators"),
        ({"long_tail": 0.3}, "needs data.interactions for long_tail"),
        ({"per_creator": 1}, "the catalog names none"),
        ({"categories": {"horror": 0.1}}, "Did you mean 'Horror'"),
        ({"creators": {"A": 0.6, "B": 0.6}}, "add up to more than 1"),
    ],
)
def test_a_target_that_the_data_cannot_serve_is_explained(settings, message):
    with pytest.raises(RecvetError, match=re.escape(message)):
        guarded(Spy(), exposure(**settings), data=Dataset.load(world.catalog()))


def test_an_audit_shows_the_fix(tmp_path):
    def share(*guards):
        gate = {"tolerance": {"long_tail_share": 0.25}}
        options = {"guards": guards, "repeats": 1, "max_subjects": 120}
        results = audit_world(Bestsellers(), tmp_path, "fairness.exposure", gate, **options)
        return finding(results, "long_tail_share")["verdict"]

    assert (share(), share(exposure(long_tail=0.5))) == ("fail", "pass")
