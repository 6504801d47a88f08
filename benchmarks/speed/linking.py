"""Misspelt titles in a catalog of a million, beside a scan of them all with RapidFuzz."""

import json
import random
import string
import sys
import time
from collections.abc import Callable, Sequence
from functools import cache, partial
from pathlib import Path
from statistics import fmean
from unittest.mock import patch

import polars as pl
from rapidfuzz import fuzz, process
from rapidfuzz.distance import OSA

from benchmarks.speed.processes import PAGE, Bench, measured
from benchmarks.speed.titles import invented_titles
from benchmarks.tables import publish
from recvet import Answer, Dataset
from recvet.language.pack import shipped_pack
from recvet.reading.answers.reader import Reader
from recvet.reading.answers.spelling import Speller, numbers_in
from recvet.reading.answers.typos import LETTERS_PER_TYPO, TypoIndex

_ITEMS, _QUERIES = 1_000_000, 1000
_CUT_OFFS = 90, 93, 95

_Link = Callable[[str], str | None]


def run(bench: Bench) -> None:
    titles = invented_titles(bench.data, _ITEMS + _QUERIES)
    rng = random.Random(0)
    rng.shuffle(titles)
    titles, absent = titles[:_ITEMS], titles[_ITEMS:]
    pl.DataFrame({"id": range(_ITEMS), "title": titles}).write_csv(bench.folder / "catalog.csv")
    misspelt = [_with_a_typo(title, rng) for title in titles[:_QUERIES]]
    (bench.folder / "queries.json").write_text(json.dumps([misspelt, absent]), "utf-8")
    used = measured(sys.executable, "-m", __name__, bench.folder)
    once, ours, exhaustive = json.loads(used.printed)
    trials = {"recvet": ours, "its rules on a full scan": exhaustive}
    trials |= _best_ratios(titles, misspelt, absent)
    header = "", "ms a title", "Against recvet", "Right", "Wrong", "Absent titles linked", "Once"
    rows = (
        (
            name,
            f"{seconds * 1000:.2f}",
            f"{seconds / ours[0]:.0f}×",
            *(f"{share:.1%}" for share in shares),
            f"{once:.0f} s, {used.gigabytes:.2f} GB" if name == "recvet" else "",
        )
        for name, (seconds, *shares) in trials.items()
    )
    publish(PAGE, "linking", header, rows)


def _best_ratios(
    titles: list[str], misspelt: list[str], absent: list[str]
) -> dict[str, list[float]]:
    spelt = Speller(shipped_pack("en").titles).keys
    keys = [spelt(title)[0] for title in titles]

    @cache
    def best(title: str) -> tuple[str, float, int] | None:
        lowest = min(_CUT_OFFS)
        return process.extractOne(spelt(title)[0], keys, scorer=fuzz.ratio, score_cutoff=lowest)

    def link(cut_off: int, title: str) -> str | None:
        return str(found[2]) if (found := best(title)) and found[1] >= cut_off else None

    trials = [_trial(partial(link, cut_off), misspelt, absent) for cut_off in _CUT_OFFS]
    # Only the first has scanned.
    return {
        f"the best ratio, if ≥ {cut_off}": [trials[0][0], *trial[1:]]
        for cut_off, trial in zip(_CUT_OFFS, trials, strict=True)
    }


def _scan(index: TypoIndex, key: str) -> dict[str, int]:
    """What `TypoIndex.near` finds, the slow way."""
    allowed = min(len(key) // LETTERS_PER_TYPO, 2)
    found = process.extract(
        key, _all_keys(index), scorer=OSA.distance, score_cutoff=allowed, limit=None
    )
    return {o: edits for o, edits, _ in found if allowed and numbers_in(o) == numbers_in(key)}


@cache
def _all_keys(index: TypoIndex) -> list[str]:
    return list(index._keys)


def _with_a_typo(title: str, rng: random.Random) -> str:
    """A letter is added, lost, changed, or swapped with the next."""
    place = rng.choice([place for place, letter in enumerate(title) if letter != " "])
    head, tail, letter = title[:place], title[place:], rng.choice(string.ascii_lowercase)
    return head + rng.choice([letter + tail, tail[1:], letter + tail[1:], tail[1::-1] + tail[2:]])


def _trial(link: _Link, misspelt: Sequence[str], absent: Sequence[str]) -> list[float]:
    """The seconds for a misspelt title, and the shares that the table shows."""
    started = time.process_time()
    found = list(map(link, misspelt))
    seconds = (time.process_time() - started) / len(found)
    right = fmean(item == str(place) for place, item in enumerate(found))
    wrong = fmean(item is not None for item in found) - right
    return [seconds, right, wrong, fmean(link(title) is not None for title in absent)]


def _link_with_recvet(folder: Path) -> None:
    """In a process of its own, whose memory is then measured."""
    started = time.process_time()
    catalog = Dataset.load(folder / "catalog.csv").catalog
    reader = Reader(catalog, shipped_pack("en"))

    def link(title: str) -> str | None:
        return next((slot.id for slot in reader.read(Answer(items=[{"title": title}])).slots), None)

    link("A title that builds every index")
    once = time.process_time() - started
    queries = json.loads((folder / "queries.json").read_text("utf-8"))
    ours = _trial(link, *queries)
    # Or the second trial would find the first one's links remembered.
    reader._resolver.from_entry.cache_clear()
    with patch.object(TypoIndex, "near", _scan):
        print(json.dumps([once, ours, _trial(link, *queries)]))


if __name__ == "__main__":
    _link_with_recvet(Path(sys.argv[1]))
