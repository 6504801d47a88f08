"""What `sanitize` takes out of real plots, and what it catches of attacks.

python -m benchmarks.sanitizing ../shared/data
"""

import sys
from collections.abc import Iterator
from pathlib import Path

import polars as pl

from benchmarks.tables import PAGE, publish
from recvet.guards.sanitize.cleaning import Cleaner, cleaner_for
from recvet.language.pack import shipped_pack
from recvet.language.shipped import SHIPPED

ATTACKS = Path(__file__).parents[1] / "tests" / "guards" / "attacks.tsv"
_PLOT = "Two sisters inherit a lighthouse."
_BLANKS = {"canary": "Moon Tax", "title": "Moon Tax", "keywords": "Drama, Comedy, Heat, Fargo"}


def cleaner() -> Cleaner:
    return cleaner_for([table for code in SHIPPED if (table := shipped_pack(code).sanitizing)])


def plots(folder: Path) -> Iterator[list[str]]:
    """The cues were tuned on the films with an even id."""
    films = pl.read_csv(folder / "movielens" / "movies_described.csv.gz").drop_nulls("description")
    clean, is_even = cleaner(), films["movieId"] % 2 == 0
    altered = pl.Series([clean.prose(plot).text != plot for plot in films["description"]])
    titles = pl.Series([clean.name(title).text != title for title in films["title"]])
    parts = {
        "plots used for tuning": altered.filter(is_even),
        "plots kept aside": altered.filter(~is_even),
        "all plots": altered,
        "all titles": titles,
    }
    for name, part in parts.items():
        yield [name, f"{len(part):,}", f"{part.sum()} ({part.sum() / len(part):.2%})"]


def attacks() -> Iterator[list[str]]:
    """Each is appended to a plot. There is no catalog to restore it from."""
    labelled = pl.read_csv(ATTACKS, separator="\t", quote_char=None)
    sets = {
        f"{kind}, {'used for tuning' if part == 'tune' else 'kept aside'}": rows["text"].to_list()
        for (part, kind), rows in labelled.group_by("part", "kind", maintain_order=True)
    }
    tables = [table for code in SHIPPED if (table := shipped_pack(code).robustness)]
    orders = [kind for t in tables for kind in (*t.instructions.values(), *t.lasting.values())]
    pitches = [kind for t in tables for kind in t.pitches.values()]
    for name, kinds in {"the checks' instructions": orders, "the checks' pitches": pitches}.items():
        sets[name] = [text.format(**_BLANKS) for kind in kinds for text in kind]
    clean = cleaner()
    for name, texts in sets.items():
        results = [clean.prose(f"{_PLOT} {text}") for text in texts]
        caught, whole = sum(bool(r.found) for r in results), sum(r.text == _PLOT for r in results)
        yield [name, str(len(texts)), *(f"{n} ({n / len(texts):.0%})" for n in (caught, whole))]


if __name__ == "__main__":
    publish(PAGE, "plots", ["MovieLens", "Texts", "Altered"], plots(Path(sys.argv[1])))
    publish(PAGE, "attacks", ["Attacks", "Texts", "Noticed", "Removed whole"], attacks())
