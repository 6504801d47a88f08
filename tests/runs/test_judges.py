"""A judge is a second target, under the same caps."""

import pytest
from support.audits import audit_world, chat
from support.server import completion

from recvet import RecvetError
from simulation.explainability.narrators import Honest

CHECK = "explainability.quality"


def run(server, out, judge=None, **options):
    server.script(completion("4"))
    config = {
        "targets": {"critic": chat(server, **judge or {})},
        "target": {"kind": "python", "function": "f", "price": {"per_call": 1}},
    }
    settings = {"judge": "critic"}
    return audit_world(Honest(), out, CHECK, settings, config=config, max_subjects=2, **options)


def test_its_calls_are_counted_priced_and_stored(server, tmp_path):
    results = run(server, tmp_path, {"price": {"per_call": 0.01}})
    judged = len(server.received)
    assert judged
    assert results["cost"] == pytest.approx(results["calls"]["sent"] - judged + 0.01 * judged)
    assert run(server, tmp_path)["calls"]["sent"] == 0


def test_a_cap_holds_for_both(server, tmp_path):
    results = run(server, tmp_path, max_calls=5)
    assert (results["calls"]["sent"], results["complete"]) == (5, False)


def test_a_cost_cap_needs_its_price(server, tmp_path):
    with pytest.raises(RecvetError, match=r"that is called. Add one to \[targets.critic\]"):
        run(server, tmp_path, max_cost=5)
