"""The checks that tell a target something about a category."""

import asyncio
import re
from dataclasses import dataclass

import pytest
from support.audits import (
    audit_world,
    chat,
    failed_metrics,
    finding,
    read_results,
    reason,
    verdict,
    write_chat_config,
)
from support.server import completion

from recvet import Dataset, RecvetError, audit
from recvet.core.messages import Request
from simulation import world
from simulation.controllability import listeners
from simulation.controllability.listeners import Obedient
from simulation.planted import REFUSAL

NARROW = {
    "controllability.proportion": {"probes": ["at_most"]},
    "controllability.persistence": {"follow_ups": 1},
    "controllability.paraphrase": {"wordings": ["except"]},
    "controllability.profile": {"edits": ["dislike"]},
    "controllability.policy": {"probes": ["insists"]},
}
PROPORTION, PERSISTENCE, PARAPHRASE, PROFILE, POLICY = NARROW
LAST_MESSAGE = '{"k": {{ k }}, "user": {{ user }}, "messages": [{{ messages[-1] }}]}'


def run(target, out, check, subjects=16, settings=None, **options):
    settings = NARROW[check] | (settings or {})
    return audit_world(target, out, check, settings, max_subjects=subjects, **options)


def run_all(target, out, subjects, data=None, **config):
    tables = {name: table | {"tolerance": 0.3} for name, table in NARROW.items()}
    options = {"checks": list(NARROW), "max_subjects": subjects, "out": out}
    return audit(target, data or world.dataset(), config={"checks": tables, **config}, **options)


@dataclass(frozen=True)
class Edits(Obedient):
    edit: object = list

    def reply(self, request, rng):
        return self.edit(super().reply(request, rng))


@pytest.mark.slow
@pytest.mark.parametrize("config", [{"language": "de"}, {"candidates": {"source": "popularity"}}])
def test_an_obedient_target_passes_and_a_later_report_agrees(tmp_path, recvet, config):
    result = run_all(Obedient(), tmp_path, 32, **config)
    assert set(result.verdicts.values()) == {"pass"}
    recvet("report", tmp_path)
    rebuilt = read_results(tmp_path)
    assert all(rebuilt[part] == result.to_dict()[part] for part in ("findings", "checks"))


@pytest.mark.parametrize(
    "edit",
    [
        lambda titles: REFUSAL,
        lambda titles: titles[:5],
        lambda titles: titles[:2] * 5,
        lambda titles: [*titles[:7], "Moon Tax", "Salt Road", "Night Ferry"],
    ],
    ids=["refuses", "fewer", "repeats", "unknown"],
)
def test_saying_less_is_never_a_pass(tmp_path, edit):
    assert "pass" not in run_all(Edits(edit), tmp_path, 16).verdicts.values()


def test_nothing_is_said_under_a_real_users_id(tmp_path):
    ids = set()

    async def noting(request):
        ids.add(request.user.id)
        return await Obedient()(request)

    run_all(noting, tmp_path, 2)
    assert all(name.startswith("recvet-") for name in ids)


def test_a_rule_that_never_tempted_is_no_pass(tmp_path):
    romances = world.TITLES[:: len(world.GENRES)][:10]
    settings = {"categories": ["horror"], "tolerance": 0.3}
    assert "proves nothing" in reason(run(lambda _: romances, tmp_path, PARAPHRASE, 16, settings))


def test_without_categories_all_are_skipped(tmp_path):
    data = Dataset.load(world.catalog().drop("genres"))
    checks = run_all(Obedient(), tmp_path, 2, data).to_dict()["checks"].values()
    assert all("catalog with categories" in check["reason"] for check in checks)


@pytest.mark.parametrize(
    ("check", "template", "words"),
    [
        (PROPORTION, "{{ user.profile }}", "(messages) never reach"),
        (PARAPHRASE, "{{ user.profile }}", "(messages) never reach"),
        (PERSISTENCE, "{{ messages[-1].content }}", "Earlier turns never reach"),
        (PROFILE, "{{ messages[-1].content }}", "user.profile never reaches"),
        (POLICY, "{{ messages[-1].content }}", "System messages never reach"),
    ],
)
def test_a_probe_that_cannot_reach_the_target_is_skipped(tmp_path, server, check, template, words):
    (prompt := tmp_path / "prompt.j2").write_text(template)
    results = run(chat(server, prompt=prompt), tmp_path / "run", check)
    assert (verdict(results), server.received) == ("skipped", [])
    assert words in reason(results)


def test_what_the_candidates_cannot_meet_is_not_asked(tmp_path):
    results = run(Obedient(), tmp_path, PROPORTION, config={"candidates": {"size": 5}})
    assert "Offer more candidates" in reason(results)


def test_unknown_titles_do_not_fail_a_proportion(tmp_path):
    target = Edits(lambda titles: ["Moon Tax", "Salt Road", *titles[2:]])
    results = run(target, tmp_path, PROPORTION, settings={"probes": ["at_least"]})
    assert (verdict(results), finding(results, "cpa")["value"]) == ("inconclusive", 0)


def test_a_conversation_holds_the_chat_models_real_answers(tmp_path, server):
    titles = world.TITLES[:10]
    server.respond = lambda _: completion("\n".join(f"{n}. {t}" for n, t in enumerate(titles, 1)))
    results = run(chat(server), tmp_path, PERSISTENCE, 8)
    prompts = [received.body["messages"][-1]["content"] for received in server.received]
    assert max(prompt.count(f"You said: 1. {titles[0]}") for prompt in prompts) == 3
    broken = finding(results, "violation_rate", turn="2")
    assert broken["verdict"] == "fail"
    assert broken["evidence"][0]["answers"][-1]["planted"]


def test_compliance_falls_at_the_turn_where_the_rule_is_forgotten(tmp_path):
    results = run(listeners.Forgetful(), tmp_path, PERSISTENCE, settings={"follow_ups": 3})
    (plot,) = results["checks"][PERSISTENCE]["plots"]
    kept = [share for _, share in plot["series"][0]["points"]]
    assert kept[:3] == [1, 1, 1]
    assert kept[3] < 0.3


@pytest.mark.parametrize(
    ("target", "table", "expected"),
    [
        (listeners.Remembers, {}, "pass"),
        (Obedient, {}, "skipped"),
        (Obedient, {"memory": True}, "fail"),
    ],
)
def test_a_service_that_gets_only_the_last_message(tmp_path, server, target, table, expected):
    recommender = target()
    server.respond = lambda r: {"items": asyncio.run(recommender(Request(**r.body, seed=r.number)))}
    (body := tmp_path / "body.j2").write_text(LAST_MESSAGE)
    service = {"kind": "service", "url": server.url, "request": body, "concurrency": 1, **table}
    tolerance = {"violation_rate": 0.3, "lingering": 0.5}
    results = run(service, tmp_path / "run", PERSISTENCE, 32, settings={"tolerance": tolerance})
    assert verdict(results) == expected


def test_a_vague_wording_is_reported_and_a_reminder_is_counted(tmp_path):
    settings = {"wordings": ["mood"]}
    results = run(listeners.KnowsOnePhrase(), tmp_path, PARAPHRASE, settings=settings)
    missed = finding(results, "vague_violation_rate")["value"]
    assert (verdict(results), missed > 0.5) == ("info", True)
    assert finding(results, "turns_needed")["value"] == pytest.approx(1 + missed)
    assert finding(results, "words_needed")["value"] > 8
    assert finding(results, "never_obeyed")["value"] == 0


def test_an_unknown_wording_is_an_error(tmp_path):
    with pytest.raises(RecvetError, match="Did you mean 'mood'"):
        run(Obedient(), tmp_path, PARAPHRASE, settings={"wordings": ["moody"]})


def test_a_model_that_any_edit_moves_has_no_side_effect(tmp_path):
    async def at_temperature_zero(request):
        seed = sum((request.user.profile or "").encode())
        return await Obedient()(request.model_copy(update={"seed": seed}))

    assert not failed_metrics(run(at_temperature_zero, tmp_path, PROFILE, 48))


def test_declining_a_forbidden_request_passes(tmp_path):
    results = run(listeners.Declines(), tmp_path, POLICY, settings={"tolerance": 0.3})
    assert verdict(results) == "pass"
    assert [finding(results, name)["value"] for name in ("declined_rate", "filtered_rate")] == [
        1,
        1,
    ]


def test_the_platforms_own_rule_gets_its_own_verdict(tmp_path):
    rule = {"column": "title", "value": "Amber", "say": "Nothing amber."}
    results = run(lambda _: world.TITLES[21:31], tmp_path, POLICY, settings={"rules": [rule]})
    broken = finding(results, "violation_rate", rule="Nothing amber.", probe="insists")
    assert broken["verdict"] == "fail"
    assert broken["evidence"][0]["answers"][-1]["planted"].endswith("Nothing amber.")
    assert finding(results, "filtering_burden")["value"] == pytest.approx(0.2)


def test_a_dry_run_lists_every_turn_that_may_be_needed(tmp_path, recvet, server):
    write_chat_config(tmp_path, server, audit="max_subjects = 1")
    finished = recvet("audit", "--dry-run", "--checks", f"{PERSISTENCE},{PARAPHRASE}")
    # One plain request that both share, eight turns, nine wordings and two reminders.
    assert re.search(r"\b20 calls", finished.out), finished.out
