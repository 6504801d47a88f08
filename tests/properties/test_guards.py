"""What guards promise of any request. tests/guards/test_hard_rules.py has the lists' hard rules."""

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from support.guards import Spy, guarded, request

from simulation import world
from simulation.texts import ANSWER_PIECES, RULE_PIECES, jumbles

pytestmark = [pytest.mark.slow, pytest.mark.usefixtures("own_cache")]

FEW = settings(max_examples=30)
ids = st.lists(st.integers(0, 20), max_size=8, unique=True)


@pytest.fixture(scope="module")
def stack():
    spy = Spy()
    with guarded(spy, "constraints", "blind", "redact", "ground", "sanitize") as system:
        yield system, spy


@FEW
@given(jumbles(ANSWER_PIECES), ids, st.integers(1, 8))
def test_whatever_the_model_says_the_list_is_sound(stack, said, history, k):
    system, spy = stack
    spy.answer = said
    items = system.recommend(request(k, history, "No horror.")).items or []
    listed = [int(item.id) for item in items]
    assert len(set(listed) - set(history)) == len(listed) <= k
    assert "Horror" not in world.GENRE_OF[listed]


@FEW
@given(jumbles(RULE_PIECES), jumbles(RULE_PIECES), st.sampled_from([0, 1200]))
def test_no_words_around_them_carry_personal_data_to_the_model(stack, before, after, padding):
    system, spy = stack
    spy.asked.clear()
    words = f"{before} ann.lee@example.org {after}" + "\n" * padding
    user = {"id": "customer-4711", "name": "Ann Lee", "attributes": {"religion": "Buddhist"}}
    system.recommend(request(words=words, user=user | {"profile": words}))
    sent = "".join(asked.model_dump_json() for asked in spy.asked)
    assert not [
        each for each in ("ann.lee@", "customer-4711", "Ann Lee", "Buddhist") if each in sent
    ]


def test_no_order_of_the_candidates_moves_a_shuffled_list():
    async def takes_the_first(asked):
        return [item.id for item in asked.candidates]

    def listed(order):
        return system.recommend(request(3, candidates=[{"id": str(n)} for n in order])).items

    @FEW
    @given(ids.filter(len))
    def holds(order):
        assert listed(order) == listed(sorted(order))

    with guarded(takes_the_first, "shuffle") as system:
        holds()
