"""What `recvet harden` prints, and what the demo ends with."""

from pathlib import Path

from rich.console import Console
from rich.table import Table
from rich.text import Text

from recvet.comparison.hardening import wording
from recvet.comparison.hardening.estimating import Forecast
from recvet.comparison.hardening.results import Audited, Confirmation, Hardening
from recvet.core.errors import clip
from recvet.report.terminal import STYLES, new_table, plain, print_trimmed
from recvet.report.wording import dollars
from recvet.runs.caps import Caps


def print_hardening(console: Console, hardening: Hardening, page: Path) -> None:
    def say(text: str, style: str = "") -> None:
        console.print(plain(text, style), soft_wrap=True)

    if hardening.trials:
        print_trimmed(console, _trials(hardening))
        console.print()
    say(wording.headline(hardening), "bold")
    if hardening.why_none:
        say(hardening.why_none)
    if found := hardening.confirmation:
        _print_confirmation(console, found, hardening.k)
    for notice in hardening.notices:
        say(f"Note: {notice}", "dim")
    if hardening.stopped:
        say(f"Incomplete: {hardening.stopped} The same --out resumes it.", "yellow")
    cost = f" Cost: {dollars(hardening.cost)}." if hardening.cost else ""
    say(f"Calls this time: {hardening.calls:,}.{cost}", "dim")
    if hardening.config:
        say(f"Config: {page.with_name(hardening.config)}")
    say(f"Report: {page}")


def print_forecast(console: Console, forecast: Forecast, caps: Caps, notices: list[str]) -> None:
    steps, table = forecast.steps(), new_table("", "calls", "cost")
    for step in steps:
        cost = "unknown" if step.cost is None else dollars(step.cost)
        table.add_row(step.name, f"{step.calls:,}", cost)
    calls, costs = sum(step.calls for step in steps), [step.cost for step in steps]
    total = sum(filter(None, costs))
    lines = [
        f"Guards that may be tried: {', '.join(forecast.guards) or 'none'}.",
        f"At most {calls:,} calls, without retries. Trials share calls, and the confirmation stops "
        "early, so expect far fewer. The fallback alone is free.",
        f"Cost: {'unknown' if None in costs else f'at most about {dollars(total)}'}.",
    ]
    is_too_many = caps.max_calls is not None and calls > caps.max_calls
    if is_too_many or (caps.max_cost is not None and total > caps.max_cost):
        lines.append("The cap may end it early. Up to three quarters are kept for confirming.")
    lines += [*steps[-1].remarks, *notices, "This was a dry run: nothing was sent."]
    print_trimmed(console, table)
    console.print(plain("\n".join(["", *lines])), soft_wrap=True)


def _print_confirmation(console: Console, found: Confirmation, k: int) -> None:
    broken = (wording.limit_sentence(limit) for limit in found.limits if not limit.is_met)
    lines = [
        *(
            plain(f"{says} ") + plain(figures, "dim")
            for says, figures in wording.accuracy(found, k)
        ),
        *(plain(f"Broken: {sentence}.", STYLES["fail"]) for sentence in broken),
        *(
            plain(verdict.upper(), STYLES[verdict]) + plain(f" {check}: {clip(why, 240)}")
            for verdict, check, why in wording.remaining(found)
        ),
    ]
    print_trimmed(console, _side_by_side(found, k))
    console.print(Text("\n").join([Text(), *lines]), soft_wrap=True)


def _trials(hardening: Hardening) -> Table:
    figures = wording.figures(hardening.trials[0], hardening.k)
    table = new_table("trial", wording.TRUST, *figures, "")
    for place, trial in enumerate(hardening.trials):
        cells = [
            f"{place + 1}. {wording.trial_name(trial)}",
            wording.trust(trial),
            *wording.figures(trial, hardening.k).values(),
            wording.trial_remark(hardening, place),
        ]
        table.add_row(*(plain(cell, "bold" if place == hardening.chosen else "") for cell in cells))
    return table


def _side_by_side(found: Confirmation, k: int) -> Table:
    table, audits = new_table("", *found.audits), found.audits.values()
    for check in found.before.checks:
        table.add_row(check, *(_verdict(audit, check) for audit in audits))
    columns = [wording.figures(audit, k) for audit in audits]
    for name in columns[0]:
        table.add_row(name, *(column[name] for column in columns))
    return table


def _verdict(audit: Audited, name: str) -> Text:
    if (check := audit.checks.get(name)) is None:
        return plain("–")
    subjects = f" (n={check.subjects:,})" if check.subjects else ""
    return plain(check.verdict.upper(), STYLES[check.verdict]) + plain(subjects, "dim not bold")
