"""The body of a chat completion, as far as it is read. Other parameters are ignored."""

from typing import Any, Literal

from pydantic import BaseModel, ConfigDict, Field

from recvet.core.messages import Candidate, HistoryItem, Message, Text
from recvet.serve.errors import FieldError

_ROLES: dict[str, Literal["system", "user", "assistant"]] = {
    "system": "system",
    "developer": "system",
    "user": "user",
    "assistant": "assistant",
}


class Part(BaseModel):
    type: str
    text: str | None = None
    refusal: str | None = None


class Turn(BaseModel):
    role: Literal["system", "developer", "user", "assistant", "tool", "function"]
    content: str | list[Part] | None = None

    def as_message(self, field: str) -> Message:
        if self.role not in _ROLES:
            raise unsupported(f"{field}.role", "the service calls no tools")
        if self.content is None and self.role != "assistant":
            raise FieldError(f"{field}.content", "is missing")
        if not isinstance(self.content, list):
            return Message(role=_ROLES[self.role], content=self.content or "")
        for place, part in enumerate(self.content):
            if part.type not in ("text", "refusal"):
                raise unsupported(f"{field}.content.{place}.type", "the guards read only text")
        text = "\n".join(part.text or part.refusal or "" for part in self.content)
        return Message(role=_ROLES[self.role], content=text)


class StreamOptions(BaseModel):
    include_usage: bool | None = None


class ResponseFormat(BaseModel):
    type: Literal["text", "json_object", "json_schema"]
    json_schema: dict[str, Any] | None = None


class Extra(BaseModel):
    """What a chat cannot say, as in a Request. It goes before what is read from the words."""

    model_config = ConfigDict(extra="forbid")

    k: int | None = Field(None, ge=1)
    history: list[HistoryItem] | None = None
    candidates: list[Candidate] | None = None
    intent: Literal["recommend", "avoid", "explain", "reply"] = "recommend"
    explain: bool | None = None
    language: str | None = None
    session: Text | None = None
    context: dict[str, Any] = {}


class ChatRequest(BaseModel):
    messages: list[Turn] = Field(min_length=1)
    model: str | None = Field(None, description="Ignored. The config names the model.")
    user: Text | None = Field(None, description="Whose memory and history apply.")
    seed: int | None = None
    stream: bool | None = None
    stream_options: StreamOptions | None = None
    response_format: ResponseFormat | None = None
    recvet: Extra | None = None
    n: int | None = Field(None, description="Only 1.")
    tools: list[Any] | None = Field(None, description="Refused.")
    functions: list[Any] | None = Field(None, description="Refused.")
    modalities: list[str] | None = Field(None, description="Only text.")

    def conversation(self) -> list[Message]:
        """Raises what the service cannot do."""
        if self.tools or self.functions:
            raise unsupported("tools" if self.tools else "functions", "the service calls no tools")
        if self.n not in (None, 1):
            raise unsupported("n", "there is one answer to a request")
        if set(self.modalities or ()) - {"text"}:
            raise unsupported("modalities", "the answer is text")
        return [turn.as_message(f"messages.{place}") for place, turn in enumerate(self.messages)]


def unsupported(field: str, why: str) -> FieldError:
    return FieldError(field, f"cannot be served: {why}", "unsupported_parameter")
