"""The chat's loop: read a line, and run it or send it."""

import asyncio
import sys
from collections.abc import Iterator
from contextlib import AsyncExitStack, suppress

from recvet.cli.chat.commands import Commands
from recvet.core.errors import CallError, InputError
from recvet.data.dataset import Dataset
from recvet.runs.live import connect
from recvet.targets.base import Line


def talk(commands: Commands, data: Dataset) -> None:
    """Until the input ends. Raises `RunStoppedError` if the target is down.

    The event loop rests while a line is read, so that Ctrl-C reaches a plain `input`.
    """
    with asyncio.Runner() as loop, suppress(EOFError, KeyboardInterrupt):
        connection = AsyncExitStack()
        try:
            ask = loop.run(connection.enter_async_context(connect(commands.target, data)))
            for notice in commands.target.notices:
                commands.screen.say(f"Note: {notice}", "dim")
            for line in _lines(commands):
                loop.run(_take(line, commands, ask))
        finally:
            loop.run(connection.aclose())


async def _take(line: str, commands: Commands, ask: Line) -> None:
    if line.startswith("/"):
        try:
            await commands.run(line)
        except (InputError, CallError) as error:
            commands.screen.say(str(error), "yellow")
    else:
        request = commands.dialogue.request(line)
        answer = await ask(request)
        commands.dialogue.record(request, answer, commands.screen.show(answer))


def _lines(commands: Commands) -> Iterator[str]:
    is_typed = sys.stdin.isatty()
    if reconfigure := getattr(sys.stdin, "reconfigure", None):
        reconfigure(errors="replace")
    if is_typed:
        with suppress(ImportError):
            import readline  # noqa: F401  # Importing it gives `input` line editing.
    while True:
        if line := input("\n> " if is_typed else "").lstrip("\ufeff").strip():
            if not is_typed:
                commands.screen.say(f"\n> {line}")
            yield line
