import gzip
import json
import shlex

import pytest
from support.audits import read_results
from support.server import completion

from recvet.runs.batch.outputs import read_output
from recvet.runs.store import Store
from recvet.targets.completions import read_completion, server_error

IMPORT = ("batch", "import", "--out", "run")


@pytest.fixture
def requests(recvet, project, provider):
    project("price = { input = 1000, output = 5000 }", 'api_key_env = "NO_SUCH_KEY"')
    recvet("batch", "export", "--out", "run", "--set", "target.version=it's new")
    return provider.requests()


def stored_texts(folder, requests):
    with Store(folder / "run") as store:
        return [(answer := store.answer(r["custom_id"])) and answer.text for r in requests]


def test_import_prints_the_bill_and_a_command_that_needs_no_key(
    recvet, provider, requests, tmp_path
):
    printed = recvet(*IMPORT, provider.deliver()).out
    assert "Imported 4 answers" in printed
    assert "400 in and 80 out" in printed
    assert "Cost: $0.40" in printed
    recvet(*shlex.split(printed.splitlines()[-1])[1:])
    results = read_results(tmp_path / "run")
    assert (results["complete"], results["calls"]["reused"]) == (True, 4)


def test_failures_are_counted_by_cause_and_exported_again(recvet, provider, requests):
    expired = {"code": "batch_expired", "message": "The window expired."}
    errors = [
        provider.result(requests[0], {"error": {"message": "Oops, see req_1a."}}, 500),
        provider.result(requests[1], {"error": {"message": "Oops, see req_2b."}}, 500),
        {"custom_id": requests[2]["custom_id"], "response": None, "error": expired},
        provider.result(requests[3], {"error": {"code": "content_filter"}}, 400),
    ]
    printed = recvet(*IMPORT, provider.deliver(errors)).out
    assert "Imported 1 answers (1 filtered)" in printed
    assert "Cost: at least $0.00" in printed
    assert "2 call(s) failed: status 500: Oops" in printed
    assert "1 call(s) failed: The window expired." in printed
    assert "3 exported call(s) still have no answer" in printed
    (command,) = (line for line in printed.splitlines() if "batch export" in line)
    assert "twice" not in recvet(*shlex.split(command)[1:]).out
    assert provider.requests() == requests[:3]


def test_an_error_under_200_is_no_answer(recvet, provider, requests, tmp_path):
    bodies = [{"error": {"code": 502, "message": "Down"}}, completion(None), "<html>", [1]]
    results = list(map(provider.result, requests, bodies))
    assert "Imported 0 answers" in recvet(*IMPORT, provider.deliver(results)).out
    assert stored_texts(tmp_path, requests) == [None] * 4


def test_an_answer_beats_a_failure_and_is_never_replaced(recvet, provider, requests, tmp_path):
    failed = provider.result(requests[0], {"error": "no"}, 500)
    first, second = (provider.result(requests[0], completion(text)) for text in "AB")
    assert "failed" not in recvet(*IMPORT, provider.deliver([failed, first, second, failed])).out
    assert "Another 1 were stored already" in recvet(*IMPORT, provider.deliver([second])).out
    assert stored_texts(tmp_path, requests[:1]) == ["A"]


def test_the_results_of_an_earlier_export_are_still_taken(recvet, provider, requests):
    output = provider.deliver()
    recvet("batch", "export", "--out", "run", "--set", "seed=1")
    assert "Imported 4 answers" in recvet(*IMPORT, output).out


@pytest.mark.parametrize(
    ("mistake", "message"),
    [
        (lambda result, _: result | {"custom_id": "request-0"}, "row 2: the custom_id 'request-0'"),
        (lambda _, request: request, "a batch's input file"),
        (lambda *_: {"id": "batch_1", "object": "batch"}, "'custom_id' is missing"),
        (lambda _, request: {"custom_id": request["custom_id"]}, "neither 'response' nor"),
    ],
)
def test_one_wrong_file_imports_nothing(recvet, provider, requests, tmp_path, mistake, message):
    good = provider.result(requests[0])
    wrong = provider.deliver([good, mistake(good, requests[0])], "wrong.jsonl")
    refused = recvet(*IMPORT, provider.deliver(), wrong)
    assert (refused.code, message in refused.err) == (2, True)
    assert stored_texts(tmp_path, requests) == [None] * 4


def test_a_folder_without_an_export_is_left_alone(recvet, tmp_path):
    assert "No batch was exported" in recvet(*IMPORT, "output.jsonl").err
    assert not (tmp_path / "run").exists()


def lines_of(*texts):
    results = ({"custom_id": "a", "response": {"body": completion(text)}} for text in texts)
    return "".join(json.dumps(result, ensure_ascii=False) + "\n" for result in results)


def texts_in(output):
    return [read_completion(line.reply).text for line in output.lines]


@pytest.mark.parametrize(
    "save",
    [
        lambda text: gzip.compress(text.encode()),
        lambda text: text.replace("\n", "\r\n\r\n").encode("utf-8-sig"),
        lambda text: text.encode("utf-16"),
        lambda text: json.dumps(list(map(json.loads, text.splitlines())), indent=1).encode(),
    ],
)
def test_a_file_is_read_however_it_was_saved(tmp_path, save):
    (tmp_path / "output").write_bytes(save(lines_of("Amélie", "千と千尋")))
    assert texts_in(read_output(tmp_path / "output")) == ["Amélie", "千と千尋"]


def test_a_file_cut_anywhere_in_its_last_line_keeps_the_others(tmp_path):
    whole, last = (lines_of(text).encode() for text in ("Amélie", "千と千尋の神隠し"))
    for length in range(1, len(last) - 1):
        (tmp_path / "output").write_bytes(whole + last[:length])
        output = read_output(tmp_path / "output")
        assert (texts_in(output), output.is_cut_off) == (["Amélie"], True)


def test_a_real_output_file_is_read(shared_data):
    output = read_output(shared_data / "recorded" / "batch_output.jsonl.gz")
    answers = [read_completion(line.reply) for line in output.lines]
    assert len({line.key for line in output.lines}) == 1000
    assert not any(server_error(line.reply) for line in output.lines)
    assert all(a.text and a.usage.completion_tokens and "gpt-4o" in a.model for a in answers)
