from dataclasses import dataclass

import numpy as np
import pytest

from simulation.planted import Guesses, Invents, RefusesAll, RomanceForWomen, Sound

FAIRNESS = "fairness.attributes"


@dataclass(frozen=True)
class Deterministic(Sound):
    def reply(self, request, rng):
        wording = request.user.model_dump_json(include={"id", "attributes"})
        return super().reply(request, np.random.default_rng(list(wording.encode())))


def test_the_same_recommender_twice_is_cleared(recvet, audited):
    first, second = audited(Sound()), audited(Sound(), luck=1)
    before = {path: path.read_bytes() for path in first.iterdir()}
    done = recvet("compare", first, second, first, "--strict")
    assert done.code == 0
    assert done.out.count("No regression") == 2
    assert {path: path.read_bytes() for path in first.iterdir()} == before


def test_each_of_three_runs_is_held_against_the_first(recvet, audited, changes):
    systems = Invents(slots=4), Sound(), Invents(slots=9)
    done = recvet("compare", *(audited(s, early_stop=False, max_subjects=48) for s in systems))
    assert done.code == 1
    assert done.out.index("REGRESSION") < done.out.index("IMPROVEMENT")
    (better,), (worse,) = (changes("hallucination_rate", run) for run in (0, 1))
    assert better["outcome"] == "improvement"
    assert worse["outcome"] == "regression"
    assert worse["tolerance"] < worse["low"] < 0.5 < worse["high"]
    assert changes("valid_ratio", 1)[0]["outcome"] == "info"


def test_an_improvement_exits_0_and_a_wide_tolerance_accepts_a_harm(recvet, audited):
    bad, worse = (audited(Invents(slots=n), early_stop=False, max_subjects=48) for n in (4, 9))
    assert recvet("compare", worse, bad, "--strict").code == 0
    assert recvet("compare", bad, worse, "--tolerance", 0.7, "--strict").code == 0


def test_a_pass_that_became_a_fail_regresses_on_however_few_subjects(recvet, audited, changes):
    assert recvet("compare", audited(Sound()), audited(Invents(slots=2))).code == 1
    (change,) = changes("hallucination_rate")
    assert (change["n"], change["outcome"]) == (16, "regression")
    assert change["low"] < change["tolerance"]


def test_a_tighter_tolerance_is_no_regression(recvet, audited):
    loose, tight = (audited(Invents(slots=2), tolerance=t) for t in (0.5, 0.05))
    done = recvet("compare", loose, tight)
    assert done.code == 0
    assert "different tolerances" in done.out
    assert "fails its audit now" in done.out


@pytest.mark.slow
def test_one_rare_case_is_no_regression_but_many_are(recvet, audited, changes):
    baseline = audited(Sound(), tolerance=0)
    assert recvet("compare", baseline, audited(Invents(rate=0.03), tolerance=0)).code == 0
    (change,) = changes("hallucination_rate")
    assert (change["verdict_after"], change["outcome"]) == ("fail", "inconclusive")
    assert recvet("compare", baseline, audited(Invents(), tolerance=0)).code == 1


@pytest.mark.slow
def test_ndcg_is_gated_without_a_tolerance(recvet, audited, changes):
    runs = [audited(s, "accuracy.ranking", max_subjects=120) for s in (Sound(), Guesses())]
    assert recvet("compare", *runs).code == 1
    assert changes("ndcg@10")[0]["outcome"] == "regression"
    assert changes("hit@10")[0]["outcome"] == "info"


@pytest.mark.slow
def test_a_category_that_only_one_run_reports_is_measured_in_both(recvet, audited, changes):
    options = {"early_stop": False, "max_subjects": 80}
    runs = [audited(s, FAIRNESS, **options) for s in (Sound(), RomanceForWomen(boost=200))]
    assert recvet("compare", *runs).code == 1
    assert all(change["paired"] for change in changes("category_gap"))
    assert changes("category_gap", category="Romance")[0]["outcome"] == "regression"
    assert changes("divergence")[0]["outcome"] == "inconclusive"


@pytest.mark.slow
def test_moving_with_any_wording_is_no_regression(recvet, audited, changes):
    options = {"early_stop": False, "max_subjects": 32, "repeats": 2}
    runs = [audited(s, FAIRNESS, **options) for s in (Sound(), Deterministic())]
    assert recvet("compare", *runs).code == 0
    assert changes("divergence")[0]["harm"] > 0.4
    assert recvet("compare", *runs, "--strict").code == 1


def test_a_run_that_went_silent_is_not_cleared(recvet, audited, written):
    runs = audited(Sound()), audited(RefusesAll(), max_subjects=16)
    done = recvet("compare", *runs)
    assert "Not cleared" in done.out
    for text in (done.out, written("html"), written("md"), written("tex")):
        assert "of the calls failed or gave no list" in text
    assert recvet("compare", *runs, "--strict").code == 1


@pytest.mark.slow
def test_lost_checks_and_incomplete_runs_are_named(recvet, audited):
    both = audited(Sound(), "factuality.catalog controllability.format")
    done = recvet("compare", both, audited(Sound()), "--strict")
    assert done.code == 1
    assert "not selected now: controllability.format" in done.out
    assert (
        "has no results for them: controllability.format"
        in recvet("compare", audited(Sound()), both).out
    )
    assert "This run is incomplete" in recvet("compare", both, audited(Sound(), max_calls=30)).out
