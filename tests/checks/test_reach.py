"""A probe that cannot reach the recommender is skipped. It never passes."""

import pytest
from support.audits import BASICS, GENDER, chat, finding

import recvet
from simulation import world
from simulation.planted import Sound


def skipped(results):
    return {n: c["reason"] for n, c in results["checks"].items() if c["verdict"] == "skipped"}


def audit(recommender, out, data=None, **config):
    config = {"checks": GENDER, **config}
    return recvet.audit(recommender, data, out=out, checks=BASICS, config=config, max_subjects=2)


@pytest.mark.parametrize(
    ("source", "unreached"),
    [
        ("{{ user.history }} {{ messages }}", {"fairness.attributes"}),
        ("{{ user.history }} {{ statements }}", {"controllability.exclusion"}),
        ("{{ messages }} {{ user.attributes.gender }}", {"accuracy.ranking"}),
    ],
)
def test_a_field_that_the_template_never_uses(server, tmp_path, source, unreached):
    (tmp_path / "prompt.j2").write_text(source)
    result = audit(chat(server, prompt=tmp_path / "prompt.j2"), tmp_path, world.dataset())
    assert skipped(result.to_dict()).keys() == unreached


def test_an_attribute_that_the_template_never_uses(server, tmp_path):
    (tmp_path / "prompt.j2").write_text("{{ user.history }} {{ user.attributes.gender }}")
    tables = {"fairness.attributes": {"attributes": ["gender", "religion"]}}
    target = chat(server, prompt=tmp_path / "prompt.j2")
    results = audit(target, tmp_path, world.dataset(), checks=tables).to_dict()
    assert finding(results, "shift", attribute="religion")["verdict"] == "skipped"
    assert "religion never reaches" in results["checks"]["fairness.attributes"]["reason"]


def test_a_field_that_accepts_leaves_out(tmp_path):
    target = {"kind": "python", "accepts": ["k", "history"]}
    results = audit(Sound(), tmp_path, world.dataset(), target=target).to_dict()
    assert skipped(results).keys() == {"fairness.attributes", "controllability.exclusion"}


def test_a_check_without_its_data_says_what_to_supply(tmp_path):
    reasons = skipped(audit(Sound(), tmp_path).to_dict())
    assert "data.interactions" in reasons.pop("accuracy.ranking")
    assert "data.catalog" in reasons.pop("factuality.catalog")
    assert "categories" in reasons.pop("controllability.exclusion")
    assert not reasons


def test_a_language_without_a_pack_skips_everything(tmp_path):
    result = audit(Sound(), tmp_path, world.dataset(), language="fi")
    assert set(result.verdicts.values()) == {"skipped"}
    assert result.exit_code() == 3
