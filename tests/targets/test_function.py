import asyncio
import heapq
import os
import subprocess
import sys
import threading
from types import ModuleType

import numpy as np
import pytest
from support.audits import ask, finding, outcomes, start

import recvet
from recvet.targets.fingerprint import of_callable
from simulation import world

TWO = world.TITLES[1:3]


@pytest.mark.parametrize(
    "returned",
    [
        f"1. {TWO[0]}\n2. {TWO[1]}",
        TWO,
        ["1", "2"],
        (1, 2),
        np.array([1, 2]),
        [{"id": 1}, {"title": TWO[1]}],
        {"items": TWO},
        recvet.Answer(items=[recvet.Item(id="1"), recvet.Item(title=TWO[1])]),
    ],
)
def test_a_function_may_answer_in_any_usual_form(tmp_path, returned):
    checks = ["factuality", "controllability.format"]
    results = ask(lambda _: returned, tmp_path, data=world.dataset(), k=2, checks=checks)
    assert finding(results, "valid_ratio")["value"] == 1
    assert finding(results, "wrong_count")["value"] == 0


@pytest.mark.parametrize(
    ("function", "cause"),
    [
        (lambda _: None, "the answer is NoneType"),
        (lambda _: {"films": []}, "neither 'text' nor 'items'"),
        (lambda _: [{"name": "Harbor"}], "needs an id or a title"),
        (lambda _: 1 / 0, "raised ZeroDivisionError"),
        (lambda _: next(iter(())), "StopIteration"),
    ],
)
def test_a_faulty_function_is_reported_and_no_fault_of_ours(tmp_path, function, cause):
    results = ask(function, tmp_path)
    assert outcomes(results) == {"failed": 1}
    assert cause in results["notices"][0]


def test_a_function_that_hangs_is_timed_out(tmp_path):
    released = threading.Event()
    config = {"target": {"kind": "python", "timeout": 0.02, "retries": 0}}
    results = ask(lambda _: released.wait(), tmp_path, config=config)
    released.set()
    assert "no answer within 0.02 s" in results["notices"][0]


def test_a_function_cannot_change_the_record_of_its_request(tmp_path):
    def pops(request):
        return [request.user.history.pop().id for _ in range(request.k)]

    assert finding(ask(pops, tmp_path, data=world.dataset()), "seen_rate")["value"] == 1


def test_a_changed_function_is_asked_again_and_an_unchanged_one_is_not(tmp_path):
    def recommending(title):
        return lambda _: [title]

    functions = [recommending("A"), recommending("A"), recommending("B"), lambda _: ["B"]]
    assert [ask(f, tmp_path)["calls"]["sent"] for f in functions] == [1, 0, 1, 1]


_NOTEBOOK = """
import functools, logging, os, time, uuid
from dataclasses import dataclass

TITLES = ["Harbor"]
PROMPTS = {"system": ["Be brief."]}
BANNED = {"Moon Tax", "Salt Road", "Night Ferry"}
RANKS = {title: len(title) for title in BANNED}
CACHE, TOTALS = {}, {"calls": 0}
log = logging.getLogger("shop")

@dataclass(slots=True)
class Settings:
    boost: float

class Model:
    limit, sort_key = 3, "rating"

    def __init__(self):
        self.settings, self.itself = Settings(boost=1.5), self
        self.calls, self.asked = 0, []
        self.started_at, self.session_id = time.time(), uuid.uuid4().hex

    @property
    def extra(self):
        return "Glass Orchard"

    @functools.cached_property
    def index(self):
        return [os.getpid()]

    def top(self, request):
        self.calls += 1
        self.asked.append(self.index)
        return TITLES[:2]

@functools.cache
def greeting():
    return "Hello"

my_model = Model()

def recommend(request, seen=[]):
    log.debug("%s", (PROMPTS, BANNED, RANKS, greeting(), helpers.FALLBACK))
    seen.append(request)
    TOTALS["calls"] += 1
    CACHE[TOTALS["calls"]] = my_model.top(request)
    return CACHE[TOTALS["calls"]]
"""


def from_notebook(source=_NOTEBOOK, fallback="Harbor"):
    helpers = ModuleType("helpers")
    helpers.FALLBACK, helpers.UNUSED = [fallback], object()
    exec(source, cells := {"__name__": "__main__", "helpers": helpers})
    return cells["recommend"]


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("TITLES[:2]", "TITLES[:3]"),
        ("boost=1.5", "boost=2.5"),
        ("= 3,", "= 4,"),
        ("rating", "year"),
        ("Glass Orchard", "Glass Garden"),
        ('["Harbor"]', '["Harbor", "Moon Tax"]'),
        ("Be brief.", "Be kind."),
        ("Night Ferry", "Day Ferry"),
        ("Hello", "Hi"),
    ],
)
def test_a_change_in_what_a_function_refers_to_is_noticed(old, new):
    assert of_callable(from_notebook(_NOTEBOOK.replace(old, new))) != of_callable(from_notebook())


def test_a_change_in_a_module_that_it_uses_is_noticed():
    assert of_callable(from_notebook(fallback="Moon Tax")) != of_callable(from_notebook())


def test_counters_logs_caches_and_clocks_are_no_change():
    used = from_notebook()
    used(recvet.Request(k=1))
    assert of_callable(used) == of_callable(from_notebook())


def test_a_fingerprint_is_the_same_in_every_process():
    script = f"{_NOTEBOOK}\nfrom recvet.targets.fingerprint import *\nprint(of_callable(recommend))"
    printed = {
        subprocess.check_output(
            [sys.executable, "-c", script], env=os.environ | {"PYTHONHASHSEED": seed}
        )
        for seed in "12"
    }
    assert len(printed) == 1


def test_a_function_resumes_however_it_changes_its_state(tmp_path):
    heap, titles = [], ["Harbor"]

    def recommend(request):
        heapq.heappush(heap, request.seed)
        return titles

    first, resumed = (ask(recommend, tmp_path, calls) for calls in (1, 2))
    assert resumed["calls"] == {"sent": 1, "reused": 1, "failed": 0}
    assert "change its `version`" in resumed["notices"][-1]
    assert not first["notices"]

    titles[0] = "Moon Tax"
    changed = ask(recommend, tmp_path, 2)
    assert changed["calls"]["sent"] == 2
    assert "differs from the last run's" in changed["notices"][-1]


@pytest.mark.slow
def test_an_edit_to_an_imported_module_is_noticed(tmp_path):
    (tmp_path / "recvet.toml").write_text(
        '[target]\nkind = "python"\nfunction = "app:recommend"\n'
        '[audit]\nchecks = ["controllability.format"]\nmax_subjects = 1'
    )
    (tmp_path / "app.py").write_text("from picks import TOP\nrecommend = lambda request: TOP")
    for picks, sent in (("['A']", 2), ("['A']", 0), ("['A', 'B']", 2)):
        (tmp_path / "picks.py").write_text(f"TOP = {picks}")
        assert f"{sent} sent" in start(tmp_path, "audit", "--out", "run").communicate()[0]


def test_audit_works_inside_a_running_loop_and_has_an_async_twin(tmp_path):
    async def recommend(_):
        return ["Harbor"]

    async def notebook():
        options = {"checks": ["controllability.format"], "k": 3}
        blocking = recvet.audit(recommend, out=tmp_path / "a", **options)
        return blocking, await recvet.audit_async(recommend, out=tmp_path / "b", **options)

    blocking, awaited = asyncio.run(notebook())
    assert blocking.verdicts == {"controllability.format": "fail"}
    assert blocking.findings.equals(awaited.findings)
