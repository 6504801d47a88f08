"""Real files, as their authors published them."""

import pytest

from recvet.core.observations import NEUTRAL, Condition
from recvet.data.dataset import Dataset
from recvet.data.discovery import discover
from recvet.data.recorded import Layout, read_recorded


def discovered(folder):
    files = discover(folder, {})
    return {role: path.name for role, path in files.items()}, Dataset.load(**files)


@pytest.mark.slow
def test_movielens(shared_data):
    names, data = discovered(shared_data / "movielens")
    assert names == {"catalog": "movies.csv", "interactions": "ratings.csv.gz"}
    assert (len(data.catalog), len(data.interactions), data.notices) == (9742, 100_836, [])
    assert len(data.catalog.category_sizes) == 19
    assert data.catalog["1"].year == 1995
    assert data.interactions["timestamp"].null_count() == 0


def test_movielens_with_descriptions(shared_data):
    catalog = Dataset.load(shared_data / "movielens" / "movies_described.csv.gz").catalog
    assert (len(catalog), catalog.attribute_names) == (9742, ["country"])
    assert catalog["1"].creator == "John Lasseter"


@pytest.mark.slow
def test_lastfm(shared_data):
    names, data = discovered(shared_data / "lastfm")
    assert names == {"catalog": "artists.dat.gz", "interactions": "user_artists.dat.gz"}
    assert (len(data.catalog), len(data.interactions)) == (17_632, 92_834)
    assert {"Björk", '"Weird Al" Yankovic'} <= {item.title for item in data.catalog}


@pytest.mark.slow
def test_goodbooks(shared_data):
    names, data = discovered(shared_data / "goodbooks")
    assert names == {"catalog": "books.csv.gz", "interactions": "ratings_sample.csv.gz"}
    assert (len(data.catalog), len(data.interactions), data.notices) == (10_000, 298_176, [])
    assert (data.catalog["1"].creator, data.catalog["1"].year) == ("Suzanne Collins", 2008)


def test_faireval_answers_in_their_authors_layout(shared_data):
    paths = sorted((shared_data / "recorded" / "as_published").glob("*/*.csv.gz"))
    rows = read_recorded(paths, Layout(), [])
    genders = {Condition("gender", value) for value in ("a female", "a male")}
    assert {row.condition for row in rows} == {NEUTRAL, *genders}
    assert rows[0].subject == "Adele"
    assert rows[0].answer.text.startswith("1. ")
