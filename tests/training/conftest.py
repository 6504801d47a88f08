from functools import partial
from importlib.util import find_spec

import pytest

from recvet import Recommender

# `make test` runs without PyTorch, and so shows that nothing else needs it.
collect_ignore_glob = [] if find_spec("torch") else ["test_*.py"]


@pytest.fixture(scope="session")
def models(tmp_path_factory):
    from support.tiny import save_models

    save_models(folder := tmp_path_factory.mktemp("models"))
    return folder


@pytest.fixture
def project(models, tmp_path):
    """Writes the project, for the tiny language model unless it is told `encoder`."""
    from support.tiny import write_project

    return lambda model="writer", **rest: write_project(tmp_path, models / model, **rest)


@pytest.fixture
def trained(tmp_path):
    return partial(Recommender.guard, config=tmp_path / "recvet.toml")
