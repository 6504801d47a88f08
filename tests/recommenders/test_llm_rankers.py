"""`reranker` and `generative`, with functions as their LLMs."""

import re

import numpy as np
import pytest
from support.builtin import ask, fitted, ids

from recvet.core.errors import InputError
from recvet.reading.meaning.models import Meaning
from recvet.recommenders.prompted.grounding import Grounder, bare_titles
from simulation import world

TITLES = world.TITLES


class Listening:
    """An LLM that keeps its prompts. Unless told what to say, it copies the candidates."""

    def __init__(self, reply=None):
        self.reply, self.prompts = reply, []

    def __call__(self, prompt):
        self.prompts.append(prompt)
        offered = re.findall(r"^\[\d+\] (.+?) \(", prompt.rpartition("Candidates:")[2], re.M)
        return self.reply or numbered(offered)


def numbered(titles):
    return "\n".join(f"{rank}. {title}" for rank, title in enumerate(titles, 1))


def generative(llm, **settings):
    return fitted("generative", llm=llm, embeddings=False, **settings)


def test_the_llm_orders_the_shortlist():
    model = fitted("reranker", llm=Listening("4, 3, 2"), shortlist=4, shuffle=False)
    retrieved = ids(ask(model.retriever, k=5, history=[1, 2]))
    answer = ask(model, history=[1, 2])
    assert ids(answer) == [retrieved[place] for place in (3, 2, 1, 0, 4)]
    assert [item.fallback for item in answer.items] == [False] * 3 + [True] * 2


def test_stated_rules_filter_the_shortlist_and_the_words_reach_the_llm():
    llm = Listening()
    messages = [
        {"role": "system", "content": "Never recommend drama."},
        {"role": "user", "content": "It is raining. No horror, and I want drama."},
    ]
    answer = ask(fitted("reranker", llm=llm), k=40, history=[1], messages=messages)
    assert {world.GENRE_OF[int(item)] for item in ids(answer)} == {"Romance", "Comedy", "Action"}
    assert "It is raining." in llm.prompts[0]
    assert llm.prompts[0].startswith("Never recommend drama.")


def test_a_title_that_is_praised_outweighs_a_long_history():
    model = fitted("reranker", llm=Listening("?"))
    answer = ask(model, k=3, history=range(20, 60), words=f"I loved {TITLES[7]}", explain=True)
    assert all(TITLES[7] in item.explanation for item in answer.items)


def test_a_reason_credits_the_llm_only_with_its_own_picks():
    items = ask(fitted("reranker", llm=Listening("1")), k=2, history=[1], explain=True).items
    assert ["language model" in item.explanation for item in items] == [True, False]


def test_examples_come_from_the_users_own_history():
    llm = Listening()
    answer = ask(fitted("reranker", llm=llm, style="few_shot"), history=range(1, 11))
    assert answer.trace["examples"] == 2
    assert re.search(
        rf"1\. {TITLES[9]} \(\d+\)\n2\. {TITLES[10]} \(\d+\)\nCandidates", llm.prompts[0]
    )


def test_a_short_history_borrows_examples_from_similar_users():
    model = fitted("reranker", llm=Listening(), style="few_shot")
    assert [ask(model, history=history).trace["examples"] for history in ([1], [])] == [2, 0]


def test_a_reflection_on_recent_taste_goes_into_the_second_call():
    llm = Listening("They are into gardens.")
    ask(fitted("reranker", llm=llm, style="recent"), history=range(1, 11))
    first, second = llm.prompts
    assert (TITLES[10] in first, TITLES[1] in first) == (True, False)
    assert "They are into gardens." in second


def test_what_to_avoid_is_chosen_from_what_resembles_the_dislikes():
    llm = Listening()
    answer = ask(fitted("reranker", llm=llm), history=[{"id": "1", "rating": 1}], intent="avoid")
    assert "like least" in llm.prompts[0]
    assert not answer.fallback


def test_the_trace_tells_how_each_generated_title_was_grounded():
    written = [TITLES[3].lower(), "An Invented Title", TITLES[2], TITLES[6], TITLES[3], TITLES[4]]
    answer = ask(generative(Listening(numbered(written))), k=6, history=[2], words="No horror")
    hows = [each["how"] for each in answer.trace["grounding"]]
    assert hows == ["linked", "unknown", "not_allowed", "not_allowed", "repeated", "linked"]
    assert [item.id for item in answer.items if not item.fallback] == ["3", "4"]


def test_a_title_is_grounded_by_likeness_only_above_the_floor(monkeypatch):
    inventory = generative(Listening()).inventory
    vectors = Meaning().vectors(bare_titles(inventory))
    monkeypatch.setattr("recvet.recommenders.prompted.grounding.Meaning", lambda **_: Meaning())
    grounder = Grounder(inventory, "shared words", vectors, floor=0.85, gamma=1)
    reply = numbered(["Canyon of Amber", "Canyon of Wolves"])
    near, far = grounder.ground(reply, np.ones(len(inventory), np.bool_))
    assert (near.how, inventory[near.row].title) == ("nearest", "Amber Canyon")
    assert (far.how, far.row) == ("unknown", None)


def test_a_generated_pick_cites_only_what_was_seen_to_bring_it_about():
    def llm(prompt):
        has_one, has_two = (TITLES[item] in prompt for item in (1, 2))
        picks = [100] * has_two + [200] + [300] * (has_one and has_two)
        return numbered(TITLES[item] for item in picks)

    cited, anyway, unknown = ask(generative(llm), k=3, history=[1, 2], explain=True).items
    assert (TITLES[2] in cited.explanation, TITLES[1] in cited.explanation) == (True, False)
    assert "without your history" in anyway.explanation
    assert "not known" in unknown.explanation


def test_without_probes_an_explanation_costs_no_call():
    llm = Listening(numbered([TITLES[9]]))
    ask(generative(llm, probes=0), history=[1, 2], explain=True)
    assert len(llm.prompts) == 1


def test_an_unknown_style_is_refused():
    with pytest.raises(InputError, match="style"):
        fitted("reranker", llm=Listening(), style="one_shot")
