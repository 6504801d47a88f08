"""Storing a batch's answers, where an audit finds them as if it had asked itself."""

import re
from collections import Counter
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

from recvet.core.errors import CallError, InputError, clip
from recvet.core.messages import Answer, Usage
from recvet.runs.batch.outputs import Line, read_output
from recvet.runs.exports import Export, ExportedCall
from recvet.runs.listing import Bill
from recvet.runs.store import Store
from recvet.targets.completions import ServerError, read_completion, server_error, vetted
from recvet.targets.http import Reply
from recvet.targets.secrets import Scrubber, secrets_in_environment

_NUMBER_OR_ID = re.compile(r"\w*\d\w*")


@dataclass(frozen=True)
class Imported:
    """`bill` is of the new answers, but for those `without_usage`.

    `missing` counts the calls of the last export that still have no answer.
    """

    export: Export
    outcomes: Counter[str]
    already_stored: int
    failures: Counter[str]
    cut_off: list[Path]
    bill: Bill
    without_usage: int
    missing: int


def import_answers(files: Sequence[Path], out: Path) -> Imported:
    """All of the files or, if one is wrong, none."""
    if not Store.exists_in(out):
        raise _never_exported(out)
    with Store(out) as store:
        if (export := store.export()) is None:
            raise _never_exported(out)
        outputs = [read_output(path) for path in files]
        lines = [line for output in outputs for line in output.lines]
        if not lines:
            raise InputError(f"There is no result in {', '.join(map(str, files))}. Download again.")
        keys = {line.key for line in lines}
        new = {key for key in keys if store.answer(key) is None}
        calls = {key: call for key in new if (call := store.exported(key))}
        _refuse_unknown(lines, new - calls.keys(), out)
        answers, causes = _read(lines, calls)
        store.save_import({key: (calls[key].request, a) for key, a in answers.items()}, causes)
        missing = len(store.outstanding("waiting") | store.outstanding("failed"))
    usages = {key: answer.usage or Usage() for key, answer in answers.items()}
    return Imported(
        export,
        outcomes=Counter(answer.outcome or "answered" for answer in answers.values()),
        already_stored=len(keys - new),
        failures=_count_alike(causes.values()),
        cut_off=[output.path for output in outputs if output.is_cut_off],
        bill=_bill(usages, calls),
        without_usage=sum(None in dict(usage).values() for usage in usages.values()),
        missing=missing,
    )


def _never_exported(out: Path) -> InputError:
    return InputError(f"No batch was exported from {out}. Give the --out of recvet batch export.")


def _refuse_unknown(lines: list[Line], unknown: set[str], out: Path) -> None:
    if first := next((line for line in lines if line.key in unknown), None):
        others = f", nor were {len(unknown) - 1:,} more" if len(unknown) > 1 else ""
        raise InputError(
            f"{first.place}: the custom_id '{clip(first.key, 60)}' was not exported from {out}"
            f"{others}. Nothing was imported. Check that the file and --out belong to one run."
        )


def _read(
    lines: list[Line], calls: Mapping[str, ExportedCall]
) -> tuple[dict[str, Answer], dict[str, str]]:
    """Each call's first answer or, if no line has one, why it failed."""
    answers: dict[str, Answer] = {}
    causes: dict[str, str] = {}
    for line in lines:
        if line.key in calls and line.key not in answers:
            try:
                answers[line.key] = _answer(line.reply, calls[line.key])
                causes.pop(line.key, None)
            except CallError as error:
                causes[line.key] = str(error)
    return answers, causes


def _answer(reply: Reply, call: ExportedCall) -> Answer:
    if (error := server_error(reply)) is None:
        return vetted(read_completion(reply), call.prompt_characters, call.imposed_limit)
    if error.is_filter:
        return Answer(outcome="filtered")
    raise CallError(_cause(error, reply.status))


def _cause(error: ServerError, status: int) -> str:
    message = Scrubber(secrets_in_environment())(" ".join(error.message.split()))
    cause = clip(message if status == 200 else f"status {status}: {message}", 240)
    if error.refuses_a_field:
        return f"{cause} A batch cannot adapt to this: change the target's table."
    return cause


def _count_alike(causes: Collection[str]) -> Counter[str]:
    """Messages that differ only in a count or a request's id have one cause."""
    first: dict[tuple[str, str], str] = {}
    for cause in sorted(causes):
        first.setdefault(_pattern(cause), cause)
    return Counter(first[_pattern(cause)] for cause in causes)


def _pattern(cause: str) -> tuple[str, str]:
    status, _, message = cause.partition(":") if cause.startswith("status ") else ("", "", cause)
    return status, _NUMBER_OR_ID.sub("", message)


def _bill(usages: Mapping[str, Usage], calls: Mapping[str, ExportedCall]) -> Bill:
    tokens = {key: (u.prompt_tokens or 0, u.completion_tokens or 0) for key, u in usages.items()}
    costs = [price.of(*own) for key, own in tokens.items() if (price := calls[key].price)]
    return Bill(
        len(usages),
        sum(prompt for prompt, _ in tokens.values()),
        sum(completion for _, completion in tokens.values()),
        sum(costs) if len(costs) == len(tokens) else None,
    )
