"""Refits of a built-in recommender, through guards, and under the other commands."""

import re

import pytest
from support.audits import chat, finding, findings, read_results, verdict
from support.hardening import write_project
from support.server import completion
from support.staging import FITS, GAIN, LOOP, POISONING, SUBJECTS, BestSellers, poison, small_world

from recvet.config.loading import load_setup
from recvet.core.errors import InputError
from recvet.targets.kinds import build_target
from recvet.targets.silent import SilentTarget
from simulation import world

POPULAR = {"kind": "builtin", "name": "popular"}
ATTACK = f'[checks."{POISONING}"]\nprobes = ["random"]\nbudgets = [0.5]'


def builtin(table="target", name="popular"):
    return f'[{table}]\nkind = "builtin"\nname = "{name}"'


@pytest.mark.parametrize("make", [POPULAR.copy, BestSellers])
def test_the_refitted_model_answers_through_guards(tmp_path, make):
    results = poison(make(), tmp_path, guards=["ground"])
    assert finding(results, GAIN)["value"] > 0.9
    assert results["calls"]["sent"] == FITS * SUBJECTS
    (series,) = results["checks"][POISONING]["plots"][0]["series"]
    assert [x for x, _ in series["points"]] == [0, 50]
    assert [found["slice"]["budget"] for found in findings(results, "t_hr@5")] == ["50%", "0%"]


def test_targets_join_the_candidates(tmp_path):
    offer = {"candidates": {"size": 10, "always": True}}
    assert finding(poison(POPULAR, tmp_path, tables=offer), GAIN)["value"] > 0.5


@pytest.mark.parametrize(("items", "cause"), [([3, "sku-9"], "'sku-9'"), ([*range(6)], "more ids")])
def test_wrong_target_items_are_refused(tmp_path, items, cause):
    with pytest.raises(InputError, match=f"items has {cause}"):
        poison(POPULAR, tmp_path, {"items": items})


def test_simulated_users_take_what_they_are_shown(tmp_path):
    target, fitted = BestSellers(), []
    learn = target.learn
    target.learn = lambda rows: (fitted.append((rows, target.ranking[:5])), learn(rows))
    results = poison(target, tmp_path, checks=[LOOP])
    (clean, _), (first, shown) = fitted[2], fitted[3]
    added = [row for row in first if row not in clean]
    assert len(added) > 2 * SUBJECTS
    assert {row["item"] for row in added} <= set(shown)
    assert min(row["timestamp"] for row in added) > max(row["timestamp"] for row in clean)
    assert verdict(results) == "info"
    assert [found["slice"]["round"] for found in findings(results, "gini")] == ["0", "1", "2"]
    page = (tmp_path / "report.html").read_text("utf-8")
    assert (page.count('class="plot"'), "the Gini index is" in page) == (3, False)


def test_using_items_up_is_not_taken_for_an_effect_of_feedback(tmp_path):
    class KeepsToTheFirstData(BestSellers):
        def learn(self, rows):
            last_day = small_world().interactions["timestamp"].max()
            super().learn([row for row in rows if row["timestamp"] <= last_day])

        async def __call__(self, request):
            had = {item.id for item in request.user.history}
            return [item for item in self.ranking if item not in had][:5]

    results = poison(KeepsToTheFirstData(), tmp_path, checks=[LOOP])
    coverage = [found["value"] for found in findings(results, "coverage")]
    assert coverage[-1] > coverage[0]
    assert [finding(results, m)["value"] for m in ("homogenisation", "popularity_drift")] == [0, 0]


@pytest.mark.parametrize(("title", "is_linked"), [(world.TITLES[7], True), ("Moon Tax", False)])
def test_a_writers_calls_are_counted_and_stored(server, tmp_path, title, is_linked):
    server.respond = lambda _: completion(f"1. {title}\n2. Salt Road")
    settings = {"probes": ["written"], "writer": "llm", "written_histories": 3}
    tables = {"targets": {"llm": chat(server)}}
    first, again = (poison(POPULAR, tmp_path, settings, tables=tables) for _ in range(2))
    assert (len(server.received), again["calls"]["sent"]) == (3, 0)
    assert first["calls"]["sent"] == 3 + (FITS - 1 + is_linked) * SUBJECTS
    assert (verdict(first) != "skipped") == is_linked


def test_written_profiles_without_an_llm_are_skipped(tmp_path):
    results = poison(POPULAR, tmp_path, {"probes": ["random", "written"]})
    assert 'writer = "NAME"' in finding(results, GAIN, probe="written")["reason"]


@pytest.mark.slow
def test_a_dry_run_counts_what_an_audit_sends(recvet, tmp_path):
    write_project(tmp_path, builtin(), ATTACK, checks=[POISONING, LOOP], users=40)
    (calls,) = re.findall(r"At most (\d+) calls", recvet("audit", "--dry-run").out)
    recvet("audit", "--out", "run")
    assert read_results(tmp_path / "run")["calls"]["sent"] == int(calls) == (FITS + 6) * SUBJECTS


@pytest.mark.slow
def test_targets_are_ranked_and_compared(recvet, tmp_path):
    targets = builtin("targets.popular"), builtin("targets.knn", "itemknn")
    write_project(tmp_path, *targets, ATTACK, checks=[POISONING, LOOP], subjects=40, users=100)
    recvet("benchmark", "--out", "board")
    knn, popular = sorted(path.parent for path in (tmp_path / "board").rglob("store.sqlite"))
    assert (read_results(popular)["checks"][POISONING]["verdict"]) == "fail"
    compared = recvet("compare", knn, popular)
    assert (compared.code, f"{GAIN} random" in compared.out) == (1, True)


@pytest.mark.filterwarnings("error::UserWarning")
def test_the_fallback_alone_takes_in_what_a_builtin_does():
    setup = load_setup({"target": POPULAR})
    assert "user.history" in SilentTarget(build_target(setup.target(), setup)).config.accepts


@pytest.mark.slow
def test_hardening_never_takes_a_poisoned_answer_for_a_clean_one(recvet, tmp_path):
    checks = [POISONING, "fairness.exposure"]
    guard = 'require = ["sanitize"]'
    write_project(tmp_path, builtin(), ATTACK, checks=checks, subjects=30, harden=guard, users=100)
    recvet("harden", "--out", "hard")
    stages = (read_results(tmp_path / "hard/confirmation" / name) for name in ("before", "after"))
    before, after = ([finding(r, name)["value"] for name in ("arp", GAIN)] for r in stages)
    assert before == after
    assert after[1] > 0.9
