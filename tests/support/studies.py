"""The study site in this process, and a participant who fills in its forms."""

import html
import io
import re
from contextlib import asynccontextmanager, contextmanager
from dataclasses import replace

import polars as pl
from anyio.from_thread import start_blocking_portal
from starlette.testclient import TestClient
from support.audits import chat
from support.server import completion

from recvet.config.loading import load_setup
from recvet.study.site.running import build_app
from recvet.study.site.study import open_study
from simulation import world

KEY = "open-sesame"
WITH_KEY = {"Authorization": f"Bearer {KEY}"}
LIKED, DISLIKED = (0, 5, 10), (1, 6, 11)
"""Romances, and horror films."""

_SCALE = ["Strongly disagree", "Disagree", "Neither", "Agree", "Strongly agree"]


def model(received):
    """A chat model that lists films, and explains one with the first that its user likes."""
    prompt = received.body["messages"][-1]["content"]
    if "numbered list" in prompt:
        start = 200 if "avoid" in prompt else 100
        return completion("\n".join(f"- {title}" for title in world.TITLES[start : start + 8]))
    liked = re.match(r"I like ([^;]+)", prompt)
    return completion(f"It is much like {liked[1]}." if liked else "It is well made.")


@contextmanager
def site(folder, target, key=KEY, tables=None, **study):
    config = {"domain": "movies", "target": target, "study": study, **(tables or {})}
    setup = replace(load_setup(config), folder=folder)

    @asynccontextmanager
    async def lifespan():
        async with open_study(setup, world.dataset()) as opened:
            yield build_app(opened, setup, key)

    with start_blocking_portal() as portal, portal.wrap_async_context_manager(lifespan()) as app:

        def browser():
            client = TestClient(app)
            client.portal = portal
            return client

        yield browser


def chat_site(folder, server, **study):
    server.respond = model
    return site(folder, chat(server, concurrency=8, retries=0), **study)


def choose(client):
    """Gives the page that follows the choice of titles."""
    client.post("/consent", data={"agree": "on"})
    for item in (*LIKED, *DISLIKED):
        client.post("/choose", data={"add": item})
    page = client.post("/choose", data={"confirm": "yes"})
    while "http-equiv" in page.text:
        page = client.get("/")
    return page


def filled_in(page, rating=4, reads=True):
    """The form of a rating page. None for any other page."""
    if not (place := re.search(r'name="place" value="(\d+)"', page.text)):
        return None
    form = {"place": place[1]}
    for at, legend in enumerate(re.findall(r"<legend>(.*)</legend>", page.text)):
        wanted = reads and re.search(r"choose “(.*)”", html.unescape(legend))
        usual = 1 if "already" in legend else rating
        form[f"q{at}"] = _SCALE.index(wanted[1]) + 1 if wanted else usual
    return form


def take_part(client, **manner):
    """Gives every page from the first pick on."""
    pages = [choose(client)]
    while form := filled_in(pages[-1], **manner):
        pages.append(client.post("/rate", data=form))
    return pages


def sheet(client, name="ratings"):
    reply = client.get(f"/{name}.csv", headers=WITH_KEY)
    assert reply.status_code == 200
    return pl.read_csv(io.BytesIO(reply.content))
