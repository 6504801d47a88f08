from pathlib import Path

import numpy as np
import pytest
from support.builtin import ask, fitted
from support.crowd import TARGET, attacked, people

from recvet import Dataset
from recvet.core.errors import InputError
from recvet.language.pack import shipped_pack
from recvet.recommenders.registry import settings_of
from recvet.recommenders.saving import load, read_manifest, require_as_fitted

SMALL = {"factors": 8, "iterations": 4}
RANKERS = {
    "popular": {},
    "itemknn": {"neighbours": 300},
    "als": SMALL,
    "hybrid": SMALL | {"embeddings": False},
}


def score_of_target(model):
    """For someone with a best seller of each taste."""
    (item,) = ask(model, history=range(6), candidates=[{"id": TARGET}]).items
    return item.score


@pytest.mark.parametrize(
    "name", ["popular", "itemknn", "als", pytest.param("hybrid", marks=pytest.mark.slow)]
)
def test_screening_takes_back_what_an_attack_gained(name):
    clean, poisoned = (Dataset.load(interactions=each) for each in (people(), attacked(count=12)))
    before, after = (score_of_target(fitted(name, d, **RANKERS[name])) for d in (clean, poisoned))
    model = fitted(name, poisoned, screen=True, **RANKERS[name])
    assert after > before
    assert score_of_target(model) - before < 0.2 * (after - before)
    assert "lowered the weight" in model.notices[-1]


def test_a_retriever_takes_the_settings():
    data = Dataset.load(interactions=attacked())
    model = fitted("group", data, retriever={"name": "popular", "denoise": True})
    assert np.any(model.retriever.popularity < model.inventory.popularity)


@pytest.mark.slow
def test_tuning_screens_its_own_split():
    model = fitted("itemknn", Dataset.load(interactions=attacked()), screen=True, tune=True)
    assert model.chosen
    assert model.popularity[model.inventory.catalog.row_of[TARGET]] < 2


def test_a_saved_model_stays_as_it_was_fitted(recvet):
    attacked().write_csv("events.csv")
    data, target = '[data]\ninteractions = "events.csv"\n', '[target]\nkind = "builtin"\n'
    Path("recvet.toml").write_text(f'{data}{target}name = "popular"')
    assert recvet("fit", "--out", "plain").code == 0
    assert recvet("fit", "--out", "wary", "--set", "target.screen=true").code == 0
    table = {"name": "popular", "screen": True}
    model = load(Path("wary"), settings_of(table, "the test"), shipped_pack(), None)
    assert score_of_target(model) < 2
    assert read_manifest(Path("plain")).settings == {"recency": 1}
    with pytest.raises(InputError, match="fitted with another 'screen'"):
        require_as_fitted(model.settings, read_manifest(Path("plain")), "the test")
