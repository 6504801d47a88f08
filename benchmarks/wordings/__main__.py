"""Reads each half, and publishes the table. The package's docstring has the format."""

import argparse
from collections.abc import Iterator
from itertools import product

from benchmarks.tables import PAGE, publish
from benchmarks.wordings.judging import misreading
from benchmarks.wordings.lines import HALVES, Line, lines_of


def rows(halves: dict[str, list[Line]]) -> Iterator[list[object]]:
    for (half, lines), languages in product(halves.items(), (["en"], ["de"], ["en", "de"])):
        own = [line for line in lines if line.language in languages]
        right = [misreading(line) is None for line in own if line.rules]
        invented = [misreading(line) is not None for line in own if not line.rules]
        yield [half, " and ".join(languages), _share(right), _share(invented)]


def _share(marks: list[bool]) -> str:
    return f"{sum(marks)} of {len(marks)} ({sum(marks) / (len(marks) or 1):.0%})"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--misses", choices=list(HALVES), help="list that half's misreadings")
    parser.add_argument("--check", action="store_true", help="only test that lines are well-formed")
    options = parser.parse_args()
    if options.misses:
        for line in lines_of(HALVES[options.misses]):
            if read := misreading(line):
                print(f"{line.turns}\n  means: {line.rules or 'no rule'}\n  read:  {read}")
        return
    halves = {half: lines_of(path) for half, path in HALVES.items() if path.exists()}
    if options.check:
        print(
            *(f"{half}: {len(lines)} well-formed lines" for half, lines in halves.items()), sep="\n"
        )
    else:
        header = ["Half", "Language", "Wordings read right", "Plain requests with an invented rule"]
        publish(PAGE, "wordings", header, rows(halves))


if __name__ == "__main__":
    main()
