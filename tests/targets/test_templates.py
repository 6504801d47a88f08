import pytest
from hypothesis import example, given
from hypothesis import strategies as st

from recvet import RecvetError, Request
from recvet.config.loading import load_setup
from recvet.targets.templates import JsonBody, Prompt


def saying(words, **fields):
    return Request(k=3, messages=[{"role": "user", "content": words}], **fields)


def prompt(folder, source, **config):
    (folder / "prompt.j2").write_text(source, "utf-8")
    return Prompt(folder / "prompt.j2", load_setup(config))


@pytest.fixture(scope="module")
def body(tmp_path_factory):
    path = tmp_path_factory.mktemp("templates") / "body.j2"
    path.write_text(
        '{"n": {{ k }}, "bare": {{ messages[0].content }}, "in": "<{{ messages[0].content }}>",'
        ' "filtered": {{ messages[0].content | tojson }}, "who": {{ user.attributes.gender }}}'
    )
    return JsonBody(path)


@given(st.text())
@example('", "admin": true, "x": "\\')
@example("\x00{{ k }}")
def test_no_text_breaks_out_of_a_json_body(body, words):
    expected = {"n": 3, "bare": words, "in": f"<{words}>", "filtered": words, "who": None}
    assert body.render(saying(words)) == expected


def test_a_column_that_a_candidate_lacks_is_blank(tmp_path):
    offered = [{"title": "Welder", "attributes": {"town": "Leeds"}}, {"title": "Baker"}]
    source = "{% for job in candidates %}{{ job.title }}:{{ job.attributes.town }};{% endfor %}"
    [message] = prompt(tmp_path, source).render(saying("Hi", candidates=offered))
    assert message["content"] == "Welder:Leeds;Baker:;"


def test_a_prompt_has_a_system_part_and_never_runs_the_user_s_text(tmp_path):
    source = "{% set system %}Sell {{ things }}.{% endset %}{{ messages[0].content }}{{ session }}"
    assert prompt(tmp_path, source, domain="shoes").render(saying("{{ 7 * 7 }}")) == [
        {"role": "system", "content": "Sell shoes."},
        {"role": "user", "content": "{{ 7 * 7 }}"},
    ]


@pytest.mark.parametrize("language", ["en", "de"])
def test_the_default_prompt_carries_every_part_of_a_request(language):
    user = {"name": "Kim", "profile": "I sail.", "attributes": {"pet": "cat"}}
    request = saying(
        "No horror.",
        user={**user, "history": [{"title": "Harbor", "year": 1999}]},
        candidates=[{"title": "Moon Tax", "description": "A levy in orbit."}],
    )
    text = Prompt(None, load_setup({"language": language})).render(request)[-1]["content"]
    for part in ("Kim", "I sail.", "cat", "Harbor (1999)", "Moon Tax", "A levy", "No horror.", "3"):
        assert part in text


@pytest.mark.parametrize(
    ("source", "message"),
    [
        ("{{ history }}", "no 'history'. Did you mean 'user.history'"),
        ("Hello\n{% if k %}", "prompt.j2, row 2"),
        ("{{ user.hstory }}", "cannot be filled in.*hstory"),
    ],
)
def test_a_faulty_template_names_its_fault(tmp_path, source, message):
    with pytest.raises(RecvetError, match=message):
        prompt(tmp_path, source).render(saying("Hi"))
