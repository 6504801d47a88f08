import re

import pytest

from recvet.core.errors import InputError
from recvet.core.folders import holding, replacing

OWN = re.compile(r"weights\d")


def fill(folder, *names):
    folder.mkdir(parents=True)
    for name in names:
        (folder / name).touch()


def names(folder):
    return sorted(path.name for path in folder.iterdir())


def test_replacing_deletes_only_the_models_own_files(tmp_path):
    fill(model := tmp_path / "model", "weights1", "weights2", "notes.md")
    model.chmod(0o700)
    mode = model.stat().st_mode
    with replacing(model, OWN) as draft:
        (draft / "weights1").write_text("new")
    assert (names(tmp_path), names(model)) == (["model"], ["notes.md", "weights1"])
    assert ((model / "weights1").read_text(), model.stat().st_mode) == ("new", mode)


@pytest.mark.parametrize(("new_at", "kept"), [("model", "weights2"), (None, "weights1")])
def test_a_killed_replacement_leaves_no_hidden_copy(tmp_path, new_at, kept):
    scratch = tmp_path / ".model.draft-x"
    fill(scratch / "old", "weights1", "notes.md")
    fill(tmp_path / new_at if new_at else scratch / "new", "weights2")
    with holding(tmp_path / "model", OWN):
        assert (scratch.exists(), names(tmp_path / "model")) == (False, ["notes.md", kept])


def test_one_holder_at_a_time(tmp_path):
    for _ in range(2):
        with holding(tmp_path / "model", OWN), pytest.raises(InputError, match="another recvet"):
            holding(tmp_path / "model", OWN).__enter__()
