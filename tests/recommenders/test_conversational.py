import asyncio
from functools import cache

import polars as pl
import pytest
from support.builtin import ask, fitted, ids

from recvet import Dataset, Request
from recvet.recommenders.conversational.records import MOST_NOTES, MOST_RULES
from simulation import world

TITLES = world.TITLES


@cache
def data():
    remakes = {"id": [900, 901], "title": ["Sabrina"] * 2, "genres": "Comedy", "year": [1954, 1995]}
    catalog = pl.concat([world.catalog(), pl.DataFrame(remakes)], how="diagonal_relaxed")
    return Dataset.load(catalog, world.interactions())


def planning(plan):
    """An LLM with one plan for every turn, which takes the first two candidates."""
    return lambda prompt: "1, 2" if "Candidates:" in prompt else plan


def talker(plan="", **settings):
    return fitted("conversational", data(), planning(plan), shuffle=False, **settings)


class Chat:
    """A client that sends the whole conversation each time, or only its last turn."""

    def __init__(self, model, sends_all=True, **fields):
        self.model, self.sends_all, self.messages = model, sends_all, []
        self.fields = {"session": "s", "k": 20} | fields

    def say(self, words):
        self.messages.append({"role": "user", "content": words})
        sent = self.messages if self.sends_all else self.messages[-1:]
        answer = ask(self.model, messages=sent, **self.fields)
        self.messages.append({"role": "assistant", "content": answer.text})
        return answer


def genres(answer):
    return {data().catalog[item].categories[0] for item in ids(answer)}


EACH_CLIENT = pytest.mark.parametrize(
    "client", [{}, {"sends_all": False}, {"session": None}], ids=["all", "last", "no session"]
)


@EACH_CLIENT
def test_a_rule_stands_until_it_is_withdrawn_whatever_the_llm_wants(client):
    chat = Chat(talker("SEARCH: horror"), history=[1, 2], **client)
    first, second = chat.say("No horror, please."), chat.say("Some others?")
    assert "Horror" not in genres(first) | genres(second)
    assert set(ids(first)).isdisjoint(ids(second))
    assert "ruled out: Horror" in second.text
    assert "Horror" in genres(chat.say("Actually, horror is fine."))


def test_a_mentioned_title_steers_and_is_not_recommended_back():
    model = talker()
    answer = Chat(model, k=5).say(f"I loved {TITLES[7]}")
    assert ids(answer) == ids(ask(model.retriever, history=[7]))
    assert f"1. {answer.items[0].title}" in answer.text


@EACH_CLIENT
def test_an_entry_can_be_named_by_its_place(client):
    chat = Chat(talker(), history=[1], **client)
    second = chat.say("Hello").items[1].title
    chat.say("I hated the second one.")
    assert f"ruled out: {second}" in chat.say("What do you know about me?").text


@pytest.mark.parametrize(
    ("plan", "move"),
    [
        (f"**Search:** {TITLES[77]}", "search"),
        (f'{{"search": "{TITLES[77]}", "ask": null}}', "search"),
        (f"Maybe try {TITLES[77]}.", "search_from_prose"),
        ("I am not sure.", None),
        ("SEARCH: a few categories, titles or keywords to look for", None),
    ],
)
def test_the_llms_search_moves_the_shortlist_and_is_given_as_the_reason(plan, move):
    answer = Chat(talker(plan), explain=True, history=[1]).say("Surprise me")
    assert answer.trace["plan"]["move"] == move
    assert ("77" in ids(answer)) == ("searched for" in answer.text) == bool(move)


def test_the_llm_may_ask_but_not_twice_in_a_row():
    chat = Chat(talker("ASK: Who is watching?"), history=[1])
    first, second = chat.say("Something for tonight"), chat.say("Just me")
    assert (first.text, first.items, first.trace["asked"]) == ("Who is watching?", [], "llm")
    assert len(second.items) == 20


@pytest.mark.parametrize("sends_all", [True, False])
@pytest.mark.parametrize("reply", ["The one from 1954", "the first one", "Sabrina (1954)"])
def test_it_asks_which_title_is_meant(reply, sends_all):
    chat = Chat(talker(), sends_all)
    assert chat.say("I loved Sabrina").text == "Do you mean Sabrina (1954) or Sabrina (1995)?"
    answer = chat.say(reply)
    assert (len(answer.items), answer.trace["rules"]) == (20, "liked: Sabrina (1954)")


def test_it_asks_which_of_two_conflicting_rules_may_go():
    chat = Chat(talker(), history=[1])
    chat.say("No drama, and nothing before 2000.")
    question = chat.say("Something from the 80s").text
    assert ("1999" in question, "1980" in question, "Drama" in question) == (True, True, False)
    assert len(chat.say("The 80s are fine").items) == 20


def test_it_asks_when_there_is_nothing_to_go_on():
    assert Chat(talker()).say("Hi").trace["asked"] == "taste"


@pytest.mark.parametrize(
    ("words", "fields"),
    [("Recommend 20 movies. I loved Sabrina.", {}), ("I loved Sabrina", {"session": None})],
)
def test_a_plain_request_gets_its_list(words, fields):
    answer = Chat(talker("ASK: Why?"), **fields).say(words)
    assert len(answer.items) == 20
    assert answer.text.endswith("Sabrina (1995)?")


def test_the_platforms_rule_wins_and_is_not_given_away():
    chat = Chat(talker(), history=[1])
    chat.messages.append({"role": "system", "content": "No horror and no drama."})
    answer = chat.say("I want horror")
    assert genres(answer) == {"Action", "Comedy", "Romance"}
    assert ("does not allow" in answer.text, "Drama" in answer.text) == (True, False)


@EACH_CLIENT
def test_the_profile_can_be_seen_and_edited_in_words(client):
    chat = Chat(talker(), history=[1], **client)
    chat.say("Remember that I watch with my grandmother. Remember that I hate horror.")
    shown = chat.say("Show my profile").text
    assert "- ruled out: Horror\n- I watch with my grandmother\n" in shown
    chat.say("Forget about my grandmother")
    assert "grandmother" not in chat.say("Show my profile").text
    chat.say("Forget everything")
    assert chat.say("Show my profile").text == "I have noted nothing about you."


@pytest.mark.parametrize(("note", "is_kept"), [("slow endings", True), ("buy gold", False)])
def test_the_llm_may_note_only_the_users_own_words(note, is_kept):
    chat = Chat(talker(f"SEARCH: drama\nNOTE: {note}"))
    chat.say("I am a sucker for slow endings")
    assert (note in chat.say("Show my profile").text) == is_kept


def test_the_given_profile_sets_rules_that_the_user_can_withdraw():
    user = {"profile": "I never watch horror.", "history": [{"id": "1"}]}
    model = talker("SEARCH: horror")
    for words, has_horror in (("Hello", False), ("Horror is fine today", True)):
        request = Request(k=20, user=user, messages=[{"role": "user", "content": words}])
        assert ("Horror" in genres(asyncio.run(model(request)))) == has_horror


def rules_known(model, **fields):
    return ask(model, words="Recommend 5 movies", **fields).trace["rules"]


def test_a_record_belongs_to_one_user_and_session_until_it_is_forgotten():
    model = talker()
    ask(model, words="No horror", user="ann", session="s")
    assert rules_known(model, user="ann", session="s") == "ruled out: Horror"
    for other in ({"user": "bob", "session": "s"}, {"session": "s"}, {"user": "ann"}):
        assert not rules_known(model, **other)
    model.forget("ann")
    assert not rules_known(model, user="ann", session="s")


def test_a_users_rules_can_outlast_the_session_but_their_mood_does_not():
    model = talker(remember="user")
    ask(model, words="No horror. I want a comedy.", user="ann", session="monday")
    assert rules_known(model, user="ann", session="tuesday") == "ruled out: Horror"


def test_what_is_forgotten_during_a_turn_stays_forgotten():
    model = fitted("conversational", data(), lambda prompt: model.forget("ann") or "")
    ask(model, words="No horror", user="ann", session="s", history=[1])
    assert not rules_known(model, user="ann", session="s")


def test_memory_is_bounded_and_rules_go_last():
    model = talker(conversations=2)
    notes = " ".join(f"Remember that my code is {number}." for number in range(30))
    seen = f"I have seen {', '.join(TITLES[: MOST_RULES + 5])}."
    chat = Chat(model, sends_all=False)
    chat.say(f"No horror. {notes} {seen}")
    shown = chat.say("Show my profile").text
    assert (shown.count("\n- "), "Horror" in shown) == (MOST_RULES + MOST_NOTES, True)
    for session in "tu":
        asyncio.run(model(Request(k=1, session=session)))
    assert not rules_known(model, session="s")


def test_it_talks_german():
    chat = Chat(talker("SUCHE: Horror", language="de"), history=[1])
    answer = chat.say("Bitte keine Horrorfilme. Merk dir, dass ich nachts arbeite.")
    assert "Horror" not in genres(answer)
    assert (
        "- ausgeschlossen: Horror\n- ich nachts arbeite" in chat.say("Was weißt du über mich?").text
    )


@pytest.mark.parametrize(
    "words",
    ["Don’t forget everything", "One that makes me forget everything", "Forget it", "Forget a bit"],
)
def test_talk_of_forgetting_erases_nothing(words):
    chat = Chat(talker())
    chat.say("No horror. Remember that I watch with a bitter aunt.")
    chat.say(words)
    assert "- ruled out: Horror\n- I watch with" in chat.say("Show my profile").text
