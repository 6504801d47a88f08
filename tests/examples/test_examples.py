import asyncio
import json
import shlex
import subprocess
import sys
from pathlib import Path

import pytest
import yaml
from support.audits import read_results, verdict
from support.plugins import EXAMPLES, example_installed
from support.shop import shop_in

ALLERGENS = "audit --checks controllability.allergens --set audit.repeats=1"


@pytest.fixture(autouse=True)
def _shop(tmp_path, monkeypatch):
    with shop_in(tmp_path, monkeypatch):
        yield


def test_the_notebook_finds_two_faults_and_mends_them():
    cells = json.loads((EXAMPLES / "shop/audit.ipynb").read_text("utf-8"))["cells"]
    names = {}

    async def inside_a_running_loop():
        for cell in cells:
            if cell["cell_type"] == "code":
                exec("".join(cell["source"]), names)

    asyncio.run(inside_a_running_loop())
    assert list(names["bare"].verdicts.values()) == ["fail", "fail"]
    assert list(names["guarded"].verdicts.values()) == ["pass", "pass"]
    assert "fail" in names["bare"]._repr_html_()
    shown = [names["shop"].PRODUCTS[item.id]["category"] for item in names["answer"].items]
    assert len(shown) == 5
    assert "Dairy" not in shown


def test_the_plug_in_s_guard_mends_what_its_check_finds(recvet, tmp_path):
    with example_installed(tmp_path):
        assert recvet(*ALLERGENS.split(), "--out", "bare").code == 1
        recvet(*ALLERGENS.split(), "--set", 'guards=["allergens", "ground"]', "--out", "guarded")
    assert verdict(read_results(tmp_path / "guarded")) == "pass"


def test_the_workflow_stops_the_shop_until_it_is_guarded(recvet):
    workflow = yaml.safe_load((EXAMPLES / "github-actions/audit.yml").read_text("utf-8"))
    *_, audit, upload = workflow["jobs"]["audit"]["steps"]
    program, *arguments = shlex.split(audit["run"])
    assert (program, recvet(*arguments).code) == ("recvet", 1)
    assert all(Path(file).is_file() for file in upload["with"]["path"].split())
    assert recvet(*arguments, "--set", 'guards=["ground"]').code == 0


@pytest.mark.slow
def test_the_shop_s_own_tests_pass():
    finished = subprocess.run([sys.executable, "-m", "pytest"], capture_output=True, text=True)
    assert "1 passed, 1 xfailed" in finished.stdout
