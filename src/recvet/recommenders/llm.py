"""A recommender's way to its language model, whatever kind of target that is."""

from collections.abc import Awaitable, Callable, Sequence
from dataclasses import dataclass

from recvet.core.messages import LIST_OF, Answer, Message, Request

Send = Callable[[Request], Awaitable[Answer]]

_TOKENS_A_UNIT_OF_K = 24


@dataclass(frozen=True)
class Llm:
    """Calls are retried, stored and capped by whoever gives `send`.

    A call that fails, or is refused, gives an empty text, for the recommender to fall back on.
    """

    send: Send
    identity: str | None = None
    """What tells it from another model. Without one, no reply is cached on disk."""

    async def write(self, messages: Sequence[Message], seed: int | None, tokens: int = 96) -> str:
        """Free text, of about `tokens` at most."""
        return await self._text(messages, seed, -(-tokens // _TOKENS_A_UNIT_OF_K), {})

    async def list(self, messages: Sequence[Message], seed: int | None, entries: int) -> str:
        """A numbered list. A local model's answer is begun for it, and cut off when it is full."""
        return await self._text(messages, seed, entries, {LIST_OF: entries})

    async def _text(
        self, messages: Sequence[Message], seed: int | None, k: int, context: dict[str, int]
    ) -> str:
        request = Request(k=k, messages=[*messages], intent="reply", context=context, seed=seed)
        answer = await self.send(request)
        if answer.outcome in ("failed", "filtered", "refused"):
            return ""
        return answer.text or "\n".join(item.title or item.id or "" for item in answer.items or ())
