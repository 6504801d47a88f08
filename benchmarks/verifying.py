"""What `verify` takes out of real models' explanations of films, held against MovieLens.

python -m benchmarks.verifying ../shared/data

The explanations are those of Silva et al. (github.com/issilva5/llm-explanations-faithfulness).
"""

import sys
from collections.abc import Iterator
from pathlib import Path

import polars as pl

from benchmarks.tables import PAGE, publish
from recvet import Answer, Dataset, Item, Recommender, Request


async def _recorded(request: Request) -> Answer:
    return Answer(items=[Item(**request.context)])


def rows(folder: Path) -> Iterator[list[str]]:
    own = folder / "explanations"
    told = pl.read_csv(own / "recommendations" / "recommendations_movies.csv")
    told = told.drop_nulls(["title", "explanation_v2"])
    histories: dict[str, list[dict[str, object]]] = {}
    for user, title, liked in pl.read_csv(own / "inputs" / "movies" / "data.csv").iter_rows():
        histories.setdefault(user, []).append({"title": title, "rating": 5 if liked else 1})
    users = list(histories)
    whose = {
        "their own user's history": dict(zip(users, users, strict=True)),
        "another user's history": dict(zip(users, users[1:] + users[:1], strict=True)),
    }
    data = Dataset.load(folder / "movielens" / "movies_described.csv.gz")
    with Recommender.guard(_recorded, data, guards=["verify"], domain="movies") as system:
        for name, owner in whose.items():
            altered = 0
            for user, title, text in told.select("uid", "title", "explanation_v2").iter_rows():
                item = {"title": title, "explanation": text}
                asked = {"k": 1, "user": {"history": histories[owner[user]]}, "context": item}
                altered += [each.explanation for each in system.recommend(asked).items or ()] != [
                    text
                ]
            yield [name, f"{len(told):,}", f"{altered} ({altered / len(told):.1%})"]


if __name__ == "__main__":
    header = ["Held against the catalog and", "Explanations", "Altered"]
    publish(PAGE, "claims", header, rows(Path(sys.argv[1])))
