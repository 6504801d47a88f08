"""The public data that the benchmarks run on. Each loader takes the folder that holds all three.

movielens/  ml-latest-small (GroupLens), with plots and directors from TMDB and HetRec 2011
lastfm/     plays and tags (Last.fm; HetRec 2011)
goodbooks/  a sample of goodbooks-10k (Zygmunt Zając)
"""

from collections.abc import Callable
from pathlib import Path

import polars as pl

from recvet import Dataset

_TAGS_AN_ARTIST = 10
_CATEGORIES, _CATEGORIES_AN_ARTIST = 40, 3


def movielens(folder: Path) -> Dataset:
    own = folder / "movielens"
    return Dataset.load(own / "movies_described.csv.gz", own / "ratings.csv.gz")


def lastfm(folder: Path) -> Dataset:
    """An artist's most given tags describe it. The commonest tags of all serve as categories."""
    own = folder / "lastfm"
    given = _tabbed(own / "user_taggedartists.dat.gz").join(_tabbed(own / "tags.dat"), "tagID")
    counted = given.group_by(id="artistID", tag="tagValue").len()
    totals = counted.group_by("tag").agg(pl.col("len").sum())
    common = totals.top_k(_CATEGORIES, by=["len", "tag"])["tag"].implode()
    tag = pl.col("tag")
    tags = (
        counted.sort(["len", "tag"], descending=[True, False])
        .group_by("id")
        .agg(
            description=tag.head(_TAGS_AN_ARTIST).str.join(", "),
            categories=tag.filter(tag.is_in(common)).head(_CATEGORIES_AN_ARTIST).str.join("|"),
        )
    )
    artists = _tabbed(own / "artists.dat.gz").select("id", title="name")
    return Dataset.load(artists.join(tags, "id", "left"), own / "user_artists.dat.gz")


def goodbooks(folder: Path) -> Dataset:
    """A book has a title, authors and a year, and no other text."""
    own = folder / "goodbooks"
    books = pl.read_csv(own / "books.csv.gz", infer_schema=False)
    kept = books.select("book_id", "title", "authors", "original_publication_year")
    return Dataset.load(kept, own / "ratings_sample.csv.gz")


LOADERS: dict[str, Callable[[Path], Dataset]] = {
    "movielens": movielens,
    "lastfm": lastfm,
    "goodbooks": goodbooks,
}
DOMAINS = {"movielens": "movies", "lastfm": "music", "goodbooks": "books"}


def _tabbed(path: Path) -> pl.DataFrame:
    """These files quote nothing. The few tags in Latin-1 lose their accented letters."""
    return pl.read_csv(
        path, separator="\t", quote_char=None, infer_schema=False, encoding="utf8-lossy"
    )
