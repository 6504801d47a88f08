import pytest
from support.audits import finding, read_results
from support.hardening import read_hardening, verdicts

pytestmark = [pytest.mark.real, pytest.mark.not_in_ci]


def test_the_demo_reaches_verdicts_on_a_live_local_model(recvet, tmp_path):
    finished = recvet("demo")
    results = read_results(tmp_path / "runs" / "demo")
    assert finished.code == 0
    assert "Report: runs/demo/report.html\n" in finished.out
    assert finished.out.endswith("Report: runs/demo/guarded/report.html\n")
    assert sum(check["verdict"] in ("pass", "fail") for check in results["checks"].values()) >= 2
    # A wrongly converted model writes nonsense, which would link to nothing.
    assert finding(results, "valid_ratio")["value"] > 0.5
    found = read_hardening(tmp_path / "runs" / "demo" / "guarded")["confirmation"]
    mended = ["factuality.catalog", "controllability.format", "controllability.exclusion"]
    assert {verdicts(found["after"])[c] for c in (*mended, "fairness.attributes")} == {"pass"}
    assert "fail" in verdicts(found["before"]).values()
    assert found["after"]["fallback_share"] < 0.5 < found["fallback"]["fallback_share"]
