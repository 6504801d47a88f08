"""How often `conversational` lists what a person recommended next in a ReDial dialogue.

    python -m benchmarks.redial FOLDER [--sample 100] [--store DIR]

FOLDER holds movielens/. ReDial is by Li et al. (2018). The LLM's answers are kept in DIR, so that
a run which is interrupted goes on where it stopped.
"""

import argparse
import asyncio
import gzip
import json
import re
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

import numpy as np

from benchmarks.datasets import movielens
from benchmarks.tables import PAGE, publish
from recvet import Answer, Dataset, Request
from recvet.config.loading import load_setup
from recvet.core.hashing import seeded_order
from recvet.core.messages import Message
from recvet.language.pack import shipped_pack
from recvet.reading.wishes.reader import WishReader
from recvet.recommenders.base import Parts
from recvet.recommenders.inventory import Inventory
from recvet.recommenders.llm import Llm, Send
from recvet.recommenders.registry import builtin_named, settings_of
from recvet.runs.live import connect
from recvet.runs.store import Store
from recvet.stats.betting import Floats
from recvet.targets.kinds import build_target

MODEL = "HuggingFaceTB/SmolLM2-360M-Instruct"
CUTS = (1, 10, 50)
SHORTLIST = 10
POPULAR, FLOOR = "`popular`", "`conversational`, no LLM"

_DRAWS = 2000
_BRACKETS = re.compile(r"\s*\(.*")
_ARTICLE = re.compile(r", (?:The|An?)$")


class Turn(NamedTuple):
    """`targets` are the ids that were recommended next, less those already `mentioned`."""

    name: str
    dialogue: str
    messages: list[Message]
    mentioned: set[str]
    targets: set[str]

    @property
    def request(self) -> Request:
        """With room for the mentioned titles, which are struck from every list."""
        k = max(CUTS) + len(self.mentioned)
        return Request(k=k, messages=self.messages, session=self.name, seed=0)


def read_turns(path: Path, inventory: Inventory) -> Iterator[Turn]:
    """Those whose reply names a film that MovieLens has and the dialogue has not named yet."""
    reader = WishReader(inventory.catalog, inventory.pack, inventory.reader)

    def named_in(texts: Sequence[str]) -> list[tuple[str, ...]]:
        wishes = reader.read(Message(role="assistant", content=text) for text in texts)
        return [title.ids for title in wishes.titles("named")]

    with gzip.open(path, "rt", encoding="utf-8") as lines:
        for row in map(json.loads, lines):
            context = [text for text in row["context"] if text]
            # The two take turns, and the reply is the recommender's.
            messages = [
                Message(role="user" if (len(context) - at) % 2 else "assistant", content=text)
                for at, text in enumerate(context)
            ]
            replied = {ids[0] for ids in named_in([row["resp"]]) if len(ids) == 1}
            mentioned = {each for ids in named_in(context) for each in ids}
            # Lest a mention that the reader misses earn credit, the bare words count too.
            mentioned |= {
                each for each in replied if _occurs(inventory.catalog[each].label, context)
            }
            if targets := replied - mentioned:
                yield Turn(str(row["turn_id"]), row["dialog_id"], messages, mentioned, targets)


def _occurs(label: str, texts: Sequence[str]) -> bool:
    title = _ARTICLE.sub("", _BRACKETS.sub("", label)) or label
    return bool(re.search(rf"\b{re.escape(title)}(?!\w)", "\n".join(texts), re.IGNORECASE))


def hits(turns: Sequence[Turn], answers: Sequence[Answer]) -> Floats:
    """Turns × cut-offs. A question in place of a list is a miss."""
    rows = []
    for turn, answer in zip(turns, answers, strict=True):
        listed = [item.id for item in answer.items or () if item.id not in turn.mentioned]
        rows.append([not turn.targets.isdisjoint(listed[:cut]) for cut in CUTS])
    return np.array(rows, np.float64)


def with_interval(values: Floats, turns: Sequence[Turn], sign: str = "") -> str:
    """In percent, with a 95% bootstrap interval that draws whole dialogues."""
    _, dialogue = np.unique([turn.dialogue for turn in turns], return_inverse=True)
    totals, sizes = np.bincount(dialogue, values), np.bincount(dialogue)
    drawn = np.random.default_rng(0).integers(len(sizes), size=(_DRAWS, len(sizes)))
    low, high = 100 * np.quantile(totals[drawn].sum(1) / sizes[drawn].sum(1), [0.025, 0.975])
    return f"{100 * values.mean():{sign}.1f} ({low:{sign}.1f} to {high:{sign}.1f})"


async def answers_of(
    name: str, inventory: Inventory, turns: Sequence[Turn], send: Send | None = None
) -> list[Answer]:
    table = {"name": name} | ({"shortlist": SHORTLIST} if send else {})
    model = builtin_named(name)(settings_of(table, name), Parts(inventory, send and Llm(send)))
    await model.fit()
    return await asyncio.gather(*(model(turn.request) for turn in turns))


async def _silence(request: Request) -> Answer:
    return Answer(text="")


def report(name: str, turns: Sequence[Turn], systems: dict[str, list[Answer]]) -> None:
    """Each system is paired with the one in the row above."""
    rows, above = [], None
    for system, answers in systems.items():
        own = hits(turns, answers)
        gain = "" if above is None else with_interval((own - above)[:, CUTS.index(10)], turns, "+")
        asked = np.mean([not answer.items for answer in answers])
        rates = (with_interval(column, turns) for column in own.T)
        rows.append([system, len(turns), *rates, gain, f"{asked:.1%}"])
        above = own
    cuts = [f"Hit@{cut}, %" for cut in CUTS]
    publish(PAGE, name, ["", "Turns", *cuts, "Hit@10 over the row above", "Asked instead"], rows)


def report_fallbacks(answers: Sequence[Answer]) -> None:
    traces = [answer.trace for answer in answers if isinstance(answer.trace, dict)]
    moves = [trace["plan"]["move"] for trace in traces if "plan" in trace]
    lists = [answer for answer in answers if answer.items]
    shares = {
        "Plans that were unusable": [move is None for move in moves],
        "Plans in prose, searched for what they name": [
            move == "search_from_prose" for move in moves
        ],
        "Lists in which the LLM chose nothing": [answer.fallback for answer in lists],
        f"Items of the first {SHORTLIST} that it did not choose": [
            item.fallback for answer in lists for item in (answer.items or [])[:SHORTLIST]
        ],
        "Lists that copy the shuffled order": [t["copied_order"] for t in traces if "shown" in t],
    }
    rows = (
        [name, f"{sum(each)} of {len(each)}", f"{np.mean(each):.0%}"]
        for name, each in shares.items()
    )
    publish(PAGE, "redial-fallbacks", ["", "Count", "Share"], rows)


async def main(folder: Path, sample: int, store: Path) -> None:
    inventory = Inventory.of(movielens(folder), shipped_pack(), "movies")
    turns = list(read_turns(folder / "movielens" / "redial_test.jsonl.gz", inventory))
    systems = {
        POPULAR: await answers_of("popular", inventory, turns),
        FLOOR: await answers_of("conversational", inventory, turns, _silence),
    }
    report("redial", turns, systems)
    if not sample:
        return
    place_of = {turn.name: place for place, turn in enumerate(turns)}
    places = [place_of[name] for name in seeded_order(list(place_of), 0)[:sample]]
    turns = [turns[place] for place in places]
    systems = {name: [answers[place] for place in places] for name, answers in systems.items()}
    setup = load_setup({"target": {"kind": "local", "model": MODEL, "temperature": 0}})
    with Store(store) as kept:
        async with connect(build_target(setup.target(), setup), Dataset(), kept) as send:
            answers = await answers_of("conversational", inventory, turns, send)
    report("redial-sample", turns, systems | {"`conversational`, SmolLM2-360M": answers})
    report_fallbacks(answers)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--sample", type=int, default=100, help="turns to put to the LLM")
    parser.add_argument("--store", type=Path, default=Path("runs/redial"))
    asyncio.run(main(**vars(parser.parse_args())))
