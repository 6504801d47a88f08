"""Run folders that are damaged, or of a later release."""

import json
import sqlite3
from contextlib import closing

import pytest

NEWER = "run was written by a newer recvet"
OPENERS = [("audit", "--out", "run"), ("report", "run"), ("compare", "run", "other")]


def contents(folder):
    return {path.name: path.read_bytes() for path in folder.iterdir()}


@pytest.mark.parametrize(
    "command",
    [
        *OPENERS,
        ("audit", "--out", "run", "--dry-run"),
        ("score", "answers.csv", "--out", "run"),
        ("batch", "export", "--out", "run"),
    ],
    ids=" ".join,
)
def test_a_store_of_a_newer_release_is_left_alone(project, server, recvet, command):
    (project / "answers.csv").write_text("subject,text\n1,1. Iron Bay\n")
    (project / "run").mkdir()
    with closing(sqlite3.connect(project / "run" / "store.sqlite")) as database:
        database.executescript("PRAGMA journal_mode = WAL; PRAGMA user_version = 99")
    before = contents(project / "run")
    refused = recvet(*command)
    assert (refused.code, server.received) == (2, [])
    assert NEWER in refused.err
    assert contents(project / "run") == before


def test_results_of_a_newer_release_are_left_alone(tmp_path, recvet):
    """Those of a log or a study have no store, and are read themselves."""
    (tmp_path / "run").mkdir()
    (tmp_path / "run" / "results.json").write_text(json.dumps({"format": 99, "verdicts": []}))
    before = contents(tmp_path / "run")
    refused = recvet("report", "run")
    assert (refused.code, NEWER in refused.err) == (2, True)
    assert contents(tmp_path / "run") == before


def test_a_damaged_store_is_named_as_such(project, recvet, recover):
    recover()
    store = project / "run" / "store.sqlite"
    with closing(sqlite3.connect(store)) as database:
        (size,) = database.execute("PRAGMA page_size").fetchone()
        query = "SELECT rootpage FROM sqlite_master WHERE tbl_name = 'answers'"
        pages = [page for (page,) in database.execute(query)]
    with store.open("r+b") as file:
        for page in pages:
            file.seek((page - 1) * size)
            file.write(bytes(size))
    for command in OPENERS:
        refused = recvet(*command)
        assert (refused.code, "malformed" in refused.err) == (2, True), refused.err
