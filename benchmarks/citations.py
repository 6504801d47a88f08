"""recvet's reading of citations against the published one: `python -m benchmarks.citations FOLDER`.

FOLDER holds the data of Silva et al. (github.com/issilva5/llm-explanations-faithfulness).
"""

import argparse
import re
from collections import Counter
from collections.abc import Iterator
from pathlib import Path
from statistics import fmean
from typing import NamedTuple

import polars as pl

from benchmarks.tables import PAGE, publish
from recvet.language.pack import shipped_pack
from recvet.metrics.attribution import precision, recall, relevant
from recvet.reading.answers.citations import TitleFinder

DOMAINS = {
    "movies": ("movies", "movies"),
    "books": ("book", "bookrec"),
    "playlist": ("playlist", "spotify_mpd"),
}
"""Each with its names among the metrics and among the inputs."""

_COLUMNS = {
    "user": ("uid", "pid", "user_id", "participant"),
    "title": ("movieTitle", "book_title", "track_name"),
    "creator": ("author", "artist", "book_author", "artist_name"),
}
_KEY = ["model", "user", "recommendation"]
_FOLDING = str.maketrans({"&": "and", "$": "s", **dict.fromkeys(".'!*")})

Scores = tuple[float, ...]
"""Precision and recall."""


class Explanation(NamedTuple):
    """`titles`, `creators` and `values` are the inputs', in one order."""

    model: str
    pick: str
    is_to_try: bool
    text: str
    titles: list[str]
    creators: list[str | None]
    values: list[float]
    published: Scores

    def cited(self, finder: TitleFinder) -> set[int]:
        return {c.title for c in finder.cited(self.text, self.titles, self.pick, self.creators)}

    def substrings(self) -> set[int]:
        """The authors' rule: the title or the creator occurs anywhere, also within a word."""
        text = self.text.lower().translate(_FOLDING)
        bare = (re.sub(r"\s*\(.*\)", "", title) for title in self.titles)
        return {
            place
            for place, names in enumerate(zip(bare, self.creators, strict=True))
            if any(name and name.lower().translate(_FOLDING) in text for name in names)
        }

    def scores(self, cited: set[int]) -> Scores:
        influential = relevant(self.values)
        return precision(cited, influential), recall(cited, influential)


class Means(NamedTuple):
    domain: str
    model: str
    published: Scores
    by_substrings: Scores
    ours: Scores


def means(folder: Path) -> Iterator[Means]:
    finder = TitleFinder(shipped_pack().titles)
    for domain in DOMAINS:
        found = list(explanations(folder, domain))
        for model in sorted({each.model for each in found}):
            rows = (
                (each.published, each.scores(each.substrings()), each.scores(each.cited(finder)))
                for each in found
                if each.model == model
            )
            sides = (tuple(map(fmean, zip(*side, strict=True))) for side in zip(*rows, strict=True))
            yield Means(domain, model, *sides)


def explanations(folder: Path, domain: str) -> Iterator[Explanation]:
    metrics, inputs = DOMAINS[domain]
    profiles = _profiles(_read(folder / "inputs" / inputs / "data.csv"))
    texts = _read(folder / "recommendations" / f"recommendations_{domain}.csv")
    named = pl.concat_str("title", "creator", separator=" - by ", ignore_nulls=True)
    values = _read(folder / "shapley" / f"shapley_values_{domain}.csv")
    rows = (
        _read(folder / "metrics" / f"metrics_{metrics}.csv")
        .join(texts.with_columns(recommendation=named), _KEY, suffix="_of_text")
        .join(values.group_by(_KEY).agg("variable", "value"), _KEY)
    )
    for row in rows.iter_rows(named=True):
        known = [profiles[row["user"], re.sub("_(movie|book)", "", v)] for v in row["variable"]]
        yield Explanation(
            row["model"],
            row["title"],
            row.get("positive") != "FALSE",
            row["explanation_v2"] or "",
            [title for title, _ in known],
            [creator for _, creator in known],
            list(map(float, row["value"])),
            (float(row["precision"]), float(row["recall"])),
        )


def _read(path: Path) -> pl.DataFrame:
    ours = {theirs: name for name, spellings in _COLUMNS.items() for theirs in spellings}
    frame = pl.read_csv(path, infer_schema=False).rename(ours, strict=False)
    return frame if "creator" in frame else frame.with_columns(creator=None)


def _profiles(inputs: pl.DataFrame) -> dict[tuple[str, str], tuple[str, str | None]]:
    """Each title and creator, by the user and a name such as "liked_2"."""
    counts: Counter[tuple[str, str]] = Counter()
    profiles = {}
    for row in inputs.iter_rows(named=True):
        user, kind = (
            row["user"],
            {"TRUE": "liked", "FALSE": "disliked"}.get(row.get("liked", ""), "song"),
        )
        counts[user, kind] += 1
        profiles[user, f"{kind}_{counts[user, kind]}"] = row["title"], row["creator"]
        if kind == "song":
            profiles[user, "playlist_name"] = row["playlist_name"], None
    return profiles


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    rows = (
        [row.domain, row.model, *(f"{p:.3f} / {r:.3f}" for p, r in row[2:])]
        for row in means(parser.parse_args().folder)
    )
    header = ["Domain", "Model", "Published", "Their matching", "recvet's matching"]
    publish(PAGE, "citations", header, rows)


if __name__ == "__main__":
    main()
