"""What `recvet benchmark` prints: a table for each data set."""

from collections.abc import Iterator, Sequence
from pathlib import Path

from rich.console import Console
from rich.table import Table
from rich.text import Text

from recvet.comparison.leaderboard import wording
from recvet.comparison.leaderboard.results import Board, Column, Leaderboard, Score
from recvet.report.terminal import STYLES, new_table, plain, print_trimmed
from recvet.report.wording import dollars
from recvet.runs.caps import Caps

_NAME_WIDTH, _COLUMN_WIDTH = 34, 40
_MOST_TRADE_OFFS = 3


def print_leaderboard(console: Console, leaderboard: Leaderboard, caps: Caps, page: Path) -> None:
    for board in leaderboard.boards:
        console.print(plain(board.dataset, "bold underline"))
        for table in (*_score_tables(board, console.width), _spending_table(board)):
            print_trimmed(console, table)
            console.print()
        for sentence in wording.trade_offs(board)[:_MOST_TRADE_OFFS]:
            console.print(plain(sentence), soft_wrap=True)
        for remark in wording.remarks(board):
            console.print(plain(remark, "dim"), soft_wrap=True)
        console.print()
    for note in (wording.LEGEND, wording.LATENCY, *leaderboard.notices):
        console.print(plain(note, "dim"), soft_wrap=True)
    if not leaderboard.complete:
        console.print(plain("Incomplete. The same --out resumes it.", "yellow"))
    cost = f" Cost: {dollars(caps.cost)}." if caps.cost else ""
    console.print(plain(f"Calls this time: {caps.sent:,}.{cost}", "dim"))
    console.print(plain(f"Leaderboard: {page}"), soft_wrap=True)


def _score_tables(board: Board, width: int) -> Iterator[Table]:
    """As many checks side by side as fit."""
    most = max((width - _NAME_WIDTH) // _COLUMN_WIDTH, 1)
    for start in range(0, len(board.columns), most):
        yield _score_table(board, board.columns[start : start + most])


def _score_table(board: Board, columns: Sequence[Column]) -> Table:
    headings = (f"{c.check}\n{wording.heading(c)}  {wording.subjects(board, c)}" for c in columns)
    table = new_table("", *headings)
    for row in board.rows:
        table.add_row(plain(wording.name(row)), *(_cell(row.scores[c.check]) for c in columns))
    return table


def _cell(score: Score) -> Text:
    parts = [
        plain(f"{wording.estimate(score):<8}", "bold" if score.standing == "best" else ""),
        plain(wording.interval(score), "dim"),
        plain(wording.verdict(score), STYLES[score.verdict or "skipped"]),
    ]
    return Text(" ").join(part for part in parts if part)


def _spending_table(board: Board) -> Table:
    table = new_table("", *wording.SPENDING_COLUMNS)
    for column in table.columns[1:]:
        column.justify = "right"
    for row in board.rows:
        table.add_row(plain(wording.name(row)), *wording.spending(row))
    return table
