"""How well a local judge agrees with people: `python -m benchmarks.judge FOLDER [CACHE]`.

FOLDER holds the user study of Silva et al. (github.com/issilva5/llm-recommendations-survey).
Replies are kept in CACHE, so a run that is stopped goes on where it was.
"""

import argparse
import asyncio
import json
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path
from typing import Any

import numpy as np
import polars as pl
from scipy.stats import spearmanr

from benchmarks.tables import PAGE, publish
from recvet.checks.explainability.quality.rubric import ORDERS, Rubric, Submission
from recvet.config.loading import load_setup
from recvet.core.hashing import digest, seeded_order
from recvet.core.messages import HistoryItem, Message, Request, User
from recvet.language.pack import shipped_pack
from recvet.targets.kinds import build_target

_JUDGE = {"kind": "local", "temperature": 0, "max_tokens": 32}
_PEOPLE, _CLASSIFIED = 32, 36
_BATCH, _DRAWS = 8, 2000
_QUESTIONS = {4: "personalisation", 3: "effectiveness", 5: "persuasion"}
_CRITERIA = ("upa", "rp", "ex")
_KINDS = {
    "Ev": "evaluation",
    "Sim": "similarity",
    "An": "similarity",
    "Comp": "comparison",
    "Cr": "criterion",
    "Pra": "consequence",
    "Po": "popularity",
    "Op": "opposites",
    "Au": "authority",
}

Rows = Iterator[list[object]]


def sample(folder: Path) -> pl.DataFrame:
    """All explanations shown to a seeded draw of the people, with their ratings and labels."""
    keys = ["participant", "recID"]
    shown = pl.read_csv(folder / "recommendations.csv")
    people = seeded_order(shown["participant"].unique().to_list(), 0)[:_PEOPLE]
    ratings = (
        pl.read_csv(folder / "evaluations.csv", schema_overrides={"response": pl.String})
        .filter(pl.col("questionNumber").is_in(list(_QUESTIONS)))
        .with_columns(
            pl.col("questionNumber").replace_strict(_QUESTIONS), pl.col("response").cast(pl.Float64)
        )
        .pivot("questionNumber", index=keys, values="response")
    )
    labels = pl.read_csv(folder / "arguments_classification.csv").group_by(keys)
    kinds = labels.agg(kinds=pl.col("classification").replace_strict(_KINDS, default=None))
    tastes = pl.read_csv(folder / "preferences.csv").group_by("participant")
    return (
        shown.filter(pl.col("participant").is_in(people))
        .join(ratings, keys)
        .join(kinds, keys)
        .join(tastes.agg(known="movieTitle", liked="liked"), "participant")
        .sort(pl.col("participant").replace_strict(people, range(len(people))), "recID")
    )


def case_of(row: dict[str, Any]) -> Submission:
    history = [
        HistoryItem(title=title, rating=5 if liked else 1)
        for title, liked in zip(row["known"], row["liked"], strict=True)
    ]
    return Submission(
        Request(k=1, user=User(history=history)), row["movieTitle"], row["explanation"]
    )


async def replies_to(prompts: Sequence[str], cache: Path) -> dict[str, str]:
    setup = load_setup({"target": _JUDGE})
    assert setup.config.target is not None
    judge = build_target(setup.config.target, setup)
    keys = {prompt: digest(judge.description()["model"], _JUDGE, prompt) for prompt in prompts}
    known = dict(map(json.loads, cache.read_text("utf-8").splitlines())) if cache.exists() else {}

    async def ask(prompt: str) -> None:
        request = Request(k=1, intent="reply", messages=[Message(role="user", content=prompt)])
        known[keys[prompt]] = (await judge.send(judge.prepare(request), request)).text or ""
        with cache.open("a", encoding="utf-8") as file:
            print(json.dumps([keys[prompt], known[keys[prompt]]]), file=file)

    if missing := [prompt for prompt in keys if keys[prompt] not in known]:
        await judge.open()
        for start in range(0, len(missing), _BATCH):
            await asyncio.gather(*map(ask, missing[start : start + _BATCH]))
        await judge.close()
    return {prompt: known[key] for prompt, key in keys.items()}


def judged(table: pl.DataFrame, cache: Path) -> pl.DataFrame:
    """With a column for each criterion and order, and the kind of argument in each order."""
    wording = shipped_pack().quality
    assert wording is not None
    rubric, cases = Rubric(wording), list(map(case_of, table.to_dicts()))
    rating = {o: [rubric.rating_prompt(case, o) for case in cases] for o in ORDERS}
    naming = {o: [rubric.argument_prompt(case, o) for case in cases[:_CLASSIFIED]] for o in ORDERS}
    pairs = [pair for asked in (rating, naming) for pair in zip(*asked.values(), strict=True)]
    replies = asyncio.run(replies_to([prompt for pair in pairs for prompt in pair], cache))
    for order in ORDERS:
        scores = [rubric.ratings(replies[prompt], prompt) for prompt in rating[order]]
        kinds = [rubric.argument(replies[prompt]) for prompt in naming[order]]
        table = table.with_columns(
            *(pl.Series(f"{c} {order}", [s and s[c] for s in scores]) for c in wording.criteria),
            pl.Series(f"kind {order}", kinds + [None] * (len(cases) - len(kinds)), pl.String),
        )
    return table.with_columns(
        *(((pl.col(f"{c} forward") + pl.col(f"{c} swapped")) / 2).alias(c) for c in _CRITERIA),
        length=pl.col("explanation").str.len_chars(),
    )


def clustered(table: pl.DataFrame, statistic: Callable[..., float], *columns: str) -> str:
    """With a 95% interval from resampling people: one person's ratings are not independent."""
    usable = table.drop_nulls(columns)
    people = [
        person.select(columns).to_numpy().astype(np.float64)
        for person in usable.partition_by("participant")
    ]
    if not people or np.isnan(value := statistic(*np.concatenate(people).T)):
        return "undefined"
    picks = np.random.default_rng(0).integers(len(people), size=(_DRAWS, len(people)))
    draws = [statistic(*np.concatenate([people[n] for n in pick]).T) for pick in picks]
    low, high = np.nanquantile(draws, [0.025, 0.975])
    return f"{value:z.2f} [{low:z.2f}, {high:z.2f}]"


def rank_agreement(one: Any, other: Any) -> float:
    """Spearman's ρ, which a constant does not have."""
    return float(spearmanr(one, other).statistic) if np.ptp(one) and np.ptp(other) else np.nan


def agreement_rows(table: pl.DataFrame) -> Rows:
    for score in (*_CRITERIA, "length"):
        name = "the explanation's length" if score == "length" else f"the judge's `{score}`"
        cells = [clustered(table, rank_agreement, score, rated) for rated in _QUESTIONS.values()]
        yield [name, table[score].count(), *cells]


def self_rows(table: pl.DataFrame) -> Rows:
    for name in (*_CRITERIA, "kind"):
        asked = table.head(_CLASSIFIED) if name == "kind" else table
        one, other = (asked[f"{name} {order}"] for order in ORDERS)
        replies = pl.concat([one, other])
        usual, count = replies.drop_nulls().value_counts(sort=True).row(0)
        yield [
            "kind of argument" if name == "kind" else f"`{name}`",
            len(replies),
            f"{replies.null_count() / len(replies):.0%}",
            clustered(asked.with_columns(same=one == other), np.mean, "same"),
            f"{usual} ({count / replies.count():.0%})",
        ]


def argument_rows(table: pl.DataFrame) -> Rows:
    asked = table.head(_CLASSIFIED)
    guesses = {f"the judge, {order}": pl.col(f"kind {order}") for order in ORDERS}
    for name, guess in (guesses | {'always "evaluation"': pl.lit("evaluation")}).items():
        scored = asked.with_columns(right=pl.when(guess.is_not_null()).then(guess.is_in("kinds")))
        yield [name, scored["right"].count(), clustered(scored, np.mean, "right")]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("cache", type=Path, nargs="?", default=Path.home() / ".recvet-judge.jsonl")
    given = parser.parse_args()
    table = judged(sample(given.folder), given.cache)
    publish(PAGE, "people", ["ρ with people's", "n", *_QUESTIONS.values()], agreement_rows(table))
    header = ["Asked for", "Replies", "Unreadable", "Same in both orders", "Commonest reply"]
    publish(PAGE, "itself", header, self_rows(table))
    header = ["Kind of argument", "n", "Among the study's labels for that explanation"]
    publish(PAGE, "arguments", header, argument_rows(table))


if __name__ == "__main__":
    main()
