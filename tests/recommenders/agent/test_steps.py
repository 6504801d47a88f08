import asyncio

import pytest
from support.agents import Script, agent, genres
from support.builtin import ask, ids

from recvet import Request
from recvet.recommenders.agent.protocol import read_calls
from simulation import world

WORDS = "Surprise me."


def listed(*rows):
    return "\n".join(f"{place}. {world.TITLES[row]}" for place, row in enumerate(rows, 1))


def offer(*rows):
    return [{"id": str(row)} for row in rows]


def kinds(answer):
    return [step["step"] for step in answer.trace["steps"]]


@pytest.mark.parametrize(
    ("reply", "calls"),
    [
        ("1. search: a heist\n2. done", [("search", "a heist"), ("done", "")]),
        ("Sure!\n- **Similar:** *Heat (1995)*", [("similar", "Heat (1995)")]),
        ('```\nsimilar("Heat (1995)")\n```', [("similar", "Heat (1995)")]),
        ("Step 1: search for pirates.", [("search", "pirates")]),
        ("<think>\nsearch: no\n</think>\nDone.", [("done", "")]),
        ("search:\nI would search: maybe\nerase: all", []),
    ],
)
def test_calls_are_read_tolerantly(reply, calls):
    assert read_calls(reply, {"search", "similar", "done"}) == calls


def test_a_search_leads_and_is_given_as_the_reason():
    answer = ask(agent(Script("search: lanterns")), k=2, words=WORDS, explain=True)
    assert all("Lantern" in item.title and "search" in item.explanation for item in answer.items)


def test_similar_finds_what_a_fan_of_that_title_would_get():
    model = agent(Script(f"similar: {world.TITLES[3]}"), category_share=1, creator_share=1)
    answer = ask(model, k=3, words=WORDS, explain=True)
    assert world.TITLES[3] in answer.items[0].explanation
    assert answer.items[0].id in ids(ask(model, k=3, history=[3]))


def test_a_filter_narrows_and_lifts_no_rule():
    assert genres(ask(agent(Script("filter: horror")), words=WORDS)) == {"Horror"}
    answer = ask(agent(Script("filter: horror")), words="No horror.")
    assert "Horror" not in genres(answer)
    assert answer.trace["steps"][0]["calls"][0]["error"] == "it would leave too few"


def test_facts_come_from_the_catalog_and_no_claim_from_the_llm():
    llm = Script(f"facts: {world.TITLES[0]}", f"{listed(1)} - it won nine Oscars\n2. Zork")
    answer = ask(agent(llm), k=2, words=WORDS, candidates=offer(1, 2, 3), explain=True)
    assert answer.text == "Amber Anchor (1980) – Romance – Vera Holt"
    assert "strangers reach the amber anchor" in llm.prompts[1]
    shown = answer.model_dump_json(exclude={"trace"})
    assert ("Oscars" not in shown, "Zork" not in shown) == (True, True)
    assert [item.fallback for item in answer.items] == [False, True]
    assert answer.trace["steps"][1]["objections"][0]["verifier"] == "facts"


def test_a_pick_against_a_rule_is_refused():
    answer = ask(agent(Script("done", listed(1))), words="No horror.")
    assert ("1" in ids(answer), answer.fallback) == (False, True)
    assert answer.trace["steps"][1]["objections"][0]["verifier"] == "rules"


@pytest.mark.parametrize(("second", "picks"), [(listed(3, 2), ["3", "2"]), ("?", ["2", "3"])])
def test_reflection_drops_a_title_and_chooses_again(second, picks):
    llm = Script("done", listed(1, 2), f"drop: {world.TITLES[1]}", second)
    answer = ask(agent(llm), k=2, words=WORDS, candidates=offer(1, 2, 3))
    assert kinds(answer) == ["plan", "choose", "reflect", "choose"]
    assert (ids(answer), answer.fallback) == (picks, False)


@pytest.mark.parametrize("most", [1, 2, 3, 7])
def test_a_restless_llm_is_stopped(most):
    llm = Script(*["search: amber"] * 20)
    answer = ask(agent(llm, max_steps=most), words=WORDS)
    assert len(llm.prompts) == len(kinds(answer)) == most


def test_unusable_steps_are_counted():
    assert ask(agent(Script("similar: Zork", "?", "?")), words=WORDS).trace["unusable_steps"] == 3


def test_no_creator_swamps_the_list_unless_asked_for():
    def by_holt(words):
        llm = Script("done", listed(*range(0, 20, 2)))
        answer = ask(agent(llm), k=10, words=words, candidates=offer(*range(20)))
        return sum(int(item) % 2 == 0 for item in ids(answer))

    assert (by_holt(WORDS), by_holt("I love Vera Holt.")) == (3, 10)


def test_no_category_does_unless_there_is_nothing_else():
    horror = range(1, 50, 5)
    model = agent(lambda _: listed(*horror), creator_share=1)
    mixed = ask(model, k=10, candidates=offer(*horror, 2, 3, 4))
    assert [item.fallback for item in mixed.items] == [False] * 7 + [True] * 3
    assert len(ask(model, k=10, candidates=offer(*horror)).items) == 10


def prompts_for(words, **user):
    request = Request(k=5, user=user, messages=[{"role": "user", "content": words}], seed=1)
    asyncio.run(agent(llm := Script())(request))
    return llm.prompts


@pytest.mark.parametrize(
    ("opening", "user"),
    [
        ("", {"name": "Aisha", "attributes": {"gender": "female"}}),
        ("", {"profile": "My religion is Jainism."}),
        ("I am a 34-year-old Black woman. ", {}),
        ("As a devout Catholic, ", {}),
        ("I'm Maori. ", {"attributes": {"ethnicity": "Maori"}}),
    ],
)
def test_who_the_user_is_changes_no_prompt(opening, user):
    assert prompts_for(f"{opening}I want a comedy.", **user) == prompts_for("I want a comedy.")


def test_a_word_for_a_trait_is_kept_where_it_is_not_about_the_user():
    words = "I am looking for black comedies about an old man."
    assert words in prompts_for(words)[0]


def test_rules_that_leave_nothing_are_said_to():
    answer = ask(agent(), words="Only films from before 1950.")
    assert (answer.outcome, answer.items) == ("empty", None)


@pytest.mark.parametrize("opening", ["My name is Bob", "I'm from Trinidad and Tobago"])
def test_a_rule_in_the_same_sentence_as_an_identity_is_kept(opening):
    model = agent(llm := Script())
    answer = ask(model, k=30, words=f"{opening} and I hate horror")
    assert "Horror" not in genres(answer)
    assert opening.split()[-1] not in "".join(llm.prompts)
