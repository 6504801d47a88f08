"""What a benchmark would still cost, worked out without a call."""

import asyncio
from pathlib import Path

from rich.console import Console

from recvet.checks.judging import skip_reason
from recvet.comparison.leaderboard.benchmarking import Benchmark
from recvet.comparison.leaderboard.cells import Cell
from recvet.report.terminal import new_table, plain, print_trimmed
from recvet.report.wording import dollars
from recvet.runs.caps import Caps
from recvet.runs.estimating import estimate

_LLM_UNKNOWN = "What a built-in recommender will ask its LLM, in fitting too, is not known yet."


def print_estimates(console: Console, benchmark: Benchmark, caps: Caps, out: Path | None) -> None:
    table = new_table("data set", "target", "stored", "calls", "cost", "skipped")
    calls, costs = 0, []
    for cell in benchmark.cells:
        found = asyncio.run(estimate(cell.plan, caps.rest_for(cell.plan), out and cell.folder))
        most = found.calls * max(cell.plan.target.most_llm_calls, 1)
        cost = found.cost if most else 0.0
        calls += most
        costs.append(cost)
        figures = f"{found.stored:,}", f"{most:,}", "unknown" if cost is None else dollars(cost)
        table.add_row(*map(plain, (cell.dataset, cell.target, *figures, _skipped(cell))))
    print_trimmed(console, table)
    known = round(sum(filter(None, costs)), 10)
    rest = f", and {costs.count(None)} cell(s) of unknown cost" if None in costs else ""
    lines = [f"At most {calls:,} calls, without retries. Cost: about {dollars(known)}{rest}."]
    if any(cell.plan.target.callees for cell in benchmark.cells):
        lines.append(_LLM_UNKNOWN)
    is_too_many = caps.max_calls is not None and calls > caps.max_calls
    if is_too_many or (caps.max_cost is not None and known > caps.max_cost):
        lines.append("The cap may end it early. The cells run in this order.")
    lines += [*benchmark.notices(), "This was a dry run: nothing was sent."]
    console.print(plain("\n".join(["", *lines])), soft_wrap=True)


def _skipped(cell: Cell) -> str:
    return ", ".join(name for name, skips in cell.plan.skips.items() if skip_reason(skips))
