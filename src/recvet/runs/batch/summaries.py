"""What the batch commands print, down to the command to run next."""

import shlex
from collections.abc import Iterator
from pathlib import Path

from recvet.report.wording import dollars
from recvet.runs.batch.exporting import Exported
from recvet.runs.batch.importing import Imported
from recvet.runs.exports import Export, Selection
from recvet.runs.listing import Bill

_MOST_CAUSES = 5


def about_export(done: Exported, out: Path) -> Iterator[str]:
    if not done.calls:
        yield f"There is nothing to export: all {done.stored:,} answers are stored."
        yield from _to_report(done.export, out)
        return
    yield f"Wrote {done.calls:,} calls to {', '.join(map(str, done.files))}. Nothing was sent."
    yield from _spending(done.bill, "about ")
    yield "A batch cannot stop early, so a live audit may need fewer calls."
    if done.stored:
        yield f"Another {done.stored:,} answers are stored, and cost nothing."
    yield from _left_out(done.export)
    if done.awaited:
        yield (
            f"The last export held {done.awaited:,} of these calls too. If you uploaded it, import "
            "its results and export again, or you pay for them twice."
        )
    yield from (f"Note: {notice}" for notice in done.notices)
    yield ""
    yield "Upload each file as a batch for /v1/chat/completions. When they are done, download"
    yield "their output and error files, and run:"
    yield f"  recvet batch import FILE... --out {shlex.quote(str(out))} --report"


def about_import(done: Imported) -> Iterator[str]:
    special = [f"{n:,} {name}" for name, n in sorted(done.outcomes.items()) if name != "answered"]
    among = f" ({', '.join(special)})" if special else ""
    yield f"Imported {done.outcomes.total():,} answers{among}."
    if done.already_stored:
        yield f"Another {done.already_stored:,} were stored already, and stay as they are."
    if done.outcomes:
        yield from _spending(done.bill, "at least " if done.without_usage else "")
    for path in done.cut_off:
        yield f"The last line of {path} is cut off or damaged, and was skipped. Download it again."
    shown = done.failures.most_common(_MOST_CAUSES)
    yield from (f"{count:,} call(s) failed: {cause}" for cause, count in shown)
    if others := done.failures.total() - sum(count for _, count in shown):
        yield f"{others:,} call(s) failed for other causes."
    if done.missing:
        yield f"{done.missing:,} exported call(s) still have no answer."
    yield from _left_out(done.export)


def next_steps(done: Imported, out: Path, *, has_report: bool) -> Iterator[str]:
    export = done.export
    if done.missing or export.over_cap or export.follow_ups:
        yield ""
        if done.missing > done.failures.total():
            yield "If the batch has more output or error files, import those first."
        yield "To get the rest, export it, or ask it live:"
        yield f"  recvet batch export {_arguments(export.selection, out)}"
        yield f"  recvet audit {_arguments(export.selection, out)}"
    if not has_report:
        yield from _to_report(export, out)


def _to_report(export: Export, out: Path) -> Iterator[str]:
    yield ""
    yield "For a report on the stored answers, with no call and no key, run:"
    yield f"  recvet audit {_arguments(export.selection, out)} --max-calls 0"


def _spending(bill: Bill, hedge: str) -> Iterator[str]:
    yield f"Tokens: {hedge}{bill.prompt_tokens:,} in and {bill.completion_tokens:,} out."
    if bill.cost is None:
        yield "Cost: unknown: the target has no price."
    else:
        yield f"Cost: {hedge}{dollars(bill.cost)}, at half the target's price."


def _left_out(export: Export) -> Iterator[str]:
    if export.over_cap:
        yield f"The cap left out {export.over_cap:,} calls about later subjects."
    if export.follow_ups:
        yield (
            f"Up to {export.follow_ups:,} calls build on this batch's answers. A second export, "
            "after the import, will hold them."
        )


def _arguments(selection: Selection, out: Path) -> str:
    config = selection.config
    if config.is_relative_to(Path.cwd()):
        config = config.relative_to(Path.cwd())
    words = [] if config == Path("recvet.toml") else [str(config)]
    flags = [("--out", str(out)), ("--checks", selection.checks), ("--target", selection.target)]
    flags += [("--set", assignment) for assignment in selection.assignments]
    return shlex.join(words + [word for flag, value in flags if value for word in (flag, value)])
