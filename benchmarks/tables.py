"""Putting a measured table into the page that shows it."""

from collections.abc import Iterable, Sequence
from pathlib import Path

DOCS = Path(__file__).parents[1] / "docs"
PAGE = "benchmarks.md"


def publish(page: str, name: str, header: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    """Print the table as it grows, then set it between the page's two `<!-- name -->` marks."""
    lines = [_line(header), _line(["---"] * len(header))]
    print("", *lines, sep="\n")
    for row in rows:
        lines.append(_line(row))
        print(lines[-1], flush=True)
    mark, path = f"<!-- {name} -->", DOCS / page
    before, _, after = path.read_text("utf-8").split(mark)
    path.write_text("\n".join([before + mark, *lines, mark + after]), "utf-8")


def _line(cells: Sequence[object]) -> str:
    return f"| {' | '.join(map(str, cells))} |"
