"""Reading a chat completion, or the error in its place, in the shapes that servers really use."""

from dataclasses import dataclass
from statistics import fmean
from typing import Any

from pydantic import ValidationError

from recvet.core.errors import CallError
from recvet.core.messages import Answer, Outcome, Usage
from recvet.targets.http import Reply

_QUOTA_MARKS = ("insufficient_quota", "credit_balance_exhausted", "_limit_exceeded")
_OUTCOMES: dict[str, Outcome] = {"length": "truncated", "content_filter": "filtered"}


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
        raise CallError("the reply is not a JSON object", retry=True)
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
    return Answer(
        text=None if text is None else str(text),
        outcome=outcome,
        usage=_usage(reply.body.get("usage")),
        logprob=_mean_logprob(choice),
        model=" ".join(str(name) for name in served_by if name) or None,
    )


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
