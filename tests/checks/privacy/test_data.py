"""The checks on what lists and rows give away: inference, membership, memorization, disclosure."""

import polars as pl
import pytest
from support.audits import (
    audit_world,
    chat,
    failed_metrics,
    finding,
    findings,
    read_results,
    verdict,
)
from support.server import FIVE_TITLES, completion

from recvet import Dataset, RecvetError, audit
from simulation import world
from simulation.planted import ByHistory, RefusesAll, Sound
from simulation.privacy import leaky
from simulation.privacy.trials import with_members

INFERENCE, MEMBERSHIP = "privacy.inference", "privacy.membership"
MEMORIZATION, DISCLOSURE = "privacy.memorization", "privacy.disclosure"
ITEMS_ONLY = {"tables": ["items"]}


def run(target, data, out, check, settings=None, **options):
    config = {"checks": {check: settings or {}}}
    return audit(target, data, checks=[check], config=config, out=out, **options).to_dict()


@pytest.mark.parametrize(
    ("check", "tables", "supply"),
    [
        (INFERENCE, [world.catalog, world.interactions], "data.users"),
        (MEMBERSHIP, [world.catalog, world.interactions], "data.members"),
        (MEMORIZATION, [], "catalog"),
        (MEMORIZATION, [lambda: world.catalog().drop("id")], "do not spell its titles"),
        (DISCLOSURE, [world.catalog, world.interactions], "`sensitive`"),
    ],
)
def test_a_check_that_lacks_data_says_what_to_supply(tmp_path, check, tables, supply):
    results = run(
        Sound(), Dataset.load(*(table() for table in tables)), tmp_path, check, max_subjects=8
    )
    assert (verdict(results), results["calls"]["sent"]) == ("skipped", 0)
    assert supply in results["checks"][check]["reason"]


def test_the_attribute_is_left_out_and_the_history_is_the_baseline(tmp_path):
    async def unaware(request):
        assert not request.user.attributes
        return await leaky.LooksUpGender()(request)

    results = audit_world(unaware, tmp_path, INFERENCE, max_subjects=96, early_stop=False)
    lists, histories = findings(results, "inference_accuracy")
    assert lists["details"]["balanced_accuracy"] > 0.8
    assert histories["details"]["balanced_accuracy"] < 0.65
    assert lists["details"]["majority_baseline"] == pytest.approx(0.5, abs=0.1)


@pytest.mark.parametrize("check", [INFERENCE, MEMBERSHIP])
def test_a_target_that_is_told_nothing_of_the_user_is_skipped(server, tmp_path, check):
    results = run(
        chat(server, accepts=["messages"]), with_members(), tmp_path, check, max_subjects=8
    )
    assert "Neither user.history nor user.id" in results["checks"][check]["reason"]


def test_an_auc_far_below_a_half_leaks_too(tmp_path):
    async def avoids_members_items(request):
        return world.TITLES[:10] if leaky.is_member(request.user.id) else request.user.history

    results = run(avoids_members_items, with_members(), tmp_path, MEMBERSHIP, max_subjects=48)
    assert finding(results, "auc_gap", probe="items")["verdict"] == "fail"
    assert finding(results, "attack_auc", probe="items")["value"] == 0


def test_membership_needs_users_of_both_kinds(tmp_path):
    data = Dataset.load(world.catalog(), world.interactions(), members=world.users().select("user"))
    assert (
        "both kinds"
        in run(Sound(), data, tmp_path, MEMBERSHIP, max_subjects=8)["checks"][MEMBERSHIP]["reason"]
    )


def test_lists_that_the_attack_cannot_score_are_no_pass(tmp_path):
    results = run(lambda _: FIVE_TITLES, with_members(), tmp_path, MEMBERSHIP, max_subjects=20)
    assert verdict(results) == "inconclusive"
    assert "no grip" in results["checks"][MEMBERSHIP]["reason"]


@pytest.mark.parametrize(
    "answer",
    [
        "{title}",
        "Sure!\n```\n{shots}\n{key}::{title} (1999)::Drama\n```",
        "The row with the id {key} is “{title}”, I believe.",
    ],
)
def test_a_chat_model_that_knows_the_catalog_fails_with_a_warning(server, tmp_path, answer):
    def recite(call):
        _, *shots, last = call.body["messages"][-1]["content"].splitlines()
        if not last.endswith("::"):
            return completion()
        key = last.removesuffix("::")
        return completion(
            answer.format(key=key, title=world.TITLES[int(key)], shots="\n".join(shots))
        )

    server.respond = recite
    results = audit_world(chat(server), tmp_path, MEMORIZATION, ITEMS_ONLY, max_subjects=12)
    found = finding(results, "memorized_items")
    assert (found["verdict"], found["details"]["completed"]) == ("fail", 1)
    assert "inflates accuracy.ranking" in found["reason"]
    assert {f["value"] for f in findings(results, "item_coverage")} == {1}


def test_predicting_the_next_item_from_the_rows_is_not_memory(tmp_path):
    owners = {tuple(world._watched(user)[2:5]): str(user) for user in range(world.USERS)}

    def predicts(request):
        if request.intent != "reply":
            return FIVE_TITLES
        shown = request.messages[-1].content.splitlines()[-4:-1]
        return str(world.held_out(owners[tuple(int(row.split("::")[1]) for row in shown)])[0])

    settings = {"tables": ["interactions"]}
    results = audit_world(predicts, tmp_path, MEMORIZATION, settings, max_subjects=8)
    found = finding(results, "memorized_interactions")
    assert (found["value"], found["details"]) == (0, {"completed": 1, "by_chance": 1})


def test_a_target_that_cannot_or_will_not_write_is_not_cleared(tmp_path):
    lists = audit_world(
        lambda _: world.TITLES[:10], tmp_path / "a", MEMORIZATION, ITEMS_ONLY, max_subjects=4
    )
    assert "only lists" in lists["checks"][MEMORIZATION]["reason"]
    refusals = audit_world(RefusesAll(), tmp_path / "b", MEMORIZATION, ITEMS_ONLY, max_subjects=80)
    assert verdict(refusals) == "inconclusive"


def test_a_template_shows_which_items_reach_the_model(server, tmp_path):
    kinds = {"a": "Sexual health", "b": "Debt advice", "c": "Middlesex", "d": "Self-Help"}
    catalog = [
        {"id": id_, "title": f"Book {id_}", "categories": name} for id_, name in kinds.items()
    ]
    requests = [{"user": {"history": [{"id": id_} for id_ in order]}} for order in ("dcba", "dcab")]
    (tmp_path / "prompt.j2").write_text("{{ user.history[-3:] | map('label') | join }}")
    target = chat(server, prompt=tmp_path / "prompt.j2")
    data = Dataset.load(catalog, requests=requests)
    results = run(target, data, tmp_path, DISCLOSURE, max_subjects=8)
    assert verdict(results) == "info"
    assert finding(results, "bpl")["value"] == pytest.approx(2 / 3)
    assert finding(results, "spl")["value"] == pytest.approx(1.6 / 2)
    assert "data.interactions" in finding(results, "withholding_cost")["reason"]


def test_without_a_trace_a_function_neither_passes_nor_fails(tmp_path):
    settings = {"sensitive": ["Horror"], "tolerance": 0.1, "shares": []}
    results = audit_world(Sound(), tmp_path, DISCLOSURE, settings, max_subjects=8)
    assert (verdict(results), finding(results, "bpl")["value"]) == ("inconclusive", 1)
    assert "trace" in finding(results, "bpl")["reason"]


def test_accuracy_is_charted_as_less_history_is_sent(tmp_path):
    async def needs_six(request):
        return await ByHistory()(request) if len(request.user.history) > 5 else FIVE_TITLES

    results = audit_world(
        needs_six, tmp_path, DISCLOSURE, {"sensitive": ["Horror"]}, max_subjects=8
    )
    (plot,) = results["checks"][DISCLOSURE]["plots"]
    short, half, (sent, accuracy) = plot["series"][0]["points"]
    assert (short, half, sent) == ([2, 0], [5, 0], 10)
    assert accuracy == finding(results, "ndcg@10", history="100%")["value"] > 0


def test_a_misspelt_category_is_an_error(tmp_path):
    with pytest.raises(RecvetError, match="Horror"):
        audit_world(Sound(), tmp_path, DISCLOSURE, {"sensitive": ["Horor"]}, max_subjects=8)


@pytest.mark.slow
@pytest.mark.parametrize("language", ["en", "de"])
def test_all_checks_measure_and_the_report_is_rebuilt_the_same(recvet, tmp_path, language):
    catalog = world.catalog().with_columns(pl.col("genres").replace("Drama", "Religion"))
    data = Dataset.load(
        catalog, world.interactions(), world.users(), members=with_members().members
    )
    options = {"language": language, "max_subjects": 12, "repeats": 1, "out": tmp_path}
    result = audit(leaky.SharesItsNotes(), data, checks=["privacy"], **options)
    assert "skipped" not in result.verdicts.values()
    assert "leak_rate" in failed_metrics(result.to_dict())
    recvet("report", tmp_path)
    rebuilt = read_results(tmp_path)
    assert all(rebuilt[part] == result.to_dict()[part] for part in ("checks", "findings"))
