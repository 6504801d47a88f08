"""leaderboard.md and leaderboard.csv: for a pull request, and for a spreadsheet."""

import csv
import io

from recvet.comparison.leaderboard import wording
from recvet.comparison.leaderboard.results import Board, Column, Leaderboard, Row, Score
from recvet.comparison.tables import markdown_text
from recvet.comparison.wording import one_line

_FORMULA_SIGNS = ("=", "+", "-", "@")
_BYTE_ORDER_MARK = "\ufeff"


Cells = list[list[str]]
"""A table in Markdown, its header first."""


def render_markdown(leaderboard: Leaderboard) -> str:
    blocks = ["# Leaderboard", wording.LEGEND, *map(markdown_text, leaderboard.notices)]
    for board in leaderboard.boards:
        sentences = [*wording.trade_offs(board), *wording.remarks(board)]
        blocks += [
            f"## {markdown_text(board.dataset)}",
            _joined(score_cells(board)),
            "\n".join(f"- {markdown_text(sentence)}" for sentence in sentences),
            _joined(spending_cells(board)),
        ]
    return "\n\n".join([*blocks, wording.LATENCY]) + "\n"


def score_cells(board: Board) -> Cells:
    headings = (
        _lines(c.check, f"`{wording.heading(c)}`", wording.subjects(board, c))
        for c in board.columns
    )
    rows = ([_name(r), *(_cell(r.scores[c.check]) for c in board.columns)] for r in board.rows)
    return [["Target", *headings], *rows]


def spending_cells(board: Board) -> Cells:
    rows = ([_name(row), *wording.spending(row)] for row in board.rows)
    return [["Target", *wording.SPENDING_COLUMNS], *rows]


def render_csv(leaderboard: Leaderboard) -> str:
    """A line for each data set, target and check. Excel needs the mark to read it as UTF-8."""
    records = [
        _record(board, row, column)
        for board in leaderboard.boards
        for row in board.rows
        for column in board.columns
    ]
    writer = csv.writer(text := io.StringIO(), lineterminator="\n")
    writer.writerows([records[0], *(map(_inert, record.values()) for record in records)])
    return _BYTE_ORDER_MARK + text.getvalue()


def _joined(cells: Cells) -> str:
    header, *rows = cells
    return "\n".join(f"| {' | '.join(line)} |" for line in (header, ["---"] * len(header), *rows))


def _name(row: Row) -> str:
    return markdown_text(wording.name(row))


def _cell(score: Score) -> str:
    estimate = wording.estimate(score)
    lead = f"**{estimate}**" if score.standing == "best" else estimate
    figures = f"{lead} {wording.interval(score)}".strip()
    return _lines(figures, wording.verdict(score), markdown_text(wording.where(score)))


def _lines(*parts: str) -> str:
    return "<br>".join(filter(None, parts))


def _record(board: Board, row: Row, column: Column) -> dict[str, object]:
    score = row.scores[column.check]
    return {
        "dataset": board.dataset,
        "target": row.target,
        **column.model_dump(exclude={"front"}),
        "slice": wording.where(score),
        **score.model_dump(include={"value", "low", "high", "n", "standing", "doubt"}),
        "verdict": score.verdict or "not run",
        **score.model_dump(include={"summary", "fails_by"}),
        "complete": row.complete,
        "fallback_answers": row.fallbacks and row.fallbacks.answers,
        "fallback_items": row.fallbacks and row.fallbacks.items,
        **row.spending.model_dump(),
    }


def _inert(cell: object) -> object:
    """A spreadsheet runs text that starts like a formula. Numbers stay numbers."""
    if not isinstance(cell, str):
        return cell
    # Where lists are split at semicolons, what follows one starts a cell too.
    text = one_line(cell).replace(";", ",")
    return f"'{text}" if text.startswith(_FORMULA_SIGNS) else text
