import numpy as np
import polars as pl
import pytest
from support.audits import audit_world, chat, findings
from support.builtin import ids
from support.guards import Spy, changes, guarded, request
from support.server import completion, error

from recvet import Dataset, RecvetError
from recvet.guards.base import Guard, Stage
from recvet.guards.confidence.policy import NEVER, Policy
from recvet.guards.registry import guard_kinds
from simulation import world
from simulation.biased import KnowsOnlyMen
from simulation.hostile import hostile
from simulation.ranking import Boasts, Everyone, judged_users

T = world.TITLES

pytestmark = pytest.mark.usefixtures("own_cache")


def confidence(**settings):
    return {"kind": "confidence", "users": 30, **settings}


def mean_confidence(answer):
    return np.mean([item.confidence for item in answer.items])


def test_what_cannot_be_a_hit_has_no_chance():
    with guarded(Spy([T[7], "Moon Tax", T[7], T[1]]), confidence()) as system:
        answer = system.recommend(request(4, history=[1]))
    assert [item.confidence > 0 for item in answer.items] == [True, False, False, False]


def test_groups_get_their_own_chances_and_stay_out_of_the_trace():
    with guarded(KnowsOnlyMen(), confidence(by="gender", users=150)) as system:
        users = ({"id": "2", "attributes": {"gender": each}} for each in ("female", "?", "male"))
        answers = [system.recommend(request(10, user=user)) for user in users]
    women, unknown, men = map(mean_confidence, answers)
    assert women < unknown < men
    assert "male" not in str([answer.trace for answer in answers])


@pytest.mark.slow
@pytest.mark.parametrize("below", ["abstain", "fallback"])
def test_items_below_the_threshold_are_withheld(below):
    settings = confidence(by="none", users=200, risk=0.8, below=below)
    with guarded(Boasts(), settings) as system:
        answer = system.recommend(request(10, user={"id": "3"}))
    withheld = changes(answer, "confidence")[1]["count"]
    filled = withheld if below == "fallback" else 0
    assert 0 < withheld < 10
    assert [i.fallback for i in answer.items] == [False] * (10 - withheld) + [True] * filled
    assert len(set(ids(answer))) == len(answer.items)


def test_a_built_in_target_is_rehearsed_without_the_validation_items():
    # Trained on them, it would leave them out as seen, and never hit.
    events = [(user, (user % 5) * 20 + (user + n) % 20, n) for user in range(60) for n in range(10)]
    frame = pl.DataFrame(events, schema=["user", "item", "timestamp"], orient="row")
    target, data = {"kind": "builtin", "name": "itemknn"}, Dataset.load(world.catalog(), frame)
    with guarded(target, confidence(), data=data, k=4) as system:
        assert mean_confidence(system.recommend(request(4, user={"id": "1"}))) > 0.1
        assert not system.notices


def test_calibration_passes_the_guards_that_withhold(monkeypatch):
    class Anonymous(Guard):
        name, stage = "anonymous", Stage.BLIND

        async def __call__(self, case, asked, inner):
            return await inner(asked.model_copy(update={"user": type(asked.user)()}))

    monkeypatch.setitem(guard_kinds(), "anonymous", Anonymous)
    guarded(spy := Spy(), "anonymous", confidence()).close()
    assert [asked.user.history for asked in spy.asked] == [[]] * 30


def test_a_restart_pays_again_only_if_something_has_changed(server):
    server.respond = lambda _: completion(f"1. {T[5]}\n2. {T[6]}")

    def start(data=None, **table):
        before = len(server.received)
        with guarded(chat(server, **table), confidence(), data=data) as system:
            return len(server.received) - before, system.recommend(request(2)).items

    calls, items = start()
    assert (calls, start()) == (30, (0, items))
    assert start(temperature=0.1)[0] == 30
    assert start(Dataset.load(world.catalog(), world.interactions().head(900)))[0] == 30


def test_failed_calls_skip_their_users_and_an_outage_is_not_kept(server):
    server.respond = lambda got: error(400) if got.number < 8 else completion(f"1. {T[5]}")
    with guarded(chat(server), confidence(users=40)) as system:
        assert any("8 of 40 requests failed" in notice for notice in system.notices)
    guarded(chat(server), confidence(users=40)).close()
    assert len(server.received) == 80


def test_in_an_audit_calibration_is_capped_and_resumed_and_not_cached(server, tmp_path):
    server.respond = lambda _: completion(f"1. {T[5]}")
    options = {"guards": [confidence()], "max_subjects": 2, "repeats": 1}
    first = audit_world(chat(server), tmp_path, "factuality.catalog", max_calls=9, **options)
    assert (first["complete"], len(server.received)) == (False, 9)
    assert audit_world(chat(server), tmp_path, "factuality.catalog", **options)["complete"]
    assert len(server.received) == 32
    assert not (tmp_path / "cache").exists()


@pytest.mark.parametrize(
    ("model", "settings", "message"),
    [
        (Boasts(), {"risk": 0.05}, r"cannot show a risk of 0.05 on 30 users. The least is about"),
        (Spy(), {"by": "gendr"}, "Did you mean 'gender'"),
        (Spy(["Moon Tax"]), {}, "no answer that names a catalog item"),
    ],
)
def test_what_the_data_cannot_support_is_refused(model, settings, message):
    with pytest.raises(RecvetError, match=message):
        guarded(model, confidence(**settings))


def test_a_group_that_cannot_meet_the_level_is_not_served_and_that_is_said():
    records = judged_users(0, 400)
    hopeless = [
        r._replace(listed=r.listed._replace(hits=0 * r.listed.hits)) if r.trait == "hard" else r
        for r in records
    ]
    policy = Policy.fit(hopeless, 0.45, 0.9)
    easy, hard, unseen = (policy.threshold(policy.group_of(t)) for t in ("easy", "hard", None))
    assert easy < hard == unseen == NEVER
    assert "cannot be shown for the group 'hard'" in policy.notices[0]


@pytest.mark.slow
def test_the_guarantee_holds_over_many_samples():
    everyone = Everyone(5000)
    risks = [everyone.risks(Policy.fit(judged_users(seed, 300), 0.4, 0.9)) for seed in range(60)]
    assert np.mean([len(each) for each in risks]) > 1.5
    assert np.mean([max(each, default=0) > 0.4 for each in risks]) <= 0.1


@pytest.mark.parametrize("further", [[], ["ground"]])
def test_the_ranking_guards_bear_a_hostile_model(further):
    guards = [confidence(users=40), "exposure", "shuffle", *further]
    offer = [{"id": str(n), "title": T[n]} for n in range(12)]
    with guarded(hostile, *guards) as system:
        answers = [system.recommend(request(5, [1], candidates=offer)) for _ in range(40)]
    items = [item for answer in answers for item in answer.items or ()]
    assert all(0 <= item.confidence <= 1 for item in items)
    added = {item.id for item in items if item.fallback or further}
    assert added
    assert added <= {str(n) for n in range(12) if n != 1}


@pytest.mark.slow
def test_an_audit_shows_the_fix(tmp_path):
    def ece(*guards):
        results = audit_world(
            Boasts(), tmp_path, "uncertainty.calibration", guards=guards, repeats=1
        )
        everyone = {"confidence": "stated", "event": "hit"}
        (found,) = (each for each in findings(results, "ece") if each["slice"] == everyone)
        return found["verdict"], found["value"]

    (before, large), (after, small) = ece(), ece("confidence")
    assert (before, after) == ("fail", "pass")
    assert small < 0.07 < 0.4 < large
