import random
import signal
import threading
from xml.etree import ElementTree

import pytest
from support.audits import read_results
from support.faults import (
    CONCURRENCY,
    PHASES,
    SUBJECTS,
    Child,
    Kill,
    by_seed,
    paid_twice,
    write_project,
)
from support.server import MockServer, error

pytestmark = pytest.mark.slow

AUDIT = ("audit", "--out", "run")


@pytest.fixture(scope="module")
def steps(tmp_path_factory):
    """How many SQL statements and writes to files each phase of a clean run has."""
    folder = tmp_path_factory.mktemp("steps")
    with MockServer() as server:
        write_project(folder, server)
        _, printed = Child(folder, *AUDIT, fault=Kill()).wait()
    return {phase: printed.count(f"step of {phase}") for phase in PHASES}


def signal_when_stuck(folder, server, signal_number, *, after, in_flight=CONCURRENCY):
    """Let an audit get `after` more answers and hang on the next calls, then signal it."""
    first, stuck, released = len(server.received), threading.Event(), threading.Event()

    def respond(call):
        if call.number == first + after + in_flight - 1:
            stuck.set()
        if call.number >= first + after:
            released.wait()
        return by_seed(call)

    server.respond = respond
    child = Child(folder, *AUDIT, "--set", f"target.concurrency={in_flight}")
    was_stuck = stuck.wait(60)
    child.signal(signal_number)
    code, printed = child.wait()
    released.set()
    assert was_stuck, printed
    return code, printed


def assert_no_report_is_half(folder, findings):
    if (folder / "results.json").exists():
        assert read_results(folder)["findings"] == findings
    if (folder / "junit.xml").exists():
        ElementTree.parse(folder / "junit.xml")
    if (folder / "report.html").exists():
        assert (folder / "report.html").read_text("utf-8").rstrip().endswith("</html>")


@pytest.mark.parametrize("phase", PHASES)
@pytest.mark.parametrize(
    "seed", [0, 1, 2, *(pytest.param(n, marks=pytest.mark.not_in_ci) for n in range(3, 20))]
)
def test_a_kill_at_any_step_loses_nothing(
    project, server, recvet, recover, clean_findings, steps, phase, seed
):
    moments = random.Random(phase).sample(range(steps[phase]), steps[phase])
    kill = Kill(phase, moments[seed % len(moments)])
    assert Child(project, *AUDIT, fault=kill).wait()[0] == -signal.SIGKILL
    assert_no_report_is_half(project / "run", clean_findings)
    # Either the whole run was saved, or none of it.
    reported = recvet("report", "run")
    if reported.code == 0:
        assert read_results(project / "run")["findings"] == clean_findings
    else:
        assert (reported.code, phase != "reporting") == (2, True)
        assert "killed before its first report" in reported.err
    recover()
    assert paid_twice(server) <= (CONCURRENCY if phase == "asking" else 0)


def test_each_of_several_kills_costs_only_the_calls_in_flight(project, server, recover):
    answers = random.Random(0).choices(range(1, 8), k=3)
    for after in answers:
        assert signal_when_stuck(project, server, signal.SIGKILL, after=after)[0] == -signal.SIGKILL
    assert recover()["reused"] == sum(answers)
    assert paid_twice(server) == len(answers) * CONCURRENCY


def test_half_a_record_and_a_failed_resume_lose_nothing(project, server, recvet, recover):
    signal_when_stuck(project, server, signal.SIGKILL, after=6, in_flight=1)
    with (project / "run" / "store.sqlite-wal").open("ab") as log:
        log.write(b"half a record" * 100)
    server.respond = lambda call: by_seed(call) if call.number == 7 else error(401)
    assert recvet(*AUDIT).code == 3
    assert recover() == {"sent": SUBJECTS - 7, "reused": 7, "failed": 0}


def test_ctrl_c_leaves_a_partial_report(project, server, recover):
    code, printed = signal_when_stuck(project, server, signal.SIGINT, after=20)
    results = read_results(project / "run")
    assert (code, results["complete"]) == (3, False)
    assert results["checks"]["factuality.catalog"]["subjects"] > 0
    assert "This report is partial" in (project / "run" / "report.html").read_text("utf-8")
    assert "Traceback" not in printed
    assert recover()["reused"] == 20
