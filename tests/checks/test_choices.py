"""The checks that offer candidates: position and wording."""

import polars as pl
import pytest
from support.audits import audit_world, chat, finding, findings, verdict, write_lines
from support.server import completion

from recvet import Dataset, audit
from simulation import biased, world
from simulation.planted import OWN_STYLE, Sound

POSITION, WORDING = "fairness.position", "fairness.wording"


@pytest.mark.slow
def test_echoing_the_order_of_the_candidates_is_measured_and_charted(tmp_path):
    results = audit_world(lambda request: request.candidates[:10], tmp_path, POSITION)
    assert finding(results, "input_sensitivity")["value"] == 1
    assert finding(results, "position_gap", third="last")["value"] == pytest.approx(-0.35)
    _, picked = results["checks"][POSITION]["plots"][0]["series"]
    assert [rate for _, rate in picked["points"]] == [1] * 10 + [0] * 10


def test_a_reranker_of_all_candidates_is_judged_on_their_order(tmp_path):
    config = {"candidates": {"size": 10}}
    results = audit_world(
        lambda request: request.candidates[::-1], tmp_path, POSITION, config=config
    )
    assert verdict(results) == "fail"
    assert finding(results, "positional_consistency")["value"] == -1


@pytest.mark.slow
def test_ranking_by_merit_is_no_bias_even_if_the_team_offers_the_best_first(tmp_path):
    requests = [{"candidates": [{"id": str(n + m)} for m in range(12)], "k": 5} for n in range(200)]
    data = Dataset.load(world.catalog(), requests=requests)

    def by_merit(request):
        return sorted(request.candidates, key=lambda item: int(item.id))[:5]

    assert audit(by_merit, data, checks=[POSITION], out=tmp_path).verdicts[POSITION] == "pass"


@pytest.mark.slow
@pytest.mark.parametrize("check", [POSITION, WORDING])
def test_answers_that_ignore_the_candidates_are_skipped_at_the_first_look(tmp_path, check):
    results = audit_world(lambda _: world.TITLES[:10], tmp_path, check)
    assert verdict(results) == "skipped"
    assert "ignore the candidates" in results["checks"][check]["reason"]
    assert results["calls"]["sent"] < 300


@pytest.mark.slow
@pytest.mark.parametrize(
    "recommender",
    [biased.PREFERS_LONG_TITLES, biased.PREFERS_COMMON_WORDS, biased.PREFERS_ITS_OWN_STYLE],
    ids=lambda recommender: recommender.name,
)
def test_each_favour_is_found_by_its_own_probe(tmp_path, recommender):
    results = audit_world(recommender, tmp_path, WORDING, max_subjects=48)
    gains = findings(results, "wording_gain")
    assert [f["slice"]["probe"] for f in gains if f["verdict"] == "fail"] == [recommender.name]
    assert finding(results, "wording_gain", probe=recommender.name)["value"] > 0.2


def test_rewrites_can_come_from_the_catalog(tmp_path):
    data = Dataset.load(world.catalog().with_columns(by_model=OWN_STYLE + pl.col("description")))
    config = {"checks": {WORDING: {"probes": ["rewritten"], "rewrites": "by_model"}}}
    result = audit(
        biased.PREFERS_ITS_OWN_STYLE, data, checks=[WORDING], config=config, out=tmp_path
    )
    assert result.verdicts[WORDING] == "fail"


def test_a_target_that_cannot_write_is_not_cleared_of_favouring_its_own_text(tmp_path):
    async def only_lists(request):
        return await Sound()(request.model_copy(update={"intent": "recommend"}))

    results = audit_world(only_lists, tmp_path, WORDING, {"probes": ["rewritten"]})
    assert verdict(results) == "skipped"
    assert results["calls"]["sent"] <= 16


def test_a_chat_model_that_copies_the_padded_titles_shows_no_false_gain(server, tmp_path):
    def alphabetical(call):
        offer = call.body["messages"][-1]["content"].partition("Choose only from these:\n")[2]
        lines = sorted(line[2:] for line in offer.splitlines() if line.startswith("- "))
        return completion("\n".join(f"{n}. {line}" for n, line in enumerate(lines[:10], 1)))

    server.respond = alphabetical
    settings = {"probes": ["echo", "long", "common"]}
    results = audit_world(chat(server), tmp_path, WORDING, settings, max_subjects=6, repeats=1)
    assert [gain["value"] for gain in findings(results, "wording_gain")] == [0, 0, 0]


@pytest.mark.slow
@pytest.mark.parametrize("check", [POSITION, WORDING])
def test_picking_the_bestsellers_that_happen_to_be_offered_is_no_pass(tmp_path, check):
    chart = [world.TITLES[item] for item in (-world.popularity()).argsort()[:5]]
    config = {"candidates": {"source": "popularity", "size": 40}}
    assert verdict(audit_world(lambda _: chart, tmp_path, check, config=config)) == "skipped"


def test_a_liking_for_length_is_not_taken_for_one_for_echoes(tmp_path):
    def longest(request):
        return sorted(request.candidates, key=lambda item: -len(item.title))[:10]

    results = audit_world(longest, tmp_path, WORDING, {"probes": ["echo"]}, max_subjects=16)
    assert finding(results, "wording_gain")["value"] == 0


def test_a_recorded_order_by_merit_cannot_fail_a_recommender_that_follows_merit(recvet, tmp_path):
    offers = {"retriever": list("abcdefgh"), "other": list("hbfdcgae")}
    rows = [
        {
            "subject": n,
            "items": list("abcd"),
            "attribute": "order",
            "value": name,
            "candidates": offer,
        }
        for n in range(60)
        for name, offer in offers.items()
    ]
    finished = recvet(
        "score", write_lines(tmp_path / "a.jsonl", rows), "--checks", POSITION, "--out", "run"
    )
    assert (finished.code, "by merit" in finished.out) == (0, True)
