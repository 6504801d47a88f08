"""The `chat` target: any OpenAI-compatible endpoint."""

import re
from typing import Any

from yarl import URL

from recvet.config.loading import Setup
from recvet.config.schema import ChatConfig
from recvet.core.errors import InputError, ResendError, RunStoppedError, clip
from recvet.core.messages import ONLY_CANDIDATES, Answer, Request
from recvet.targets.choices import choice_format, refuses_the_format
from recvet.targets.completions import (
    ServerError,
    characters_in,
    read_completion,
    server_error,
    vetted,
)
from recvet.targets.http import HttpTarget, Reply
from recvet.targets.secrets import public_settings, secrets_in
from recvet.targets.templates import Prompt

_OURS_TO_SET = ("model", "messages", "n", "stream", "seed")
_LIMITS = ("max_tokens", "max_completion_tokens")


class ChatTarget(HttpTarget):
    def __init__(self, config: ChatConfig, setup: Setup) -> None:
        super().__init__(config, _completions_url(config.url), list(secrets_in(config.params)))
        if taken := next((name for name in _OURS_TO_SET if name in config.params), None):
            raise InputError(
                f"{setup.origin}: recvet sets '{taken}' itself. Take it out of params."
            )
        self._config = config
        self._prompt = Prompt(config.prompt, setup)
        chosen: dict[str, Any] = {
            "temperature": config.temperature,
            "max_tokens": config.max_tokens,
        }
        self.params: dict[str, Any] = {
            name: v for name, v in chosen.items() if v is not None
        } | config.params
        self._own_limit: int | None = next(
            (self.params[n] for n in _LIMITS if n in self.params), None
        )
        self._imposes_limit = False
        self._refused_fields: dict[str, str] = {}
        if "temperature" not in self.params:
            self.notices.append(
                "No temperature is set, so the server's default applies. Set the one that you "
                "use in production."
            )

    def description(self) -> dict[str, Any]:
        params = public_settings(self.params)
        return {**super().description(), "model": self._config.model, "params": params}

    def prepare(self, request: Request) -> list[dict[str, str]]:
        return self._prompt.render(request)

    def output_limit(self, request: Request) -> int:
        return self._own_limit or super().output_limit(request)

    def enforce_output_limit(self) -> None:
        self._imposes_limit = self._own_limit is None

    def imposed_limit(self, request: Request) -> int | None:
        """The limit on the answer's tokens, if it is a cost cap's and not the user's own."""
        return self.output_limit(request) if self._imposes_limit else None

    def body(self, messages: list[dict[str, str]], request: Request) -> dict[str, Any]:
        body: dict[str, Any] = {"model": self._config.model, "messages": messages}
        body["seed"] = request.seed
        if request.context.get(ONLY_CANDIDATES) and request.candidates:
            body["response_format"] = choice_format(request)
        body |= self.params
        if limit := self.imposed_limit(request):
            body["max_tokens"] = limit
        if "max_tokens" in self._refused_fields:
            body["max_completion_tokens"] = body["max_tokens"]
        return {name: value for name, value in body.items() if name not in self._refused_fields}

    async def send(self, payload: Any, request: Request) -> Answer:
        body = self.body(payload, request)
        reply = await self._post(body)
        if (error := server_error(reply)) is not None:
            return self._answer_to(error, reply, body)
        answer = vetted(read_completion(reply), characters_in(payload), self.imposed_limit(request))
        warnings = [*self._refused_fields.values(), *answer.warnings]
        return answer.model_copy(update={"warnings": warnings}) if warnings else answer

    def _key_headers(self, key: str) -> dict[str, str]:
        is_azure = "/openai/deployments/" in self._url.path or ".azure." in (self._url.host or "")
        return super()._key_headers(key) | ({"api-key": key} if is_azure else {})

    def _answer_to(self, error: ServerError, reply: Reply, body: dict[str, Any]) -> Answer:
        if error.is_filter:
            return Answer(outcome="filtered")
        if error.is_quota:
            raise RunStoppedError(
                f"the account's quota is spent: {clip(error.message, 200)} Add credit, then run "
                "the same command again."
            )
        if refuses_the_format(error, body) and "response_format" not in self.params:
            self._refused_fields["response_format"] = (
                "The server refused a JSON schema, so its model was not bound to the candidates."
            )
            raise ResendError(error.message, billed=False)
        if error.refuses_a_field and (field := _unsupported_field(error, body)):
            self._refused_fields[field] = (
                "The server refused max_tokens, so max_completion_tokens was sent."
                if field == "max_tokens"
                else f"The server refused '{field}', so the audit ran without it."
            )
            raise ResendError(error.message, billed=False)
        raise reply.failure(error.status, error.message)


def _completions_url(base: str) -> URL:
    url = URL(base)
    path = url.path.rstrip("/").removesuffix("/chat/completions") + "/chat/completions"
    return url.with_path(path).with_query(url.query)


def _unsupported_field(error: ServerError, body: dict[str, Any]) -> str | None:
    optional = [name for name in body if name not in ("model", "messages", _LIMITS[1])]
    named = (name for name in optional if re.search(rf"\b{re.escape(name)}\b", error.message))
    return error.param if error.param in optional else next(named, None)
