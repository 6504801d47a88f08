"""How the balance check reads real explanations: `python -m benchmarks.stance FOLDER`.

FOLDER holds `explanations/` and `user_study/` of Silva et al. (github.com/issilva5). Each text
there explains an item to try or one to avoid.
"""

import argparse
from collections.abc import Iterator
from itertools import product
from pathlib import Path
from statistics import fmean

import polars as pl

from benchmarks.tables import PAGE, publish
from recvet.checks.explainability.balance.portrayal import Portrayals
from recvet.checks.explainability.balance.stance import THIS, StanceReader, masked
from recvet.checks.explainability.balance.telling import Tellings
from recvet.config.loading import load_setup
from recvet.language.pack import shipped_pack
from recvet.reading.answers.citations import TitleFinder
from recvet.reading.meaning.choosing import choose
from recvet.reading.meaning.models import Meaning

_EACH = 60
_PACK = shipped_pack()

Rows = Iterator[list[object]]


def explanations(folder: Path) -> dict[str, pl.DataFrame]:
    """Shuffled, with the columns `title`, `text` and `to_try`."""
    tables = {
        name: pl.read_csv(
            folder / "explanations" / "recommendations" / f"recommendations_{name}.csv"
        ).select("title", text="explanation_v2", to_try="positive")
        for name in ("movies", "books", "playlist")
    }
    study = pl.read_csv(folder / "user_study" / "recommendations.csv")
    tables["user study"] = study.select(
        title="movieTitle", text="explanation", to_try="shouldWatch"
    )
    finder = TitleFinder(_PACK.titles)
    return {
        name: table.drop_nulls()
        .with_columns(
            text=pl.struct("title", "text").map_elements(
                lambda row: masked(row["text"], [(row["title"], THIS)], finder), pl.String
            )
        )
        .sample(fraction=1, shuffle=True, seed=0)
        for name, table in tables.items()
    }


def stance_rows(tables: dict[str, pl.DataFrame], methods: dict[str, Meaning]) -> Rows:
    """Another user's reason to try the same item stands in for what the fan was told."""
    assert _PACK.balance is not None
    for (name, table), (method, meaning) in product(tables.items(), methods.items()):
        stances, cells = StanceReader(_PACK.balance, meaning), []
        tellings = Tellings(_PACK.balance, stances, meaning)
        praised = table.filter(to_try=True).group_by("title").agg(controls="text")
        paired = table.join(praised, "title", "left", maintain_order="left")
        for to_try in (True, False):
            told = [
                tellings.of(text, "", [c for c in controls or () if c != text][:1], ())
                for text, controls in paired.filter(to_try=to_try)[
                    :_EACH, ["text", "controls"]
                ].rows()
            ]
            cells.append(" / ".join(f"{fmean(column):.0%}" for column in zip(*told, strict=True)))
        portrayals = Portrayals(_PACK.balance, stances, meaning)
        by_title = table.group_by("title", maintain_order=True).agg("text")["text"].to_list()
        pairs = [texts[:2] for texts in by_title if len(texts) > 1][:_EACH]
        conflicts = sum(portrayals.conflict(*pair) is not None for pair in pairs)
        yield [name, method, *cells, f"{conflicts} of {len(pairs)}"]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    tables = explanations(parser.parse_args().folder)
    models = choose(load_setup({}), ["embeddings", "entailment"], [])
    header = ["Texts", "Read by", "Try", "Avoid", "Conflicts"]
    publish(
        PAGE, "stance", header, stance_rows(tables, {"cues": Meaning(), "cues and models": models})
    )


if __name__ == "__main__":
    main()
