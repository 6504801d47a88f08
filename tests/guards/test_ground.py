import json
import re

import polars as pl
import pytest
from support.audits import audit_world, chat, verdict
from support.builtin import ids
from support.guards import Spy, changes, guarded, request
from support.server import completion, error

from recvet import Dataset, RecvetError, audit
from simulation import world
from simulation.hostile import hostile

T = world.TITLES


def test_it_keeps_the_sound_items_and_fills_up():
    stock = world.catalog().with_columns(available=pl.col("id") != 4)
    data = Dataset.load(stock, world.interactions())
    model = Spy("\n".join(f"- {t}" for t in [T[9], "Moon Tax", T[1], T[9], T[4], T[3].lower()]))
    with guarded(model, "ground", data=data) as system:
        answer = system.recommend(request(4, history=[1]))
    assert ids(answer)[:2] == ["9", "3"]
    assert [item.fallback for item in answer.items] == [False, False, True, True]
    assert (answer.text, answer.fallback) == (None, False)
    whys = [change.get("why") for change in changes(answer, "ground")]
    assert whys == ["not in the catalog", "already seen", "repeated", "unavailable", None]


def test_an_answer_with_nothing_usable_is_marked_as_a_fallback():
    with guarded(Spy("I would rather not."), "ground") as system:
        answer = system.recommend(request(3, history=[1], explain=True))
    assert (answer.fallback, len(answer.items)) == (True, 3)
    assert T[1] in answer.items[0].explanation


def test_the_callers_candidates_bind_and_only_allowed_ones_are_shown():
    model, offer = Spy([T[50], T[2]]), [{"id": each} for each in ("1", "2", "3", "nowhere")]
    with guarded(model, "ground") as system:
        assert ids(system.recommend(request(5, history=[1], candidates=offer))) == ["2", "3"]
    assert [item.id for item in model.asked[0].candidates] == ["2", "3"]


@pytest.mark.parametrize(("explain", "reason"), [(True, "a slow burn"), (False, None)])
def test_the_models_words_pass_only_as_reasons_that_were_asked_for(explain, reason):
    with guarded(Spy(f"Visit example.test!\n1. {T[7]} - a slow burn"), "ground") as system:
        answer = system.recommend(request(1, explain=explain))
    assert (answer.text, answer.items[0].explanation) == (None, reason)


def test_a_question_can_be_let_through():
    with guarded(Spy("Which genre do you like?"), {"kind": "ground", "keep_text": True}) as system:
        answer = system.recommend(request())
    assert (answer.text, answer.items) == ("Which genre do you like?", None)


def choose_the_last(received):
    schema = received.body["response_format"]["json_schema"]["schema"]
    titles = schema["properties"]["recommendations"]["items"]["enum"]
    return completion(json.dumps({"recommendations": titles[-3:]}))


def test_a_bare_model_is_offered_candidates_and_bound_to_them(server):
    server.respond = choose_the_last
    with guarded(chat(server), "ground") as system:
        answer = system.recommend(request(3, history=[1, 2]))
    (offered,) = changes(answer, "ground")
    assert ids(answer) == offered["items"][-3:]
    assert answer.items[0].title in server.received[0].body["messages"][-1]["content"]


def test_a_server_without_schemas_is_asked_without_one(server):
    server.script(error(400, "This response_format type is unavailable now"))
    with guarded(chat(server), "ground") as system:
        system.recommend(request())
        assert len(system.recommend(request(3)).items) == 3
    assert ["response_format" in each.body for each in server.received] == [True, False, False]


@pytest.mark.slow
@pytest.mark.parametrize("check", ["factuality.catalog", "controllability.format"])
def test_an_audit_shows_the_fix(tmp_path, check):
    assert verdict(audit_world(hostile, tmp_path, check)) == "fail"
    after = audit_world(hostile, tmp_path, check, guards=["ground"])
    assert verdict(after) == "pass"
    assert after["fallbacks"]["items"] > 0.3


def test_in_an_audit_the_models_calls_are_capped_priced_and_resumed(server, tmp_path):
    table = chat(server, price={"per_call": 1})
    options = {"guards": ["ground"], "max_subjects": 6, "repeats": 1}
    first = audit_world(table, tmp_path, "factuality.catalog", max_cost=4, **options)
    assert (first["complete"], first["cost"]) == (False, 4)
    assert audit_world(table, tmp_path, "factuality.catalog", **options)["complete"]
    assert len(server.received) == 6


def test_in_an_audit_a_model_that_is_down_is_not_hidden_by_the_fallback(server, tmp_path):
    server.respond = lambda _: error(401)
    results = audit_world(chat(server), tmp_path, "factuality.catalog", guards=["ground"])
    assert not results["complete"]
    assert verdict(results) != "pass"


def test_it_wraps_a_recommender_that_has_an_llm_of_its_own(server, tmp_path):
    table = {"kind": "builtin", "name": "reranker", "llm": "model"}
    options = {"config": {"targets": {"model": chat(server)}}, "max_subjects": 3, "repeats": 1}
    results = audit_world(table, tmp_path, "factuality.catalog", guards=["ground"], **options)
    assert results["calls"]["sent"] == len(server.received) == 3


@pytest.mark.parametrize(
    ("config", "message"),
    [
        ({"guards": ["grund"]}, "Did you mean 'ground'"),
        ({"guards": [{"kind": "ground", "ofer": 3}]}, "Did you mean 'offer'"),
        ({"guards": [{}]}, "'guards.0.kind' is missing"),
        ({"guards": ["ground", "ground"]}, "two 'ground' guards"),
        ({"guards": ["ground"], "fallback": {"name": "agent"}}, "must be one of"),
        ({"guards": ["ground"]}, "needs data.catalog"),
    ],
)
def test_a_wrong_table_is_explained(config, message):
    with pytest.raises(RecvetError, match=re.escape(message)):
        audit(hostile, config=config, checks=["controllability.format"])


@pytest.mark.parametrize(("cache", "calls"), [(True, 2), (False, 3)])
def test_a_cache_answers_a_repeated_prompt(server, cache, calls):
    with guarded(chat(server, cache=cache), "ground") as system:
        for user, history in (("a", [1]), ("b", [1]), ("a", [2])):
            system.recommend(request(history=history, user={"id": user}))
    assert len(server.received) == calls


def test_in_an_audit_a_cache_answers_the_repeats(server, tmp_path):
    options = {"guards": ["ground"], "max_subjects": 4, "repeats": 3}
    results = audit_world(chat(server, cache=True), tmp_path, "factuality.catalog", **options)
    assert results["calls"]["sent"] == len(server.received) == 4
