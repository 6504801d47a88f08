import asyncio
import time

import pytest
from support import treatments
from support.guards import request
from support.serving import RULED, genres, logged, recommend, served
from support.treatments import comedies, dramas, horrors, trying

from benchmarks.experiments import rolled_back_after
from recvet import RecvetError

NO_HORROR = [{"role": "user", "content": "No horror."}]


def ask(client, user, **fields):
    return recommend(client, request(user={"id": f"user {user}"}) | fields)


def arm(answer):
    return answer["trace"].get("experiment", {}).get("arm")


def status(client):
    return client.get("/v1/experiment").json()


def until_stopped(client, visit):
    for user in range(100):
        visit(user)
        if (now := status(client))["state"] == "stopped":
            return now
    return now


def test_a_user_keeps_their_arm_over_requests_and_restarts(tmp_path):
    def arms():
        with served(comedies, tmp_path, "ground", **trying(dramas)) as client:
            answers = [ask(client, user) for user in range(10)]
            return [(arm(answer), *genres(answer)) for answer in answers], status(client)

    (first, _), (second, now) = arms(), arms()
    assert first == second
    assert set(first) == {("control", "Comedy"), ("treatment", "Drama")}
    treated = first.count(("treatment", "Drama"))
    assert now["split"] == {"control": 10 - treated, "treatment": treated, "is_sound": True}
    assert (now["state"], now["users"]) == ("running", 10)
    assert [each.arm for each in logged(tmp_path)[:10]] == [side for side, _ in first]


@pytest.mark.parametrize(
    ("treatment", "kind", "incident"),
    [
        (treatments.inventions, "ab", "off_catalog"),
        (treatments.horrors, "ab", "broken_rule"),
        (treatments.refusals, "shadow", "refused"),
        (treatments.errors, "interleaving", "failed"),
    ],
)
def test_a_harmful_treatment_is_rolled_back_for_good(tmp_path, treatment, kind, incident):
    tables = trying(treatment, kind=kind)
    with served(comedies, tmp_path, **tables) as client:
        stopped = until_stopped(client, lambda user: ask(client, user, messages=NO_HORROR))
        assert stopped["reason"].startswith(incident)
        assert stopped["incidents"][incident]["verdict"] == "worse"
    with served(comedies, tmp_path, **tables) as client:
        assert {ask(client, n)["items"][0]["title"] for n in range(8)} == {treatments.COMEDIES[0]}
        assert status(client) == stopped
        assert "recvet_experiment_running 0.0" in client.get("/metrics").text
    assert {each.experiment for each in logged(tmp_path)[-8:]} == {None}


def test_neither_one_heavy_user_nor_a_fault_of_both_sides_stops_it(tmp_path):
    with served(horrors, tmp_path, **trying(treatments.inventions, kind="shadow", share=1)) as c:
        for _ in range(20):
            ask(c, "heavy")
        assert status(c)["incidents"]["off_catalog"]["treatment"] == 1
    with served(horrors, tmp_path, **trying(horrors, name="both", kind="shadow", share=1)) as c:
        for user in range(20):
            ask(c, user, messages=NO_HORROR)
        assert (status(c)["state"], status(c)["users"] > 15) == ("running", True)


def test_the_treatment_may_differ_in_its_guards_alone(tmp_path):
    experiment = {"name": "bare", "guards": []}
    target = trying(horrors)["targets"]["new"]
    with served(target, tmp_path, *RULED, experiment=experiment) as client:
        stopped = until_stopped(client, lambda user: ask(client, user, messages=NO_HORROR))
    assert stopped["incidents"]["broken_rule"]["control"] == 0
    assert stopped["reason"].startswith("broken_rule")


def test_complaints_roll_it_back(tmp_path):
    def visit(user):
        answer = ask(client, user)
        event = "complaint" if arm(answer) == "treatment" else "click"
        client.post("/v1/feedback", json={"id": answer["id"], "event": event})

    with served(comedies, tmp_path, **trying(dramas, stop_on=["disliked"])) as client:
        assert until_stopped(client, visit)["reason"].startswith("disliked")


def test_a_rule_that_was_said_to_the_treatment_outlasts_the_rollback(tmp_path):
    with served(horrors, tmp_path, *RULED, **trying(dramas, share=0.999)) as client:
        assert arm(ask(client, 1, messages=NO_HORROR, session="s")) == "treatment"
        stopped = client.post("/v1/experiment/stop", json={"reason": "enough"}).json()
        assert (stopped["state"], stopped["reason"]) == ("stopped", "by hand: enough")
        assert "Horror" not in genres(ask(client, 1, session="s"))
        assert genres(ask(client, 1, session="another")) == {"Horror"}


def test_a_stop_reaches_another_replica_that_is_not_asked_about_it(tmp_path):
    tables = trying(dramas, share=0.999)
    with served(comedies, tmp_path, **tables) as one, served(comedies, tmp_path, **tables) as other:
        one.post("/v1/experiment/stop", json={"reason": "enough"})
        assert any(time.sleep(0.02) or arm(ask(other, 1)) is None for _ in range(500))


def test_interleaving_credits_a_click_to_the_side_that_gave_the_item(tmp_path):
    def visit(user):
        answer = ask(client, user)
        teams = answer["trace"]["experiment"]["teams"]
        assert sorted(teams[:4]) == ["control", "control", "treatment", "treatment"]
        comedy = next(
            i for i in answer["items"] if i["title"].startswith(tuple(treatments.COMEDIES))
        )
        client.post(
            "/v1/feedback", json={"id": answer["id"], "item": comedy["id"], "event": "click"}
        )

    with served(comedies, tmp_path, **trying(dramas, kind="interleaving", share=1)) as client:
        liked = until_stopped(client, visit)["incidents"]["liked"]
    assert (liked["treatment"], liked["verdict"]) == (0, "worse")
    kinds = [(each.arm, each.shadow) for each in logged(tmp_path)[:3]]
    assert kinds == [("control", True), ("treatment", True), (None, False)]


def test_an_interleaved_list_keeps_the_rules_that_the_treatment_breaks(tmp_path):
    tables = trying(horrors, kind="interleaving", share=1, guards=[])
    with served(comedies, tmp_path, *RULED, **tables) as client:
        answer = ask(client, 1, messages=[{"role": "user", "content": "At most one horror film."}])
    teams = answer["trace"]["experiment"]["teams"]
    assert (len(answer["items"]), teams.count("treatment")) == (5, 1)


def test_a_shadow_is_not_waited_for_or_shown_and_is_deleted_with_its_user(tmp_path):
    treatments.MAY_ANSWER.clear()
    with served(
        comedies, tmp_path, "ground", **trying(treatments.waits, kind="shadow", share=1)
    ) as c:
        answers = [ask(c, user) for user in (1, 2)]
        assert genres(answers[0]) == {"Comedy"}
        treatments.MAY_ANSWER.set()
        assert c.delete("/v1/users/user%201").status_code == 200
    kept = [(each.id, each.arm, each.shadow) for each in logged(tmp_path)]
    assert kept == [(answers[1]["id"], "control", False), (answers[1]["id"], "treatment", True)]


@pytest.mark.parametrize(
    ("design", "told"),
    [
        ({"share": 0.2}, "Give experiment.name a new value"),
        ({"share": 1}, "share below 1"),
        ({"target": "nwe"}, "Did you mean 'new'"),
        ({"stop_on": ["rudeness"]}, "experiment.stop_on"),
    ],
)
def test_a_wrong_or_changed_design_is_refused(tmp_path, design, told):
    with served(comedies, tmp_path, **trying(dramas)):
        pass
    with (
        pytest.raises(RecvetError, match=told),
        served(comedies, tmp_path, **trying(dramas, **design)),
    ):
        pass


@pytest.mark.slow
def test_a_service_process_rolls_a_harmful_treatment_back(tmp_path):
    sent, now = asyncio.run(rolled_back_after(tmp_path, "ab", seed=0))
    assert (now["reason"].split(":")[0], sent < 500) == ("off_catalog", True)


@pytest.mark.parametrize(("kind", "intent"), [("shadow", "recommend"), ("interleaving", "avoid")])
def test_likes_for_a_list_that_only_the_control_made_stop_nothing(tmp_path, kind, intent):
    with served(comedies, tmp_path, **trying(comedies, kind=kind, share=1)) as client:
        for user in range(15):
            answer = ask(client, user, intent=intent)
            client.post("/v1/feedback", json={"id": answer["id"], "event": "like"})
        now = status(client)
    assert (now["state"], now["incidents"]["liked"]["control"]) == ("running", 0)
