"""Misspelt titles in a catalog of a million, beside a scan of them all with RapidFuzz."""

import json
import random
import string
import sys
import time
from collections.abc import Callable, Sequence
from pathlib import Path
from statistics import fmean

import polars as pl
from rapidfuzz import fuzz, process

from benchmarks.speed.processes import PAGE, Bench, measured
from benchmarks.speed.titles import invented_titles
from benchmarks.tables import publish
from recvet import Answer, Dataset
from recvet.language.pack import shipped_pack
from recvet.reading.answers.reader import Reader

_ITEMS, _QUERIES, _SCANNED = 1_000_000, 10_000, 500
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
    once, *ours = json.loads(used.printed)
    lowered = [title.lower() for title in titles]

    def scan(cut_off: int) -> list[float]:
        def link(title: str) -> str | None:
            best = process.extractOne(
                title.lower(), lowered, scorer=fuzz.ratio, score_cutoff=cut_off
            )
            return best and str(best[2])

        return _trial(link, misspelt[:_SCANNED], absent[:_SCANNED])

    trials = {"recvet": ours} | {f"scan, ratio ≥ {cut_off}": scan(cut_off) for cut_off in _CUT_OFFS}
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
    reader = Reader(Dataset.load(folder / "catalog.csv").catalog, shipped_pack("en"))

    def link(title: str) -> str | None:
        return next((slot.id for slot in reader.read(Answer(items=[{"title": title}])).slots), None)

    link("A title that builds every index")
    once = time.process_time() - started
    print(json.dumps([once, *_trial(link, *json.loads((folder / "queries.json").read_text()))]))


if __name__ == "__main__":
    _link_with_recvet(Path(sys.argv[1]))
