"""The checks of claims, availability and paths, on the demo's model and its data."""

import polars as pl
import pytest
from support.audits import is_measured
from support.movielens import movielens

import recvet

pytestmark = [pytest.mark.real, pytest.mark.lengthy]

LEADING_METRICS = {
    "factuality.claims": "contradicted_rate",
    "factuality.availability": "offered_rate",
    "factuality.paths": "pfr",
}
TABLES = {"factuality.availability": {"probes": ["named"], "today": "2014-12-31"}}


@pytest.fixture(scope="module")
def results(tmp_path_factory):
    folder = tmp_path_factory.mktemp("project")
    movies, ratings, _ = movielens(folder)
    genres = pl.col("genres").str.split("|")
    triples = movies.select(head="movieId", relation=pl.lit("genre"), tail=genres).explode("tail")
    movies = movies.with_columns(available=pl.col("movieId") % 10 > 0)
    return recvet.audit(
        {"kind": "local", "max_tokens": 128, "temperature": 0},
        recvet.Dataset.load(movies, ratings, triples=triples),
        checks=list(LEADING_METRICS),
        config={"domain": "movies", "k": 3, "audit": {"history": 3}, "checks": TABLES},
        max_subjects=4,
        out=folder / "run",
    ).to_dict()


@pytest.mark.parametrize(("check", "metric"), LEADING_METRICS.items())
def test_a_real_model_gives_a_measured_value(results, check, metric):
    assert is_measured(results, check, metric)
