"""Reading a chat completion, or the error in its place, in the shapes that servers really use."""

import re
from dataclasses import dataclass
from statistics import fmean
from typing import Any

from pydantic import ValidationError

from recvet.core.errors import CallError
from recvet.core.messages import Answer, Outcome, Usage
from recvet.targets.answers import within_limits
from recvet.targets.http import Reply

_QUOTA_MARKS = ("insufficient_quota", "credit_balance_exhausted", "_limit_exceeded")
_OUTCOMES: dict[str, Outcome] = {"length": "truncated", "content_filter": "filtered"}
_UNSUPPORTED = re.compile(
    r"unsupported|not support|unknown|unrecogni[sz]ed|not (permitted|allowed)|unexpected", re.I
)
# No language that we know of packs this many characters into a token on average.
_MOST_CHARACTERS_PER_TOKEN = 6
_LONG_PROMPT = 2000
_PROMPT_WAS_CUT = (
    "The server counted far fewer prompt tokens than were sent, so it probably cut the prompt. "
    "Raise its context size (num_ctx in Ollama), or shorten the prompt."
)


@dataclass(frozen=True)
class ServerError:
    """`kind` joins the error's type and code, since servers disagree on which says what."""

    status: int
    message: str
    kind: str
    param: str | None

    @property
    def is_filter(self) -> bool:
        was_moderated = "moderation" in self.message.lower() or "flagged" in self.message.lower()
        return "content_filter" in self.kind or (self.status == 403 and was_moderated)

    @property
    def is_quota(self) -> bool:
        kind = self.kind.replace("rate_limit_exceeded", "")
        return self.status in (400, 402, 429) and any(mark in kind for mark in _QUOTA_MARKS)

    @property
    def refuses_a_field(self) -> bool:
        is_unsupported = _UNSUPPORTED.search(f"{self.kind} {self.message}") is not None
        return self.status in (400, 422) and is_unsupported


def server_error(reply: Reply) -> ServerError | None:
    """The reply's error, which may hide in an array, in a choice, or under status 200."""
    body = _table(reply.body[0] if isinstance(reply.body, list) and reply.body else reply.body)
    choice = _first_choice(body)
    found = body.get("error") or choice.get("error")
    if reply.status == 200 and not found and choice.get("finish_reason") != "error":
        return None
    error = _table(found) or body
    code, status = error.get("code"), reply.status
    if status == 200:
        status = code if isinstance(code, int) and code >= 400 else 502
    message = found if isinstance(found, str) else error.get("message") or reply.text
    return ServerError(status, str(message), f"{error.get('type')} {code}", error.get("param"))


def read_completion(reply: Reply) -> Answer:
    """Reasoning fields are never read: they hold drafts, not the answer."""
    if not isinstance(reply.body, dict):
        raise reply.unreadable("a JSON object")
    choice = _first_choice(reply.body)
    message = _table(choice.get("message"))
    text = message.get("content")
    if isinstance(text, list):
        text = "".join(str(_table(part).get("text", "")) for part in text)
    outcome = _OUTCOMES.get(str(choice.get("finish_reason")))
    if message.get("refusal"):
        text, outcome = message["refusal"], "refused"
    if text is None and outcome is None:
        raise CallError("the reply holds no answer")
    served_by = (reply.body.get(name) for name in ("model", "system_fingerprint"))
    answer = Answer(
        text=None if text is None else str(text),
        outcome=outcome,
        usage=_usage(reply.body.get("usage")),
        logprob=_mean_logprob(choice),
        model=" ".join(str(name) for name in served_by if name) or None,
    )
    return within_limits(answer)


def characters_in(messages: list[dict[str, str]]) -> int:
    return sum(len(message["content"]) for message in messages)


def vetted(answer: Answer, prompt_characters: int, imposed_limit: int | None) -> Answer:
    """An answer that our own limit cut is no answer, and one to a cut prompt gets a warning."""
    if answer.outcome == "truncated" and imposed_limit:
        raise CallError(
            f"the answer outgrew the {imposed_limit} tokens that --max-cost allows for it; set "
            "max_tokens"
        )
    counted = answer.usage.prompt_tokens if answer.usage else None
    if counted and prompt_characters > max(_LONG_PROMPT, counted * _MOST_CHARACTERS_PER_TOKEN):
        return answer.model_copy(update={"warnings": [_PROMPT_WAS_CUT]})
    return answer


def _mean_logprob(choice: dict[str, Any]) -> float | None:
    tokens = _table(choice.get("logprobs")).get("content")
    values = [_table(token).get("logprob") for token in tokens] if isinstance(tokens, list) else []
    # OpenAI writes -9999 for a token that it does not score.
    known = [min(v, 0.0) for v in values if isinstance(v, int | float) and v > -9999]
    return fmean(known) if known else None


def _usage(usage: object) -> Usage | None:
    try:
        return Usage.model_validate(usage)
    except ValidationError:
        return None


def _first_choice(body: dict[str, Any]) -> dict[str, Any]:
    choices = body.get("choices")
    return _table(choices[0]) if isinstance(choices, list) and choices else {}


def _table(value: object) -> dict[str, Any]:
    return value if isinstance(value, dict) else {}
