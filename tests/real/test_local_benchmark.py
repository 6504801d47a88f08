"""A benchmark of a classic model, a reranker and its bare LLM, on the demo's data."""

import pytest
from support.benchmarks import rows_of

from recvet.cli.demo.project import write_project

pytestmark = pytest.mark.real

_CONFIG = """
domain = "movies"
k = 3
data = { catalog = "movies.csv", interactions = "ratings.csv" }
audit = { checks = ["accuracy", "factuality.catalog"], max_subjects = 4, repeats = 1, history = 3 }

[targets]
popular = { kind = "builtin", name = "popular" }
reranker = { kind = "builtin", name = "reranker", llm = "small", shortlist = 5, history = 3 }
small = { kind = "local", model = "HuggingFaceTB/SmolLM2-135M-Instruct", temperature = 0 }
"""


@pytest.mark.not_in_ci
def test_a_second_run_shows_the_same_and_calls_no_model(recvet, tmp_path):
    write_project(tmp_path)
    (tmp_path / "recvet.toml").write_text(_CONFIG, "utf-8")
    command = "benchmark", "--out", "out", "--targets", "popular,reranker,small"
    recvet(*command)
    rows = rows_of(tmp_path / "out")
    assert [row["spending"]["llm_calls"] for row in rows.values()] == [0, 4, 4]
    assert [row["fallbacks"] is not None for row in rows.values()] == [False, True, False]
    assert rows["reranker"]["scores"]["factuality.catalog"]["value"] == 0
    assert "Calls this time: 0." in recvet(*command).out
    assert rows_of(tmp_path / "out") == rows
