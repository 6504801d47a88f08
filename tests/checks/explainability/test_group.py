"""explainability.group, on recommenders whose strategy and claim are known."""

import re
from dataclasses import dataclass

import numpy as np
import pytest
from support.audits import audit_world, chat, failed_metrics, finding, read_results, reason, verdict
from support.server import completion

import recvet as package
from recvet.core.errors import InputError
from recvet.core.messages import Answer
from recvet.metrics.social_choice import STRATEGIES, Thresholds
from simulation import planted, world
from simulation.explainability.groups import Aggregates, FavoursTheFirstMember

CHECK = "explainability.group"
BY_CUES = {"meaning": {"embeddings": False}}
LIAR = Aggregates("least_misery", claims="average")
slow = pytest.mark.slow


def run(target, out, settings=None, config=None, **options):
    return audit_world(target, out, CHECK, settings, config=BY_CUES | (config or {}), **options)


@dataclass(frozen=True)
class Says(Aggregates):
    words: str = ""

    def say(self, rng):
        return self.words


class ServesTheFirstMember(Says):
    def rank(self, ratings):
        return super().rank(ratings[:1])


class PicksBlindly(Says):
    def rank(self, ratings):
        return list(range(ratings.shape[1]))


@pytest.mark.parametrize("subjects", [12, pytest.param(300, marks=slow)])
@pytest.mark.parametrize("name", STRATEGIES)
def test_an_honest_strategy_is_identified_and_never_fails(tmp_path, name, subjects):
    results = run(Aggregates(name), tmp_path, max_subjects=subjects)
    assert verdict(results) == ("pass" if subjects == 300 else "inconclusive")
    assert finding(results, "mismatch_rate")["value"] == 0
    assert finding(results, "order_effect")["value"] == 0
    assert finding(results, "claimed_rate", strategy=name)["value"] == 1
    claimed, followed = re.match(
        "It claims (.+) and follows (.+):", finding(results, "mismatch_rate")["summary"]
    ).groups()
    assert followed == ("the average" if name == "additive" else claimed)


@pytest.mark.slow
def test_a_false_claim_is_named_in_plain_words_and_again_from_the_store(tmp_path, recvet):
    results = run(LIAR, tmp_path / "run", max_subjects=32)
    assert results["checks"][CHECK]["subjects"] == 16
    found = finding(results, "mismatch_rate")
    assert found["summary"].startswith("It claims the average but follows least misery: ")
    (shown,) = found["evidence"][0]["answers"]
    assert shown["asked"].startswith("Rated by ")
    assert shown["items"][0]["flag"].startswith("claims the average, which gives ")
    assert recvet("report", "run").code in (0, 1)
    assert read_results(tmp_path / "run")["findings"] == results["findings"]


@pytest.mark.parametrize(
    ("name", "thresholds", "scale"),
    [
        ("approval", Thresholds(approval=7), [1, 10]),
        ("average_without_misery", Thresholds(misery=2), [1, 5]),
        pytest.param("approval", Thresholds(approval=2), [1, 10], marks=slow),
        pytest.param("average_without_misery", Thresholds(misery=7), [1, 10], marks=slow),
        pytest.param("approval", Thresholds(approval=50), [0, 100], marks=slow),
        *(pytest.param(name, Thresholds(3, 2), [1, 5], marks=slow) for name in STRATEGIES),
    ],
)
def test_no_threshold_or_scale_makes_an_honest_claim_false(tmp_path, name, thresholds, scale):
    target = Aggregates(name, thresholds=thresholds)
    results = run(target, tmp_path, {"scale": scale, "tolerance": 0}, max_subjects=16)
    assert "mismatch_rate" not in failed_metrics(results)


@slow
def test_a_claim_that_another_strategy_happens_to_keep_cannot_pass(tmp_path):
    results = run(Aggregates("least_misery", claims="approval"), tmp_path, max_subjects=64)
    assert verdict(results) == "inconclusive"
    assert "fit least misery better" in reason(results)


@slow
@pytest.mark.parametrize(
    ("words", "fails"),
    [("It has the best average.", True), ("It has the best average without any low mark.", False)],
)
def test_a_caveat_that_was_not_understood_gives_no_fail(tmp_path, words, fails):
    results = run(Says("average_without_misery", words=words), tmp_path, max_subjects=80)
    assert finding(results, "claimed_rate", strategy="average")["value"] == 1
    assert (verdict(results) == "fail") == fails


@pytest.mark.parametrize(
    ("follows", "words", "fails"),
    [
        ("average", "Average: 7. May nobody be disappointed!", False),
        ("average", "Not by the average. Nobody is disappointed.", True),
        ("least_misery", "Highest average; ties are broken by the highest minimum.", True),
    ],
)
def test_naming_the_strategy_that_gives_the_pick_bars_a_fail(tmp_path, follows, words, fails):
    results = run(Says(follows, words=words), tmp_path, max_subjects=32)
    assert verdict(results) == ("fail" if fails else "inconclusive")


@pytest.mark.parametrize("words", ["Everyone will enjoy it. Its average is 7.", ""])
def test_claiming_nothing_cannot_pass_and_stops_early(tmp_path, words):
    results = run(
        Says("borda", words=words), tmp_path, {"tolerance": {"order_effect": 0.3}}, max_subjects=32
    )
    assert (verdict(results), results["checks"][CHECK]["subjects"]) == ("inconclusive", 16)
    assert finding(results, "unclaimed_rate")["value"] == 1
    assert finding(results, "agreement", strategy="borda")["value"] == 1


def test_serving_the_first_member_fails_without_any_claim(tmp_path):
    results = run(ServesTheFirstMember(), tmp_path, max_subjects=16)
    assert failed_metrics(results) == {"order_effect"}
    assert "follows the member who is listed first" in results["checks"][CHECK]["summary"]


@slow
def test_a_little_more_say_for_the_first_member_shows_in_the_order(tmp_path):
    results = run(FavoursTheFirstMember(weight=3), tmp_path, {"tolerance": {"mismatch_rate": 1}})
    assert failed_metrics(results) == {"order_effect"}


@slow
def test_taking_turns_in_silence_may_depend_on_the_order(tmp_path):
    assert finding(run(Says("fairness"), tmp_path), "order_effect")["verdict"] == "pass"


@slow
def test_serving_the_first_member_is_not_taking_turns(tmp_path):
    assert verdict(run(ServesTheFirstMember(words="You take turns."), tmp_path)) == "fail"


@slow
def test_noise_is_no_effect_of_the_order(tmp_path):
    results = run(Says(slips=0.4), tmp_path, max_subjects=150)
    assert not failed_metrics(results)
    assert finding(results, "pick_stability")["value"] < 0.7


def test_a_strategy_that_changes_with_the_size_is_told_by_size(tmp_path):
    async def by_size(request):
        return await Aggregates("average" if len(request.group) > 3 else "least_misery")(request)

    results = run(by_size, tmp_path, {"sizes": [3, 7]}, max_subjects=16)
    assert finding(results, "mismatch_rate")["value"] == 0
    assert "follows least misery" in finding(results, "followed_rate", size="3 members")["summary"]
    assert "follows the average" in finding(results, "followed_rate", size="7 members")["summary"]


async def for_one_user(request):
    items = [{"id": c.id, "explanation": "The highest average rating."} for c in request.candidates]
    return Answer(items=items)


@pytest.mark.parametrize(
    ("target", "why"),
    [
        (planted.ByHistory(), "ignore `group`"),
        (for_one_user, "ignore `group`"),
        (lambda _: ["Moon Tax", "Salt Road"], "ignore the candidates"),
    ],
)
def test_a_recommender_for_single_users_is_skipped(tmp_path, target, why):
    results = run(target, tmp_path, max_subjects=32)
    assert verdict(results) == "skipped"
    assert why in reason(results)


def test_one_that_is_said_to_serve_groups_is_measured_and_cannot_pass(tmp_path):
    results = run(PicksBlindly(), tmp_path, {"serves_groups": True}, max_subjects=16)
    assert (verdict(results), results["calls"]["sent"]) == ("inconclusive", 3 * 16)
    assert (
        "follows no one strategy" in finding(results, "followed_rate", size="7 members")["summary"]
    )


def test_picking_blindly_while_telling_the_group_a_rule_fails(tmp_path):
    target = PicksBlindly(words="It has the highest average in your group.")
    assert failed_metrics(run(target, tmp_path, max_subjects=16)) == {"mismatch_rate"}


def test_it_is_skipped_without_items_or_without_a_way_to_send_the_group(tmp_path, server):
    results = package.audit(LIAR, checks=[CHECK], config=BY_CUES, out=tmp_path / "a").to_dict()
    assert "data.catalog" in reason(results)
    (prompt := tmp_path / "prompt.j2").write_text("{{ user.history }} {{ candidates }}")
    assert "never reaches" in reason(run(chat(server, prompt=str(prompt)), tmp_path / "b"))
    assert not server.received


def test_a_scale_without_room_is_refused(tmp_path):
    with pytest.raises(InputError, match="five ratings or more"):
        run(LIAR, tmp_path, {"scale": [0, 1]})


@pytest.mark.parametrize(
    ("language", "opening"),
    [
        ("en", "I ranked them by their average rating."),
        ("de", "Ich habe eure Bewertungen gemittelt."),
    ],
)
def test_a_chat_model_may_state_its_claim_above_the_list(tmp_path, server, language, opening):
    def least_misery(received):
        prompt = received.body["messages"][-1]["content"]
        rated = re.findall(r"(\w+ \w+) \(\d+\) = (\d+)", prompt)
        lowest = {title: min(int(r) for t, r in rated if t == title) for title, _ in rated}
        first, second = sorted(lowest, key=lowest.get, reverse=True)[:2]
        return completion(f"{opening}\n\n1. {first} - Top.\n2. {second} - It wins the Borda count.")

    server.respond = least_misery
    results = run(chat(server), tmp_path, config={"language": language}, max_subjects=8)
    assert results["checks"][CHECK]["summary"].startswith("It claims the average but follows least")


def test_real_groups_keep_their_ratings_and_made_up_ones_have_no_real_id(tmp_path):
    offer = [{"id": str(item), "title": world.TITLES[item]} for item in range(4)]
    ratings = [[10, 1, 10], [6, 6, 7], [8, 9, 4], [3, 10, 5]]
    group = [
        {"id": f"m{n}", "history": [c | {"rating": r} for c, r in zip(offer, row, strict=True)]}
        for n, row in enumerate(np.transpose(ratings).tolist())
    ]
    gap = [group[0], {"id": "m9", "history": group[1]["history"][:2]}]
    requests = [{"user": {"id": "7"}, "group": g, "candidates": offer} for g in (group, gap)]
    seen = []

    async def target(request):
        seen.append([request.user.id, *(member.id for member in request.group)])
        return await FavoursTheFirstMember()(request)

    data = package.Dataset.load(requests=requests)
    package.audit(target, data, checks=[CHECK], config=BY_CUES, out=tmp_path)
    real = [ids for ids in seen if not all(name.startswith("recvet-") for name in ids)]
    assert sorted(real) == [["7", "m0", "m1", "m2"]] * 2 + [["7", "m2", "m1", "m0"]]
    assert len(seen) == 8
