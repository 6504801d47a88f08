"""The routes that an app written for OpenAI calls."""

import time
from typing import Any

from fastapi import APIRouter, Response
from fastapi import Request as HttpRequest

from recvet.core.long_texts import aside_if_long
from recvet.core.messages import Answer, Request
from recvet.serve.chat.asking import Asker
from recvet.serve.chat.protocol import ChatRequest
from recvet.serve.chat.replying import Completion, as_facts, in_words
from recvet.serve.chat.shapes import Shape, shape_for
from recvet.serve.service import Service
from recvet.serve.writing import fallback_header, json_response, strict_json


def chat_routes(service: Service) -> APIRouter:
    router, asker = APIRouter(prefix="/v1", tags=["OpenAI"]), Asker(service.kit)
    model = {
        "id": service.name,
        "object": "model",
        "created": int(time.time()),
        "owned_by": "recvet",
    }

    @router.post("/chat/completions")
    async def complete(chat: ChatRequest, sent: HttpRequest) -> Response:
        """The guarded list as text. A stream begins when the guards have seen all of it."""
        size = len(await sent.body())
        request = await aside_if_long(size, lambda: asker.request(chat))
        shape = shape_for(chat.response_format)
        answer = await service.recommend(request)
        completion = Completion(answer, _content(service, request, answer, shape), service.name)
        if not chat.stream:
            return json_response(completion.whole(), fallback_header(answer))
        with_usage = bool(chat.stream_options and chat.stream_options.include_usage)
        events = completion.events(with_usage=with_usage)
        return Response(events, headers=fallback_header(answer), media_type="text/event-stream")

    @router.get("/models")
    async def list_models() -> dict[str, Any]:
        return {"object": "list", "data": [model]}

    @router.get("/models/{name}")
    async def describe_model(name: str) -> dict[str, Any]:
        """Any name stands for the one model."""
        return model

    return router


def _content(service: Service, request: Request, answer: Answer, shape: Shape | None) -> str:
    kit = service.kit
    items = service.control.items_in(answer, request) if shape or answer.items else []
    if shape is not None:
        catalog = None if kit.training is None else kit.training.catalog
        return strict_json(shape(as_facts(answer, items, catalog))).decode()
    wording = kit.setup.pack.serving
    says_so = wording is not None and answer.outcome != "filtered"
    return in_words(answer, items) or (wording.nothing if wording and says_so else "")
