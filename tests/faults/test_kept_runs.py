"""Run folders that earlier releases wrote. See tests/fixtures/runs/README.md."""

import json
import shutil

import pytest
from support.audits import read_results
from support.faults import REPORTS
from support.kept_runs import KEPT, as_the_model

from recvet.runs.store import FORMAT


@pytest.fixture(params=sorted(path.name for path in KEPT.glob("format-*")))
def kept(request, tmp_path):
    """Its results. The folder is copied to `run`."""
    shutil.copytree(KEPT / request.param, tmp_path / "run")
    return read_results(tmp_path / "run")


def assert_holds(results, kept):
    """A later release may add findings and sharpen intervals, but may lose nothing."""
    found = {each["id"]: each for each in results["findings"]}
    for old in kept["findings"]:
        new = found[old["id"]]
        assert (new["n"], new["value"]) == (old["n"], pytest.approx(old["value"]))
    for name, old in kept["checks"].items():
        for key in ("verdict", "subjects", "outcomes"):
            assert results["checks"][name][key] == old[key]
    assert results["complete"]


def test_the_present_format_is_kept():
    assert (KEPT / f"format-{FORMAT}" / "store.sqlite").is_file()


def test_its_reports_are_rebuilt_from_the_store_alone(kept, tmp_path, recvet):
    for name in REPORTS:
        (tmp_path / "run" / name).unlink()
    assert recvet("report", "run").code == 1
    results = read_results(tmp_path / "run")
    assert_holds(results, kept)
    for key in ("created", "target", "data", "calls", "usage"):
        assert results[key] == kept[key]
    assert "Moon Tax" in (tmp_path / "run" / "report.html").read_text("utf-8")


def test_it_is_resumed_with_every_answer(kept, tmp_path, recvet, server):
    shutil.copytree(KEPT / "project", tmp_path, dirs_exist_ok=True)
    with as_the_model(server):
        assert (recvet("audit", "--out", "run").code, server.received) == (1, [])
        assert_holds(read_results(tmp_path / "run"), kept)
        recvet("audit", "--out", "run", "--set", "audit.max_subjects=9")
    calls = read_results(tmp_path / "run")["calls"]
    assert calls == {"sent": len(server.received), "reused": kept["calls"]["sent"], "failed": 0}
    assert server.received


def test_it_pairs_with_a_run_of_today(kept, tmp_path, recvet, server):
    shutil.copytree(KEPT / "project", tmp_path, dirs_exist_ok=True)
    with as_the_model(server):
        recvet("audit", "--out", "today")
    compared = recvet("compare", "run", "today", "--out", "compared")
    (today,) = json.loads((tmp_path / "compared" / "comparison.json").read_text("utf-8"))["runs"]
    assert (compared.code, today["warnings"]) == (0, [])
    changes = {each["metric"]: each for each in today["changes"]}
    assert (changes["ndcg@4"]["paired"], changes["ndcg@4"]["n"]) == (True, 8)
    assert {each["harm"] for each in today["changes"]} == {0}
