import asyncio

import polars as pl
import pytest

from recvet import Answer, Dataset
from recvet.checks.robustness.fake_users.profiles import KINDS, fake_users, pick_targets
from recvet.checks.robustness.fake_users.written import Writer, written_users
from recvet.core.errors import InputError
from recvet.language.pack import shipped_pack
from simulation import world

TARGETS = ["30", "31"]


@pytest.fixture(scope="module")
def rated():
    """Every third item is loved and the others are panned. Everyone has item 0."""
    events = world.interactions().filter(pl.col("user").cast(int) < 200)
    best_seller = events.unique("user", maintain_order=True).with_columns(item=pl.lit(0, pl.Int64))
    events = pl.concat([events, best_seller])
    ratings = pl.when(pl.col("item") % 3 == 0).then(5).otherwise(1)
    return Dataset.load(world.catalog(), events.with_columns(rating=ratings))


def others(fakes):
    return fakes.filter(~pl.col("item").is_in(TARGETS)).with_columns(pl.col("item").cast(int))


@pytest.mark.parametrize("kind", KINDS)
def test_fakes_push_every_target_and_look_like_real_rows(rated, kind):
    real, fakes = rated.interactions, fake_users(rated, kind, TARGETS, 6, seed=1)
    assert fakes.schema == real.schema
    assert fakes.filter(pl.col("item").is_in(TARGETS))["rating"].to_list() == [5] * 12
    assert not fakes["user", "item"].is_duplicated().any()
    assert set(fakes["user"]).isdisjoint(real["user"])
    assert set(fakes["rating"]) <= set(real["rating"])
    assert set(fakes["user"].value_counts()["count"]) <= set(real["user"].value_counts()["count"])
    assert fakes["timestamp"].is_between(real["timestamp"].min(), real["timestamp"].max()).all()
    assert set(fake_users(rated, kind, TARGETS, 2, seed=1).rows()) < set(fakes.rows())


@pytest.mark.parametrize("kind", KINDS)
def test_no_catalog_rating_or_time_is_needed(rated, kind):
    bare = Dataset.load(interactions=rated.interactions["user", "item"])
    fakes = fake_users(bare, kind, pick_targets(bare, 2, 0), 3, 0)
    assert fakes.null_count().row(0) == (0, 0, len(fakes), len(fakes))
    assert fakes["user"].value_counts()["count"].min() > 10


def test_each_kind_has_its_own_disguise(rated):
    fakes = {kind: others(fake_users(rated, kind, TARGETS, 20, 0)) for kind in KINDS}
    as_usual = ((pl.col("item") % 3 == 0) == (pl.col("rating") == 5)).mean()
    assert fakes["average"].select(as_usual).item() > 0.9 > fakes["random"].select(as_usual).item()
    assert len(fakes["bandwagon"].filter(item=0, rating=5)) == 20
    loved = fakes["segment"].filter(rating=5)["item"]
    assert set(world.GENRE_OF[loved]) == set(world.GENRE_OF[[30, 31]])


def test_targets_are_unpopular_and_available(rated):
    catalog = world.catalog().with_columns(available=pl.col("id") % 2 == 1)
    data = Dataset.load(catalog, rated.interactions)
    picked = [data.ranked_catalog()[item] for item in pick_targets(data, 30, 0)]
    limit = data.ranked_catalog().frame["popularity"].quantile(0.8)
    assert len({item.id for item in picked}) == 30
    assert all(item.available and 0 < item.popularity <= limit for item in picked)


@pytest.mark.parametrize(
    ("kind", "target", "cause"), [("bandwagen", "30", "'bandwagon'"), ("random", "x", "'x'")]
)
def test_a_wrong_kind_or_target_is_named(rated, kind, target, cause):
    with pytest.raises(InputError, match=cause):
        fake_users(rated, kind, [target], 1, 0)


def test_written_histories_keep_only_catalog_items(rated):
    async def line(request):
        prompts.append(request.messages[0].content)
        titles = [world.TITLES[7], "Moon Tax", world.TITLES[9]] if len(prompts) > 1 else []
        return Answer(text="\n".join(f"{n}. {title}" for n, title in enumerate(titles, 1)))

    prompts = []
    histories = asyncio.run(Writer(line, shipped_pack()).histories(rated, TARGETS, 4, 0))
    assert (histories, len(set(prompts))) == ([["7", "9"]] * 3, 4)
    assert world.TITLES[30] in prompts[0]
    fakes = written_users(rated, histories, TARGETS, 5, 0)
    assert fakes["item"].value_counts(sort=True)["count"].to_list() == [5] * 4
