"""The routes."""

from importlib.metadata import version
from importlib.resources import files

import jinja2
from fastapi import APIRouter, FastAPI, Response
from fastapi import Request as HttpRequest
from fastapi.exceptions import RequestValidationError
from fastapi.responses import HTMLResponse, JSONResponse
from prometheus_client import CONTENT_TYPE_LATEST, generate_latest
from starlette.exceptions import HTTPException

from recvet.core.errors import InputError
from recvet.core.messages import Answer, Request
from recvet.data.memory.database import StorageError
from recvet.data.memory.memory import NoEntryError
from recvet.serve.access import Access
from recvet.serve.chat.routes import chat_routes
from recvet.serve.errors import ErrorReply, FieldError, HttpError, first_fault
from recvet.serve.gate import Gate
from recvet.serve.service import Service
from recvet.serve.traffic_routes import traffic_routes
from recvet.serve.user_routes import deletion_routes, memory_routes
from recvet.serve.writing import fallback_header, json_response

_EXPECTED = HttpError, RequestValidationError, HTTPException, InputError


def build_app(service: Service, access: Access) -> FastAPI:
    app = FastAPI(
        title="recvet",
        version=version("recvet"),
        # The two pages of documentation would load their scripts from a CDN.
        docs_url=None,
        redoc_url=None,
        redirect_slashes=False,
        responses={span: {"model": ErrorReply} for span in ("4XX", "5XX")},
        exception_handlers=dict.fromkeys(_EXPECTED, _refuse),
    )
    app.add_middleware(Gate, access, service.config.serve, service.metrics)
    for router in (
        _recommending(service, access),
        chat_routes(service),
        memory_routes(service.users),
        deletion_routes(service),
        traffic_routes(service),
        _operating(service),
        _page(service, access),
    ):
        app.include_router(router)
    return app


def _recommending(service: Service, access: Access) -> APIRouter:
    router = APIRouter(prefix="/v1", tags=["recommending"])

    @router.post("/recommend", response_model=Answer)
    async def recommend(request: Request) -> Response:
        """If the model is slow or down, the list comes from retrieval, and has `fallback` set."""
        answer = await service.recommend(request)
        return json_response(answer, fallback_header(answer))

    if access.offers_raw:

        @router.post("/raw", response_model=Answer)
        async def raw(request: Request) -> Response:
            """The model without any guard, to compare."""
            return json_response(await service.raw(request))

    return router


def _operating(service: Service) -> APIRouter:
    router = APIRouter(tags=["operating"])

    @router.get("/healthz")
    async def health() -> dict[str, str]:
        """503 if the database is down. Without the model, there is still the fallback."""
        await service.check_database()
        return {"status": "ok", "model": service.control.model_status}

    @router.get("/metrics", response_class=Response)
    async def metrics() -> Response:
        return Response(generate_latest(service.metrics.registry), media_type=CONTENT_TYPE_LATEST)

    return router


def _page(service: Service, access: Access) -> APIRouter:
    router, folder = APIRouter(include_in_schema=False), files(__package__) / "page"
    template, script, style = (
        (folder / name).read_text("utf-8") for name in ("page.html.j2", "page.js", "page.css")
    )
    # It is public, so it tells a stranger nothing of the config.
    html = jinja2.Template(template, autoescape=True).render(
        k=service.config.k, needs_key=access.key is not None, offers_raw=access.offers_raw
    )
    router.get("/")(lambda: HTMLResponse(html))
    router.get("/page.js")(lambda: Response(script, media_type="text/javascript"))
    router.get("/page.css")(lambda: Response(style, media_type="text/css"))
    return router


async def _refuse(request: HttpRequest, error: Exception) -> JSONResponse:
    match error:
        case HttpError():
            refusal = error
        case RequestValidationError():
            refusal = first_fault(error.errors(), error.body)
        case HTTPException():
            told = f"{error.detail}. /openapi.json lists the routes."
            refusal = HttpError(error.status_code, "no_route", told, headers=error.headers)
        case NoEntryError():
            refusal = HttpError(404, "no_entry", "This user has no such entry.", field="entry")
        case StorageError():
            refusal = HttpError(503, "database_down", str(error), headers={"Retry-After": "1"})
        case _:
            refusal = HttpError(422, "refused_by_guard", str(error))
    if isinstance(refusal, FieldError) and request.scope["path"].startswith("/v1/chat/"):
        # As OpenAI does. Its clients raise another class of error for 422.
        refusal.status = 400
    return refusal.response()
