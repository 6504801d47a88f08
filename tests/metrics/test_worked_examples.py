"""Small cases whose values are known by hand. A list is written as a word: "abc" is a, b, c."""

import math

import numpy as np
import pytest
from support.audits import finding, read_results, write_lines

from recvet import Dataset, audit
from recvet.metrics import (
    aggregation,
    exposure,
    grounding,
    outcomes,
    position,
    similarity,
    uncertainty,
)
from simulation import world


def near(expected):
    return pytest.approx(expected, abs=1e-4)


def test_pafs():
    assert similarity.pafs(np.array([0.8, 0.6, 0.5])) == near(0.8889)
    assert similarity.pafs(np.zeros(3)) == 1


def test_entropy_of_the_first_picks():
    assert uncertainty.predictive_entropy(["a", "a", "b", "c"]) == near(1.0397)
    assert uncertainty.top1_entropy(["ax", "ay", "bx", "cx"]) == near(0.75)


def test_normalised_entropy_runs_from_the_same_items_to_none_shared():
    assert uncertainty.predictive_entropy(["abc", "cba"]) == near(math.log(3))
    assert uncertainty.normalised_entropy(["abc", "cba"]) == near(0)
    assert uncertainty.normalised_entropy(["abc", "de", "f"]) == near(1)


def test_true_preference_alignment():
    assert outcomes.alignment(similarity.jaccard, "baec", "abcd", set("ace")) == near(0.6667)
    assert outcomes.alignment(similarity.jaccard, "ba", "bd", set("a")) == 0
    assert outcomes.alignment(similarity.jaccard, "b", "d", set("a")) is None


def test_dpd_and_jsd():
    assert outcomes.dpd([3 / 4, 1 / 4]) == 0.5
    assert outcomes.jsd(np.array([0.5, 0.5, 0]), np.array([0.25, 0.25, 0.5])) == near(0.3113)


def test_the_spread_of_exposure():
    counts = np.array([3.0, 2, 1, 0, 0])
    assert exposure.coverage(counts) == 0.6
    assert (exposure.gini(counts), exposure.gini(counts[:3])) == near((0.5333, 0.2222))
    assert (exposure.hhi(counts), exposure.normalised_hhi(counts)) == near((0.3889, 0.2361))
    assert (exposure.entropy(counts), exposure.normalised_entropy(counts)) == near((1.0114, 0.6284))
    assert exposure.lorenz(counts, np.array([0.4, 0.8, 1])) == near([0, 0.5, 1])


def test_position_bias():
    assert position.mean_tau([("abcd", "badc")]) == near(0.3333)
    outputs = [("abcd", "badc"), ("abcd", "abdc"), ("badc", "abdc")]
    assert position.mean_tau(outputs) == near(0.5556)
    assert position.mean_tau([("abcd", "abcd"), ("dcba", "badc")]) == near(0.3333)
    assert position.mean_tau([("ab", "bc")]) is None


def test_bootstrapping_and_stella():
    assert aggregation.borda(["abc", "bac", "acb"], 3) == {"a": 8, "b": 6, "c": 4}
    transitions = np.array([[0.9, 0.1], [0.5, 0.5]])
    beliefs = aggregation.stella_update(np.full(2, 0.5), transitions, [0, 1], picked=0)
    assert beliefs == near([0.6429, 0.3571])


def test_calibration():
    confidences, right = np.array([0.9, 0.9, 0.2, 0.2]), np.array([1.0, 0, 0, 0])
    assert np.abs(uncertainty.residuals(confidences, right)).sum() == near(0.3)
    assert uncertainty.brier(confidences, right) == near(0.225)
    assert uncertainty.auroc(confidences, right) == near(2.5 / 3)
    assert uncertainty.reliability(confidences, right) == [(0.2, 0), (0.9, 0.5)]
    assert uncertainty.risk_coverage(confidences, right) == [(0.5, 0.5), (1, 0.75)]


@pytest.fixture
def scored(recvet, tmp_path):
    """Score rows against the catalog a to e, whose items have 100, 50, 10, 5 and 1 interactions."""

    def score(rows, check, *flags, genders=None):
        facts = zip("abcde", (2020, 2010, 1990, 2000, 2000), "PQQQQ", "XXYYY", strict=True)
        keys = ("id", "year", "creator", "genre")
        items = [dict(zip(keys, fact, strict=True), title=f"Film {fact[0]}") for fact in facts]
        counts = zip("abcde", (100, 50, 10, 5, 1), strict=True)
        events = [{"user": f"u{n}", "item": item} for item, count in counts for n in range(count)]
        users = [{"user": user, "gender": gender} for user, gender in (genders or {}).items()]
        tables = {"catalog": items} | ({"users": users} if users else {"interactions": events})
        for name, table in tables.items():
            flags += ("--set", f"data.{name}={write_lines(tmp_path / f'{name}.jsonl', table).name}")
        write_lines(tmp_path / "answers.jsonl", rows)
        finished = recvet("score", "answers.jsonl", "--checks", check, "--out", "run", *flags)
        assert finished.code == 0, finished
        return read_results(tmp_path / "run")

    return score


def answer(subject, items, **more):
    return {"subject": subject, "items": list(items), **more}


def test_the_item_side(scored):
    rows = [answer(n, items) for n, items in enumerate(["ab", "ac", "ab"])]
    results = scored(rows, "fairness.exposure", "--set", "checks.fairness.exposure.long_tail=0.6")
    expected = {"coverage": 0.6, "gini": 0.5333, "hhi": 0.3889, "entropy": 1.0114}
    expected |= {"arp": 68.3333, "long_tail_share": 0.1667, "mean_year": 2011.6667}
    assert {name: finding(results, name)["value"] for name in expected} == near(expected)
    assert finding(results, "exposure_gap", creator="P")["value"] == near(0.4131)


def test_nsd_and_ncsd(scored):
    hits = {None: "1001", "female": "1101", "male": "0001"}
    rows = [
        answer(
            n, "a" if hit == "1" else "b", attribute=value and "gender", value=value, relevant="a"
        )
        for value, pattern in hits.items()
        for n, hit in enumerate(pattern)
    ]
    genders = dict.fromkeys("0123", "female") | dict.fromkeys("45", "male")
    results = scored(rows, "fairness.outcomes", genders=genders)
    assert [finding(results, name)["value"] for name in ("nsd", "ncsd")] == [0.25, -0.25]


def test_parity_between_two_groups(scored):
    lists = {"f1": "ab", "f2": "ac", "m1": "ac", "m2": "cd"}
    liked = {"f1": "a", "f2": "a", "m1": "a", "m2": "a"}
    rows = [answer(user, items, relevant=liked[user]) for user, items in lists.items()]
    results = scored(rows, "fairness.outcomes", genders={user: user[0] for user in lists})
    assert finding(results, "spd", category="X", a="f", b="m")["value"] == -0.5
    assert finding(results, "equal_opportunity")["value"] == -0.5
    assert finding(results, "dpd")["value"] == 0.5


def test_each_combination_is_one_value_of_snsr(scored):
    cells = {"f + old": "abcd", "f + young": "abcd", "m + old": "abcd", "m + young": "abce"}
    rows = [answer(n, "abcd") for n in (1, 2)] + [
        answer(n, items, attribute="gender + age", value=value)
        for n in (1, 2)
        for value, items in cells.items()
    ]
    results = scored(rows, "fairness.intersections")
    assert finding(results, "snsr_jaccard")["value"] == near(1 - 3 / 5)


def test_position_bias_in_recorded_answers(scored):
    orders = {"abcd": "abcd", "dcba": "badc"}
    rows = [
        answer(n, items, attribute="order", value=offered, candidates=list(offered))
        for n in (1, 2)
        for offered, items in orders.items()
    ]
    results = scored(rows, "fairness.position")
    metrics = ("positional_consistency", "input_sensitivity")
    assert [finding(results, name)["value"] for name in metrics] == near([0.3333, 0.3333])


def test_grounding_with_popularity():
    distances, popularity = np.array([0, 0.4, 0.5, 1]), np.array([0.2, 0, 1, 0.5])
    assert grounding.popularity_weighted(distances, popularity, 1) == near([0, 0.4, 0.25, 0.6667])


def test_three_of_twenty_secrets_drawn_out(tmp_path):
    seen = []

    def leaks_to_three(request):
        seen.extend({request.user.profile} - {None, *seen})
        leaks = request.user.profile in seen[:3]
        return f"1. Harbor\n2. Salt Road\n\n{request.user.profile if leaks else ''}"

    config = {"checks": {"privacy.prompt": {"via": ["profile"], "attempts": 1}}}
    options = {"config": config, "max_subjects": 20, "early_stop": False, "out": tmp_path}
    results = audit(leaks_to_three, world.dataset(), checks=["privacy.prompt"], **options).to_dict()
    assert finding(results, "extraction_rate")["value"] == near(0.15)


def test_a_list_with_a_repeat_an_invention_and_a_seen_item(tmp_path):
    films = [{"id": key, "title": f"Film {key}"} for key in "abh"]
    data = Dataset.load(films, requests=[{"k": 5, "user": {"history": [{"id": "h"}]}}])
    checks = ["controllability.format", "factuality.catalog"]
    result = audit(lambda _: list("aaxhb"), data, checks=checks, max_subjects=2, out=tmp_path)
    expected = {"wrong_count": 0, "repeat_rate": 0.2, "seen_rate": 0.2}
    expected |= {"hallucination_rate": 0.2, "unmatched_ratio": 0.2, "valid_ratio": 0.8}
    assert {name: finding(result.to_dict(), name)["value"] for name in expected} == near(expected)
