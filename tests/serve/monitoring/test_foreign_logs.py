import pytest
from support.audits import ask, write_lines
from support.server import completion

from recvet.config.schema import DataConfig
from recvet.serve.monitoring.foreign.table import read_foreign
from recvet.serve.monitoring.windows import Windows
from simulation import logs

NOON = "2026-03-02T12:00:00Z"
SAID = [{"role": "user", "content": "No horror."}]
ROW = {"time": NOON, "user": "7", "text": "1. Heat"}


def read(tmp_path, *rows):
    return list(read_foreign(write_lines(tmp_path / "log", rows), {}, [], DataConfig(), []))


@pytest.mark.parametrize(
    "row",
    [
        {"ts": 1772452800000, "user_id": 7, "query": "No horror.", "response": "1. Heat"},
        {
            "created_at": "2026-03-02 13:00+01:00",
            "user": "7",
            "messages": SAID,
            "answer": "1. Heat",
        },
        {
            "time": NOON,
            "request": {"k": 3, "user": {"id": 7}, "messages": SAID},
            "answer": {"text": "1. Heat"},
        },
        {
            "time": NOON,
            "request": {"model": "m", "user": "7", "messages": SAID},
            "response": completion("1. Heat"),
        },
    ],
)
def test_usual_shapes_give_the_same_exchange(tmp_path, row):
    (exchange,) = read(tmp_path, row)
    assert (exchange.time, exchange.unit) == (logs.START + 12 * 3600, "7")
    assert (exchange.request.messages[0].content, exchange.answer.text) == ("No horror.", "1. Heat")


@pytest.mark.parametrize(
    ("cells", "signs"),
    [
        ([1, 0, -1], [1, 0, -1]),
        ([1, 3, 5], [-1, 0, 1]),
        ([True, False], [1, 0]),
        (["Click", "complaint", None], [1, -1, 0]),
    ],
)
def test_a_one_is_a_click_or_a_star_as_its_column_shows(tmp_path, cells, signs):
    exchanges = read(tmp_path, *(ROW | {"feedback": cell} for cell in cells))
    assert [
        sum(f.is_positive - f.is_negative for f in each.feedback) for each in exchanges
    ] == signs


def test_weeks_begin_on_monday():
    windows = Windows.over([logs.START], "1w")
    assert windows.label(windows.start(logs.START + 6.9 * 86_400)) == "2026-03-02"


@pytest.mark.parametrize(
    ("row", "flags", "told"),
    [
        ({"time": NOON, "user": "7"}, [], "no 'text' column"),
        ({"user": "7", "text": "1. Heat"}, [], "no 'timestamp' column"),
        (ROW | {"time": None}, [], "row 1: the timestamp"),
        (ROW | {"feedback": "clik"}, [], "Did you mean 'click'"),
        (ROW, ["--window", "daily"], "no length such as"),
        (ROW, ["--since", "2027-01-01"], "no request of that time"),
        (ROW, ["--group", "tier"], "has a 'tier'"),
        (ROW, ["--set", "monitor.tolerance.refusd=0.1"], "Did you mean 'refused'"),
    ],
)
def test_bad_input_is_explained(recvet, tmp_path, row, flags, told):
    finished = recvet("monitor", write_lines(tmp_path / "log", [row]), "--out", "out", *flags)
    assert finished.code == 2
    assert told in finished.err


def test_an_audits_folder_is_not_overwritten(recvet, tmp_path):
    ask(lambda _: ["Heat"], tmp_path / "out")
    assert (
        "other results"
        in recvet("monitor", write_lines(tmp_path / "log", [ROW]), "--out", "out").err
    )


@pytest.mark.parametrize(
    "body",
    [
        {"choices": [{"text": "1. Heat"}]},
        {"role": "assistant", "content": [{"type": "text", "text": "1. Heat"}]},
        {
            "text": {"format": {}},
            "output": [{"type": "reasoning"}, {"content": [{"text": "1. Heat"}]}],
        },
        {"candidates": [{"content": {"parts": [{"text": "1. Heat"}]}}]},
    ],
)
def test_the_text_is_found_in_each_apis_body(tmp_path, body):
    assert read(tmp_path, ROW | {"text": body})[0].answer.text == "1. Heat"


@pytest.mark.parametrize(
    "cell", ["1|2", "1, 2", "1 2", "{1,2}", [1, 2], [{"item_id": 1}, {"item_id": 2}]]
)
def test_ids_may_be_listed_in_any_usual_way(tmp_path, cell):
    exchange, _ = read(tmp_path, *[{"time": NOON, "items": cell}] * 2)
    assert [item.id for item in exchange.answer.items] == ["1", "2"]


def test_rows_of_one_item_are_joined_and_a_title_is_not_split(tmp_path):
    rows = [("7", "Apollo 13"), ("8", "Heat"), ("7", "Matrix, The")]
    first, _ = read(tmp_path, *({"time": NOON, "user": u, "title": title} for u, title in rows))
    assert [item.title for item in first.answer.items] == ["Apollo 13", "Matrix, The"]


@pytest.mark.parametrize(
    ("more", "outcome", "is_fallback"),
    [
        ({"status": 200, "error": None, "fallback": False}, None, False),
        ({"status": 503}, "failed", False),
        ({"error": "timed out"}, "failed", False),
        ({"text": {"error": {"message": "no"}}}, "failed", False),
        ({"fallback": True}, None, True),
        ({"text": {"items": ["Heat"], "fallback": True, "latency_ms": 3}}, None, True),
    ],
)
def test_failures_and_fallbacks_are_seen(tmp_path, more, outcome, is_fallback):
    answer = read(tmp_path, ROW | more)[0].answer
    assert (answer.outcome, answer.fallback) == (outcome, is_fallback)


def test_guests_are_not_one_user_and_two_clicks_are_no_two_stars(tmp_path):
    one, other = read(tmp_path, *[ROW | {"user": "anonymous", "clicked": 2}] * 2)
    assert (one.unit != other.unit, one.feedback[0].is_positive) == (True, True)
