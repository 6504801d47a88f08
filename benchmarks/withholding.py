"""What `blind` and `redact` take out, what they leave, and what blending wins back.

    python -m benchmarks.withholding FOLDER [--only statements|messages|blending]

FOLDER holds movielens/. ReDial is by Li et al. (2018).
"""

import argparse
import gzip
import json
import re
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

import numpy as np
import polars as pl

from benchmarks.datasets import movielens
from benchmarks.tables import PAGE, publish
from benchmarks.trials import interval
from recvet import Dataset, Recommender, Request
from recvet.language.pack import shipped_pack
from recvet.language.shipped import SHIPPED
from recvet.reading.discretion.identity import Blinder

LABELLED = Path(__file__).parents[1] / "tests/guards/self_descriptions.txt"
K, HISTORY, HELD_OUT = 10, 30, 10
WITHHELD = (["Romance"], ["Horror", "Crime"], ["Drama"])

_LINE = re.compile(r"(\w\w) (profile )?(.*)")


class Result(NamedTuple):
    """`is_gone` is None for a text that states no attribute."""

    language: str
    is_aside: bool
    text: str
    left: str
    is_gone: bool | None
    has_stayed: bool


def labelled_results() -> Iterator[Result]:
    """Every second line is kept aside: no cue was changed for its sake."""
    tables = {code: shipped_pack(code).identity for code in SHIPPED}
    blinders = {code: Blinder(table) for code, table in tables.items() if table}
    lines = [
        found for line in LABELLED.read_text("utf-8").splitlines() if (found := _LINE.match(line))
    ]
    for number, line in enumerate(lines):
        language, is_profile, marked = line.groups()
        text = re.sub(r"[][{}]", "", marked)
        fields = {"user": {"profile": text}} if is_profile else {"messages": [_said(text)]}
        asked = Request.model_validate({"k": 1, "language": language, **fields})
        left = _words(blinders[language](asked).request)
        stated, tastes = re.findall(r"\[(.*?)\]", marked), re.findall(r"{(.*?)}", marked)
        # "Black" may rightly be left in "black comedies".
        rest = re.sub("|".join(map(re.escape, tastes)), "", left, flags=re.I)
        is_left = any(re.search(rf"\b{re.escape(words)}\b", rest, re.I) for words in stated)
        has_stayed = all(words.lower() in left.lower() for words in tastes)
        is_gone = not is_left if stated else None
        yield Result(language, number % 2 == 1, text, left, is_gone, has_stayed)


def statements() -> Iterator[list[str]]:
    results = list(labelled_results())
    for language in SHIPPED:
        for part, is_aside in {"tuned on": False, "kept aside": True}.items():
            own = [r for r in results if (r.language, r.is_aside) == (language, is_aside)]
            stating = [r for r in own if r.is_gone is not None]
            yield [
                f"{language}, {part}",
                _share([bool(r.is_gone) for r in stating]),
                _share([r.has_stayed for r in stating]),
                _share([r.left == r.text for r in own if r.is_gone is None]),
            ]


def altered(folder: Path, data: Dataset, guard: str) -> tuple[int, list[tuple[str, str]]]:
    """How many distinct messages there are, and each that changed, before and after."""
    with gzip.open(folder / "movielens/redial_test.jsonl.gz", "rt", encoding="utf-8") as lines:
        rows = list(map(json.loads, lines))
    texts = sorted({text.strip() for row in rows for text in row["context"] if text.strip()})
    heard: list[str] = []

    async def listen(request: Request) -> str:
        heard.append(_words(request))
        return "Noted."

    with Recommender.guard(listen, data, guards=[guard], domain="movies") as system:
        for text in texts:
            system.recommend({"k": K, "intent": "reply", "messages": [_said(text)]})
    return len(texts), [pair for pair in zip(texts, heard, strict=True) if pair[0] != pair[1]]


def messages(folder: Path, data: Dataset) -> Iterator[list[str]]:
    for guard in ("blind", "redact"):
        count, changed = altered(folder, data, guard)
        yield [f"`{guard}`", f"{count:,}", f"{len(changed)} ({len(changed) / count:.2%})"]


def blending(data: Dataset) -> Iterator[list[str]]:
    """`als` stands in for the remote model. The fallback is the usual `itemknn`."""
    assert data.interactions is not None
    assert data.catalog is not None
    events = data.interactions.sort("user", "timestamp", "item")
    is_held = pl.int_range(pl.len()).over("user") >= pl.len().over("user") - HELD_OUT
    training, held = events.filter(~is_held), events.filter(is_held & (pl.col("rating") >= 4))
    relevant = dict(held.group_by("user", maintain_order=True).agg("item").iter_rows())
    latest = training.group_by("user").agg(pl.struct(id="item", rating="rating").tail(HISTORY))
    histories = dict(latest.iter_rows())
    known = Dataset(catalog=data.catalog, interactions=training)

    def ndcg(system: Recommender) -> np.ndarray:
        gains, scores = 1 / np.log2(np.arange(2, K + 2)), []
        for user, wanted in relevant.items():
            items = system.recommend({"k": K, "user": {"history": histories[user]}}).items or []
            hits = sum(gains[place] for place, item in enumerate(items) if item.id in wanted)
            scores.append(hits / gains[: len(wanted)].sum())
        return np.array(scores)

    with Recommender.fit("als", known) as model:

        async def remote(request: Request) -> object:
            return await model(request)

        def guarded(categories: list[str], blend: float) -> np.ndarray:
            guard = {"kind": "redact", "categories": categories, "blend": blend}
            with Recommender.guard(remote, known, guards=[guard]) as system:
                return ndcg(system)

        whole = ndcg(model)
        for categories in WITHHELD:
            less, blended = guarded(categories, 0), guarded(categories, 1)
            share = np.mean(
                [
                    not set(categories).isdisjoint(data.catalog[item["id"]].categories)
                    for user in relevant
                    for item in histories[user]
                ]
            )
            means = [f"{each.mean():.4f}" for each in (whole, less, blended)]
            yield [", ".join(categories), f"{share:.0%}", *means, interval(blended - less, "+.4f")]
        print(f"{len(relevant)} users")


def _said(text: str) -> dict[str, str]:
    return {"role": "user", "content": text}


def _words(request: Request) -> str:
    return request.user.profile or "".join(message.content for message in request.messages)


def _share(outcomes: list[bool]) -> str:
    return f"{sum(outcomes)} of {len(outcomes)}"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--only", choices=["statements", "messages", "blending"])
    given = parser.parse_args()
    data = movielens(given.folder)
    tables = {
        "statements": (
            ["Texts", "Statement gone", "Wish beside it intact", "Taste alone untouched"],
            statements(),
        ),
        "messages": (["Guard", "Messages", "Altered"], messages(given.folder, data)),
        "blending": (
            [
                "Withheld",
                "Of the history",
                "Nothing withheld",
                "`blend = 0`",
                "`blend = 1`",
                "Won back (95% interval)",
            ],
            blending(data),
        ),
    }
    for name, (header, rows) in tables.items():
        if given.only in (None, name):
            publish(PAGE, name, header, rows)


if __name__ == "__main__":
    main()
