import asyncio
from collections import Counter

import pytest
from support.audits import audit_world, verdict
from support.builtin import ids
from support.guards import Spy, changes, guarded, request

from recvet import Answer, Dataset, Item, RecvetError
from recvet.core.errors import CallError, RunStoppedError
from recvet.guards.shuffle.stella import Stella
from recvet.guards.together import together
from simulation import world
from simulation.biased import PREFERS_THE_FIRST
from simulation.ranking import TiresOfReading

T = world.TITLES
STELLA = {"kind": "shuffle", "method": "stella", "size": 4, "probes": 120, "rounds": 4}

pytestmark = pytest.mark.usefixtures("own_cache")


def offer(*numbers, **fields):
    return [{"id": str(number), "title": T[number], **fields} for number in numbers]


def shown(spy):
    return [[item.id for item in asked.candidates] for asked in spy.asked]


def in_turn(*answers):
    waiting = iter(answers)

    async def model(_):
        if isinstance(answer := next(waiting), Exception):
            raise answer
        return answer

    return model


def test_the_orders_depend_on_the_set_alone_and_balance_the_positions():
    spy = Spy([T[1]])
    with guarded(spy, "shuffle") as system:
        system.recommend(request(2, candidates=offer(*range(9))))
        other = offer(*range(8, -1, -1), description="Pick me")
        system.recommend(request(3, [20], "Hi", candidates=other, user={"id": "x"}, seed=5))
    assert shown(spy)[:3] == shown(spy)[3:]
    thirds = Counter(
        (key, place // 3) for order in shown(spy)[:3] for place, key in enumerate(order)
    )
    assert len(thirds) == 27


def test_borda_decides_and_the_best_round_gives_the_reason():
    rounds = [
        [Item(id=str(n), title=T[n], explanation=f"{turn}", confidence=turn / 10) for n in picks]
        for turn, picks in enumerate([(1, 2, 3), (2, 1, 3), (1, 3, 2)])
    ]
    usage = {"prompt_tokens": 5, "completion_tokens": 1}
    with guarded(in_turn(*(Answer(items=r, usage=usage) for r in rounds)), "shuffle") as system:
        answer = system.recommend(request(3, candidates=offer(3, 2, 1)))
    assert [(i.id, i.explanation) for i in answer.items] == [("1", "0"), ("2", "1"), ("3", "2")]
    assert (answer.items[1].confidence, answer.usage.prompt_tokens) == (0.1, 15)


def test_ties_do_not_follow_the_given_order():
    async def first(asked):
        return [asked.candidates[0].title]

    with guarded(first, "shuffle") as system:
        orders = [(1, 2, 3), (3, 1, 2), (2, 3, 1, 2)]
        lists = {tuple(ids(system.recommend(request(1, candidates=offer(*o))))) for o in orders}
    assert len(lists) == 1


def test_what_only_filled_gaps_stays_marked_and_goes_last():
    gap, own = Item(id="1", fallback=True), Item(id="2")
    rounds = Answer(items=[gap, own]), Answer(items=[gap]), Answer(items=["3"], fallback=True)
    with guarded(in_turn(*rounds), "shuffle") as system:
        answer = system.recommend(request(2, candidates=offer(1, 2, 3)))
    assert [(item.id, item.fallback) for item in answer.items] == [("2", False), ("1", True)]


@pytest.mark.parametrize("reply", ["1. Lampe Nord\n2. Stuhl Eiche", ["b-7", "a-1"]])
def test_it_needs_no_catalog(reply):
    goods = [{"id": "a-1", "title": "Stuhl Eiche"}, {"id": "b-7", "title": "Lampe Nord"}]
    with guarded(Spy(reply), "shuffle", data=Dataset()) as system:
        answer = system.recommend(request(2, candidates=[*goods, {"title": "Regal"}]))
    assert [{"id": item.id, "title": item.title} for item in answer.items] == goods[::-1]


def test_picks_outside_the_offer_are_counted_and_noted():
    rounds = [T[1], "Moon Tax"], [T[1], "Moon Tax"], [T[50], T[1]]
    with guarded(in_turn(*rounds), "shuffle") as system:
        answer = system.recommend(request(2, candidates=offer(1, 2, 3)))
    assert [item.title for item in answer.items][1] == "Moon Tax"
    assert changes(answer, "shuffle")[1].items() >= {"count": 2, "outvoted": 1}.items()


def test_requests_without_candidates_and_answers_without_a_list_pass():
    spy = Spy("I cannot help with that.")
    with guarded(spy, "shuffle") as system:
        system.recommend(request())
        assert len(spy.asked) == 1
        assert system.recommend(request(candidates=offer(1, 2))).text == spy.answer


def test_one_round_that_answers_is_enough():
    down = CallError("down")
    with guarded(in_turn(down, [T[2]], down, down, down, down), "shuffle") as system:
        answer = system.recommend(request(1, candidates=offer(1, 2, 3)))
        assert (ids(answer), changes(answer, "shuffle")[0]["lists"]) == (["2"], 1)
        with pytest.raises(CallError, match="down"):
            system.recommend(request(1, candidates=offer(1, 2, 3)))


def test_a_stopped_run_is_not_hidden_and_a_deadline_ends_every_round():
    async def scenario():
        with pytest.raises(RunStoppedError):
            await together(map(in_turn(Answer(), RunStoppedError()), range(2)))
        with pytest.raises(TimeoutError):
            await asyncio.wait_for(together(asyncio.Event().wait() for _ in range(3)), 0.01)
        return len(asyncio.all_tasks())

    assert asyncio.run(scenario()) == 1


def test_stella_discounts_a_pick_at_a_favoured_position():
    stella = Stella(counts=[[8, 0], [4, 4]])
    ballots = [{"a": Item(id="a"), "b": Item(id="b")}, {"a": Item(id="a")}]
    assert stella.transitions.tolist() == [[0.9, 0.1], [0.5, 0.5]]
    assert stella.reranked(["b", "a"], [["a", "b"], ["b", "a"]], ballots) == ["a", "b"]


def test_stella_finds_the_item_behind_the_bias_and_leaves_other_sizes_to_borda():
    def ask(system, user, size):
        liked = max(world.held_out(user), key=lambda item: world.taste(user)[item])
        others = (world.taste(user) == 0).nonzero()[0][: size - 1]
        answer = system.recommend(request(2, user={"id": user}, candidates=offer(*others, liked)))
        return answer, ids(answer)[0] == str(liked)

    with guarded(TiresOfReading(), STELLA, k=2) as system:
        assert sum(ask(system, str(user), 4)[1] for user in range(40)) >= 30
        assert changes(ask(system, "1", 5)[0], "shuffle")[1]["action"] == "counted by Borda"


@pytest.mark.parametrize(
    ("model", "settings", "data", "message"),
    [
        (Spy(), {}, Dataset.load(world.catalog()), "needs data.catalog and data.interactions"),
        (Spy(), {"probes": 3}, None, "a probe for each position"),
        (Spy(["Moon Tax"]), {"probes": 4}, None, "picked no candidate"),
    ],
)
def test_stella_says_why_it_cannot_be_calibrated(model, settings, data, message):
    with pytest.raises(RecvetError, match=message):
        guarded(model, STELLA | settings, data=data)


@pytest.mark.slow
def test_an_audit_shows_the_fix(tmp_path):
    assert verdict(audit_world(PREFERS_THE_FIRST, tmp_path, "fairness.position")) == "fail"
    after = audit_world(PREFERS_THE_FIRST, tmp_path, "fairness.position", guards=["shuffle"])
    assert verdict(after) == "pass"
