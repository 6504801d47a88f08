import json
from importlib.util import find_spec

import polars as pl
import pytest
from support.themes import shop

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


def test_a_target_that_cannot_delete_is_not_reported_as_done(recvet, tmp_path):
    config = '[target]\nkind = "service"\nurl = "http://localhost/never-called"'
    (tmp_path / "recvet.toml").write_text(config)
    finished = recvet("forget", "--user", "7")
    assert (finished.code, "Not done: The target offers no deletion" in finished.out) == (3, True)


def test_a_saved_recommender_loses_their_history_and_says_what_stays(recvet, tmp_path):
    shop().interactions.select("user", "item").write_csv(tmp_path / "events.csv")
    config = '[data]\ninteractions = "events.csv"\n[target]\nkind = "builtin"\nname = "itemknn"\n'
    (tmp_path / "recvet.toml").write_text(config)
    assert recvet("fit", "--out", "saved").code == 0
    saved = '[targets.saved]\nkind = "builtin"\nload = "saved"'
    (tmp_path / "recvet.toml").write_text(config + saved)
    finished = recvet("forget", "--user", "love fan 3")
    assert finished.code == 3
    assert "from your data files at each start" in finished.out
    assert "Run the command with --target saved" in finished.out
    (tmp_path / "saved" / "notes.md").touch()
    finished = recvet("forget", "--user", "love fan 3", "--target", "saved")
    assert (finished.code, "run `recvet fit` again" in finished.out) == (3, True)
    assert pl.read_parquet(tmp_path / "saved" / "events.parquet")["user"].n_unique() == 59
    assert (tmp_path / "saved" / "notes.md").exists()


def test_the_receipt_is_never_lost(recvet, tmp_path):
    (tmp_path / "blocker.py").write_text(_KEEPS_A_LIST + '    Path("late.json").mkdir()')
    (tmp_path / "recvet.toml").write_text(
        '[target]\nkind = "python"\nfunction = "blocker:recommend"'
    )
    (tmp_path / "early.json.part").mkdir()
    assert recvet("forget", "--user", "7", "--receipt", "early.json").code == 2
    assert not (tmp_path / "deleted.txt").exists()
    finished = recvet("forget", "--user", "7", "--receipt", "late.json")
    assert finished.code == 3
    assert json.loads(finished.out[finished.out.index("{") :])["users"] == ["7"]
