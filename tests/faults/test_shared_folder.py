import threading

import pytest
from support.faults import SUBJECTS, Child, by_seed

from recvet.runs.store import Store

BUSY = "Another recvet is using run"
COMMANDS = [("audit", "--out", "run"), ("report", "run"), ("compare", "run", "other")]


def test_a_folder_that_this_process_holds_is_refused(project, server, recvet):
    with Store(project / "run"):
        refused = recvet(*COMMANDS[0])
    assert (refused.code, server.received) == (2, [])
    assert BUSY in refused.err


@pytest.mark.slow
def test_a_running_audit_is_not_disturbed_by_other_commands(project, server, recvet, recover):
    is_halfway, may_go_on = threading.Event(), threading.Event()

    def respond(call):
        if call.number >= SUBJECTS // 2:
            is_halfway.set()
            may_go_on.wait(60)
        return by_seed(call)

    server.respond = respond
    first = Child(project, *COMMANDS[0])
    assert is_halfway.wait(60)
    others = [recvet(*command) for command in COMMANDS]
    may_go_on.set()
    assert first.wait()[0] == 0
    assert [(other.code, BUSY in other.err) for other in others] == [(2, True)] * len(COMMANDS)
    recover()
    assert len(server.received) == SUBJECTS


@pytest.mark.slow
def test_audits_that_start_together_pay_for_no_call_twice(project, server, recover):
    children = [Child(project, *COMMANDS[0]) for _ in range(3)]
    for code, printed in [child.wait() for child in children]:
        assert (code, BUSY in printed) in ((0, False), (2, True)), printed
    recover()
    assert len(server.received) == SUBJECTS
