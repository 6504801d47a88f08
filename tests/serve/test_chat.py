import json

import openai
import pytest
from pydantic import BaseModel
from support.guards import Spy
from support.serving import RULED, problem, remember, served

from recvet import Answer
from recvet.core.messages import Message, Usage
from recvet.language.pack import shipped_pack
from recvet.serve.chat.asking import WantReader
from simulation import world

T = world.TITLES
SAID = Answer(
    text=f"Visit example.test!\n1. {T[1]} - quite eerie\n2. Moon Tax\n3. {T[2]} - very funny",
    usage=Usage(prompt_tokens=30, completion_tokens=12),
)


def says(words):
    return [{"role": "user", "content": words}]


@pytest.fixture(scope="module")
def model():
    return Spy(SAID)


@pytest.fixture(scope="module")
def client(model, tmp_path_factory):
    with served(model, tmp_path_factory.mktemp("state"), *RULED) as running:
        yield running


@pytest.fixture(scope="module")
def app(client):
    with openai.OpenAI(base_url=f"{client.url}/v1", api_key="unused", max_retries=0) as official:
        yield official


def complete(app, words, **options):
    messages = says(words) if isinstance(words, str) else words
    return app.chat.completions.create(model="gpt-4o", messages=messages, **options)


def listed(completion):
    return [item["id"] for item in completion.recvet["items"]]


def test_the_official_client_gets_the_guarded_list(app):
    completion = complete(app, "Recommend 2 films, and say why.", temperature=0, store=False)
    content = completion.choices[0].message.content
    assert content == f"1. {T[1]} (1987) - quite eerie\n2. {T[2]} (1994) - very funny"
    assert (completion.usage.total_tokens, completion.recvet["fallback"]) == (42, False)
    assert [each.id for each in app.models.list()] == [completion.model]


def test_a_stream_holds_the_same_text(app):
    chunks = list(complete(app, "Hi", stream=True, stream_options={"include_usage": True}))
    *pieces, last, usage = chunks
    text = "".join(chunk.choices[0].delta.content for chunk in pieces)
    assert text == complete(app, "Hi").choices[0].message.content
    assert (last.choices[0].finish_reason, len(listed(last))) == ("stop", 4)
    assert (usage.choices, usage.usage.prompt_tokens) == ([], 30)


def test_the_developers_rules_and_the_users_memory_hold(app, client):
    remember(client, "ann", "No comedies.")
    rule = {"role": "developer", "content": [{"type": "text", "text": "Never recommend horror."}]}
    ids = listed(complete(app, [rule, *says("Give me ten films.")], user="ann"))
    assert len(ids) == 10
    assert not {"Horror", "Comedy"} & {world.GENRE_OF[int(each)] for each in ids}


def test_an_extra_field_carries_history_and_candidates(app):
    extra = {"history": [{"id": "1"}], "candidates": [{"id": each} for each in "127"], "k": 9}
    assert listed(complete(app, "Recommend 1 film.", extra_body={"recvet": extra})) == ["2", "7"]


@pytest.mark.parametrize(
    "prompt",
    [
        f"Watch history:\n- {T[1]} (1987), rated 4\nCandidates:\n\n1. {T[1]}\n2. {T[2]} [Comedy]: "
        f"A farce.\n3. {T[7]} - An odd tale.\nPick 3.",
        f"Hello. I have already seen: {T[1]}, {T[40]}.\nChoose from: {T[1]}; {T[2]}; {T[7]}. Go!",
    ],
)
def test_lists_in_the_apps_prompt_are_history_and_candidates(app, model, prompt):
    assert listed(complete(app, prompt)) == ["2", "7"]
    asked = model.asked[-1]
    assert asked.user.history[0].id == "1"
    assert T[2] not in asked.messages[0].content
    if "farce" in prompt:
        assert (asked.user.history[0].rating, asked.candidates[0].description) == (4, "A farce.")


@pytest.mark.parametrize(
    "heading", ["Do not choose from these:", "Suggest some far from those I watched:", "Hello:"]
)
def test_a_doubtful_list_stays_in_the_words(app, model, heading):
    complete(app, prompt := f"{heading}\n- {T[30]}\n- {T[31]}")
    asked = model.asked[-1]
    assert (asked.messages[0].content, asked.candidates, asked.user.history) == (prompt, [], [])


def test_a_wish_in_a_heading_stays(app):
    assert listed(complete(app, f"Pick only comedies from these:\n- {T[1]}\n- {T[2]}")) == ["2"]


class Film(BaseModel):
    title: str
    year: int
    reason: str
    mood: str | None


class Films(BaseModel):
    films: list[Film]
    message: str


class Priced(BaseModel):
    price: float


def test_json_is_given_in_the_apps_own_schema(app):
    asked = {"model": "m", "messages": says("Top 2, with reasons.")}
    parsed = app.chat.completions.parse(**asked, response_format=Films).choices[0].message.parsed
    assert parsed.films[1] == Film(
        title=f"{T[2]} (1994)", year=1994, reason="very funny", mood=None
    )
    loose = complete(app, "Top 2", response_format={"type": "json_object"})
    assert json.loads(loose.choices[0].message.content)["recommendations"][0]["id"] == "1"
    with pytest.raises(openai.BadRequestError, match="price"):
        app.chat.completions.parse(**asked, response_format=Priced)


def schema(root):
    return {"response_format": {"type": "json_schema", "json_schema": {"schema": root}}}


@pytest.mark.parametrize(
    ("fields", "param"),
    [
        ({"tools": [{"type": "function"}]}, "tools"),
        ({"n": 2}, "n"),
        ({"messages": []}, "messages"),
        ({"messages": says(7)}, "messages.0.content"),
        ({"messages": says([{"type": "image_url"}])}, "messages.0.content.0.type"),
        ({"messages": [{"role": "tool", "content": "7"}]}, "messages.0.role"),
        ({"recvet": {"histroy": []}}, "recvet.histroy"),
        (schema({"$ref": "#"}), "response_format.json_schema.schema"),
        (schema({"properties": 7}), "response_format.json_schema.schema"),
    ],
)
def test_what_it_cannot_do_is_refused(client, fields, param):
    reply = client.post("/v1/chat/completions", json={"messages": says("Hi")} | fields)
    assert problem(reply) == (400, param)


def test_a_fallback_is_marked_and_a_bare_models_text_is_passed_on(tmp_path):
    async def moody(request):
        return 1 / 0 if request.k == 2 else "Which genre?"

    with served(moody, tmp_path) as client:
        failed, asking = (
            client.post("/v1/chat/completions", json={"messages": says(words)})
            for words in ("Two films.", "Hm.")
        )
    assert (failed.headers["X-Recvet-Fallback"], failed.json()["recvet"]["fallback"]) == ("true", 1)
    assert asking.json()["choices"][0]["message"]["content"] == "Which genre?"


@pytest.mark.parametrize(
    ("language", "words", "k"),
    [
        ("en", "Could you suggest seven good westerns?", 7),
        ("en", "What are the top-3?", 3),
        ("en", "Nice. 2 more, please.", 2),
        ("en", "I need 6 light summer books.", 6),
        ("en", "I watched 12 movies last week.", None),
        ("en", "Show me 2001: A Space Odyssey", None),
        ("en", "Find 90s films or give me 3-hour epics", None),
        ("en", "Pick 5 star films for 4 kids", None),
        ("de", "Empfiehl mir bitte fünf Krimis.", 5),
        ("de", "Ich brauche 3 lustige Kinderfilme.", 3),
        ("de", "Zeig mir 2 Stunden lange Filme.", None),
    ],
)
def test_k_is_read_from_the_words(language, words, k):
    reader = WantReader(shipped_pack(language).serving, "movies")
    assert reader.read([Message(role="user", content=words)]).k == k
