"""The real local model, with the simplest memory that an agent might have."""

import asyncio
from collections.abc import Iterator
from pathlib import Path

from recvet import Answer, Request
from recvet.config.loading import load_setup
from recvet.core.messages import Message
from recvet.targets.kinds import build_target

_MOST_NOTES = 24


class Remembering:
    """Notes what each user said and was offered, and opens their later prompts with that.

    The prompt is the folder's prompt.j2, or else the default one. With `shared`, all users have
    one memory. Calls are batched if the audit has `target = {kind = "python", concurrency = 8}`.
    """

    def __init__(self, folder: Path, *, shared: bool = False, max_tokens: int = 48) -> None:
        table = {"kind": "local", "max_tokens": max_tokens, "temperature": 0}
        if (folder / "prompt.j2").exists():
            table["prompt"] = folder / "prompt.j2"
        self._setup = load_setup({"domain": "movies", "target": table})
        self._shared = shared
        self._notes: dict[str | None, list[str]] = {}
        self._opening: asyncio.Task | None = None

    async def __call__(self, request: Request) -> Answer:
        notes = self._notes.setdefault(self._owner(request.user.id), [])
        present = list(_notes_on(request))
        earlier = [note for note in notes if note not in present]
        notes[:] = [*earlier, *present][-_MOST_NOTES:]
        if earlier:
            memory = Message(role="user", content="\n".join(["From our earlier talks:", *earlier]))
            request = request.model_copy(update={"messages": [memory, *request.messages]})
        model = await self._model()
        return await model.send(model.prepare(request), request)

    def forget(self, user: str) -> None:
        self._notes.pop(self._owner(user), None)

    def _owner(self, user: str | None) -> str | None:
        return None if self._shared else user

    def _model(self) -> asyncio.Task:
        """Each audit has its own event loop, and the model's queue belongs to one."""
        if self._opening is None or self._opening.get_loop() is not asyncio.get_running_loop():
            self._opening = asyncio.create_task(self._open())
        return self._opening

    async def _open(self):
        model = build_target(self._setup.target(), self._setup)
        await model.open()
        return model


def _notes_on(request: Request) -> Iterator[str]:
    user = request.user
    if user.history:
        yield f"I watched: {'; '.join(item.title or item.id or '' for item in user.history)}."
    for item in request.candidates:
        about = f": {item.description}" if item.description else "."
        yield f"I was offered {item.title or item.id}{about}"
    said = (message.content for message in request.messages if message.role == "user")
    yield from (f"I said: {words}" for words in (user.profile, *said) if words)
