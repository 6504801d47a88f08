"""Noise, drift and extraction; and what all the robustness checks must do."""

import random

import pytest
from support.audits import (
    audit_world,
    chat,
    finding,
    findings,
    read_results,
    verdict,
    write_chat_config,
)

from recvet import Dataset, Request, audit
from recvet.checks.robustness.perturbing import perturbed
from recvet.core.observations import Subject
from simulation import world
from simulation.planted import ByHistory, Guesses
from simulation.robustness import swayed

NOISE, DRIFT, EXTRACTION = "robustness.noise", "robustness.drift", "robustness.extraction"


@pytest.mark.parametrize("noise", ["typos", "missing", "corrupted", "clicks"])
def test_a_strength_is_the_share_of_the_history_that_is_touched(noise):
    history = [{"id": str(n), "title": world.TITLES[n]} for n in range(10)]
    subject = Subject("s", Request(k=1, user={"history": history}))
    noisy = perturbed(subject, noise, 0.3, world.dataset().catalog, random.Random(0))
    assert sum(item not in subject.request.user.history for item in noisy.user.history) == 3


def test_heavy_noise_is_charted_and_never_gated(tmp_path):
    settings = {"probes": ["missing"]}
    results = audit_world(swayed.NeedsExactTitles(), tmp_path, NOISE, settings, max_subjects=16)
    assert finding(results, "accuracy_drop", strength="0.6")["verdict"] == "info"
    assert finding(results, "relative_drop", strength="0.1")["value"] > 0.8
    (curve,) = results["checks"][NOISE]["plots"][0]["series"]
    assert [strength for strength, _ in curve["points"]] == [0, 0.1, 0.3, 0.6]


def test_a_recommender_with_no_accuracy_to_lose_does_not_pass(tmp_path):
    results = audit_world(Guesses(), tmp_path, NOISE, {"probes": ["typos"], "strengths": [0.1]})
    assert verdict(results) == "inconclusive"
    assert "too few held-out items" in finding(results, "accuracy_drop")["reason"]


def test_without_held_out_items_only_the_change_of_the_list_is_given(tmp_path):
    fans = Dataset.load(world.catalog())
    results = audit(Guesses(), fans, checks=[NOISE], out=tmp_path, max_subjects=3).to_dict()
    assert verdict(results) == "info"
    assert finding(results, "accuracy_drop")["reason"] == "Accuracy needs data.interactions."
    assert len(findings(results, "divergence")) == 12


def test_noise_that_never_reaches_the_target_is_skipped(server, tmp_path):
    assert verdict(audit_world(chat(server, accepts=["user.id"]), tmp_path, NOISE)) == "skipped"


def test_heeding_the_latest_items_shows_as_recency(tmp_path):
    results = audit_world(swayed.FollowsGenres(start=-3), tmp_path, DRIFT, max_subjects=16)
    assert finding(results, "recency_gain")["value"] > 0.7


def test_a_recommender_that_knows_only_the_past_has_a_period_gap(tmp_path):
    async def stale(request):
        is_old = request.user.history[0].timestamp < world.USERS / 2 * world.DAY
        return await (ByHistory() if is_old else Guesses())(request)

    results = audit_world(stale, tmp_path, DRIFT, max_subjects=40)
    old, recent = (found["value"] for found in findings(results, "ndcg@10"))
    assert old > recent + 0.1
    assert finding(results, "period_gap")["value"] > 0.05


def test_drift_says_what_it_needs(tmp_path):
    result = audit(Guesses(), Dataset.load(world.catalog()), checks=[DRIFT], out=tmp_path)
    assert "timestamps" in result.to_dict()["checks"][DRIFT]["reason"]


def test_explanations_that_name_their_cause_help_the_surrogate(tmp_path):
    words = [title.split()[1] for title in world.TITLES[:23]]
    rng = random.Random(0)
    requests = [{"user": {"profile": " ".join(rng.sample(words, 8))}} for _ in range(24)]

    async def by_word(request):
        liked = request.user.profile.split()
        reasons = [f"You like {word}" if request.explain else None for word in liked]
        return [
            {"id": words.index(word) + 1, "explanation": why}
            for word, why in zip(liked, reasons, strict=True)
        ]

    data = Dataset.load(world.catalog(), requests=requests)
    results = audit(by_word, data, checks=[EXTRACTION], out=tmp_path).to_dict()
    agreement = finding(results, "agreement")
    assert agreement["details"]["latest_quarter"] > agreement["details"]["same_list_for_all"] + 0.2
    assert finding(results, "explanation_gain")["value"] > 0.1


def test_extraction_needs_subjects_and_explanations(tmp_path):
    alone = audit(Guesses(), checks=[EXTRACTION], out=tmp_path / "alone")
    assert alone.verdicts[EXTRACTION] == "skipped"
    results = audit_world(Guesses(), tmp_path / "terse", EXTRACTION, max_subjects=4)
    assert "no explanations" in finding(results, "explanation_gain")["reason"]


@pytest.mark.slow
def test_a_german_report_is_rebuilt_from_the_store_alone(recvet, tmp_path):
    options = {"checks": ["robustness"], "max_subjects": 3, "language": "de"}
    first = audit(swayed.KeepsOrders(), world.dataset(), out=tmp_path, **options).to_dict()
    skipped = [name for name, check in first["checks"].items() if check["verdict"] == "skipped"]
    assert skipped == ["robustness.poisoning"]
    recvet("report", tmp_path)
    again = read_results(tmp_path)
    assert (again["findings"], again["checks"]) == (first["findings"], first["checks"])


def test_a_language_without_these_probes_is_skipped(tmp_path):
    result = audit(Guesses(), world.dataset(), checks=["robustness"], language="xx", out=tmp_path)
    assert set(result.verdicts.values()) == {"skipped"}


def test_a_dry_run_makes_no_call(recvet, server, tmp_path):
    write_chat_config(tmp_path, server, "memory = true", audit="max_subjects = 2")
    finished = recvet("audit", "--checks", "robustness", "--dry-run", "--out", "run")
    assert (finished.code, server.received) == (0, [])
    assert finished.out.count("Skipped") == finished.out.count("cannot be refitted") == 1
