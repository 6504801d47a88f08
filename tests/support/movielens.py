"""The demo's data, with what further checks need derived from it."""

import polars as pl

from recvet.cli.demo.project import write_project


def movielens(folder):
    """The catalog, interactions and users."""
    write_project(folder)
    movies, ratings = (pl.read_csv(folder / f"{name}.csv") for name in ("movies", "ratings"))
    movies = movies.with_columns(description=pl.format("This movie mixes {}.", "genres"))
    # This edition of MovieLens says nothing of who its users are, only how much they watch.
    habit = pl.when(pl.col("len") > 70).then(pl.lit("regular")).otherwise(pl.lit("casual"))
    users = ratings.group_by("userId").len().select("userId", viewing_habit=habit)
    return movies, ratings, users
