import json

import pytest
from support.themes import shop

from recvet.core.errors import InputError
from recvet.language.pack import shipped_pack
from recvet.reading.answers.reader import Reader
from recvet.training.examples import read_examples

READER = Reader(shop().catalog, shipped_pack("en"), "movies")
REPLY = "Try Amber Rofako (1990)."


@pytest.fixture
def read(tmp_path):
    def run(*rows):
        (path := tmp_path / "examples.jsonl").write_text("\n".join(map(json.dumps, rows)))
        return read_examples(path, "dialogues", READER, None, notices := []), " ".join(notices)

    return run


def said(example):
    return [(message.role, message.content) for message in example.request.messages]


def picks(example):
    return [item.id for item in example.answer.items]


FORMS = {
    "OpenAI": {
        "messages": [
            {"role": "developer", "content": "Be brief."},
            {"role": "user", "name": "Ann", "content": "Hi"},
            {"role": "assistant", "content": "What?", "weight": 0},
            {"role": "user", "content": [{"type": "text", "text": "A film.\nIn space."}]},
            {"role": "assistant", "content": None, "tool_calls": [{"id": "1"}]},
            {"role": "tool", "tool_call_id": "1", "content": "[]"},
            {"role": "assistant", "content": REPLY, "weight": 1},
        ],
        "tools": [],
    },
    "ShareGPT": {
        "id": "a1",
        "system": "Be brief.",
        "conversations": [
            {"from": "human", "value": "Hi"},
            {"from": "gpt", "value": "What?", "weight": 0},
            {"from": "human", "value": "A film.\nIn space."},
            {"from": "gpt", "value": REPLY},
        ],
    },
    "Alpaca": {
        "system": "Be brief.",
        "history": [["Hi", "What?"]],
        "instruction": "A film.",
        "input": "In space.",
        "output": REPLY,
        "text": f"### Instruction: A film. ### Response: {REPLY}",
    },
}


@pytest.mark.parametrize("form", FORMS)
def test_the_usual_forms_give_the_same_example(read, form):
    (*earlier, example), _ = read(FORMS[form])
    assert len(earlier) == (form == "Alpaca")
    assert said(example) == [
        ("system", "Be brief."),
        ("user", "Hi"),
        ("assistant", "What?"),
        ("user", "A film.\nIn space."),
    ]
    assert (example.answer.text, picks(example)) == (REPLY, ["space0"])


def test_rows_may_name_their_fields_differently(read):
    found, _ = read(
        {"user": 7, "message": "One", "answer": ["love1"]},
        {"user_id": 8, "messages": ["Two"], "output": "Here.", "items": "love2|love3"},
        {"user": {"id": "9"}, "input": "Three", "answer": {"items": [{"id": "love4"}]}},
    )
    assert [(e.user, said(e)[0][1], picks(e)) for e in found] == [
        ("7", "One", ["love1"]),
        ("8", "Two", ["love2", "love3"]),
        ("9", "Three", ["love4"]),
    ]


def test_what_is_not_learned_is_said_and_not_kept(read):
    (example,), notices = read(
        {"user": "7", "message": "One", "answer": "Sorry", "group": [{"id": "8"}], "phone": "555"},
        {"user": "7", "message": "Two", "answer": ""},
    )
    assert (example.request.group, example.request.context) == (None, {})
    for words in ("learned from phone, group", "1 answer(s) name no item", "1 row(s) have nothing"):
        assert words in notices


@pytest.mark.parametrize(
    ("row", "cause"),
    [
        ({"intent": "avoid", "answer": ["love1"]}, "would be learned as a pick"),
        ({"history": ["love2"], "answer": ["love1"]}, "Items go into the user"),
        ({"messages": [{"role": "narrator", "content": "Once"}]}, "role"),
        ({"message": "Hi", "told": "Hello"}, "nothing to learn"),
    ],
)
def test_a_row_that_would_be_misread_is_refused(read, row, cause):
    with pytest.raises(InputError, match=f"row 1: .*{cause}"):
        read(row)
