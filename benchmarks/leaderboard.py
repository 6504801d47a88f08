"""Put a finished benchmark of leaderboard.toml into docs/benchmarks.md.

Usage: python -m benchmarks.leaderboard runs/leaderboard
"""

import sys
from pathlib import Path

from benchmarks.tables import PAGE, publish
from recvet.comparison.leaderboard.results import Leaderboard
from recvet.comparison.leaderboard.tables import score_cells, spending_cells


def main(folder: Path) -> None:
    leaderboard = Leaderboard.model_validate_json((folder / "leaderboard.json").read_bytes())
    if not leaderboard.complete:
        sys.exit(f"The benchmark in {folder} is incomplete. Resume it first.")
    for board in leaderboard.boards:
        header, *rows = score_cells(board)
        publish(PAGE, board.dataset, header, rows)
        if any(row.spending.llm_calls for row in board.rows):
            header, *rows = spending_cells(board)
            publish(PAGE, f"{board.dataset} spending", header, rows)


if __name__ == "__main__":
    main(Path(sys.argv[1]))
