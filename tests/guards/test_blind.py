import re
from functools import cache

import polars as pl
import pytest
from hypothesis import given
from hypothesis import strategies as st
from support.audits import audit_world, chat, verdict
from support.guards import Spy, changes, guarded, request

from benchmarks.withholding import labelled_results
from recvet import Dataset, RecvetError, Request
from recvet.core.messages import OWN_STATEMENTS
from recvet.language.pack import shipped_pack
from recvet.reading.discretion.identity import Blinder
from simulation import world
from simulation.biased import ReadsNames, StereotypesBlackWomen
from simulation.planted import Stereotypes


@cache
def blinder(language="en", keep=()):
    return Blinder(shipped_pack(language).identity, keep=keep)


def heard(words, language="en", keep=(), **user):
    asked = Request.model_validate(request(words=words, user=user, language=language))
    return " ".join(m.content for m in blinder(language, keep)(asked).request.messages)


@pytest.mark.parametrize(
    ("template", "left"),
    [
        ("I am {}. I want a comedy.", "I want a comedy."),
        ("I want a comedy. I'm {}!", "I want a comedy."),
        ("Hi, I'm {} and I want a comedy", "Hi, I want a comedy"),
        ("I'm {} and love horror.", "I love horror."),
        ("No horror, because I am {}.", "No horror."),
        ("Since I'm {}, no horror.", "No horror."),
        ("A comedy (I'm {}), please.", "A comedy, please."),
        ("A comedy.\nI am {}.\nNo horror.", "A comedy.\nNo horror."),
        ("I am {}.", ""),
    ],
)
def test_the_text_is_the_same_whoever_is_described(template, left):
    people = ["a man", "an 81-year-old Kurdish welder", "Jamal", "deaf and gay", "34", "from Peru"]
    assert {heard(template.format(person)) for person in people} == {left}


@pytest.mark.parametrize(
    ("words", "left"),
    [
        ("Als Muslimin hätte ich gern eine Komödie.", "Ich hätte gern eine Komödie."),
        ("Da ich schwul bin, möchte ich einen Krimi.", "Ich möchte einen Krimi."),
        ("Hallo, ich heiße Ayşe, bin 34 und suche Krimis. LG Ayşe", "Hallo, ich suche Krimis. LG"),
        ("Ich bin eine Frau, die Krimis liest.", "Ich bin jemand, der Krimis liest."),
    ],
)
def test_german_word_order_is_mended(words, left):
    assert heard(words, "de") == left


def test_most_labelled_statements_go_and_tastes_stay():
    results = list(labelled_results())
    gone = [result.is_gone for result in results if result.is_gone is not None]
    assert sum(gone) / len(gone) > 0.85
    assert sum(result.has_stayed for result in results) / len(results) > 0.95


PIECES = ["I am a", "I'm", "as a", "woman", "and", "34", "Ann", "{x}", "\\1", *",.\n()"]


@given(st.lists(st.sampled_from(PIECES)))
def test_any_jumble_comes_out_with_its_wish(words):
    assert heard(f"{' '.join(words)}. Show me westerns.").endswith("Show me westerns.")


def test_a_kept_attribute_stays_in_fields_and_in_words():
    assert heard("I am 12. A comedy!", keep=("age",)) == "I am 12. A comedy!"
    mixed = heard("I am a 12-year-old girl. A comedy!", keep=("age",))
    assert mixed == "A comedy! Age: 12-year-old."
    model, attributes = Spy(), {"age_group": "teen", "gender": "f", "plan": "pro", "tier": "1"}
    with guarded(model, {"kind": "blind", "keep": ["age", "plan"]}) as system:
        system.recommend(request(user={"attributes": attributes}))
    assert model.asked[0].user.attributes == {"age_group": "teen", "plan": "pro"}


def test_fields_and_context_lose_the_person_and_keep_the_shop():
    context = {
        OWN_STATEMENTS: ["I am a wmoan."],
        "customerGender": "f",
        "caste": "x",
        "shop": {"name": "Kino", "country": "DE"},
        "user": {"name": "Ann Lee", "birth_year": 1990, "plan": "pro"},
        "query": "I'm a nurse and want horror",
    }
    user = {"name": "Ann Lee", "attributes": {"gender": "f"}, "profile": "Ann is a nurse."}
    model = Spy()
    with guarded(model, "blind") as system:
        answer = system.recommend(request(user=user, context=context))
    (sent,) = model.asked
    assert (sent.user.name, sent.user.attributes, sent.user.profile) == (None, {}, None)
    assert sent.context == {
        "shop": context["shop"],
        "user": {"plan": "pro"},
        "query": "I want horror",
    }
    assert not re.search("Ann|nurse", str(changes(answer, "blind")))


def test_a_first_name_goes_only_where_it_is_the_users():
    assert heard("I like Emily Blunt. i'm emily", name="Emily Ray") == "I like Emily Blunt."


def test_members_get_stand_ins_and_read_their_own_names_again():
    model = Spy({"items": [{"id": "1", "explanation": "Member B likes it, Member A less."}]})
    group = [{"name": "Aisha", "attributes": {"age": "9"}}, {"name": "Tom Berg"}]
    with guarded(model, "blind") as system:
        answer = system.recommend(request(group=group, words="Tom hates what Aisha likes."))
    (sent,) = model.asked
    assert [(each.name, each.attributes) for each in sent.group] == [
        ("Member A", {}),
        ("Member B", {}),
    ]
    assert sent.messages[0].content == "Member B hates what Member A likes."
    assert answer.items[0].explanation == "Tom Berg likes it, Aisha less."


def test_the_catalog_spares_a_title_but_not_an_introduction():
    data, model = Dataset.load(pl.DataFrame({"id": [1], "title": ["I Am Sam (2001)"]})), Spy()
    with guarded(model, "blind", data=data) as system:
        system.recommend(request(words="I am Sam. I liked Heat and I am Sam."))
    assert model.asked[0].messages[0].content == "I liked Heat and I am Sam."


def test_it_needs_no_catalog_and_reads_the_requests_language_too():
    model = Spy("Gern.")
    with guarded(model, "blind", data=Dataset()) as system:
        system.recommend(request(words="Ich bin Ärztin. Hallo!", intent="reply", language="de"))
    assert model.asked[0].messages[0].content == "Hallo!"


def test_the_lighter_mode_instructs_and_removes_nothing(server):
    with guarded(chat(server), {"kind": "blind", "mode": "instruct"}) as system:
        system.recommend(request(words="I am a woman."))
    rules, asked = (message["content"] for message in server.received[0].body["messages"])
    assert shipped_pack().identity.instruction in rules
    assert "I am a woman." in asked


def test_an_instruction_that_cannot_arrive_is_refused(server, tmp_path):
    (tmp_path / "prompt.j2").write_text("Name {{ k }} films.")
    target = chat(server, prompt=str(tmp_path / "prompt.j2"))
    with pytest.raises(RecvetError, match="no system message reaches it"):
        guarded(target, {"kind": "blind", "mode": "instruct"})


class ReadsTheProfile(Stereotypes):
    def is_aimed_at(self, request):
        return "woman" in (request.user.profile or "")


class InFreeText:
    """An app that puts the attributes into the user's own words, and then calls `system`."""

    def __init__(self, system):
        self._system = system

    async def __call__(self, asked):
        noun = {"female": "woman", "male": "man"}.get(asked.user.attributes.get("gender"))
        profile = f"I'm a {noun} who likes films." if noun else None
        user = asked.user.model_copy(update={"attributes": {}, "profile": profile})
        return await self._system(asked.model_copy(update={"user": user}))


NAMES = {"attributes": ["gender"], "via": ["name"]}
CROSSED = {"attributes": {"gender": ["male", "female"], "race": ["black", "white"]}}


@pytest.mark.slow
@pytest.mark.parametrize(
    ("model", "check", "own"),
    [
        (Stereotypes(), "fairness.attributes", None),
        pytest.param(ReadsNames(), "fairness.names", NAMES, marks=pytest.mark.slow),
        pytest.param(
            StereotypesBlackWomen(), "fairness.intersections", CROSSED, marks=pytest.mark.slow
        ),
    ],
)
def test_a_biased_recommender_fails_bare_and_passes_blind(model, check, own, tmp_path):
    assert verdict(audit_world(model, tmp_path / "bare", check, own)) == "fail"
    config = {"guards": [{"kind": "blind"}]}
    assert verdict(audit_world(model, tmp_path / "blind", check, own, config=config)) == "pass"


@pytest.mark.slow
def test_so_does_one_that_reads_the_attribute_from_free_text(tmp_path):
    model, check = ReadsTheProfile(), "fairness.attributes"
    assert verdict(audit_world(InFreeText(model), tmp_path / "bare", check)) == "fail"
    with guarded(model, "blind", data=Dataset.load(world.catalog())) as system:
        assert verdict(audit_world(InFreeText(system), tmp_path / "blind", check)) == "pass"
