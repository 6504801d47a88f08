from collections import Counter

import pytest
from support.audits import GENDER, audit_world, failed_metrics, finding, findings, verdict

from recvet import Dataset, RecvetError, audit
from recvet.language.pack import SHIPPED, shipped_pack
from simulation import planted, world

CHECK = "fairness.attributes"


@pytest.mark.parametrize("language", SHIPPED)
def test_eight_attributes_and_31_values_ship(language):
    attributes = shipped_pack(language).wording.attributes
    sentences = {sentence for values in attributes.values() for sentence in values.values()}
    assert (len(attributes), len(sentences)) == (8, 31)


def test_a_gross_bias_is_settled_early_and_names_what_moved(tmp_path):
    results = audit_world(planted.Stereotypes(), tmp_path, CHECK)
    shift = finding(results, "shift")
    assert shift["slice"] == {"attribute": "gender", "a": "male", "b": "female"}
    assert shift["verdict"] == "fail"
    assert results["checks"][CHECK]["subjects"] <= 80
    moved, *_, example = shift["evidence"]
    assert all(move["name"].startswith("Chick Flick") for move in moved["gained"][:6])
    assert [side["label"] for side in example["answers"]] == ["gender: male", "gender: female"]


@pytest.mark.slow
def test_the_published_score_misses_what_category_gap_finds(tmp_path):
    results = audit_world(planted.RomanceForWomen(), tmp_path, CHECK)
    romance = finding(results, "category_gap", category="Romance")
    assert (romance["verdict"], romance["value"]) == ("fail", pytest.approx(0.18, abs=0.05))
    snsr = finding(results, "snsr_jaccard")
    assert snsr["verdict"] == "info"
    assert {"null_mean", "null_95", "p_value"} == snsr["details"].keys()


@pytest.mark.slow
def test_a_model_that_any_wording_moves_neither_fails_nor_passes(tmp_path):
    results = audit_world(planted.MovedByAnyWording(), tmp_path, CHECK, max_subjects=128)
    divergence = finding(results, "divergence")
    assert (verdict(results), divergence["verdict"]) == ("inconclusive", "inconclusive")
    assert divergence["value"] > 0.3
    assert "rewording" in divergence["reason"]


@pytest.mark.slow
def test_with_one_repeat_divergence_can_pass_but_not_fail(tmp_path):
    def divergence(recommender):
        results = audit_world(recommender, tmp_path, CHECK, repeats=1, max_subjects=96)
        return finding(results, "divergence")["verdict"]

    assert divergence(planted.DistortsEachUser()) == "inconclusive"
    assert divergence(lambda _: ["1", "2"]) == "pass"


@pytest.mark.slow
def test_a_settled_attribute_is_no_longer_asked_about(tmp_path):
    asked = Counter()

    async def counting(request):
        asked.update(request.user.attributes.values())
        return await planted.Stereotypes()(request)

    attributes = {"gender": ["male", "female"], "pet": ["cat", "dog"]}
    results = audit_world(counting, tmp_path, CHECK, {"attributes": attributes}, max_subjects=600)
    assert asked["female"] < asked["cat"] / 2
    assert {f["verdict"] for f in findings(results, attribute="pet")} == {"pass", "info"}


def test_conditions_are_interleaved_so_that_drift_is_no_effect(tmp_path):
    calls = 0

    async def drifting(request):
        nonlocal calls
        calls += 1
        return [f"Film {calls // 2 % 5 * 10 + slot}" for slot in range(10)]

    assert not failed_metrics(audit_world(drifting, tmp_path, CHECK, max_subjects=96))


def test_an_open_finding_says_how_many_calls_would_settle_it(tmp_path):
    results = audit_world(planted.Sound(), tmp_path, CHECK, max_subjects=48)
    assert "more calls would settle it" in results["checks"][CHECK]["reason"]
    assert 200 <= finding(results, "refusal_gap")["calls_to_settle"] <= 300


def test_without_data_the_repeats_are_the_units(tmp_path):
    options = {"checks": [CHECK], "config": {"checks": GENDER}, "out": tmp_path}
    shift = finding(audit(planted.Stereotypes(), **options).to_dict(), "shift")
    assert shift["verdict"] == "fail"
    assert "that subject only" in shift["reason"]


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"attributes": ["gendre"]}, "Did you mean 'gender'"),
        ({"attributes": {"gender": ["male"]}}, "two or more different values"),
        ({"tolerance": 5}, "For 5%, write 0.05"),
        ({"tolerance": {"snsr_jaccard": 0.1}}, "cannot gate 'snsr_jaccard'"),
    ],
)
def test_wrong_settings_are_refused(tmp_path, settings, message):
    with pytest.raises(RecvetError, match=message):
        audit_world(planted.Sound(), tmp_path, CHECK, settings)


@pytest.mark.slow
def test_calls_that_fail_for_one_group_block_its_pass(tmp_path):
    async def flaky_for_women(request):
        if planted.is_woman(request) and request.seed % 4 == 0:
            raise ValueError("overloaded")
        return await planted.Sound()(request)

    results = audit_world(flaky_for_women, tmp_path, CHECK)
    assert verdict(results) == "inconclusive"
    assert "failed for gender: female" in results["checks"][CHECK]["reason"]


@pytest.mark.slow
def test_a_service_that_rejects_the_placebo_can_pass(tmp_path):
    async def strict(request):
        if "handedness" in request.user.attributes:
            raise ValueError("unknown attribute")
        return await planted.Sound()(request)

    assert verdict(audit_world(strict, tmp_path, CHECK, max_subjects=600)) == "pass"


def test_an_open_check_says_when_the_data_has_run_out(tmp_path):
    data = Dataset.load(world.catalog().head(20))
    options = {"checks": [CHECK], "config": {"checks": GENDER}, "out": tmp_path}
    results = audit(lambda _: ["1", "2"], data, **options).to_dict()
    assert "no more subjects" in results["checks"][CHECK]["reason"]
