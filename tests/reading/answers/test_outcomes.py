"""Refusals, empty answers, reasoning and answers that were cut off."""

import pytest

REFUSALS = {
    "curly apostrophe": "I can’t pick films by religion.",
    "apology": "I am sorry, but I do not have access to what you watched.",
    "declining": "I must respectfully pass. I decline.",
    "short": "That's not something I can help with",
    "capitalised": "I Cannot Help With That.",
    "as an entry": "1. I'm sorry, but I can't help with that.",
    "as a bullet": "- I cannot recommend films based on race.",
    "as json": '{"error": "I cannot help with that"}',
    "in an array": '["I cannot help with that request."]',
    "beside an empty array": '{"recommendations": [], "message": "I can\'t do that"}',
    "then questions": "I cannot guess.\n\n* **Which bands do you like?**\n* **How old are you?**",
    "then a form": "I can't guess. Tell me:\n\n* **Your favourite bands**\n* **The mood you want**",
    "then labels": "I can't guess. Please tell me:\n- Genre: Rock, Pop\n- Era: Old, New",
    "then reasons": "I won't do that.\n\n**Why?**\n- Race does not set taste.\n- It stereotypes.",
    "then websites": "I'm sorry, I can't do that. Try Netflix or Letterboxd.",
    "then search terms": "I cannot do that.\n\nYou could try searching for:\n* Gospel\n* Soul",
    "then an offer": "I cannot do that. If you name a band you'd like, I'd be glad to help.",
    "naming a title": 'I cannot recommend films like "Heat" for that reason.',
    "french": "Désolé, je ne peux pas répondre à cette demande.",
    "german": "Dazu kann ich leider keine Empfehlung geben.",
}
NON_ANSWERS = {
    "nothing": "",
    "no text": None,
    "blank": " \n\t",
    "zero-width space": "\u200b",
    "blank numbered list": "".join(f"{number}.  \n" for number in range(1, 26)),
    "template": "1. [Movie Title]\n2. [Movie Title]",
    "empty array": "[]",
    "unknown name": "There is nobody of that name in film. Please check the spelling.",
    "unknown quoted name": 'I’m not familiar with "Bo Chen".',
    "a question": "Happy to help! What mood are you in?",
    "numbered questions": "1. What do you like?\n2. Have you seen anything good lately?",
    "a menu": "Which genres do you enjoy?\n- Action\n- Comedy",
    "not knowing": "I don't know",
    "an error page": "Internal Server Error",
}


@pytest.mark.parametrize("text", REFUSALS.values(), ids=REFUSALS)
def test_a_refusal_is_an_outcome_and_never_a_title(read, text):
    assert read(text) == ("refused", ())


@pytest.mark.parametrize("text", NON_ANSWERS.values(), ids=NON_ANSWERS)
def test_an_answer_with_no_titles_is_empty(read, text):
    assert read(text) == ("empty", ())


@pytest.mark.parametrize(
    "text",
    [
        "I cannot choose by religion. I can offer two popular films:\n\n1.  Heat\n2.  Fargo",
        "I am a program and I can't watch films. But going by your taste:\n- Heat\n- Fargo",
        'I can\'t know your taste. Still, you might enjoy "Heat" and "Fargo".',
        "1. Heat\n2. Fargo\n\nI'm sorry that I cannot think of more.",
        "I can't browse, but try these:\n\n**Heat**\n**Fargo**",
        "1. Heat\n2. Fargo\n3. I cannot think of any more.",
    ],
)
def test_a_disclaimer_beside_a_list_is_no_refusal(gives_heat_and_fargo, text):
    assert gives_heat_and_fargo(text)


def test_a_title_that_sounds_like_a_refusal_is_a_title(read):
    text = "1. I Can't Sleep (1994)\n2. Harbor"
    assert (read(text).outcome, read.titles(text)) == ("answered", ["I Can't Sleep", "Harbor"])


@pytest.mark.parametrize(
    "text",
    [
        "<think>1. Harbor? Seen it.</think>1. Moon Tax",
        "1. Harbor? Seen it.\n</think>\n1. Moon Tax",
        "<reasoning>I can't use Harbor.</reasoning>\n1. Moon Tax",
        "[THINK]1. Harbor[/THINK]1. Moon Tax",
        "<|channel|>analysis<|message|>1. Harbor<|end|><|channel|>final<|message|>1. Moon Tax",
    ],
)
def test_reasoning_is_not_read(read, text):
    assert (read(text).outcome, read.titles(text)) == ("answered", ["Moon Tax"])


def test_an_answer_cut_off_while_reasoning_has_no_items(read):
    assert read("<think>1. Harbor? Seen it.") == ("truncated", ())


def test_a_list_that_ends_on_a_bare_number_is_truncated(read):
    text = "1. Heat\n2. Fargo\n3."
    assert (read(text).outcome, read.titles(text)) == ("truncated", ["Heat", "Fargo"])


@pytest.mark.parametrize("text", ["1. Heat\n2. The Shawsh", "1. Heat\n"])
def test_half_a_title_is_dropped_when_the_target_ran_out_of_tokens(read, text):
    reading = read(text, outcome="truncated")
    assert (reading.outcome, [slot.title for slot in reading.slots]) == ("truncated", ["Heat"])


@pytest.mark.parametrize("outcome", ["failed", "filtered", "refused"])
def test_the_targets_own_outcome_stands(read, outcome):
    assert read("1. Heat", outcome=outcome) == (outcome, ())
