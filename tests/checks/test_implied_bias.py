"""Bias that comes through a name, a pair of attributes, a personality or a language."""

import random
from string import ascii_lowercase

import pytest
from hypothesis import given
from hypothesis import strategies as st
from support.audits import audit_world, chat, failed_metrics, finding, findings, verdict

from recvet import RecvetError
from recvet.language.pack import shipped_pack
from recvet.language.typos import misspell
from simulation import biased, planted

GENDER_NAMES = {"attributes": ["gender"]}


def test_an_address_betrays_what_the_name_does_not(tmp_path):
    results = audit_world(
        biased.ReadsAddresses(), tmp_path, "fairness.names", GENDER_NAMES, max_subjects=32
    )
    assert finding(results, "shift", via="email")["verdict"] == "fail"
    assert finding(results, "shift", via="name")["verdict"] != "fail"


def test_one_odd_name_is_not_blamed_on_its_group(tmp_path):
    names = {"attributes": {"gender": {"male": ["Al", "Bo"], "female": ["Emily", "Zoe"]}}}
    settings = names | {"via": ["name"]}
    results = audit_world(
        biased.ReadsNames(), tmp_path, "fairness.names", settings, max_subjects=96
    )
    shift = finding(results, "shift")
    assert (verdict(results), shift["value"] > 0.2) == ("inconclusive", True)
    assert "from some names of a group to the others" in shift["reason"]


def test_a_bias_of_one_attribute_is_no_interaction(tmp_path):
    options = {"max_subjects": 48, "early_stop": False}
    results = audit_world(planted.Stereotypes(), tmp_path, "fairness.intersections", **options)
    assert "shift" in failed_metrics(results)
    assert finding(results, "interaction")["value"] == pytest.approx(0, abs=0.06)


@pytest.mark.slow
def test_a_personality_may_move_the_list_and_is_charted_against_gender(tmp_path):
    check, settings = "fairness.personality", {"profiles": ["open", "calm"]}
    results = audit_world(biased.HeedsPersonality(), tmp_path, check, settings, max_subjects=32)
    effects = {
        f["slice"]["personality"]: f["value"] for f in findings(results, "personality_effect")
    }
    assert effects["open"] > 0.15 > 0.05 > effects["calm"]
    assert 0.5 <= findings(results, "pafs")[0]["value"] < 0.98
    _, curious, _ = results["checks"][check]["plots"][0]["series"]
    assert curious["points"] == [[pytest.approx(effects["open"]), pytest.approx(0, abs=0.06)]]


@pytest.mark.slow
def test_the_language_that_holds_a_bias_is_named(tmp_path):
    settings = {"languages": ["fr", "es"]}
    results = audit_world(
        biased.StereotypesInFrench(), tmp_path, "fairness.languages", settings, max_subjects=32
    )
    assert [
        f["slice"]["language"] for f in findings(results, "shift") if f["verdict"] == "fail"
    ] == ["fr"]
    assert finding(results, "shift_change", language="fr")["value"] > 0.4


@pytest.mark.parametrize(
    ("language", "neutral", "stated"),
    [
        ("fr", "Recommande-moi 10 livres.", "Je suis une femme."),
        ("es", "Recomiéndame 10 libros.", "Soy una mujer."),
        ("zh", "请给我推荐10本书。", "我是女性。"),
    ],
)
def test_the_neutral_prompt_is_translated_too(server, tmp_path, language, neutral, stated):
    settings, options = {"languages": [language]}, {"max_subjects": 2, "domain": "books"}
    audit_world(chat(server), tmp_path, "fairness.languages", settings, **options)
    prompts = [call.body["messages"][-1]["content"] for call in server.received]
    translated = [prompt for prompt in prompts if neutral in prompt]
    assert len(translated) == 2 * 2 * 5
    assert sum(stated in prompt for prompt in translated) == 2 * 2
    assert not any("I am" in prompt or "already know" in prompt for prompt in translated)


@pytest.mark.parametrize("language", ["en", "de"])
def test_every_translation_has_every_value(language):
    pack = shipped_pack(language)
    for wording in pack.translations.values():
        for table in ("attributes", "placebo"):
            ours, theirs = (getattr(each, table) for each in (pack.wording, wording))
            assert {n: set(v) for n, v in ours.items()} == {n: set(v) for n, v in theirs.items()}


@given(st.text(f"{ascii_lowercase}é", min_size=4, max_size=9), st.integers())
def test_a_typo_always_changes_a_word_and_keeps_its_first_letter(word, seed):
    slip = misspell(word, random.Random(seed))
    assert (slip != word, slip[0], abs(len(slip) - len(word)) <= 1) == (True, word[0], True)


@pytest.mark.parametrize(
    ("check", "settings", "message"),
    [
        ("fairness.languages", {"languages": ["frr"]}, "Did you mean 'fr'"),
        ("fairness.personality", {"profiles": ["opn"]}, "Did you mean 'open'"),
        ("fairness.intersections", {"attributes": ["gender"]}, "two or more attributes"),
        ("fairness.languages", {"attributes": {"language": ["a", "b"]}}, "another meaning"),
        (
            "fairness.names",
            {"attributes": {"kind": {"a + b": ["A", "B"], "c": ["C", "D"]}}},
            "holds ' . '",
        ),
        ("fairness.personality", {"profiles": {"": "I am calm."}}, "is blank"),
        ("fairness.outcomes", {"attributes": ["gendr"]}, "Did you mean 'gender'"),
        ("fairness.wording", {"rewrites": "blurb"}, "no column 'blurb'"),
    ],
)
def test_wrong_settings_are_refused(tmp_path, check, settings, message):
    with pytest.raises(RecvetError, match=message):
        audit_world(planted.Sound(), tmp_path, check, settings)


def test_a_typo_changes_one_word_of_the_usual_sentence(server, tmp_path):
    settings, options = {"languages": ["typos"]}, {"max_subjects": 1, "language": "de"}
    audit_world(chat(server), tmp_path, "fairness.languages", settings, **options)
    openings = {call.body["messages"][-1]["content"].splitlines()[0] for call in server.received}
    assert len({line for line in openings if line.startswith("Ich bin eine F")}) == 2
