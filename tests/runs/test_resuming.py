import random
import signal
import sqlite3
import threading
from collections import Counter
from contextlib import closing

import pytest
from support.audits import (
    ask,
    audit_world,
    chat,
    finding,
    read_results,
    start,
    verdict,
    write_chat_config,
)
from support.server import completion, error

from recvet import Dataset, RecvetError
from recvet.runs.store import Store
from simulation import world
from simulation.planted import Invents, Sound, Stereotypes

_AUDIT = 'checks = ["factuality", "controllability"]\nmax_subjects = 40'


def by_seed(call):
    titles = random.Random(call.body["seed"]).sample([*world.TITLES[:20], "Moon Tax"], 5)
    return completion("\n".join(f"{rank}. {title}" for rank, title in enumerate(titles, 1)))


def signal_when_stuck(folder, server, signal_number, *, after, in_flight):
    """Let an audit get `after` more answers and hang on the next calls, then signal it."""
    first, stuck, released = len(server.received), threading.Event(), threading.Event()

    def respond(call):
        if call.number == first + after + in_flight - 1:
            stuck.set()
        if call.number >= first + after:
            released.wait()
        return by_seed(call)

    server.respond = respond
    with start(folder, "audit", "--out", "run") as process:
        was_stuck = stuck.wait(60)
        process.send_signal(signal_number)
        out, err = process.communicate(timeout=60)
    released.set()
    server.respond = by_seed
    assert was_stuck, err
    return process.returncode, out + err


def times_asked(server):
    return Counter(Counter(call.body["seed"] for call in server.received).values())


def uninterrupted(recvet, folder):
    recvet("audit", "--out", "whole")
    return read_results(folder / "whole")["findings"]


@pytest.mark.slow
def test_after_a_hard_kill_only_calls_in_flight_are_paid_twice(recvet, server, tmp_path):
    write_chat_config(tmp_path, server, "concurrency = 4", audit=_AUDIT)
    signal_when_stuck(tmp_path, server, signal.SIGKILL, after=50, in_flight=4)
    recvet("audit", "--out", "run")
    assert times_asked(server).keys() == {1, 2}
    assert times_asked(server)[2] == 4
    assert read_results(tmp_path / "run")["findings"] == uninterrupted(recvet, tmp_path)


@pytest.mark.slow
def test_half_a_record_and_a_failed_resume_lose_nothing(recvet, server, tmp_path):
    serial = 'checks = ["factuality.catalog"]\nmax_subjects = 10\nrepeats = 1'
    write_chat_config(tmp_path, server, "concurrency = 1", audit=serial)
    signal_when_stuck(tmp_path, server, signal.SIGKILL, after=6, in_flight=1)
    with (tmp_path / "run" / "store.sqlite-wal").open("ab") as log:
        log.write(b"half a record" * 100)
    server.respond = lambda call: by_seed(call) if call.number == 7 else error(401)
    assert recvet("audit", "--out", "run").code == 3
    server.respond = by_seed
    recvet("audit", "--out", "run")
    resumed = read_results(tmp_path / "run")
    assert resumed["calls"] == {"sent": 3, "reused": 7, "failed": 0}
    assert resumed["findings"] == uninterrupted(recvet, tmp_path)


@pytest.mark.slow
def test_ctrl_c_leaves_a_partial_report(server, tmp_path):
    write_chat_config(tmp_path, server, "concurrency = 2", audit='checks = ["factuality"]')
    code, printed = signal_when_stuck(tmp_path, server, signal.SIGINT, after=20, in_flight=2)
    results = read_results(tmp_path / "run")
    assert (code, results["complete"]) == (3, False)
    assert results["checks"]["factuality.catalog"]["subjects"] > 0
    assert "This report is partial" in (tmp_path / "run" / "report.html").read_text("utf-8")
    assert "Traceback" not in printed


def test_repeats_are_stored_apart_and_never_asked_again(server, tmp_path):
    server.respond = lambda call: completion("1. Harbor\n" * (call.number + 1))
    first, second = (ask(chat(server), tmp_path, repeats=3) for _ in range(2))
    assert (first["calls"]["sent"], second["calls"]["sent"]) == (3, 0)
    assert finding(first, "repeat_rate")["value"] == pytest.approx((0 + 1 + 2) / 3 / 5)
    assert first["findings"] == second["findings"]


@pytest.mark.parametrize(
    ("change", "sent"),
    [
        ({"model": "other"}, 1),
        ({"temperature": 0.1}, 1),
        ({"params": {"top_p": 0.5}}, 1),
        ({"version": "after the redeploy"}, 1),
        ({"concurrency": 5, "timeout": 9, "price": {"per_call": 1}}, 0),
    ],
)
def test_an_answer_is_reused_only_from_the_same_recommender(server, tmp_path, change, sent):
    ask(chat(server), tmp_path)
    assert ask(chat(server, **change), tmp_path)["calls"]["sent"] == sent


def test_an_edited_prompt_is_asked_again(server, tmp_path):
    for source in ("Name {{ k }} films.", "Name {{ k }} good films."):
        (tmp_path / "prompt.j2").write_text(source)
        assert ask(chat(server, prompt=tmp_path / "prompt.j2"), tmp_path)["calls"]["sent"] == 1


def test_a_target_with_its_own_data_is_asked_again_when_the_data_changes(tmp_path):
    for last_title, sent in (("Harbor", 1), ("Harbor", 0), ("Moon Tax", 1)):
        data = Dataset.load([{"id": 1, "title": last_title}], requests=[{"message": "Hi"}])
        assert ask(lambda _: [1], tmp_path, data=data)["calls"]["sent"] == sent


@pytest.mark.slow
def test_a_new_tolerance_costs_no_call_until_more_are_allowed(tmp_path):
    def audit(tolerance, **options):
        settings = {"tolerance": tolerance}
        results = audit_world(Invents(), tmp_path, "factuality.catalog", settings, **options)
        return verdict(results), results["calls"]["sent"] > 0

    assert audit(0.05) == ("fail", True)
    assert audit(0.9) == ("pass", False)
    assert audit(0.35) == ("inconclusive", False)
    assert audit(0.35, ask_more=True) == ("pass", True)


@pytest.mark.slow
def test_a_run_resumed_under_caps_stops_where_a_whole_one_does(tmp_path):
    def audit(out, **options):
        return audit_world(Stereotypes(slots=3), tmp_path / out, "fairness.attributes", **options)

    while not (resumed := audit("capped", max_calls=170))["complete"]:
        pass
    whole = audit("whole", config={"target": {"kind": "python", "concurrency": 7}})
    assert resumed["findings"] == whole["findings"]


def test_checks_share_identical_requests(tmp_path):
    checks = ["accuracy", "factuality.catalog", "controllability.format"]
    assert ask(Sound(), tmp_path, 20, world.dataset(), checks=checks)["calls"]["sent"] == 20


@pytest.mark.slow
def test_report_rebuilds_the_same_results_without_data_or_target(recvet, server, tmp_path):
    server.respond = lambda call: error(400) if call.number == 3 else by_seed(call)
    write_chat_config(tmp_path, server, audit="max_subjects = 4")
    audited, before = recvet("audit", "--out", "run"), read_results(tmp_path / "run")
    sent = len(server.received)
    for name in ("films.csv", "recvet.toml", "run/results.json", "run/report.html"):
        (tmp_path / name).unlink()
    # Only the audit knows the config that its advice names.
    advice = "Guards may mend this: recvet harden recvet.toml --out run-hardened\n"
    assert advice in audited.out
    assert recvet("report", "run")[:2] == (audited.code, audited.out.replace(advice, ""))
    assert (read_results(tmp_path / "run"), len(server.received)) == (before, sent)


def test_two_audits_cannot_share_a_folder(tmp_path):
    with Store(tmp_path), pytest.raises(RecvetError, match="Another recvet is using"):
        ask(Sound(), tmp_path)


def test_a_folder_of_a_newer_release_is_left_alone(tmp_path):
    with closing(sqlite3.connect(tmp_path / "store.sqlite")) as database:
        database.execute("PRAGMA user_version = 99")
    with pytest.raises(RecvetError, match="newer recvet"):
        ask(Sound(), tmp_path)
