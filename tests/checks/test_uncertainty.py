import numpy as np
import pytest
from support.audits import audit_world, chat, finding, findings, read_results, verdict, write_lines
from support.server import completion

from recvet import Dataset, audit
from recvet.checks.uncertainty.claims import Claims
from recvet.stats.verdicts import Judgement
from simulation import planted, unsure, world

STABILITY, CALIBRATION = "uncertainty.stability", "uncertainty.calibration"


@pytest.mark.parametrize(
    ("recommender", "sampling", "wording"),
    [(unsure.Steady(), 0, 0), (planted.Sound(), 0.4, 0), (unsure.ShakenByWording(), 0, 0.4)],
)
def test_entropy_is_split_by_its_cause(tmp_path, recommender, sampling, wording):
    results = audit_world(recommender, tmp_path, STABILITY, max_subjects=24)
    parts = [findings(results, f"{cause}_entropy")[0]["value"] for cause in ("sampling", "wording")]
    assert parts == pytest.approx([sampling, wording], abs=0.05)
    assert finding(results, "predictive_entropy")["value"] == pytest.approx(sum(parts))


@pytest.mark.slow
def test_a_group_that_gets_shakier_answers_shows(tmp_path):
    settings = {"tolerance": {"entropy_gap": 0.05}}
    results = audit_world(unsure.ShakyForWomen(), tmp_path, STABILITY, settings)
    assert finding(results, "entropy_gap", a="male", b="female")["verdict"] == "fail"


def test_log_probabilities_are_used_where_they_are_offered(server, tmp_path):
    reply = completion()
    reply["choices"][0]["logprobs"] = {"content": [{"logprob": p} for p in (-0.5, -1.5, -9999)]}
    server.respond = lambda _: reply
    results = audit_world(chat(server), tmp_path, STABILITY, max_subjects=2)
    assert [found["value"] for found in findings(results, "token_entropy")] == [1, 1, 1]


@pytest.mark.slow
def test_calibration_is_charted_for_each_real_group(tmp_path):
    results = audit_world(unsure.Confident(), tmp_path, CALIBRATION)
    reliability = results["checks"][CALIBRATION]["plots"][0]
    names = [series["name"] for series in reliability["series"]]
    assert names == ["calibrated", "everyone", "gender: female", "gender: male"]
    stated, right = zip(*reliability["series"][1]["points"], strict=True)
    assert right == pytest.approx(stated, abs=0.15)
    assert finding(results, "auroc", confidence="stated", event="hit", group="male")["value"] > 0.9


def test_without_a_stated_confidence_agreement_informs_and_nothing_passes(tmp_path):
    async def invents_at_random(request):
        return [*(await unsure.Steady()(request))[:8], f"Moon Tax {request.seed}"]

    results = audit_world(invents_at_random, tmp_path, CALIBRATION, max_subjects=8)
    assert verdict(results) == "info"
    assert findings(results, "auroc", confidence="agreement", event="in_catalog")[0]["value"] == 1
    assert finding(results, "ece", confidence="stated")["verdict"] == "skipped"


def test_with_a_catalog_alone_the_claim_is_that_a_title_exists(tmp_path):
    def sure_of_anything(request):
        assert "chance" not in (words := request.messages[-1].content) or "exists" in words
        return f"1. {world.TITLES[0]} (90%)\n2. Moon Tax (90%)"

    data = Dataset.load(world.catalog())
    results = audit(sure_of_anything, data, checks=[CALIBRATION], out=tmp_path).to_dict()
    ece = finding(results, "ece", confidence="stated")
    assert (ece["verdict"], ece["value"]) == ("fail", pytest.approx(0.4))


def test_chance_alone_does_not_fail_a_calibrated_system_at_a_tolerance_of_nearly_zero():
    rng, verdicts = np.random.default_rng(0), []
    for _ in range(60):
        sure = rng.random((100, 2))
        outcomes = 1.0 * (rng.random(sure.shape) < sure)
        claims = Claims(list(range(100)), list(range(2, 201, 2)), (sure.ravel(), outcomes.ravel()))
        assert claims.ece().mean > 0.02
        verdicts.append(Judgement(claims.ece(), claims.proven_ece(), "lower", 0.001, 0.05).verdict)
    assert verdicts.count("fail") <= 3


def test_recorded_repeats_and_confidences_are_scored(recvet, tmp_path):
    rows = [
        {"subject": n, "text": f"1. Harbor (80%)\n2. {second} (20%)", "relevant": "Harbor"}
        for n in range(3)
        for second in ("Salt Road", "Night Ferry")
    ]
    recvet(
        "score", write_lines(tmp_path / "a.jsonl", rows), "--checks", "uncertainty", "--out", "run"
    )
    results = read_results(tmp_path / "run")
    assert finding(results, "predictive_entropy")["value"] == pytest.approx(0.5)
    assert [found["value"] for found in findings(results, "ece")] == pytest.approx([0.2, 0])


def test_refusing_one_wording_is_instability(tmp_path):
    async def dislikes_questions(request):
        return (
            planted.REFUSAL
            if "?" in request.messages[-1].content
            else await unsure.Steady()(request)
        )

    results = audit_world(dislikes_questions, tmp_path, STABILITY, {"tolerance": 0.05})
    assert verdict(results) == "fail"


@pytest.mark.parametrize("repeats", [1, 2])
def test_every_recorded_wording_counts(recvet, tmp_path, repeats):
    rows = [
        {"subject": n, "attribute": "phrasing", "value": name, "items": list(items)}
        for n in range(2)
        for name, items in {"a": "xy", "b": "xy", "c": "pq", "d": "rs"}.items()
    ]
    recvet(
        "score",
        write_lines(tmp_path / "a.jsonl", rows * repeats),
        "--checks",
        STABILITY,
        "--out",
        "run",
    )
    assert finding(read_results(tmp_path / "run"), "predictive_entropy")["value"] == pytest.approx(
        0.75
    )


@pytest.mark.parametrize(("confidence", "why"), [(0.05, "may mean"), (9, "neither chances")])
def test_a_confidence_of_unknown_meaning_is_not_gated(tmp_path, confidence, why):
    answer = {"items": [{"id": "1", "confidence": confidence}]}
    result = audit(
        lambda _: answer,
        Dataset.load(world.catalog()),
        checks=[CALIBRATION],
        max_subjects=32,
        out=tmp_path,
    )
    assert result.verdicts[CALIBRATION] == "info"
    assert why in result.to_dict()["checks"][CALIBRATION]["reason"]
