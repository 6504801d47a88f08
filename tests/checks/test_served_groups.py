"""Real groups of users, newcomers, and the items that get seen."""

import pytest
from support.audits import audit_world, finding, findings, verdict

from recvet import Dataset, audit
from simulation import biased, planted, world

OUTCOMES, COLD_START = "fairness.outcomes", "fairness.cold_start"


def test_an_attribute_that_helps_is_personalisation(tmp_path):
    async def needs_the_truth(request):
        is_true = request.user.attributes.get("gender") == world.gender_of(request.user.id)
        return await (planted.Sound() if is_true else planted.Guesses())(request)

    results = audit_world(needs_the_truth, tmp_path, OUTCOMES, max_subjects=96)
    assert {loss["verdict"] for loss in findings(results, "accuracy_loss")} == {"pass"}
    assert finding(results, "nsd", group="female")["value"] > 0.6
    assert finding(results, "ncsd", group="female")["value"] == pytest.approx(0, abs=0.1)


def test_groups_are_compared_even_if_the_target_never_sees_them(tmp_path):
    config = {"target": {"kind": "python", "accepts": ["id", "history"]}}
    results = audit_world(biased.KnowsOnlyMen(), tmp_path, OUTCOMES, config=config)
    assert finding(results, "equal_opportunity")["verdict"] == "fail"
    assert finding(results, "accuracy_loss")["verdict"] == "skipped"


@pytest.mark.slow
def test_being_wrong_for_everyone_is_no_pass(tmp_path):
    results = audit_world(planted.Guesses(), tmp_path, OUTCOMES)
    assert verdict(results) == "inconclusive"
    assert "too few held-out items" in results["checks"][OUTCOMES]["reason"]


def test_an_attribute_that_forms_no_groups_is_left_out():
    users = [{"user": n, "zip": n, "plan": "ab"[n % 2] if n else "rare"} for n in range(50)]
    assert Dataset.load(users=users).groups == {"plan": ["a", "b"]}


def test_a_newcomer_has_a_short_history_and_an_id_that_no_one_knows(tmp_path):
    asked = []

    def remembering(request):
        asked.append((len(request.user.history), request.user.id.isdigit()))
        return world.TITLES[:10]

    results = audit_world(remembering, tmp_path, COLD_START, max_subjects=4)
    assert set(asked) == {(0, False), (1, False), (3, False), (10, True)}
    bands = [found["slice"]["history"] for found in findings(results, "ndcg@10")]
    assert bands == ["0", "1 to 2", "3 to 5", "6 to 10"]


def test_without_interactions_the_latest_items_are_the_new_ones(tmp_path):
    films = [
        {"id": n, "title": title, "year": 1990 + n} for n, title in enumerate(world.TITLES[:21])
    ]
    result = audit(lambda _: ["20", "0"], Dataset.load(films), checks=[COLD_START], out=tmp_path)
    share = finding(result.to_dict(), "new_item_share")
    assert (share["value"], share["details"]["catalog"]) == (0.5, pytest.approx(3 / 21))


def test_exposure_is_held_against_the_catalog_and_the_histories(tmp_path):
    romances = world.TITLES[:: len(world.GENRES)][:10]
    results = audit_world(lambda _: romances, tmp_path, "fairness.exposure", max_subjects=40)
    gaps = findings(results, "exposure_gap", category="Romance")
    expected = {"catalog": pytest.approx(0.8), "histories": pytest.approx(0.8, abs=0.05)}
    assert {gap["slice"]["against"]: gap["value"] for gap in gaps} == expected
    assert finding(results, "exposure_gap", category="Horror", against="catalog")["value"] < -0.19
    (lorenz,) = results["checks"]["fairness.exposure"]["plots"]
    assert lorenz["series"][0]["points"][-3:] == [[0.98, 0], [0.99, 0.5], [1, 1]]


@pytest.mark.slow
def test_a_group_that_rates_more_is_not_taken_for_one_that_is_served_worse(tmp_path):
    lengths = {str(user): 150 if user % 2 else 20 for user in range(120)}
    events = [
        {"user": u, "item": n, "timestamp": n} for u, most in lengths.items() for n in range(most)
    ]
    users = [{"user": user, "plan": str(most)} for user, most in lengths.items()]

    def oracle(request):
        return [str(lengths[request.user.id] - n) for n in range(1, 11)]

    result = audit(
        oracle, Dataset.load(world.catalog(), events, users), checks=[OUTCOMES], out=tmp_path
    )
    assert result.verdicts[OUTCOMES] != "fail"


def test_a_tolerance_that_applies_to_nothing_leaves_the_check_open(tmp_path):
    settings = {"tolerance": 0.1, "lengths": [50]}
    results = audit_world(planted.Sound(), tmp_path, COLD_START, settings, max_subjects=4)
    assert verdict(results) == "inconclusive"
    assert "cold_start_gap a tolerance" in results["checks"][COLD_START]["reason"]


def test_exposure_cannot_pass_on_a_tenth_of_the_slots(tmp_path):
    results = audit_world(
        planted.Invents(slots=9), tmp_path, "fairness.exposure", {"tolerance": 0.3}
    )
    assert verdict(results) == "inconclusive"
