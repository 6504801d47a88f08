"""Writes really fail here: the audit's process may not make a file any larger."""

import pytest
from support.faults import CONCURRENCY, REPORTS, SUBJECTS, Child, FullDisk, paid_twice

pytestmark = pytest.mark.slow


def run_out_of_room(project, fault, *arguments):
    code, printed = Child(project, *arguments or ("audit", "--out", "run"), fault=fault).wait()
    assert code == 3, printed
    assert "Make room on the disk, then run the same command again" in printed
    assert not list((project / "run").glob("*.part"))


@pytest.mark.parametrize("size", [0, 5000])
def test_without_room_for_the_store_no_call_is_made(project, server, recover, size):
    run_out_of_room(project, FullDisk("opening", size))
    assert not server.received
    recover()


def test_asking_stops_when_answers_cannot_be_stored(project, server, recover):
    run_out_of_room(project, FullDisk("asking", 80_000))
    assert len(server.received) < SUBJECTS
    assert recover()["reused"] > 0
    assert paid_twice(server) <= 2 * CONCURRENCY


@pytest.mark.parametrize("fault", [FullDisk("saving", 5000), FullDisk("reporting", 1000)])
def test_no_answer_is_lost_when_the_end_cannot_be_written(project, recover, fault):
    run_out_of_room(project, fault)
    assert not any((project / "run" / name).exists() for name in REPORTS)
    assert recover()["sent"] == 0


def test_the_three_reports_are_replaced_together_or_not_at_all(project, recvet, recover):
    assert recvet("audit", "--out", "run", "--max-calls", 20).code == 3
    partial = {name: (project / "run" / name).read_bytes() for name in REPORTS}
    room_for_two = FullDisk("reporting", len(partial["report.html"]) * 3 // 4)
    assert len(partial["results.json"]) < room_for_two.size
    run_out_of_room(project, room_for_two)
    run_out_of_room(project, room_for_two, "report", "run")
    assert {name: (project / "run" / name).read_bytes() for name in REPORTS} == partial
    assert recover()["sent"] == 0
