import re
import threading

import pytest
from support.audits import BASICS, ask, chat, read_results, write_chat_config
from support.server import completion, error

from recvet import RecvetError
from simulation import world
from simulation.planted import Sound


def test_the_call_cap_counts_retries_and_calls_in_flight(server, tmp_path):
    server.respond = lambda call: error(500) if call.number % 2 else completion()
    results = ask(chat(server, concurrency=16), tmp_path, calls=100, max_calls=25)
    assert len(server.received) == results["calls"]["sent"] == 25
    assert not results["complete"]


@pytest.mark.parametrize("hidden_prompt", [0, 5000])
def test_the_cost_cap_holds_when_every_answer_is_as_long_as_allowed(
    server, tmp_path, hidden_prompt
):
    def usage(call):
        return 50 + hidden_prompt, call.body["max_tokens"]

    server.respond = lambda call: completion(usage=usage(call))
    priced = chat(server, concurrency=16, price={"input": 10, "output": 100})
    results = ask(priced, tmp_path, calls=100, max_cost=1.0)
    billed = sum((10 * tokens + 100 * more) / 1e6 for tokens, more in map(usage, server.received))
    assert 0.8 < billed <= 1.0
    assert results["cost"] == pytest.approx(billed)


def test_a_price_per_call_is_spent_to_the_cent(server, tmp_path):
    ask(chat(server, concurrency=8, price={"per_call": 0.01}), tmp_path, calls=50, max_cost=0.07)
    assert len(server.received) == 7


def test_a_cost_cap_without_a_price_is_an_error(server, tmp_path):
    with pytest.raises(RecvetError, match="needs the target's price"):
        ask(chat(server), tmp_path, max_cost=1)


def test_retries_are_bounded(server, tmp_path):
    server.respond = lambda _: error(503)
    assert ask(chat(server, retries=2), tmp_path)["calls"] == {"sent": 3, "reused": 0, "failed": 1}


def test_calls_run_side_by_side_up_to_the_limit(server, tmp_path):
    together, running, most = threading.Barrier(4, timeout=20), set(), []

    def respond(call):
        running.add(call.number)
        most.append(len(running))
        together.wait()
        running.remove(call.number)
        return completion()

    server.respond = respond
    assert ask(chat(server, concurrency=4), tmp_path, calls=12)["calls"]["sent"] == 12
    assert max(most) == 4


@pytest.mark.slow
def test_a_capped_budget_reaches_every_check(tmp_path):
    results = ask(Sound(), tmp_path, 300, world.dataset(), checks=BASICS, max_calls=200)
    assert all(check["subjects"] > 0 for check in results["checks"].values())


@pytest.mark.slow
def test_a_dry_run_sends_nothing_and_foretells_the_calls(recvet, server, tmp_path):
    price = "price = { input = 1, output = 2 }"
    audit = f"max_subjects = 3\nearly_stop = false\nchecks = {[*BASICS, 'uncertainty']}"
    write_chat_config(tmp_path, server, price, audit=audit)
    dry = recvet("audit", "--dry-run")
    assert (dry.code, server.received) == (0, [])
    assert re.search(r"Tokens: about [\d,]+ in and [\d,]+ out.\nCost: about \$0.\d+", dry.out)
    assert "fairness.attributes: Cannot pass" in dry.out

    recvet("audit", "--out", "run")
    assert f"At most {read_results(tmp_path / 'run')['calls']['sent']:,} calls" in dry.out
    assert "At most 0 calls" in recvet("audit", "--dry-run", "--out", "run").out


@pytest.mark.slow
def test_a_dry_run_says_what_cannot_pass_within_the_cap(recvet, server, tmp_path):
    write_chat_config(tmp_path, server, audit="max_subjects = 80")
    out = recvet("audit", "--dry-run", "--max-calls", "1000", "--checks", ",".join(BASICS)).out
    assert re.findall(r"(\S+): Cannot pass within the budget", out) == ["fairness.attributes"]
