import asyncio
import threading

import numpy as np
import pytest
from support.audits import ask, finding, outcomes, start

import recvet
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
