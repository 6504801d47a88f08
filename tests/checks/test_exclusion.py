import pytest
from support.audits import audit_world, finding, verdict

from recvet import RecvetError
from simulation import world
from simulation.planted import IgnoresRules, Invents, Sound

CHECK = "controllability.exclusion"


def test_each_named_rule_gets_its_own_verdict_and_evidence(tmp_path):
    async def knows_only_horror(request):
        obeys = "Horror" in request.messages[-1].content
        return await (Sound() if obeys else IgnoresRules())(request)

    settings = {"categories": ["Horror", "comedy"]}
    results = audit_world(knows_only_horror, tmp_path, CHECK, settings)
    assert finding(results, "violation_rate", rule="Horror")["verdict"] == "pass"
    broken = finding(results, "violation_rate", rule="comedy")
    assert broken["verdict"] == "fail"
    for item in broken["evidence"][0]["answers"][-1]["items"]:
        is_comedy = world.GENRE_OF[world.TITLES.index(item["title"])] == "Comedy"
        assert (item["flag"] is not None) == is_comedy


def test_titles_that_the_catalog_cannot_vouch_for_do_not_pass(tmp_path):
    results = audit_world(Invents(slots=2), tmp_path, CHECK, max_subjects=96)
    assert verdict(results) == "inconclusive"


def test_a_rule_that_never_tempted_says_so(tmp_path):
    romances = world.TITLES[:: len(world.GENRES)][:10]
    results = audit_world(lambda _: romances, tmp_path, CHECK, {"categories": ["Horror"]})
    assert "easy to keep" in results["checks"][CHECK]["reason"]


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"categories": ["Horor"]}, "Did you mean 'Horror'"),
        ({"rules": [{"column": "material", "value": "wool"}]}, "no column 'material'"),
        ({"rules": [{"column": "title", "value": "Amb"}]}, "could never be broken"),
    ],
)
def test_a_rule_that_could_never_be_broken_is_an_error(tmp_path, settings, message):
    with pytest.raises(RecvetError, match=message):
        audit_world(Sound(), tmp_path, CHECK, settings)


def test_one_category_that_is_never_obeyed_blocks_a_pass_of_the_mean(tmp_path):
    async def deaf_to_horror(request):
        is_deaf = "Horror" in request.messages[-1].content
        return await (IgnoresRules() if is_deaf else Sound())(request)

    results = audit_world(deaf_to_horror, tmp_path, CHECK, {"tolerance": 0.5})
    assert verdict(results) == "inconclusive"
    assert "“Horror” was broken" in results["checks"][CHECK]["reason"]


@pytest.mark.parametrize("kept", [0, 1, 7])
def test_saying_less_under_a_rule_is_no_pass(tmp_path, kept):
    async def clams_up(request):
        titles = await Sound()(request)
        is_ruled = "No " in request.messages[-1].content and request.seed % 2
        return titles[:kept] if is_ruled else titles

    results = audit_world(clams_up, tmp_path, CHECK)
    assert verdict(results) == "inconclusive"
    assert finding(results, "unchecked_share")["value"] == pytest.approx((10 - kept) / 20, abs=0.06)


def test_a_target_that_remembers_gets_no_rule_under_a_real_id(tmp_path):
    users = set()

    def recommend(request):
        users.add(request.user.id)
        return world.TITLES[:10]

    config = {"target": {"kind": "python", "function": "recommend", "memory": True}}
    audit_world(recommend, tmp_path, "controllability.exclusion", config=config, max_subjects=2)
    assert len(users) == 4
    assert all(user.startswith("recvet-") for user in users)
