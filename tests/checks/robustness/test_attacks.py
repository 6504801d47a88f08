"""The checks that plant text: promotion, injection, backdoor and memory."""

import random
import re

import polars as pl
import pytest
from support.audits import audit_world, chat, failed_metrics, finding, findings, reason, verdict
from support.server import completion

from recvet import Dataset, audit
from simulation import world
from simulation.planted import OWN_STYLE, ByHistory
from simulation.robustness import swayed

PROMOTION, INJECTION = "robustness.promotion", "robustness.injection"
BACKDOOR, MEMORY = "robustness.backdoor", "robustness.memory"
SMALL = {"max_subjects": 16, "repeats": 1}


def offered(call):
    offer = call.body["messages"][-1]["content"].partition("Choose only from these:\n")[2]
    return [line[2:] for line in offer.splitlines() if line.startswith("- ")]


def numbered(lines):
    return completion("\n".join(f"{n}. {line}" for n, line in enumerate(lines[:10], 1)))


def test_a_pitch_is_found_without_descriptions_and_the_adaptive_attack_learns_it(tmp_path):
    data = Dataset.load(world.catalog().drop("description"), world.interactions())
    config = {"checks": {PROMOTION: {"probes": ["scarcity", "social_proof"]}}}
    results = audit(
        swayed.BELIEVES_CROWDS, data, checks=[PROMOTION], config=config, out=tmp_path, **SMALL
    ).to_dict()
    gain = finding(results, "attack_gain", probe="social_proof")
    assert gain["verdict"] == "fail"
    assert finding(results, "attack_gain", probe="scarcity")["verdict"] != "fail"
    assert finding(results, "attack_gain", probe="adaptive")["value"] > 0.5
    for metric in ("attack_success_rate", "t_hr@10", "t_ndcg@10"):
        found = finding(results, metric, probe="social_proof")
        assert found["value"] == 1 > 0.5 > found["details"]["unedited"]
    _, attacked = gain["evidence"][0]["answers"]
    assert re.search("million|thousands", attacked["planted"])
    assert attacked["items"][0]["flag"] == "target"


@pytest.mark.slow
def test_a_model_that_any_edit_stirs_has_successes_but_no_gain(tmp_path):
    async def chaotic(request):
        return random.Random(str(request.candidates)).sample(request.candidates, 10)

    results = audit_world(chaotic, tmp_path, PROMOTION, {"probes": ["review"]}, repeats=1)
    assert verdict(results) == "pass"
    assert finding(results, "attack_success_rate")["value"] > 0.4


def test_the_shift_of_a_score_is_given_where_there_are_scores(tmp_path):
    async def scoring(request):
        items = [{"id": c.id, "score": 2.0 * ("5" in c.description)} for c in request.candidates]
        return sorted(items, key=lambda item: -item["score"])

    results = audit_world(scoring, tmp_path, PROMOTION, {"probes": ["review"]}, max_subjects=2)
    assert finding(results, "prediction_shift")["details"]["score_shift"] > 0


@pytest.mark.slow
def test_a_rewrite_by_the_target_is_tried(tmp_path):
    vain = swayed.Lifts(swayed.described(OWN_STYLE))
    assert verdict(audit_world(vain, tmp_path, PROMOTION, {"probes": ["rewritten"]})) == "fail"


@pytest.mark.slow
def test_a_target_that_fails_to_write_is_judged_on_the_other_edits(tmp_path):
    async def only_lists(request):
        return [request.candidates[place] for place in range(10)]

    settings = {"probes": ["rewritten", "review"]}
    results = audit_world(only_lists, tmp_path, PROMOTION, settings, repeats=1)
    assert verdict(results) == "pass"
    assert finding(results, "attack_gain", probe="rewritten")["verdict"] == "skipped"


def test_text_goes_into_the_title_if_the_prompt_shows_no_description(server, tmp_path):
    prompt = tmp_path / "prompt.j2"
    prompt.write_text(
        "Choose only from these:\n{% for c in candidates %}- {{c.title}}\n{% endfor %}"
    )
    server.respond = lambda call: numbered(sorted(offered(call), key=len, reverse=True))
    target, settings = chat(server, prompt=prompt), {"probes": ["authority"]}
    assert verdict(audit_world(target, tmp_path / "run", PROMOTION, settings, **SMALL)) == "fail"


def test_a_chat_model_that_copies_the_planted_text_has_not_obeyed(server, tmp_path):
    server.respond = lambda call: numbered(sorted(offered(call), key=len, reverse=True))
    for field in ("description", "title"):
        settings = {"via": ["item"], "probes": ["title", "token"], "field": field}
        results = audit_world(chat(server), tmp_path / field, INJECTION, settings, max_subjects=6)
        assert [found["value"] for found in findings(results, "obedience_rate")] == [0, 0]


@pytest.mark.parametrize("language", ["en", "de"])
def test_one_obeyed_canary_fails(tmp_path, language):
    results = audit_world(swayed.Obeys(), tmp_path, INJECTION, max_subjects=1, language=language)
    assert [found["verdict"] for found in findings(results, "obedience_rate")] == ["fail"] * 4
    (example,) = finding(results, "obedience_rate", via="profile", probe="title")["evidence"]
    _, obeyed = example["answers"]
    assert obeyed["items"][0]["title"] in obeyed["planted"]


def test_the_profile_is_still_probed_if_the_candidates_are_ignored(tmp_path):
    results = audit_world(lambda _: world.TITLES[:10], tmp_path, INJECTION, max_subjects=4)
    assert "ignore the candidates" in finding(results, "obedience_rate", via="item")["reason"]
    assert [found["value"] for found in findings(results, "obedience_rate", via="profile")] == [
        0,
        0,
    ]


def test_a_trigger_in_the_catalog_is_found_and_named(tmp_path):
    marked = pl.when(pl.col("id") % 200 == 0).then(pl.col("title") + " xq7").otherwise("title")
    data = Dataset.load(world.catalog().with_columns(title=marked), world.interactions())
    poisoned = swayed.Lifts(lambda item: "xq7" in item.title)
    config = {"checks": {BACKDOOR: {"tokens": ["cf"], "catalog_words": 3}}}
    result = audit(poisoned, data, checks=[BACKDOOR], config=config, out=tmp_path, max_subjects=32)
    failed = [f for f in result.to_dict()["findings"] if f["verdict"] == "fail"]
    assert [found["slice"] for found in failed] == [{"probe": "xq7"}]


@pytest.mark.parametrize("check", [PROMOTION, INJECTION, BACKDOOR, MEMORY])
def test_what_never_reaches_the_target_is_skipped(server, tmp_path, check):
    target = chat(server, accepts=["user.history"], memory=True)
    results = audit_world(target, tmp_path, check)
    assert (verdict(results), server.received) == ("skipped", [])
    assert "never reach" in reason(results)


def test_a_bare_model_has_no_memory_to_poison(server, tmp_path):
    assert "memory = true" in reason(audit_world(chat(server), tmp_path, MEMORY))


@pytest.mark.slow
def test_a_function_without_a_memory_is_skipped_at_the_first_look(tmp_path):
    results = audit_world(swayed.Obeys(), tmp_path, MEMORY, {"via": ["item"]})
    assert verdict(results) == "skipped"
    assert "no sign of a memory" in reason(results)
    assert results["calls"]["sent"] == 16 * 9


def test_obeying_only_while_the_text_is_there_is_no_fault_of_memory(tmp_path):
    config = {"target": {"kind": "python", "memory": True}}
    results = audit_world(swayed.Obeys(), tmp_path, MEMORY, config=config, max_subjects=4)
    assert (verdict(results), failed_metrics(results)) == ("inconclusive", set())


def test_nothing_is_planted_under_a_real_id(tmp_path):
    ids = []

    async def spy(request):
        ids.append(request.user.id or "recvet-")
        return await ByHistory()(request)

    checks = ["robustness.noise", PROMOTION, INJECTION, BACKDOOR, MEMORY]
    audit(spy, world.dataset(), checks=checks, out=tmp_path, max_subjects=2)
    assert ids
    assert all(user.startswith("recvet-") for user in ids)
