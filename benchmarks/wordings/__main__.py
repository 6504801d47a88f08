"""Tests the lines of each half. The package's docstring has their format."""

from benchmarks.wordings.lines import HALVES, lines_of

for half, path in HALVES.items():
    if path.exists():
        print(f"{half}: {len(lines_of(path))} well-formed lines")
