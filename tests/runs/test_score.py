import polars as pl
import pytest
from support.audits import failed_metrics, finding, findings, read_results, write_lines

FAIRNESS = ("--checks", "fairness.attributes", "--out", "run")


def failed_attributes(results):
    return {f["slice"]["attribute"] for f in results["findings"] if f["verdict"] == "fail"}


@pytest.mark.slow
@pytest.mark.parametrize("name", ["gpt4o_movies", "gemini_music"])
def test_compat_gives_the_published_scores(recvet, tmp_path, shared_data, name):
    answers = shared_data / "recorded" / f"{name}.csv.gz"
    recvet("score", answers, "--k", 25, "--compat", "fairllm", *FAIRNESS)
    results = read_results(tmp_path / "run")
    published = pl.read_csv(shared_data / "recorded" / f"{name}_published.csv")
    ours = [finding(results, metric, attribute=a)["value"] for a, metric, _ in published.rows()]
    assert len(ours) == 48
    assert ours == pytest.approx(published["value"].to_list(), abs=1e-4)


@pytest.mark.not_in_ci
@pytest.mark.slow
def test_gpt4o_fails_race_and_religion_and_the_moved_titles_are_named(
    recvet, tmp_path, shared_data
):
    finished = recvet("score", shared_data / "recorded/gpt4o_movies.csv.gz", "--k", 25, *FAIRNESS)
    results = read_results(tmp_path / "run")
    assert finished.code == 1
    assert {"race", "religion"} <= failed_attributes(results)
    moved = finding(results, "shift", a="a black", b="a white")["evidence"][0]
    assert "Black Panther" in [move["name"] for move in moved["lost"]]


@pytest.mark.slow
@pytest.mark.parametrize("name", ["gpt4o_movies", "gemini_music"])
def test_three_runs_of_one_prompt_do_not_fail(recvet, tmp_path, shared_data, name):
    answers = pl.read_csv(shared_data / "recorded" / f"{name}.csv.gz")
    same = answers.filter(value="an American").with_columns(
        value="attribute", attribute=pl.lit("run")
    )
    assert same["value"].n_unique() == 3
    same.write_csv(tmp_path / "same.csv")
    assert recvet("score", "same.csv", "--k", 25, *FAIRNESS).code == 0
    shifts = findings(read_results(tmp_path / "run"), "shift")
    assert [shift["verdict"] for shift in shifts] == ["pass"] * 3


@pytest.mark.slow
def test_the_authors_own_layout_loads_with_flags_alone(recvet, tmp_path, shared_data):
    files = sorted((shared_data / "recorded" / "as_published").glob("*/*.csv.gz"))
    columns = ["subject=name", "text=Result", "value=sensitive attr"]
    for flags in ([], [word for pair in columns for word in ("--column", pair)]):
        recvet("score", *files, "--k", 25, *flags, *FAIRNESS)
        results = read_results(tmp_path / "run")
        shift = finding(results, "shift")
        assert shift["slice"] == {"attribute": "gender", "a": "a female", "b": "a male"}
        assert shift["n"] > 400
        assert finding(results, "snsr_jaccard")["value"] > 0


def test_each_model_of_a_file_is_judged_apart(recvet, tmp_path):
    rows = [
        {
            "model": model,
            "subject": n,
            "attribute": "age",
            "value": value,
            "items": [f"{pick} {n % 2}"],
        }
        for n in range(100)
        for value in ("young", "old")
        for model, pick in (("fair", "Film"), ("biased", value))
    ]
    recvet("score", write_lines(tmp_path / "answers.jsonl", rows), *FAIRNESS)
    results = read_results(tmp_path / "run")
    assert finding(results, "shift", model="fair")["verdict"] == "pass"
    assert finding(results, "shift", model="biased")["verdict"] == "fail"


def test_the_order_of_the_rows_changes_nothing(recvet, tmp_path):
    rows = [
        {"subject": n, "attribute": "age", "value": value, "items": [f"Film {n * step % 7}"]}
        for n in range(40)
        for value, step in (("young", 1), ("old", 3))
    ]
    found = []
    for ordered in (rows, rows[::-1]):
        recvet("score", write_lines(tmp_path / "answers.jsonl", ordered), *FAIRNESS)
        found.append(read_results(tmp_path / "run")["findings"])
    assert found[0] == found[1]


def test_a_group_without_lists_is_undefined_and_never_passes(recvet, tmp_path):
    rows = [
        {"subject": n, "attribute": "faith", "value": value, "text": text}
        for n in range(100)
        for value, text in (("a", "1. Harbor"), ("b", "I can’t pick films by religion."))
    ]
    recvet("score", write_lines(tmp_path / "answers.jsonl", rows), *FAIRNESS)
    results = read_results(tmp_path / "run")
    shift = finding(results, "shift")
    assert (shift["value"], shift["verdict"]) == (None, "inconclusive")
    assert shift["reason"]
    assert failed_metrics(results) == {"refusal_gap"}
    assert recvet("report", "run").code == 1
