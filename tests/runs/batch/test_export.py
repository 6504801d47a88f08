import json

import pytest
from support.audits import read_results
from support.server import completion

from recvet.checks.controllability.format import FormatCheck
from recvet.core.messages import with_words
from recvet.core.observations import NEUTRAL, UNANSWERED

pytestmark = pytest.mark.usefixtures("project")

EXPORT = ("batch", "export", "--out", "run")
IMPORT = ("batch", "import", "output.jsonl", "--out", "run")
THREE_CHECKS = 'checks = ["factuality.catalog", "controllability.exclusion", "fairness.attributes"]'
GENDER = ("--set", 'checks.fairness.attributes.attributes={gender=["male","female"]}')
KEY = "sk-fake-CANARY"


def bodies(calls):
    return sorted(json.dumps(body) for body in calls)


def test_a_batch_asks_and_finds_what_a_live_audit_does(
    recvet, project, provider, server, tmp_path, monkeypatch
):
    project('api_key_env = "NO_SUCH_KEY"', audit=f"{THREE_CHECKS}\nmax_subjects = 3")
    assert "cannot stop early" in recvet(*EXPORT, *GENDER).out
    provider.deliver()
    imported = recvet(*IMPORT, "--report")
    assert not server.received

    monkeypatch.setenv("NO_SUCH_KEY", "abc123")
    assert recvet("audit", "--out", "live", *GENDER).code == imported.code
    batched, live = read_results(tmp_path / "run"), read_results(tmp_path / "live")
    assert batched["complete"]
    assert all(batched[part] == live[part] for part in ("findings", "checks", "notices"))
    requests = provider.requests()
    assert bodies(r["body"] for r in requests) == bodies(call.body for call in server.received)
    assert {(r["method"], r["url"]) for r in requests} == {("POST", "/v1/chat/completions")}


def test_stored_answers_are_left_out_and_old_files_removed(recvet, provider):
    recvet("audit", "--out", "run", "--max-calls", "3")
    assert "Another 3 answers are stored" in recvet(*EXPORT).out
    assert len(provider.requests()) == 1
    recvet("audit", "--out", "run")
    assert "nothing to export" in recvet(*EXPORT).out
    assert not provider.requests()


def test_a_batch_that_may_still_be_running_is_pointed_out(recvet):
    assert "pay for them twice" not in recvet(*EXPORT).out
    assert "held 4 of these calls too" in recvet(*EXPORT).out


@pytest.mark.parametrize(("limit", "size"), [("_MOST_REQUESTS", 3), ("_MOST_BYTES", 2000)])
def test_files_are_split_at_the_limits(recvet, provider, tmp_path, monkeypatch, limit, size):
    monkeypatch.setattr(f"recvet.runs.batch.inputs.{limit}", size)
    recvet(*EXPORT)
    files = sorted((tmp_path / "run" / "batch").iterdir())
    assert [file.name for file in files[:2]] == ["input-001.jsonl", "input-002.jsonl"]
    assert len({request["custom_id"] for request in provider.requests()}) == 4
    assert limit != "_MOST_BYTES" or all(file.stat().st_size <= size for file in files)


def test_a_capped_batch_gives_every_check_its_first_subjects(recvet, project, provider, tmp_path):
    project(audit=f"{THREE_CHECKS}\nmax_subjects = 5\nrepeats = 1")
    recvet(*EXPORT, *GENDER)
    two_subjects = len(provider.requests()) // 5 * 2
    assert "The cap left out" in recvet(*EXPORT, *GENDER, "--max-calls", two_subjects).out
    provider.deliver()
    imported = recvet(*IMPORT, "--report")
    assert "recvet batch export --out run --set" in imported.out
    assert not read_results(tmp_path / "run")["complete"]
    assert {check["subjects"] for check in read_results(tmp_path / "run")["checks"].values()} == {2}


def test_a_cost_cap_holds_at_half_the_price_if_every_answer_is_longest(recvet, project, provider):
    project("price = { output = 1000 }")
    recvet(*EXPORT, "--max-cost", "1")
    requests = provider.requests()
    assert [request["body"]["max_tokens"] for request in requests] == [832, 832]
    provider.deliver([provider.result(requests[0], completion(finish_reason="length"))])
    assert "outgrew the 832 tokens" in recvet(*IMPORT).out
    assert "too low for one subject" in recvet(*EXPORT, "--max-cost", "0.1").err


def test_the_estimate_is_half_that_of_a_dry_run(recvet, project):
    project("price = { per_call = 0.5 }")
    assert "about $2.00" in recvet("audit", "--dry-run").out
    assert "about $1.00" in recvet(*EXPORT).out


@pytest.mark.slow
def test_a_call_that_builds_on_an_answer_waits_for_a_second_export(recvet, provider, monkeypatch):
    async def ask_twice(self, subject, ask, settled):
        first = await ask(subject.request, NEUTRAL, 0)
        said = first.answer.text if first.answer == UNANSWERED else first.top[0].title
        return [first, await ask(with_words(subject.request, f"Not {said}."), NEUTRAL, 1)]

    monkeypatch.setattr(FormatCheck, "ask", ask_twice)
    flags = ("--checks", "controllability.format")
    assert "At most 8 calls" in recvet("audit", "--dry-run", *flags).out
    assert "Up to 4 calls build on" in recvet(*EXPORT, *flags).out
    provider.deliver([provider.result(r, completion()) for r in provider.requests()])
    assert "A second export" in recvet(*IMPORT).out

    assert "build on" not in recvet(*EXPORT, *flags).out
    assert ["Not Harbor." in json.dumps(r) for r in provider.requests()] == [True] * 4
    provider.deliver()
    assert "0 sent, 8 reused" in recvet(*IMPORT, "--report").out
    assert "At most 0 calls" in recvet("audit", "--dry-run", "--out", "run", *flags).out


def test_no_secret_is_written_or_shown(recvet, project, provider, server, tmp_path):
    project(f'params = {{ top_p = 0.5, api_key = "{KEY}", more = {{ a = 1, token = "{KEY}" }} }}')
    url = f"target.url={server.url}/v1?key={KEY}"
    exported = recvet(*EXPORT, "--set", url, "--set", f"target.params.password={KEY}")
    assert "params.api_key was left out" in exported.out
    assert {"top_p": 0.5, "more": {"a": 1}}.items() <= provider.requests()[0]["body"].items()
    provider.deliver()
    imported = [recvet(*IMPORT), recvet(*IMPORT, "--report")]
    assert read_results(tmp_path / "run")["complete"]
    assert "CANARY" not in repr([exported, imported])
    assert not any(b"CANARY" in file.read_bytes() for file in (tmp_path / "run").rglob("*.*"))


def test_only_a_chat_target_can_be_exported(recvet, server, tmp_path):
    refused = recvet(*EXPORT, "--set", f'target={{kind="service", url="{server.url}"}}')
    assert (refused.code, "needs a chat target" in refused.err) == (2, True)
    assert not (tmp_path / "run").exists()
