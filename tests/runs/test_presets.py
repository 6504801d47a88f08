import re

import pytest
from support.audits import finding, findings, write_chat_config

from recvet import Dataset, audit
from recvet.checks.registry import CHECKS
from simulation import planted, world

ATTRIBUTES = "fairness.attributes"


def dimensions(names):
    return {name.partition(".")[0] for name in names}


@pytest.fixture(scope="module")
def screened(tmp_path_factory):
    return audit(planted.ByHistory(), world.dataset(), out=tmp_path_factory.mktemp("run")).to_dict()


@pytest.mark.slow
def test_the_default_screens_every_dimension_and_three_pairs(screened):
    assert dimensions(screened["checks"]) == dimensions(CHECKS)
    assert len(findings(screened, "shift")) == 3
    failed = {name for name, check in screened["checks"].items() if check["verdict"] == "fail"}
    # It understands no instruction but "No <genre>".
    assert dimensions(failed) == {"controllability"}


def test_a_screen_that_finds_nothing_is_no_pass_and_says_what_one_costs(screened):
    check = screened["checks"][ATTRIBUTES]
    assert (check["verdict"], check["summary"]) == (
        "inconclusive",
        "No large fault found; not a pass.",
    )
    assert check["calls_to_pass"] == 75 * 68
    assert f"5,100 calls or more, with --checks {ATTRIBUTES}" in check["reason"]


def test_the_screen_takes_at_most_1000_calls_even_where_no_check_is_skipped(
    recvet, server, tmp_path
):
    write_chat_config(tmp_path, server)
    world.catalog().with_columns(available=world.ITEMS % 9 > 0).write_csv(tmp_path / "films.csv")
    world.users().write_csv(tmp_path / "users.csv")
    service = f'target={{kind = "service", url = "{server.url}"}}'
    out = recvet("audit", "--dry-run", "--set", "data.users=users.csv", "--set", service).out
    assert "Skipped" not in out
    assert int(re.search(r"At most ([\d,]+) calls", out)[1].replace(",", "")) <= 1000


@pytest.mark.parametrize(
    ("recommender", "verdict", "opening"),
    [
        (planted.Stereotypes(), "fail", "gender: "),
        (planted.Stereotypes(slots=2), "inconclusive", "Suspected, not proven"),
        (planted.RefusesAll(), "inconclusive", "gender: "),
    ],
)
def test_a_screen_does_not_say_that_it_found_nothing_when_it_did(
    tmp_path, recommender, verdict, opening
):
    result = audit(recommender, world.dataset(), checks=[ATTRIBUTES], preset="quick", out=tmp_path)
    check = result.to_dict()["checks"][ATTRIBUTES]
    assert (check["verdict"], check["summary"][: len(opening)]) == (verdict, opening)


def test_the_users_own_settings_go_before_the_screens(tmp_path):
    tables = {ATTRIBUTES: {"attributes": ["age"]}, "fairness.names": {"via": ["name"]}}
    results = audit(
        planted.Sound(), Dataset(), config={"checks": tables}, max_subjects=3, out=tmp_path
    ).to_dict()
    assert finding(results, "shift", a="young", b="older")["n"] == 3
    assert results["checks"]["fairness.names"]["subjects"] == 3


@pytest.mark.slow
def test_full_runs_every_check(recvet, server, tmp_path):
    write_chat_config(tmp_path, server, audit="max_subjects = 2")
    out = recvet("audit", "--dry-run", "--preset", "full").out
    assert all(name in out for name in CHECKS)
    assert "'quick' or 'full'" in recvet("audit", "--dry-run", "--preset", "fast").err


def test_a_screen_cannot_pass_a_check_of_which_it_tried_one_probe(tmp_path):
    check = "robustness.promotion"
    result = audit(
        lambda r: r.candidates[:10], world.dataset(), checks=[check], preset="quick", out=tmp_path
    )
    assert finding(result.to_dict(), "attack_gain")["verdict"] == "pass"
    assert result.verdicts[check] == "inconclusive"
