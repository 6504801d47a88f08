import gc
import io
import sys
from functools import cache
from pathlib import Path
from typing import NamedTuple

import pytest
import typer
from hypothesis import settings
from support.server import MockServer

from recvet.cli import main

settings.register_profile("seeded", derandomize=True, max_examples=60, deadline=None, database=None)
settings.load_profile("seeded")

_SHARED_DATA = Path(__file__).parents[2] / "shared" / "data"
# Typer would work out every command's options anew for each call.
_command_once = cache(typer.main.get_command)


def pytest_collection_finish():
    # Or a tenth of the time goes on sweeping the collected tests and their imports.
    gc.freeze()
    gc.set_threshold(20_000)


@pytest.hookimpl(wrapper=True)
def pytest_runtest_teardown(item):
    yield
    # Or some later test fails, and only when it happens to share this one's process.
    assert Path.cwd() == item.config.invocation_params.dir, "the test changed the working folder"


class Finished(NamedTuple):
    code: int
    out: str
    err: str


@pytest.fixture(scope="session")
def shared_data():
    if not _SHARED_DATA.is_dir():
        pytest.skip("../shared/data is absent; its licences keep it out of the repository")
    return _SHARED_DATA


@pytest.fixture
def recvet(tmp_path, monkeypatch, capsys):
    """Run the command in this process, with `tmp_path` as the working folder."""
    monkeypatch.chdir(tmp_path)
    monkeypatch.delenv("RECVET_DEBUG", raising=False)
    monkeypatch.setattr(typer.main, "get_command", _command_once)

    def run(*arguments, stdin=""):
        content = stdin if isinstance(stdin, bytes) else stdin.encode()
        monkeypatch.setattr(sys, "argv", ["recvet", *map(str, arguments)])
        monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(content), encoding="utf-8"))
        with pytest.raises(SystemExit) as exit_:
            main()
        return Finished(exit_.value.code, *capsys.readouterr())

    return run


@pytest.fixture
def server():
    with MockServer() as running:
        yield running


@pytest.fixture(autouse=True)
def _short_back_off(monkeypatch):
    monkeypatch.setattr("recvet.runs.runner._FIRST_PAUSE", 0.001)


@pytest.fixture
def own_cache(tmp_path, monkeypatch):
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "cache"))
