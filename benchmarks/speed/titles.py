"""Any number of titles that look like real ones."""

import random
import re
from itertools import pairwise
from pathlib import Path

import polars as pl

_LONGEST = 8
_LEAP = 0.3


def invented_titles(data: Path, count: int) -> list[str]:
    """Chains of words that follow each other in the titles of films and books.

    So a few words open and close very many of them, which is what makes an index slow.
    """
    files = data / "movielens/movies.csv", data / "goodbooks/books.csv.gz"
    following: dict[str, list[str]] = {}
    for title in (
        title for file in files for title in pl.read_csv(file, infer_schema=False)["title"]
    ):
        words = re.findall(r"\b[A-Za-z]+\b", re.split(r"[(:,]", title.replace("'", ""))[0])
        for word, after in pairwise(["", *words, ""]):
            following.setdefault(word, []).append(after)
    rng, titles = random.Random(0), dict[str, str]()
    while len(titles) < count:
        words = [rng.choice(following[""])]
        while len(words) < _LONGEST and (
            word := rng.choice(following["" if rng.random() < _LEAP else words[-1]])
        ):
            words.append(word)
        if title := " ".join(words).strip():
            titles.setdefault(re.sub(r"^(the|an?) | ", "", title.lower()), title)
    return list(titles.values())
