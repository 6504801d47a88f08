"""`hybrid` on real films, with real embeddings and a real model's profiles."""

import polars as pl
import pytest

from recvet import Dataset, Recommender, Request

pytestmark = pytest.mark.real

CAPS = {"item_profiles": 8, "user_profiles": 3, "synthetic_items": 5}


@pytest.mark.not_in_ci
def test_a_real_model_writes_profiles_and_picks_stand_ins(shared_data, tmp_path):
    folder = shared_data / "movielens"
    ratings = pl.read_csv(folder / "ratings.csv.gz")
    counts = ratings["movieId"].value_counts().sort("count", "movieId", descending=True)
    films = counts["movieId"].head(400)
    catalog = pl.read_csv(folder / "movies_described.csv.gz").join(films.to_frame(), "movieId")
    data = Dataset.load(catalog, ratings.join(films.head(390).to_frame(), "movieId"))
    # A version of its own keeps the replies of an earlier run from being reused.
    llm = {"kind": "local", "temperature": 0, "version": str(tmp_path)}
    with Recommender.fit("hybrid", data, llm=llm, domain="movies", **CAPS) as model:
        words = [{"role": "user", "content": "Something about space travel, but no horror."}]
        picks = [data.catalog[i.id] for i in model.recommend(Request(k=5, messages=words)).items]
        items, users, synthetic = model.notices
    assert sum("Sci-Fi" in pick.categories for pick in picks) >= 3
    assert not any("Horror" in pick.categories for pick in picks)
    assert "8 of 400 items" in items
    assert ": 0 kept" not in items
    assert "3 of " in users
    assert "5 of 10 new items" in synthetic
    print(*model.notices, sep="\n")
