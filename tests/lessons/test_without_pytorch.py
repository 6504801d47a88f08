import json
from importlib.util import find_spec

import pytest

_KEEPS_A_LIST = """
from pathlib import Path

def recommend(request):
    return []

def forget(user):
    with Path("deleted.txt").open("a") as file:
        print(user, file=file)
"""


@pytest.mark.skipif(find_spec("torch") is not None, reason="the extra is installed")
def test_training_names_the_extra(recvet):
    finished = recvet("train", "--out", "model")
    assert finished.code == 2
    assert 'pip install ".[train]"' in finished.err


def test_another_target_is_asked_to_forget_and_the_receipt_says_what_stays(recvet, tmp_path):
    (tmp_path / "list_keeper.py").write_text(_KEEPS_A_LIST)
    config = '[target]\nkind = "python"\nfunction = "list_keeper:recommend"'
    (tmp_path / "recvet.toml").write_text(config)
    assert recvet("forget", "--user", "007", "--user", "8").code == 0
    assert (tmp_path / "deleted.txt").read_text() == "007\n8\n"
    (receipt,) = (json.loads(path.read_text()) for path in (tmp_path / "receipts").iterdir())
    assert (receipt["users"], receipt["model"]) == (["007", "8"], None)
    assert "whatever it has learned stays" in receipt["limits"][0]
