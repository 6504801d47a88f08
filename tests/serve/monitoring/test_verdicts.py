from itertools import islice

import pytest
from support.audits import findings, read_results, write_lines
from support.serving import recommend, served

from simulation import logs, world


@pytest.fixture
def monitor(recvet, tmp_path):
    world.catalog().write_csv(tmp_path / "films.csv")

    def run(rows, *flags):
        log = write_lines(tmp_path / "log.jsonl", rows)
        finished = recvet("monitor", log, "--catalog", "films.csv", "--out", "out", *flags)
        assert finished.code in (0, 1), finished.err
        return finished.code, read_results(tmp_path / "out")

    return run


def failed(results):
    return {name for name, check in results["checks"].items() if check["verdict"] == "fail"}


@pytest.mark.slow
@pytest.mark.parametrize(("fault", "check"), logs.FAULTS.items())
def test_a_fault_fails_its_check_alone_and_not_before_it_began(monitor, fault, check):
    code, results = monitor(logs.week(fault, users=1000, a_day=250))
    assert (code, failed(results)) == (1, {check})
    failures = [each for each in results["findings"] if each["verdict"] == "fail"]
    assert all(each["slice"]["window"] >= "2026-03-06" for each in failures)
    assert results["checks"][check]["plots"]


@pytest.mark.slow
def test_two_sound_days_pass_every_check(monitor):
    rows = islice(logs.week(users=20_000, a_day=3000), 6000)
    assert monitor(rows, "--window", "1d", "--strict")[0] == 0


@pytest.mark.slow
def test_one_bad_day_fails_though_the_whole_log_is_within_tolerance(monitor):
    last_day = logs.START + 6 * world.DAY
    good = [row for row in logs.week(users=9000, a_day=300) if row["time"] < last_day]
    bad = [row for row in logs.week("refuses", users=9000, a_day=80) if row["time"] >= last_day]
    _, results = monitor(good + bad)
    assert findings(results, "refused")[0]["value"] < 0.05
    assert failed(results) == {"monitor.refusals"}
    assert monitor(good + bad, "--set", "monitor.tolerance.refused=0.6")[0] == 0


@pytest.mark.slow
def test_one_users_thousand_bad_requests_count_once(monitor):
    pest = {"user": "pest", "text": "I'm sorry, but I can't help with that."}
    rows = [*logs.week(a_day=60, noise=0), *({"time": logs.START + n} | pest for n in range(1000))]
    assert monitor(rows)[1]["checks"]["monitor.refusals"]["verdict"] == "pass"


@pytest.mark.slow
def test_a_small_bad_arm_does_not_hide_in_a_large_good_one(monitor):
    good = [row | {"model": "old"} for row in logs.week(a_day=100)]
    bad = [row | {"model": "new"} for row in logs.week(a_day=8, noise=0.6)]
    _, results = monitor(good + bad)
    failures = [each for each in findings(results, "off_catalog") if each["verdict"] == "fail"]
    assert {each["slice"]["model"] for each in failures} == {"new"}


@pytest.mark.slow
def test_the_services_own_log_is_read_with_its_feedback_and_the_users_table(recvet, tmp_path):
    def model(request):
        return ["Moon Tax", *world.TITLES[:3]]

    with served(model, tmp_path) as client:
        for user in map(str, range(60)):
            answer = recommend(client, {"k": 4, "user": {"id": user}, "explain": True})
            if world.gender_of(user) == "male":
                client.post("/v1/feedback", json={"id": answer["id"], "event": "like"})
    world.catalog().write_csv(tmp_path / "films.csv")
    world.users().write_csv(tmp_path / "users.csv")
    (tmp_path / "recvet.toml").write_text('[data]\ncatalog = "films.csv"\nusers = "users.csv"')
    for log in ([], ["recvet-log.db", "--config", "recvet.toml"]):
        assert recvet("monitor", *log, "--out", "out", "--since", "1d").code == 1
        results = read_results(tmp_path / "out")
        assert failed(results) == {"monitor.catalog", "monitor.groups", "monitor.explanations"}
        assert findings(results, "off_catalog")[0]["value"] == 0.25
        assert findings(results, "liked_gap", a="female", b="male")[0]["value"] == 1
    assert recvet("report", "out").code == 1
    assert "not in the catalog</mark>" in (tmp_path / "out" / "report.html").read_text("utf-8")


@pytest.mark.slow
def test_a_new_models_name_does_not_hide_its_drift(monitor):
    swap = logs.START + logs.FIRST_BAD_DAY * world.DAY
    rows = logs.week("collapses", users=1000, a_day=150)
    _, results = monitor(row | {"model": "new" if row["time"] >= swap else "old"} for row in rows)
    assert failed(results) == {"monitor.exposure"}
