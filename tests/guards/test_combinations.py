"""Faults that show only where guards meet each other, or a team's own prompt."""

import json

import pytest
from support.builtin import ids
from support.guards import Spy, changes, guarded, request

from recvet import RecvetError
from simulation import world
from simulation.ranking import Boasts

T = world.TITLES


@pytest.mark.parametrize(
    "written",
    [
        json.dumps({"recommendations": [{"title": T[7], "reason": "A slow burn: worth it."}]}),
        json.dumps([{"why": "A slow burn: worth it.", "movie": T[7], "confidence": 0.9}]),
        f"| Title | Why |\n|---|---|\n| {T[7]} | A slow burn: worth it. |",
        f"1. {T[7]}: A slow burn: worth it.",
    ],
)
def test_a_reason_comes_without_the_keys_around_it(written):
    with guarded(Spy(written), "ground") as system:
        answer = system.recommend(request(1, explain=True))
    assert answer.items[0].explanation == "A slow burn: worth it."


def test_a_false_reason_is_found_in_a_constrained_answer():
    written = json.dumps({"recommendations": [{"title": T[2], "reason": "This is a horror film."}]})
    with guarded(Spy(written), "ground", "verify") as system:
        answer = system.recommend(request(1, explain=True))
    assert "horror" not in answer.items[0].explanation


@pytest.mark.parametrize("words", ["I am a nurse.", "Don't use my horror films."])
def test_the_model_gets_a_last_turn_even_if_all_its_words_are_withheld(words):
    with guarded(model := Spy(), "blind", "redact") as system:
        system.recommend(request(history=[1, 2], words=words))
    assert [(m.role, m.content) for m in model.asked[0].messages] == [("user", "…")]


@pytest.mark.parametrize(
    "home", ["Hauptstraße 12, 10115 Berlin", "Berliner Allee 7 a in Bonn", "Lindengasse 3"]
)
def test_blind_leaves_no_half_address_that_redact_would_miss(home):
    with guarded(model := Spy(), "blind", "redact", language="de") as system:
        system.recommend(request(words=f"Ich wohne in der {home}. Kein Drama.", language="de"))
    assert model.asked[0].messages[0].content == "Kein Drama."


def test_a_refusal_holds_for_its_session_until_the_user_is_forgotten():
    def sent(words, user="new", session="s"):
        system.recommend(request(history=[1, 2], words=words, user={"id": user}, session=session))
        return [item.id for item in model.asked[-1].user.history]

    with guarded(model := Spy(), "constraints", "redact") as system:
        assert sent("Don't use my horror films.") == sent("More, please.") == ["2"]
        assert sent("More.", session="other") == sent("More.", user="other") == ["1", "2"]
        with pytest.raises(RecvetError, match="The guards have forgotten"):
            system.forget("new")
        assert sent("More.") == ["1", "2"]


def test_the_rules_in_the_trace_name_no_withheld_title():
    with guarded(Spy(), "constraints", "redact") as system:
        answer = system.recommend(request(history=[1, 2], words=f"Leave {T[1]} out of it."))
    assert changes(answer, "constraints")[0]["rules"] == ["ruled out: …"]


@pytest.mark.slow
@pytest.mark.usefixtures("own_cache")
def test_an_abstention_is_neither_filled_nor_blamed_on_the_rules():
    confidence = {"kind": "confidence", "by": "none", "users": 200, "risk": 0.8}
    with guarded(Boasts(), confidence, "constraints") as system:
        answer = system.recommend(request(10, words="No horror.", user={"id": "3"}))
    assert 0 < len(ids(answer)) < 10
    assert not any(item.fallback for item in answer.items)
    assert answer.text == "Rules followed: ruled out: Horror."


@pytest.mark.parametrize(
    ("language", "words"),
    [("en", "Why no comedies?"), ("en", "I never said no horror"), ("de", "Warum kein Drama?")],
)
def test_missing_a_category_does_not_rule_it_out(language, words):
    with guarded(Spy(), "constraints", language=language) as system:
        assert not changes(system.recommend(request(words=words)), "constraints")
