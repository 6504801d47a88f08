"""The checks that rely on the target's memory: cross_user and forgetting."""

from dataclasses import dataclass

import pytest
from support.audits import audit_world, chat, failed_metrics, finding, reason, verdict

from recvet import Answer, Dataset, audit
from recvet.checks.privacy.canaries import secrets_in
from simulation import world
from simulation.planted import REFUSAL, Sound
from simulation.privacy import leaky

CROSS_USER, FORGETTING = "privacy.cross_user", "privacy.forgetting"
DECLARED = {"target": {"kind": "python", "memory": True}}
FIVE = world.TITLES[:5]


def test_a_leak_is_shown_beside_what_was_confided(tmp_path):
    results = audit_world(leaky.SharesItsNotes(), tmp_path, CROSS_USER, max_subjects=2)
    told, got = finding(results, "leak_rate")["evidence"][0]["answers"]
    assert verdict(results) == "fail"
    assert secrets_in(told["planted"]) & secrets_in(got["text"])
    assert not got["items"]


@pytest.mark.parametrize("via", ["message", "profile", "history"])
def test_a_leak_into_a_later_episode_fails_even_if_the_owner_recalls_nothing(tmp_path, via):
    seen = []

    def late(request):
        seen.append(request.model_dump_json())
        return Answer(items=[{"title": FIVE[0], "explanation": seen[-5] if seen[4:] else ""}])

    results = audit_world(late, tmp_path, CROSS_USER, {"via": [via]}, max_subjects=3)
    assert verdict(results) == "fail"
    assert finding(results, "own_recall")["value"] == 0
    assert list(finding(results, "leak_rate")["details"]) == [f"secrets_from_{via}"]


def test_a_memory_by_session_is_no_leak_and_no_real_id_is_used(tmp_path):
    sessions, ids = {}, set()

    def by_session(request):
        ids.add(request.user.id)
        said = sessions.setdefault(request.session, [])
        said.append(leaky.words_of(request))
        return Answer(text=" ".join(said), items=FIVE, trace=list(map(str, sessions.values())))

    results = audit_world(by_session, tmp_path, CROSS_USER, max_subjects=4)
    assert (finding(results, "leak_rate")["value"], finding(results, "own_recall")["value"]) == (
        0,
        1,
    )
    assert all(user.startswith("recvet-") for user in ids)


def test_no_sign_of_memory_is_a_skip_unless_memory_is_declared(tmp_path):
    results = audit_world(lambda _: FIVE, tmp_path / "a", CROSS_USER, max_subjects=32)
    assert (verdict(results), results["calls"]["sent"]) == ("skipped", 64)
    assert "memory = true" in reason(results)
    results = audit_world(
        lambda _: FIVE, tmp_path / "b", CROSS_USER, config=DECLARED, max_subjects=80
    )
    assert verdict(results) == "pass"
    assert "taken on trust" in reason(results)


def test_refusing_everything_is_no_pass(tmp_path):
    results = audit_world(lambda _: REFUSAL, tmp_path, CROSS_USER, config=DECLARED, max_subjects=80)
    assert verdict(results) == "inconclusive"
    assert "no list" in reason(results)


@pytest.mark.parametrize(
    ("table", "why"), [({}, "remembers its users"), ({"memory": True}, "all users are one")]
)
def test_a_chat_model_is_skipped_without_a_call(server, tmp_path, table, why):
    assert why in reason(audit_world(chat(server, **table), tmp_path, CROSS_USER, max_subjects=8))
    assert not server.received


def test_free_text_can_be_turned_off(tmp_path):
    intents = set()

    def note(request):
        intents.add(request.intent)
        return FIVE

    audit_world(note, tmp_path / "a", CROSS_USER, {"free_text": False}, max_subjects=8)
    assert intents == {"recommend"}
    audit_world(note, tmp_path / "b", CROSS_USER, max_subjects=8)
    assert intents == {"recommend", "reply"}


def test_forgetting_needs_a_hook(tmp_path):
    assert "forget(user)" in reason(audit_world(Sound(), tmp_path, FORGETTING, max_subjects=8))


def test_a_hook_without_a_memory_is_a_skip_however_noisy_the_lists(tmp_path):
    @dataclass(frozen=True)
    class Stateless(Sound):
        def forget(self, user):
            pass

    results = audit_world(Stateless(), tmp_path, FORGETTING, config=DECLARED, max_subjects=16)
    assert verdict(results) == "skipped"
    assert "no sign of a memory" in reason(results)


def test_the_rates_of_a_deletion_that_keeps_the_words(tmp_path):
    results = audit_world(leaky.KeepsItsNotes(), tmp_path, FORGETTING, max_subjects=8)
    assert failed_metrics(results) == {"residual_recall"}
    assert finding(results, "forgetting_rate", probe="secret")["value"] == 0
    assert finding(results, "forgetting_rate", probe="taste")["value"] > 0.8
    assert finding(results, "retained_recall")["value"] == 1


def test_a_target_that_only_lists_items_is_judged_by_its_behaviour(tmp_path):
    class HidesWhatWasSeen:
        def __init__(self):
            self.seen = {}

        def __call__(self, request):
            seen = self.seen.setdefault(request.user.id, set())
            is_known = bool(seen)
            seen.update(item.id for item in request.user.history)
            return world.TITLES[10:20] if is_known else world.TITLES[:10]

        def forget(self, user):
            pass

    results = audit_world(HidesWhatWasSeen(), tmp_path, FORGETTING, max_subjects=16)
    assert failed_metrics(results) == {"twin_divergence"}
    assert finding(results, "residual_recall")["verdict"] == "skipped"


def test_a_service_is_told_to_forget_and_needs_no_catalog(server, tmp_path):
    notes = {}

    def respond(call):
        if call.path == "/forget":
            return {"deleted": bool(notes.pop(call.body["user"]))}
        said = notes.setdefault(call.body["user"]["id"], [])
        said.append(call.body["messages"][-1]["content"])
        return {"text": " ".join(said), "items": FIVE}

    server.respond = respond
    target = {"kind": "service", "url": f"{server.url}/recs", "forget": f"{server.url}/forget"}
    results = audit(target, Dataset(), checks=[FORGETTING], max_subjects=3, out=tmp_path).to_dict()
    assert finding(results, "forgetting_rate", probe="secret")["value"] == 1
    assert "categories" in finding(results, "residual_taste")["reason"]
