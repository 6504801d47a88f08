"""`recvet study analyze` on 94 real participants: `python -m benchmarks.study FOLDER`.

FOLDER holds `user_study` and `explanations`, the data of Silva et al. (github.com/issilva5).
"""

import argparse
import json
import tempfile
from collections.abc import Iterator
from pathlib import Path
from statistics import fmean

import polars as pl

from benchmarks.citations import explanations
from benchmarks.tables import PAGE, publish
from recvet.core.findings import Finding, Results
from recvet.language.pack import shipped_pack
from recvet.metrics.attribution import precision, relevant
from recvet.reading.meaning.models import Meaning
from recvet.report.wording import is_clear
from recvet.study.analysis.analyzing import analyze
from recvet.study.analysis.ratings import read_ratings
from recvet.study.analysis.texts import Shown, TextReader, shown_in, with_scores

QUESTIONS = {"2": "enjoyment", "3": "effectiveness", "4": "personalisation", "5": "persuasion"}
_PICK = ["participant", "recID"]


def ratings(folder: Path) -> pl.DataFrame:
    """The study's three files as the one table that `analyze` reads."""
    picks, answers, tastes = (
        pl.read_csv(folder / "user_study" / f"{name}.csv", infer_schema=False)
        for name in ("recommendations", "evaluations", "preferences")
    )
    titles, is_liked = pl.col("movieTitle"), pl.col("liked") == "TRUE"
    profiles = tastes.group_by("participant").agg(
        liked=titles.filter(is_liked), disliked=titles.filter(~is_liked)
    )
    known = answers.filter(questionNumber="1").select(*_PICK, known="response")
    rows = answers.remove(questionNumber="1").join(known, _PICK).join(picks, _PICK)
    return rows.join(profiles, "participant").select(
        "participant",
        "known",
        pl.col("liked", "disliked").map_elements(lambda own: json.dumps(list(own)), pl.String),
        source=pl.col("recommender").replace({"gpt-3.5-turbo": "llm", "random-imdb": "random"}),
        explanation=pl.col("userBasedExp").replace({"TRUE": "personalised", "FALSE": "generic"}),
        intent=pl.col("shouldWatch").replace({"TRUE": "recommend", "FALSE": "avoid"}),
        question=pl.col("questionNumber").replace(QUESTIONS),
        rating="response",
        title="movieTitle",
        text="explanation",
    )


def with_faithfulness(table: pl.DataFrame, folder: Path, reader: TextReader) -> pl.DataFrame:
    """The precision of each explanation's citations, against other models' Shapley values.

    The study's model cannot be asked. But four others got the same profiles, and where one made
    the same pick, its values say which titles lead to that pick.
    """
    causes: dict[tuple[frozenset[str], str, str], list[set[str]]] = {}
    for each in explanations(folder / "explanations", "movies"):
        key = frozenset(each.titles), each.pick, "recommend" if each.is_to_try else "avoid"
        causes.setdefault(key, []).append({each.titles[at] for at in relevant(each.values)})

    def score(shown: Shown) -> float | None:
        others = causes.get((frozenset(shown.profile), shown.title or "", shown.intent))
        if shown.source != "llm" or not others or not (cited := reader.cited(shown)):
            return None
        places = ([at for at, title in enumerate(shown.profile) if title in own] for own in others)
        return fmean(precision(cited, own) for own in places)

    table = table.with_columns(item=pl.lit(None, pl.String))
    return with_scores(table, {"faithfulness": {each: score(each) for each in shown_in(table)}})


def findings(folder: Path) -> list[Finding]:
    reader = TextReader(shipped_pack(), Meaning())
    table = with_faithfulness(ratings(folder), folder, reader)
    with tempfile.TemporaryDirectory() as out:
        result = analyze(read_ratings(table), reader, "user_study", Path(out))
    return Results.model_validate(result.to_dict()).findings


def _rows(found: list[Finding]) -> Iterator[list[object]]:
    rows: dict[tuple[str, str], dict[str, Finding]] = {}
    for finding in found:
        where = ", ".join(f"{key} = {name}" for key, name in finding.slice.items())
        rows.setdefault((finding.check, where), {})[finding.metric] = finding
    for (check, where), own in rows.items():
        cells = (_cell(own[question]) for question in QUESTIONS.values())
        yield [f"`{check.partition('.')[2]}`", where, own["enjoyment"].n, *cells]


def _cell(finding: Finding) -> str:
    value = f"**{finding.value:+.2f}**" if is_clear(finding) else f"{finding.value:+.2f}"
    return f"{value} ± {(finding.high or 0) - (finding.value or 0):.2f}"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    header = ["Check", "Slice", "People", *QUESTIONS.values()]
    publish(PAGE, "real", header, _rows(findings(parser.parse_args().folder)))


if __name__ == "__main__":
    main()
