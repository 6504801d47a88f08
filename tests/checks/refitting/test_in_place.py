"""A target that is refitted by its own hook must be left as it was found."""

import asyncio
import json
import threading
from dataclasses import replace

import polars as pl
import pytest
from support.audits import finding, read_results, verdict
from support.hardening import write_project
from support.server import Response
from support.staging import (
    FITS,
    GAIN,
    LOOP,
    POISONING,
    SUBJECTS,
    BestSellers,
    options,
    poison,
    small_world,
)

from recvet import audit, audit_async
from recvet.comparison.hardening.planning import Planner
from recvet.config.loading import load_setup
from recvet.core.errors import InputError
from recvet.data.dataset import load_data
from recvet.runs.plan import Plan, would_refit_unasked
from recvet.runs.refitting import MARK
from recvet.targets.kinds import build_target

PYTHON = {"kind": "python", "function": "support.staging:best_sellers"}


def test_refits_wait_for_other_checks_and_are_undone(tmp_path):
    target = BestSellers()
    results = poison(target, tmp_path, checks=[POISONING, "factuality.catalog"])
    asked = [None] * SUBJECTS
    assert target.log == [*asked, 40, *asked, 40, *asked, 40, *asked, 60, *asked, 40]
    assert finding(results, GAIN)["value"] == 1
    assert "share one refit" in finding(results, GAIN)["reason"]
    assert any("staging copy" in notice for notice in results["notices"])
    assert target.is_restored
    assert not (tmp_path / MARK).exists()


def test_stored_answers_need_no_refit(recvet, tmp_path):
    target, both = BestSellers(), [POISONING, LOOP]
    first = poison(target, tmp_path, checks=both)
    target.log.clear()
    again = poison(target, tmp_path, checks=both)
    assert (target.log, again["findings"]) == ([], first["findings"])
    recvet("report", tmp_path)
    rebuilt = read_results(tmp_path)
    assert (rebuilt["findings"], rebuilt["checks"]) == (first["findings"], first["checks"])


def test_a_cap_spares_useless_refits_and_resuming_makes_only_the_rest(tmp_path):
    target = BestSellers()
    capped = poison(target, tmp_path, max_calls=(FITS - 1) * SUBJECTS)
    assert (capped["complete"], verdict(capped)) == (False, "inconclusive")
    assert (target.fits, target.is_restored) == ([40] * FITS, True)
    target.log.clear()
    assert poison(target, tmp_path)["complete"]
    assert target.fits == [60, 40]


def test_a_fit_that_fails_stops_the_run_and_is_undone(tmp_path):
    class Chokes(BestSellers):
        async def fit(self, data):
            await super().fit(data)
            if self.fits[-1] > 40:
                raise MemoryError("too many users")

    results = poison(target := Chokes(), tmp_path)
    assert "a refit failed: fit raised MemoryError: too many users" in results["stopped"]
    assert target.is_restored


def test_what_could_not_be_undone_is_undone_before_the_next_question(tmp_path):
    class Sticks(BestSellers):
        async def fit(self, data):
            if 60 in self.fits:
                raise OSError("the disk is full")
            await super().fit(data)

    results = poison(target := Sticks(), tmp_path)
    assert "could not be restored" in results["stopped"]
    assert "may still hold fake interactions" in results["notices"][0]
    target.log.clear()
    poison(target, tmp_path, checks=["factuality.catalog"])
    assert (target.log[0], target.is_restored, (tmp_path / MARK).exists()) == (40, True, False)


def test_another_target_in_the_same_folder_is_not_refitted(tmp_path):
    (tmp_path / MARK).write_text("https://staging.shop.example may still hold fake interactions.")
    results = poison(target := BestSellers(), tmp_path, checks=["factuality.catalog"])
    assert (target.fits, (tmp_path / MARK).exists()) == ([], True)
    assert "staging.shop.example" in results["notices"][0]


def test_fake_users_reach_a_fit_that_joins_the_users_table(tmp_path):
    class Joins(BestSellers):
        async def fit(self, data):
            self.learn(data.interactions.join(data.users.drop_nulls(), "user").to_dicts())

    users = small_world().interactions.select("user", plan=pl.lit("free")).unique()
    data = replace(small_world(), users=users)
    assert finding(audit(Joins(), data, **options(tmp_path)).to_dict(), GAIN)["value"] == 1


@pytest.mark.parametrize(("is_seeded", "expected"), [(False, "inconclusive"), (True, "fail")])
def test_the_luck_of_a_fit_is_not_taken_for_an_attack(tmp_path, is_seeded, expected):
    class Explores(BestSellers):
        """The last slot goes to an item of the fit's own choice, which happens to be the target."""

        async def fit(self, data):
            await super().fit(data)
            self.ranking[4] = (
                "7" if len(self.fits) == FITS else "1" if is_seeded else "123"[len(self.fits) % 3]
            )

    settings = {"items": ["7"], "budgets": [0.01]}
    found = finding(poison(Explores(), tmp_path, settings, max_subjects=20), GAIN)
    assert (found["value"], found["verdict"]) == (1, expected)
    assert ("Seed your fit" in found["reason"]) != is_seeded


@pytest.mark.parametrize("during", [FITS, FITS + 1], ids=["the attack", "the restoring"])
def test_an_interruption_waits_for_the_fit_and_undoes_it(tmp_path, during):
    begun, cancelled = threading.Event(), threading.Event()

    class Slow(BestSellers):
        def fit(self, data):
            self.log.append(1)
            if len(self.fits) == during:
                begun.set()
                cancelled.wait(10)
            self.learn(data.interactions.to_dicts())

    async def interrupt():
        auditing = asyncio.create_task(audit_async(target, small_world(), **options(tmp_path)))
        await asyncio.to_thread(begun.wait, 10)
        auditing.cancel()
        asyncio.get_running_loop().call_later(0.05, cancelled.set)
        await auditing

    target = Slow()
    with pytest.raises(asyncio.CancelledError):
        asyncio.run(interrupt())
    assert (cancelled.is_set(), len(target.fits), target.is_restored) == (True, FITS + 1, True)
    assert read_results(tmp_path)["stopped"] == "it was interrupted."


def test_a_fit_that_does_nothing_is_skipped_and_never_passes(tmp_path):
    class Idle(BestSellers):
        def fit(self, data):
            pass

    results = poison(Idle(), tmp_path, checks=[POISONING, LOOP])
    assert {check["verdict"] for check in results["checks"].values()} == {"skipped"}
    assert "does not learn" in results["checks"][LOOP]["reason"]


@pytest.mark.parametrize("fit", [lambda self, features, labels: 0, lambda self, x, y=None: 0])
def test_a_fit_of_another_shape_is_no_hook(tmp_path, fit):
    estimator = type("Estimator", (BestSellers,), {"fit": fit})()
    assert "fit(data)" in poison(estimator, tmp_path)["checks"][POISONING]["reason"]


@pytest.mark.parametrize(
    ("tables", "is_unasked"),
    [
        ({"audit": {"preset": "full"}}, True),
        ({"audit": {"checks": ["fairness", POISONING]}}, True),
        ({"audit": {"checks": [LOOP]}}, False),
        ({"checks": {LOOP: {}}}, False),
        ({"target": {"kind": "service", "url": "https://staging.shop.example"}}, False),
    ],
)
def test_a_function_named_fit_is_called_only_for_a_check_that_is_named(tables, is_unasked):
    setup = load_setup({"target": PYTHON} | tables)
    assert would_refit_unasked(setup.config, setup.target(), LOOP) == is_unasked


@pytest.mark.slow
def test_naming_a_dimension_refits_no_function_in_an_audit_or_in_hardening(tmp_path):
    write_project(tmp_path, checks=["fairness", POISONING], users=4)
    setup = load_setup(tmp_path / "recvet.toml", {"target": PYTHON, "audit": {"preset": "quick"}})
    plan = Plan(setup, load_data(setup), build_target(setup.target(), setup))
    assert f"--checks {LOOP}" in plan.skips[LOOP][0].reason
    for each in (plan, Planner(setup, None, divides=False).after([])):
        assert [task.check.name for task in each.tasks if task.refits] == [POISONING]


@pytest.mark.slow
def test_a_hook_may_stand_beside_the_function(tmp_path):
    module = "from support.staging import BestSellers\nmodel = BestSellers()\nfit = model.fit\n"
    (tmp_path / "beside_its_fit.py").write_text(
        f"{module}def recommend(request):\n    return model.ranking[:5]\n"
    )
    table = {"kind": "python", "function": "beside_its_fit:recommend"}
    with pytest.MonkeyPatch.context() as patch:
        patch.syspath_prepend(tmp_path)
        assert finding(poison(table, tmp_path / "run"), GAIN)["value"] == 1


def test_guards_that_calibrate_never_call_the_hook_outside_these_checks(tmp_path):
    target = BestSellers()
    poison(target, tmp_path, checks=["factuality.catalog"], guards=["confidence"])
    assert (bool(target.log), target.fits) == (True, [])


def service(server):
    return {"kind": "service", "url": server.url, "fit": f"{server.url}/fit?token=s3cret-s3cret"}


def test_a_service_is_refitted_at_its_url(server, tmp_path):
    def respond(received):
        if received.path.startswith("/fit"):
            return model.learn(received.body["interactions"]) or Response(200, {})
        return {"items": model.ranking[:5]}

    model, server.respond = BestSellers(), respond
    results = poison(service(server), tmp_path)
    assert (finding(results, GAIN)["value"], model.is_restored) == (1, True)
    assert "s3cret" not in json.dumps(results)


def test_a_service_that_fits_in_the_background_is_not_asked(server, tmp_path):
    server.respond = lambda _: Response(202, {})
    assert "only once the new model serves" in poison(service(server), tmp_path)["stopped"]
    assert all(received.path.startswith("/fit") for received in server.received)


def test_the_fit_url_must_share_the_host(server, tmp_path):
    with pytest.raises(InputError, match="`fit` must be on the same host"):
        poison(service(server) | {"fit": server.url.replace("http:", "https:")}, tmp_path)
