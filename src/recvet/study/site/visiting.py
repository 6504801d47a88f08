"""The participant's routes. `/` shows the step that is due, so any visit resumes."""

import asyncio
from collections.abc import Awaitable, Callable
from urllib.parse import parse_qsl

from starlette.exceptions import HTTPException
from starlette.requests import Request
from starlette.responses import RedirectResponse, Response
from starlette.routing import Route

from recvet.serve.limits import Rate, body_within
from recvet.study.site.records import Participant, Question
from recvet.study.site.register import withdrawal_code
from recvet.study.site.rendering import HEADERS, Pages
from recvet.study.site.study import Study

Form = dict[str, str]
_Step = Callable[[Participant, Form], Awaitable[Response | None]]

_LONGEST_COMMENT = 2000
_LARGEST_FORM = 2**15
_SECONDS_FOR_A_FORM = 30
_SECONDS_OF_A_COOKIE = 90 * 86_400
_ENROLMENTS_A_MINUTE = 600


class Visits:
    def __init__(self, study: Study, pages: Pages) -> None:
        self._study, self._pages, self._rate = study, pages, Rate(_ENROLMENTS_A_MINUTE)
        # Cookies do not tell ports apart, and a host may serve several studies.
        self._cookie = f"study-{study.name}"

    def routes(self) -> list[Route]:
        steps = {"choose": self._choose, "rate": self._rate_pick, "comment": self._comment}
        return [
            Route("/", self._show),
            Route("/consent", self._consent, methods=["POST"]),
            *(Route(f"/{at}", self._taking(step), methods=["POST"]) for at, step in steps.items()),
            Route("/withdraw", self._withdraw, methods=["GET", "POST"]),
        ]

    async def _show(self, request: Request) -> Response:
        participant = await self._visitor(request)
        if (participant is None or participant.turn is None) and await self._study.is_full():
            return self._pages.notice("full")
        if participant is None and "welcome" in request.query_params:
            return self._pages.notice("no_cookie")
        if participant is None:
            return self._pages("consent", is_refused=False)
        if participant.turn is None:
            query = request.query_params.get("q", "")
            found = await asyncio.to_thread(self._study.search, query, participant.chosen)
            return self._pages("choose", participant=participant, query=query, found=found)
        if not participant.picks:
            state = await self._study.deal(participant)
            if state == "failed":
                raise HTTPException(503)
            return self._pages("waiting") if state == "waiting" else _onward()
        if participant.place is not None:
            return self._pages("rate", participant=participant, given=None)
        return self._pages("done", participant=participant, code=self._code(request))

    async def _consent(self, request: Request) -> Response:
        form = await _form(request)
        if await self._visitor(request) or await self._study.is_full():
            return _onward()
        if "agree" not in form:
            return self._pages("consent", 422, is_refused=True)
        if self._rate.take():
            raise HTTPException(429)
        response, is_secure = _onward("?welcome"), request.url.scheme == "https"
        token = await self._study.enrol()
        response.set_cookie(
            self._cookie, token, _SECONDS_OF_A_COOKIE, secure=is_secure, httponly=True
        )
        return response

    def _taking(self, step: _Step) -> Callable[[Request], Awaitable[Response]]:
        """The redirect acknowledges a step, and is sent once that is stored."""

        async def take(request: Request) -> Response:
            form, participant = await _form(request), await self._visitor(request)
            return (participant and await step(participant, form)) or _onward()

        return take

    async def _choose(self, participant: Participant, form: Form) -> None:
        if title := self._study.search.by_id(form.get("add", "")):
            await self._study.change(participant, lambda stored: stored.add(title))
        elif "remove" in form:
            await self._study.change(participant, lambda stored: stored.remove(form["remove"]))
        elif "confirm" in form:
            await self._study.confirm(participant)

    async def _rate_pick(self, participant: Participant, form: Form) -> Response | None:
        if (place := participant.place) is None or form.get("place") != str(place):
            return None
        questions = participant.picks[place].questions
        given = [_choice(each, form.get(f"q{at}")) for at, each in enumerate(questions)]
        answers = [answer for answer in given if answer is not None]
        if len(answers) < len(questions):
            return self._pages("rate", 422, participant=participant, given=given)
        await self._study.change(participant, lambda stored: stored.rate(place, answers))
        return None

    async def _comment(self, participant: Participant, form: Form) -> None:
        comment = form.get("comment", "").replace("\r\n", "\n").strip()[:_LONGEST_COMMENT]
        await self._study.change(participant, lambda stored: stored.remark(comment))

    async def _withdraw(self, request: Request) -> Response:
        if request.method != "POST":
            code = self._code(request) if await self._visitor(request) else ""
            return self._pages("withdraw", code=code, is_unknown=False)
        code = (await _form(request)).get("code", "")
        if not await self._study.withdraw(code):
            return self._pages("withdraw", 404, code=code, is_unknown=True)
        response = self._pages.notice("withdrawn")
        if not await self._visitor(request):
            response.delete_cookie(self._cookie)
        return response

    async def _visitor(self, request: Request) -> Participant | None:
        token = request.cookies.get(self._cookie)
        return await self._study.find(token) if token else None

    def _code(self, request: Request) -> str:
        return withdrawal_code(request.cookies[self._cookie])


def _onward(query: str = "") -> Response:
    """Addresses are relative, so that a proxy may serve the site under a path."""
    return RedirectResponse(f"./{query}", 303, HEADERS)


def _choice(question: Question, sent: str | None) -> int | None:
    return next((choice for choice in question.choices if str(choice) == sent), None)


async def _form(request: Request) -> Form:
    if request.headers.get("sec-fetch-site", "none") not in ("none", "same-origin"):
        raise HTTPException(403)
    try:
        async with asyncio.timeout(_SECONDS_FOR_A_FORM):
            body = await body_within(request.stream(), _LARGEST_FORM)
    except TimeoutError:
        raise HTTPException(408) from None
    if body is None:
        raise HTTPException(413)
    return dict(parse_qsl(body.decode(errors="replace")))
