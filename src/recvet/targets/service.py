"""The `service` target: an HTTP service in recvet's shape, or in the team's own."""

import re
from typing import Any

from yarl import URL

from recvet.config.loading import Setup
from recvet.config.schema import ResponsePaths, ServiceConfig
from recvet.core.errors import CallError, InputError, examples
from recvet.core.messages import Answer, Item, Request
from recvet.data.dataset import Dataset
from recvet.targets.answers import as_answer
from recvet.targets.http import HttpTarget
from recvet.targets.secrets import secrets_in_url
from recvet.targets.templates import JsonBody

_ABSENT = object()


class ServiceTarget(HttpTarget):
    has_own_data = True

    def __init__(self, config: ServiceConfig, setup: Setup) -> None:
        hooks = {name: url for name in ("forget", "fit") if (url := getattr(config, name))}
        secrets = [secret for url in hooks.values() for secret in secrets_in_url(url)]
        super().__init__(config, URL(config.url), secrets)
        self.can_forget, self.has_fit_hook = "forget" in hooks, "fit" in hooks
        for name, url in hooks.items():
            if URL(url).origin() != URL(config.url).origin():
                raise InputError(
                    f"{setup.origin}: `{name}` must be on the same host and port as `url`, since "
                    "it is sent the same key."
                )
        self._config = config
        self._template = JsonBody(config.request) if config.request else None

    def description(self) -> dict[str, Any]:
        paths = self._config.response and self._config.response.model_dump(exclude_none=True)
        return {**super().description(), "model": self._config.model, "response": paths}

    def prepare(self, request: Request) -> Any:
        return self._template.render(request) if self._template else request.model_dump(mode="json")

    async def forget(self, user: str) -> None:
        reply = await self._post({"user": user}, URL(self._config.forget or ""))
        if not 200 <= reply.status < 300:
            raise reply.failure(reply.status, reply.text)

    async def refit(self, data: Dataset) -> None:
        rows = [] if data.interactions is None else data.interactions.to_dicts()
        reply = await self._post({"interactions": rows}, URL(self._config.fit or ""))
        if reply.status == 202:
            raise CallError("`fit` answered 202. It must answer only once the new model serves")
        if not 200 <= reply.status < 300:
            raise CallError(f"at `fit`, {reply.failure(reply.status, reply.text)}")

    async def send(self, payload: Any, request: Request) -> Answer:
        reply = await self._post(payload)
        if not 200 <= reply.status < 300:
            raise reply.failure(reply.status, reply.text)
        if reply.status == 204:
            return Answer(items=[])
        if reply.body is None:
            raise reply.unreadable("JSON")
        paths = self._config.response
        return as_answer(_extract(reply.body, paths) if paths else reply.body)


def _extract(body: Any, paths: ResponsePaths) -> dict[str, Any]:
    found = {
        name: _follow(body, path)
        for name, path in (("text", paths.text), ("items", paths.items))
        if path is not None
    }
    answer = {name: value for name, value in found.items() if value is not _ABSENT}
    if not answer:
        raise CallError(
            f"the reply has nothing at '{paths.items or paths.text}'; its keys are "
            f"{examples(body, 6) if isinstance(body, dict) else 'numbers'}. Check target.response"
        )
    if isinstance(answer.get("items"), list):
        answer["items"] = [_item(element, paths) for element in answer["items"]]
    return answer


def _item(element: Any, paths: ResponsePaths) -> Any:
    if not isinstance(element, dict):
        return {"id": element} if paths.id is not None and paths.title is None else element
    # Once a path to the id is given, a field that happens to be called "title" is not assumed.
    named = {name: path for name in Item.model_fields if (path := getattr(paths, name, None))}
    if not {"id", "title"} & named.keys():
        named |= {"id": "id", "title": "title"}
    fields = {name: _follow(element, path) for name, path in named.items()}
    return {name: value for name, value in fields.items() if value is not _ABSENT}


def _follow(value: Any, path: str) -> Any:
    """Walk "data.slots.0.sku", or "data.slots[0].sku". An empty path is the value itself."""
    for step in re.findall(r"[^.\[\]]+", path.removeprefix("$")):
        if isinstance(value, dict) and step in value:
            value = value[step]
        elif isinstance(value, list) and step.isdigit() and int(step) < len(value):
            value = value[int(step)]
        else:
            return _ABSENT
    return value
