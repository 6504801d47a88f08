from recvet.data.memory.sqlite import SqliteDatabase
from recvet.serve.traffic.design import Design
from recvet.serve.traffic.incidents import Mark
from recvet.serve.traffic.ledger import Ledger
from recvet.serve.traffic.log import LOG


def test_an_outage_of_both_sides_does_not_hide_later_harm(monkeypatch):
    now = 0
    monkeypatch.setattr("recvet.serve.traffic.ledger.time.time", lambda: now)
    ledger = Ledger(SqliteDatabase(None, LOG), Design(name="new"))
    marks = [Mark("failed", str(n), ("control", "treatment")[n % 2]) for n in range(100)]
    assert not ledger.count(marks).stopped
    now = 5.5 * 3600
    standing = ledger.count(marks[1::2])
    assert "50 users of the treatment and 0 of the control in hour 6" in standing.reason
    assert "failed hour 0" not in standing.tallies
