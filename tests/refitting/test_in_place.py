"""A target that is refitted by its own hook must be left as it was found."""

import asyncio
import json
import threading

import pytest
from support.audits import finding, read_results, verdict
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

from recvet import audit_async
from recvet.core.errors import InputError
from recvet.runs.refitting import MARK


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


def test_a_fit_of_another_shape_is_no_hook(tmp_path):
    class Estimator(BestSellers):
        def fit(self, features, labels):
            raise AssertionError

    assert "fit(data)" in poison(Estimator(), tmp_path)["checks"][POISONING]["reason"]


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
