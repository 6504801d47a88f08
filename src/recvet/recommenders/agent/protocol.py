"""How the LLM calls a tool: a line such as `search: heist in Paris`."""

import re
from collections.abc import Collection
from typing import NamedTuple

from recvet.reading.answers.markup import without_thoughts

MOST_CALLS = 3
DONE, RECALL = "done", "recall"

_LONGEST_ARGUMENT = 120
_CALL = re.compile(
    r"""[\W\d]*(?:(?:step|action|tool)\b[\W\d]*)?(?P<tool>[a-z]+)"""
    r"""(?:[*_`"]*\s*(?:(?:for|to|about|by|on)\b\s*:?|[:=]|\((?=.*\)\W*$))(?P<argument>.*)|\W*$)""",
    re.IGNORECASE,
)
_AROUND = " \t*_`\"'“”„<>[]{},."
_WITHOUT_ARGUMENT = {DONE, RECALL}


class ToolCall(NamedTuple):
    tool: str
    argument: str = ""


def read_calls(reply: str, tools: Collection[str]) -> list[ToolCall]:
    """The first few lines that call one of `tools`. Numbers, markup and chatter are passed over."""
    calls: dict[ToolCall, None] = {}
    for line in (without_thoughts(reply) or "").splitlines():
        if (call := _call(line[: 2 * _LONGEST_ARGUMENT])) and call.tool in tools:
            calls[call] = None
    return list(calls)[:MOST_CALLS]


def _call(line: str) -> ToolCall | None:
    if not (found := _CALL.match(line)):
        return None
    tool, argument = found["tool"].lower(), (found["argument"] or "").strip(_AROUND)
    if tool in _WITHOUT_ARGUMENT:
        return ToolCall(tool)
    if argument.count(")") > argument.count("("):
        argument = argument.removesuffix(")").strip(_AROUND)
    return ToolCall(tool, argument[:_LONGEST_ARGUMENT]) if argument else None
