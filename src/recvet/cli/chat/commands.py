"""The lines that begin with a slash."""

import json
from collections.abc import Awaitable, Callable
from dataclasses import dataclass

from recvet.cli.chat.dialogue import Dialogue
from recvet.cli.chat.screen import Screen
from recvet.core.errors import InputError, suggest
from recvet.data.memory.memory import Entry, Memory
from recvet.targets.base import Target
from recvet.targets.builtin import BuiltinTarget

_HELP = {
    "/memory": "list what it remembers of you",
    "/remember WORDS": "add an entry",
    "/edit N WORDS": "replace entry N",
    "/delete N": "delete entry N",
    "/forget": "have it delete all that it holds of you",
    "/trace": "show how the last answer came about",
    "/new": "start a new conversation",
    "/help": "show this",
    "/quit": "leave; so do Ctrl-D and Ctrl-C",
}
_ANEW = "This is a new conversation."


@dataclass
class Commands:
    """Each is the method of its name, and takes the rest of the line."""

    target: Target
    dialogue: Dialogue
    screen: Screen

    async def run(self, line: str) -> None:
        name, rest = _first_word(line)
        names = [usage.split()[0] for usage in _HELP]
        if name not in names:
            raise InputError(f"There is no command {name}. {suggest(name, names)}")
        command: Callable[[str], Awaitable[None]] = getattr(self, name.removeprefix("/"))
        await command(rest)

    async def help(self, _: str) -> None:
        self.screen.say("\n".join(f"{usage:<16} {what}" for usage, what in _HELP.items()))

    async def quit(self, _: str) -> None:
        raise EOFError

    async def new(self, _: str) -> None:
        self.dialogue = Dialogue(self.dialogue.user, self.dialogue.config)
        self.screen.say(_ANEW, "dim")

    async def trace(self, _: str) -> None:
        trace = self.dialogue.last and self.dialogue.last.trace
        shown = json.dumps(trace, indent=2, ensure_ascii=False, default=str)
        self.screen.say(shown if trace else "There is no trace.")

    async def memory(self, _: str) -> None:
        entries = self._memory.entries(self._user)
        self.screen.say("\n".join(map(_line, entries)) or "It remembers nothing of you.")

    async def remember(self, words: str) -> None:
        self.screen.say(_line(self._memory.add(self._user, words)))

    async def edit(self, rest: str) -> None:
        number, words = _first_word(rest)
        self.screen.say(_line(self._memory.edit(self._user, _number(number), words)))
        # The old words still stand in the dialogue, and would go on to count.
        await self.new("")

    async def delete(self, number: str) -> None:
        self._memory.delete(self._user, _number(number))
        self.screen.say("Deleted.")
        await self.new("")

    async def forget(self, confirmation: str) -> None:
        if not self.target.can_forget:
            raise InputError("This target offers no way to delete a user.")
        user = self._user
        if not isinstance(self.target, BuiltinTarget) and confirmation != user:
            raise InputError(f"This deletes the user at your target. To go on: /forget {user}")
        await self.target.forget(user)
        self.dialogue.user = self.dialogue.user.model_copy(update={"history": [], "attributes": {}})
        self.screen.say("Forgotten.")
        await self.new("")

    @property
    def _user(self) -> str:
        if self.dialogue.user.id is None:
            raise InputError("Nothing is kept without a user. Start again with --user ID.")
        return self.dialogue.user.id

    @property
    def _memory(self) -> Memory:
        return self.target.long_term_memory()


def _first_word(line: str) -> tuple[str, str]:
    first, rest, *_ = [*line.split(maxsplit=1), "", ""]
    return first, rest


def _number(word: str) -> int:
    if not (word.isdecimal() and len(word) < 19):
        raise InputError("Give the number of an entry, as /memory shows it.")
    return int(word)


def _line(entry: Entry) -> str:
    origin = f"{entry.kind}, from {entry.source}, {entry.written:%Y-%m-%d %H:%M} UTC"
    meaning = f"\n     read as: {entry.meaning}" if entry.meaning else ""
    return f"{entry.id:>3}  {entry.text}  ({origin}){meaning}"
