"""Phrases that all renderings of a leaderboard share."""

from collections.abc import Iterator

from recvet.comparison.leaderboard.results import Board, Column, Row, Score, Standing, TradeOff
from recvet.comparison.wording import one_line
from recvet.core.errors import clip
from recvet.report.wording import dollars, duration

MARKS: dict[Standing | None, str] = {"best": "★", "close": "≈", "behind": "▼", None: ""}
LEGEND = (
    "★ the best estimate; ≈ not distinguishable from it, which does not mean as good; ▼ surely "
    "worse than it; † in doubt, and so never in the lead. A verdict is that of the whole check."
)
LATENCY = (
    "Latency runs from sending a request to its answer, with up to “At once” requests in flight. "
    "It includes any wait in the target's own queue or batch, and so may far exceed that of a lone "
    "request. It leaves out fitting. Calls and cost include fitting and retries, but no judge."
)
SPENDING_COLUMNS = ("Answers", "LLM calls", "Cost", "Median", "95th percentile", "At once")

_MOST_TRADE_OFFS = 8
_DIRECTIONS = {"higher": "↑", "lower": "↓", "zero": "→0"}


def name(row: Row) -> str:
    """A target is never named without the share of its work that was not the LLM's."""
    label = clip(one_line(row.target), 60)
    return f"{label} ({row.fallbacks.items:.0%} fallback)" if row.fallbacks else label


def heading(column: Column) -> str:
    return f"{column.metric} {_DIRECTIONS[column.better]}"


def number(value: float) -> str:
    return f"{value:z.3f}" if abs(value) < 10 else f"{value:.1f}"


def estimate(score: Score) -> str:
    """As in "0.116 ★", or why there is no value."""
    if score.value is None:
        return {None: "not run", "skipped": "skipped"}.get(score.verdict, "not measured")
    marks = MARKS[score.standing] + ("†" if score.doubt else "")
    return f"{number(score.value)} {marks}".strip()


def interval(score: Score) -> str:
    if score.low is None or score.high is None:
        return ""
    return f"[{number(score.low)}, {number(score.high)}]"


def verdict(score: Score) -> str:
    if score.fails_by:
        return f"fail: {score.fails_by}"
    return "" if score.verdict in (None, "info", "skipped") else str(score.verdict)


def where(score: Score) -> str:
    return clip(one_line(" · ".join(score.slice.values())), 80)


def subjects(board: Board, column: Column) -> str:
    counts = [n for row in board.rows if (n := row.scores[column.check].n)]
    if not counts:
        return ""
    return "n = " + " to ".join(f"{n:,}" for n in sorted({min(counts), max(counts)}))


def spending(row: Row) -> list[str]:
    """One for each of `SPENDING_COLUMNS`."""
    spent = row.spending
    if not (spent.answers or spent.llm_calls or spent.has_older_answers):
        return ["–"] * len(SPENDING_COLUMNS)
    least = "≥ " if spent.has_older_answers else ""
    least_cost = "≥ " if least or spent.calls_without_a_bill else ""
    return [
        f"{least}{spent.answers:,}",
        "unknown" if spent.llm_calls is None else f"{least}{spent.llm_calls:,}",
        "unknown" if spent.cost is None else least_cost + dollars(spent.cost),
        duration(spent.median_seconds),
        duration(spent.p95_seconds),
        str(spent.concurrency),
    ]


def trade_offs(board: Board) -> list[str]:
    """Those between targets on a Pareto front come first: the others are beaten anyway."""
    fronts = {target for column in board.columns for target in column.front}
    found = sorted(board.trade_offs, key=lambda each: -len({each.target, each.other} & fronts))
    sentences = [_trade_off(board, each) for each in found[:_MOST_TRADE_OFFS]]
    if more := found[_MOST_TRADE_OFFS:]:
        sentences.append(f"{len(more):,} more are in leaderboard.json.")
    return sentences or [
        "No target is shown to be better than another in one check and worse in another."
    ]


def remarks(board: Board) -> Iterator[str]:
    """What the table cannot hold. Targets with the same remark share it."""
    said: dict[str, list[str]] = {}
    for row in board.rows:
        for remark in _remarks_on(row):
            said.setdefault(clip(one_line(remark), 400), []).append(one_line(row.target))
    for remark, targets in said.items():
        is_of_all = len(targets) == len(board.rows) > 1
        yield f"{'Every target' if is_of_all else ', '.join(targets)}: {remark}"


def _remarks_on(row: Row) -> Iterator[str]:
    if row.stopped:
        yield f"Incomplete: {row.stopped}"
    for check, score in row.scores.items():
        if score.verdict == "skipped":
            yield f"{check} is skipped. {score.summary}"
        elif score.doubt and row.complete:
            yield f"† {check}: {score.doubt}"
    yield from row.cautions
    if row.spending.has_older_answers:
        yield "Some answers were stored by an earlier run. Calls, cost and latency leave them out."
    if row.spending.cost is not None and (count := row.spending.calls_without_a_bill):
        yield f"The cost leaves out {count:,} call(s) whose tokens were not reported."


def _trade_off(board: Board, found: TradeOff) -> str:
    one, other = board.row(found.target), board.row(found.other)

    def gap(check: str) -> str:
        ours, theirs = (number(row.scores[check].value or 0) for row in (one, other))
        return f"{check} ({ours} against {theirs})"

    return (
        f"{name(one)} is surely better than {name(other)} in {', '.join(map(gap, found.better_in))}"
        f", and surely worse in {', '.join(map(gap, found.worse_in))}."
    )
