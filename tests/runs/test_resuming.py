import random

import pytest
from support.audits import (
    ask,
    audit_world,
    chat,
    finding,
    read_results,
    verdict,
    write_chat_config,
)
from support.server import completion, error

from recvet import Dataset
from simulation import world
from simulation.planted import Invents, Sound, Stereotypes


def by_seed(call):
    titles = random.Random(call.body["seed"]).sample([*world.TITLES[:20], "Moon Tax"], 5)
    return completion("\n".join(f"{rank}. {title}" for rank, title in enumerate(titles, 1)))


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
